//! The enumerants of SPIR-V's operand kinds, from the tables that `rspirv` is built on.

use super::hook::Expr;
use crate::tablegen::Record;

/// Above the value of any enumerant that is not a flag.
const BOUND: u32 = 8192;
const VENDORS: [&str; 10] = ["KHR", "EXT", "NV", "AMD", "AMDX", "INTEL", "ARM", "QCOM", "ALTERA", "GOOGLE"];

/// `MAKE_TEXEL_VISIBLE_KHR` becomes `MakeTexelVisibleKHR`.
fn flag_spelling(constant: &str) -> String {
    let word = |word: &str| {
        if VENDORS.contains(&word) { word.to_owned() } else { word[..1].to_owned() + &word[1..].to_lowercase() }
    };
    constant.split('_').filter(|word| !word.is_empty()).map(word).collect()
}

macro_rules! kinds {
    ($($plain:ident)*; $($flags:ident)*) => {
        pub(super) const KINDS: &[&str] = &[$(stringify!($plain),)* $(stringify!($flags),)*];

        /// The spellings and values of one kind.
        pub(super) fn enumerants(kind: &str) -> Option<Vec<(String, u32)>> {
            let spell: fn(u32) -> Option<String> = match kind {
                $(stringify!($plain) => |value| spirv::$plain::from_u32(value).map(|case| format!("{case:?}")),)*
                $(stringify!($flags) => {
                    let flags = spirv::$flags::all().iter_names().map(|(name, flag)| (flag_spelling(name), flag.bits()));
                    return Some(std::iter::once(("None".to_owned(), 0)).chain(flags).collect());
                })*
                _ => return None,
            };
            // Rust's names for the dimensions have a prefix, because some start with a digit.
            let prefix = if kind == "Dim" { kind } else { "" };
            Some((0..BOUND).filter_map(|value| Some((spell(value)?[prefix.len()..].to_owned(), value))).collect())
        }
    };
}

kinds! {
    SourceLanguage ExecutionModel AddressingModel MemoryModel ExecutionMode StorageClass Dim
    SamplerAddressingMode SamplerFilterMode ImageFormat ImageChannelOrder ImageChannelDataType FPRoundingMode
    FPDenormMode QuantizationModes FPOperationMode OverflowModes LinkageType AccessQualifier HostAccessQualifier
    FunctionParameterAttribute Decoration BuiltIn Scope GroupOperation KernelEnqueueFlags Capability
    RayQueryIntersection RayQueryCommittedIntersectionType RayQueryCandidateIntersectionType PackedVectorFormat
    CooperativeMatrixLayout CooperativeMatrixUse TensorClampMode InitializationModeQualifier LoadCacheControl
    StoreCacheControl NamedMaximumNumberOfRegisters FPEncoding CooperativeVectorMatrixLayout ComponentType;
    ImageOperands FPFastMathMode SelectionControl LoopControl FunctionControl MemorySemantics MemoryAccess
    KernelProfilingInfo RayFlags FragmentShadingRate RawAccessChainOperands CooperativeMatrixOperands
    CooperativeMatrixReduce TensorAddressingOperands MatrixMultiplyAccumulateOperands TensorOperands
}

/// Checks the names in a user's `SPIRV_Core` and `SPIRV_Needs`, which would otherwise fail far from their def.
pub(super) fn check_data(ty: &str, fields: &[(&str, Expr)], op: Record<'_>) -> super::Result<()> {
    let known = |what: &str, name: &str, all: Vec<String>| match all.iter().any(|each| each == name) {
        true => Ok(()),
        false => {
            Err(op.error(format!("SPIR-V has no {what} '{name}'")).suggesting(name, all.iter().map(String::as_str)))
        }
    };
    for (field, value) in fields.iter().filter(|_| ty.starts_with("opwright::dialect::spirv::") && !op.is_embedded()) {
        match (*field, value) {
            ("opcode", Expr::Call(call)) => {
                let [Expr::Path(path)] = &call.arguments[..] else { continue };
                let Some((_, name)) = path.split_once("::grammar::Op::") else { continue };
                known(
                    "instruction",
                    name,
                    (0..BOUND).filter_map(spirv::Op::from_u32).map(|each| format!("{each:?}")).collect(),
                )?;
            }
            ("capabilities", Expr::List(names)) => {
                let is_known = |name: &str| name.parse::<u32>().is_ok() || name.parse::<spirv::Capability>().is_ok();
                for name in names
                    .iter()
                    .filter_map(|name| if let Expr::Text(name) = name { Some(name) } else { None })
                    .filter(|name| !is_known(name))
                {
                    known(
                        "capability",
                        name,
                        enumerants("Capability").into_iter().flatten().map(|case| case.0).collect(),
                    )?;
                }
            }
            _ => {}
        }
    }
    Ok(())
}
