// RUN: opt --grid-lower-values
// Arithmetic is lowered. Memory, control and subgroup ops stay, and a hint goes.
grid.program {
  spirv.func @f(%p: !spirv.ptr<ui32, Workgroup>, %x: f32) -> f32 "None" {
    %a = spirv.Load "Workgroup" %p : ui32
    %b = spirv.IAdd %a, %a : ui32
    %c = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %b : ui32 -> ui32
    spirv.Store "Workgroup" %p, %c : ui32
    spirv.Nop : () -> ()
    %y = spirv.FmaKHR %x, %x, %x : (f32, f32, f32) -> f32
    spirv.ReturnValue %y : f32
  }
}
