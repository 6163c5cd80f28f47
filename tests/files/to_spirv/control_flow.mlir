// RUN: opt --convert-scf-to-spirv --convert-cf-to-spirv --convert-func-to-spirv --convert-ub-to-spirv --reconcile-unrealized-casts
func.func @branches(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^call, ^never
^call:
  %y = func.call @loops(%c, %x) : (i1, i32) -> i32
  cf.br ^end(%y : i32)
^never:
  ub.unreachable
^end(%result: i32):
  return %result : i32
}

func.func @loops(%c: i1, %x: i32) -> i32 {
  %last = scf.while (%a = %x) : (i32) -> i32 {
    scf.condition(%c) %a : i32
  } do {
  ^body(%b: i32):
    %next = arith.addi %b, %x : i32
    scf.yield %next : i32
  }
  %case = arith.index_cast %last : i32 to index
  %chosen = scf.index_switch %case -> i32
  case 3 {
    scf.yield %x : i32
  }
  default {
    scf.yield %last : i32
  }
  return %chosen : i32
}
