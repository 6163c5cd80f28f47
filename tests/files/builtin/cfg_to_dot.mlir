// RUN: translate --cfg-to-dot

func.func private @declared(i32)

func.func @count(%limit: i32) -> i32 {
  %zero = arith.constant 0 : i32
  cf.br ^head(%zero : i32)
^head(%i: i32):
  %more = arith.cmpi slt, %i, %limit : i32
  cf.cond_br %more, ^step, ^done
^step:
  %one = arith.constant 1 : i32
  %next = arith.addi %i, %one : i32
  cf.br ^head(%next : i32)
^done:
  return %i : i32
}

module @inner {
  func.func @"a\"]; b -> c \\N &lt;\0A"(%flag: i1, %x: f32) -> f32 {
    %y = scf.if %flag -> f32 {
      %negated = arith.negf %x {note = "\"}\\l"} : f32
      scf.yield %negated : f32
    } else {
      scf.yield %x : f32
    }
    return %y : f32
  }
}
