// RUN: compile -

func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %b = linalg.exp ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) -> tensor<4xf32>
  return %b : tensor<4xf32>
}
