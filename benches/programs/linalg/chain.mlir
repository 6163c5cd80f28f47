!all = memref<2048x2048xf32>

func.func @main(%trips: index, %a: !all, %b: !all, %y: !all) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = memref.alloc() : !all
  scf.for %trip = %c0 to %trips step %c1 {
    linalg.mul ins(%a, %b : !all, !all) outs(%t : !all)
    linalg.add ins(%t, %a : !all, !all) outs(%t : !all)
    linalg.square ins(%t : !all) outs(%t : !all)
    linalg.sub ins(%t, %b : !all, !all) outs(%y : !all)
  }
  return
}
