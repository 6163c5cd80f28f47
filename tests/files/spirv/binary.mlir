// RUN: translate --no-implicit-module --serialize-spirv | translate --deserialize-spirv
!node = !spirv.struct<Node, (!spirv.ptr<!spirv.struct<Node>, PhysicalStorageBuffer> [0], f32 [8, NonWritable]), Block>
spirv.module PhysicalStorageBuffer64 GLSL450
    requires #spirv.vce<v1.5, [Shader, Int64, PhysicalStorageBufferAddresses, ShaderClockKHR, 9999], [SPV_KHR_shader_clock]> {
  spirv.SpecConstant @n spec_id(0) = 4 : i32
  spirv.mlir.global @twice = OpSpecConstantOp {literals = [array<i32: 132>, @n, 2 : i32]} : i32
  spirv.SpecConstantComposite @size (@n, 1 : i32, 1 : i32) {built_in = "WorkgroupSize"} : vector<3xi32>
  spirv.GlobalVariable @shared {initial_value = #spirv.null, volatile} : !spirv.ptr<!spirv.spec_array<@twice x f32>, Workgroup>
  spirv.GlobalVariable @list bind(0, 1) {decoration_9998 = 7 : i32} : !spirv.ptr<!node, StorageBuffer>
  spirv.GlobalVariable @query : !spirv.ptr<!spirv.opaque<OpTypeRayQueryKHR>, Private>
  spirv.func @mixed(%a: i32, %b: si32) -> si32 "None" {
    %0 = "spirv.IAdd"(%a, %b) {no_signed_wrap} : (i32, si32) -> si32
    spirv.ReturnValue %0 : si32
  }
  spirv.func @structured(%n: i64, %go: i1) -> i64 "None" {
    %last = spirv.mlir.loop control(Unroll) -> i64 {
      spirv.Branch ^header(%n : i64)
    ^header(%i: i64):
      spirv.BranchConditional %go, ^body, ^merge
    ^body:
      %scope = spirv.Constant 3 : i32
      %fresh = spirv.Variable init(%scope) : !spirv.ptr<i32, Function>
      %time = spirv.ReadClockKHR %scope : (i32) -> i64
      %next = spirv.mlir.selection control(Flatten) -> i64 {
        spirv.Switch %i : i64, [default: ^done(%i : i64), 4294967298: ^big]
      ^big:
        spirv.Branch ^done(%time : i64)
      ^done(%picked: i64):
        spirv.mlir.merge %picked : i64
      }
      spirv.Branch ^continue
    ^continue:
      spirv.Branch ^header(%next : i64)
    ^merge:
      spirv.mlir.merge %i : i64
    }
    spirv.ReturnValue %last : i64
  }
  spirv.func @flat(%go: i1) "None" {
    spirv.Branch ^header
  ^header:
    spirv.Branch ^test {merge = 1, continue = 2, loop_control = #spirv.loop_control<DontUnroll>}
  ^test:
    spirv.BranchConditional %go, ^break, ^rest {merge = 3}
  ^break:
    spirv.Branch ^done
  ^rest:
    spirv.Branch ^next {label = 3}
  ^next:
    spirv.Branch ^header {label = 2}
  ^done:
    spirv.Return {label = 1}
  }
  spirv.func @main() "None" attributes {debug_name = "compute"} {
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @list
  spirv.EntryPoint "GLCompute" @main as "other"
  spirv.ExecutionModeId @main "LocalSizeId" @n, 1 : i32, 1 : i32
}
