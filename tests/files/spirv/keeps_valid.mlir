// RUN: opt --inline --canonicalize=region-simplify=aggressive --cse
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], [SPV_KHR_non_semantic_info]> {
  spirv.func @unreachable_merge(%c: i1) -> i32 "None" {
    %one = spirv.Constant 1 : i32
    %two = spirv.Constant 2 : i32
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^yes, ^no
    ^yes:
      spirv.ReturnValue %one : i32
    ^no:
      spirv.ReturnValue %two : i32
    ^merge:
      spirv.mlir.merge
    }
    spirv.ReturnValue %one : i32
  }
  spirv.func @unreachable_continue(%p: !spirv.ptr<i32, Function>) "None" {
    spirv.mlir.loop {
      spirv.Branch ^header
    ^header:
      spirv.Branch ^merge
    ^lost:
      %x = spirv.Load "Function" %p : i32
      spirv.Branch ^continue
    ^continue:
      spirv.Store "Function" %p, %x : i32
      spirv.Branch ^header
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
  spirv.SpecConstant @n = 3 : i32
  spirv.func @wrapped() -> i32 "None" {
    %n = spirv.mlir.referenceof @n : i32
    %zero = spirv.Constant 0 : i32
    %plain = spirv.IMul %n, %n : i32
    %square = spirv.SpecConstantOperation wraps "spirv.IMul"(%n, %n) : (i32, i32) -> i32
    %same = spirv.SpecConstantOperation wraps "spirv.IAdd"(%square, %zero) : (i32, i32) -> i32
    %sum = spirv.IAdd %plain, %same : i32
    spirv.ReturnValue %sum : i32
  }
  spirv.func @stores(%c: i1, %p: !spirv.ptr<vector<2xf32>, Function>, %a: vector<2xf32>, %b: vector<2xf32>) "None" {
    spirv.mlir.selection {
      spirv.BranchConditional %c, ^yes, ^no
    ^yes:
      spirv.Store "Function" %p, %a : vector<2xf32>
      spirv.Branch ^merge
    ^no:
      spirv.Store "Function" %p, %b : vector<2xf32>
      spirv.Branch ^merge
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
  spirv.func @described() "None" {
    spirv.mlir.instruction "NonSemantic.Shader.DebugInfo.100" DebugFunctionDefinition() {literals = [@n, @described]} : () -> ()
    spirv.Return
  }
  spirv.func @caller() "None" {
    spirv.FunctionCall @described() : () -> ()
    spirv.Return
  }
}
