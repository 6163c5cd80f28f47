!all = memref<4096x4096xf32>
!rows = memref<4096xf32>
#each = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#by_row = {indexing_maps = [#each, #row, #each], iterator_types = ["parallel", "parallel"]}

func.func @main(%trips: index, %x: !all, %y: !all) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %lowest = arith.constant 0xFF800000 : f32
  %peaks = memref.alloc() : !rows
  %sums = memref.alloc() : !rows
  scf.for %trip = %c0 to %trips step %c1 {
    linalg.fill ins(%lowest : f32) outs(%peaks : !rows)
    linalg.fill ins(%zero : f32) outs(%sums : !rows)
    linalg.reduce { arith.maximumf } ins(%x : !all) outs(%peaks : !rows) dimensions = [1]
    linalg.generic #by_row ins(%x, %peaks : !all, !rows) outs(%y : !all) {
    ^bb0(%own: f32, %peak: f32, %old: f32):
      %below = arith.subf %own, %peak : f32
      %power = math.exp %below : f32
      linalg.yield %power : f32
    }
    linalg.reduce { arith.addf } ins(%y : !all) outs(%sums : !rows) dimensions = [1]
    linalg.generic #by_row ins(%y, %sums : !all, !rows) outs(%y : !all) {
    ^bb0(%own: f32, %sum: f32, %old: f32):
      %share = arith.divf %own, %sum : f32
      linalg.yield %share : f32
    }
  }
  return
}
