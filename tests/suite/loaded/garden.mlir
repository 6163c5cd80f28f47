module {
  func.func @f(%arg0: !garden.bed<f32 rows 2[3, 4]>, %arg1: i32, %arg2: tensor<2xf32>, %arg3: !garden.maze<3x3, "<">, %arg4: index, %arg5: tuple<i1>) -> f32 {
    %0 = garden.sow 3[] in fall to %arg0 : !garden.bed<f32 rows 2[3, 4]>
    %1 = garden.sow 1[%0, %0] in spring depth %arg1 needs "sun|rain" as <text = "beans", year = 7> to %arg0 : !garden.bed<f32 rows 2[3, 4]>
    %2 = garden.grow %arg2 fastmath<nnan> : tensor<2xf32>
    %3 = garden.grow %2 : tensor<2xf32>
    %4 = garden.pick %3 at 1 ripe <{tool = "knife"}> {extra} : tensor<2xf32>
    %5 = garden.pick %3 at 0 : tensor<2xf32>
    "garden.pair"(%arg4, %arg4, %arg2, %arg5, %3) : (index, index, tensor<2xf32>, tuple<i1>, tensor<2xf32>) -> ()
    garden.year {
      "garden.wander"(%arg3, %5) : (!garden.maze<3x3, "<">, f32) -> ()
    }
    return %5 : f32
  }
}
