// The attributes.
#ifndef OPWRIGHT_SPIRV_ATTRIBUTES
#define OPWRIGHT_SPIRV_ATTRIBUTES

include "spirv/types.td"

class SPIRV_AttrDef<string keyword, string text> : AttrDef<SPIRV, keyword, text>;
class SPIRV_StructAttr<string keyword, string text, dag members> : SPIRV_AttrDef<keyword, text> {
  let parameters = members;
  let assemblyFormat = "`<` struct(" # !interleave(!foreach(i, !range(!size(members)),
    !if(!isa<EnumAttr>(!getdagarg<Attr>(members, i)), "angled($" # !getdagname(members, i) # ")",
        "$" # !getdagname(members, i))), ", ") # ") `>`";
}

def SPIRV_VerCapExtAttr : SPIRV_AttrDef<"vce", "A version, capabilities and extensions."> {
  let parameters = (ins SPIRV_Version:$version, ArrayOfAttr<SPIRV_Capability>:$capabilities,
                        ArrayOfAttr<StrAttr>:$extensions);
  let assemblyFormat = [{`<` keyword($version) `,` custom<attributes::Capabilities>($capabilities) `,`
                         custom<attributes::Extensions>($extensions) `>`}];
}

def SPIRV_ResourceLimitsAttr : SPIRV_StructAttr<"resource_limits", "The limits of a device.", (ins
  DefaultValuedAttr<I32Attr, "16384">:$max_compute_shared_memory_size,
  DefaultValuedAttr<I32Attr, "128">:$max_compute_workgroup_invocations,
  OptionalAttr<ArrayAttr>:$max_compute_workgroup_size,
  DefaultValuedAttr<I32Attr, "32">:$subgroup_size,
  OptionalAttr<I32Attr>:$min_subgroup_size,
  OptionalAttr<I32Attr>:$max_subgroup_size,
  OptionalAttr<ArrayAttr>:$cooperative_matrix_properties_khr,
  OptionalAttr<ArrayAttr>:$cooperative_matrix_properties_nv)>;

defvar SPIRV_ProductShape = (ins I32Attr:$m_size, I32Attr:$n_size, I32Attr:$k_size, TypeAttr:$a_type, TypeAttr:$b_type,
                                 TypeAttr:$c_type, TypeAttr:$result_type);
def SPIRV_CooperativeMatrixPropertiesKHRAttr : SPIRV_StructAttr<"coop_matrix_props_khr",
  "A cooperative matrix product that a device has.",
  !con(SPIRV_ProductShape, (ins BoolAttr:$acc_sat, SPIRV_Scope:$scope))>;
def SPIRV_CooperativeMatrixPropertiesNVAttr : SPIRV_StructAttr<"coop_matrix_props_nv",
  "A product of SPV_NV_cooperative_matrix that a device has.", !con(SPIRV_ProductShape, (ins SPIRV_Scope:$scope))>;

def SPIRV_TargetEnvAttr : SPIRV_AttrDef<"target_env", "What a module may use, and the device that will run it."> {
  let parameters = (ins SPIRV_VerCapExtAttr:$triple, DefaultValuedAttr<SPIRV_ClientAPI, "Unknown">:$client_api,
                        OptionalAttr<SPIRV_DeviceVendor>:$vendor, OptionalAttr<SPIRV_DeviceType>:$device_type,
                        OptionalAttr<U32Attr>:$device_id, SPIRV_ResourceLimitsAttr:$limits);
  let assemblyFormat = [{`<` qualified($triple) `,`
    custom<attributes::Device>($client_api, $vendor, $device_type, $device_id) qualified($limits) `>`}];
}

def SPIRV_EntryPointABIAttr : SPIRV_StructAttr<"entry_point_abi", "Makes a function an entry point.", (ins
  OptionalAttr<DenseI32ArrayAttr>:$workgroup_size, OptionalAttr<I32Attr>:$subgroup_size,
  OptionalAttr<I32Attr>:$target_width)>;

def SPIRV_InterfaceVarABIAttr : SPIRV_AttrDef<"interface_var_abi", "Where an entry point's argument is bound."> {
  let parameters = (ins U32Attr:$descriptor_set, U32Attr:$binding, OptionalAttr<SPIRV_StorageClass>:$storage_class);
  let assemblyFormat = "`<` `(` $descriptor_set `,` $binding `)` (`,` keyword($storage_class)^)? `>`";
}

def SPIRV_LinkageAttributesAttr : SPIRV_StructAttr<"linkage_attributes", "The name by which a symbol is linked.",
  (ins StrAttr:$linkage_name, SPIRV_LinkageType:$linkage_type)>;

foreach access = ["Load", "Store"] in {
  defvar member = !tolower(access) # "_cache_control";
  def SPIRV_CacheControl#access#INTELAttr
      : SPIRV_AttrDef<"cache_control_" # !tolower(access) # "_intel", "How one level of cache is used."> {
    let parameters = (ins U32Attr:$cache_level, !cast<EnumAttr>("SPIRV_" # access # "CacheControl"):$control);
    let assemblyFormat = "`<` `cache_level` `=` $cache_level `,` `" # member # "` `=` keyword($control) `>`";
  }
}

def SPIRV_NullAttr : SPIRV_AttrDef<"null", "The constant of any type whose bits are all zero.">;
def SPIRV_UndefAttr : SPIRV_AttrDef<"undef", "An undefined part of a constant.">;

def SPIRV_ConstantAttr : SPIRV_AttrDef<"constant", "Among literals, the id of a constant whose value has no type."> {
  let parameters = (ins AnyAttr:$value, TypeAttr:$value_type);
}

def SPIRV_StringAttr : SPIRV_AttrDef<"string", "Among literals, the id of an `OpString`."> {
  let parameters = (ins StrAttr:$text);
}

#endif
