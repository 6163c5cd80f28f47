// RUN: run - --function main

memref.global constant @numbers : memref<3x3xi32> = dense<[[1, 2, 3], [4, 5, 6], [7, 8, 9]]>

func.func @main() -> (memref<3x3xi32>, memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant -1 : i32
  %a = memref.get_global @numbers : memref<3x3xi32>
  %turned = vector.transfer_read %a[%c1, %c1], %pad {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<3x3xi32>, vector<2x3xi32>
  vector.print %turned : vector<2x3xi32>
  %two = vector.create_mask %c2 : vector<3xi1>
  %rows = vector.transfer_read %a[%c2, %c0], %pad, %two {permutation_map = affine_map<(i, j) -> (0, j)>, in_bounds = [true, true]}
    : memref<3x3xi32>, vector<2x3xi32>
  vector.print %rows : vector<2x3xi32>
  %ones = arith.constant dense<1> : vector<2xi32>
  %corner = vector.constant_mask [1, 2] : vector<2x3xi1>
  %sums = vector.mask %corner { vector.multi_reduction <add>, %rows, %ones [1] : vector<2x3xi32> to vector<2xi32> }
    : vector<2x3xi1> -> vector<2xi32>
  vector.print %sums : vector<2xi32>
  %square = vector.outerproduct %sums, %ones : vector<2xi32>, vector<2xi32>
  %product = vector.contract {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
                              iterator_types = ["parallel", "parallel", "reduction"]} %turned, %rows, %square
    : vector<2x3xi32>, vector<2x3xi32> into vector<2x2xi32>
  vector.print %product : vector<2x2xi32>
  %running, %totals = vector.scan <add>, %rows, %ones {inclusive = false, reduction_dim = 1 : i64} : vector<2x3xi32>, vector<2xi32>
  vector.print %running : vector<2x3xi32>

  %offsets = arith.constant dense<[2, 0, 9]> : vector<3xi32>
  %picked = vector.gather %a[%c1, %c0][%offsets], %two, %offsets : memref<3x3xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  %least = vector.mask %two { vector.reduction <minsi>, %picked : vector<3xi32> into i32 } : vector<3xi1> -> i32
  vector.print %least : i32
  %ends = arith.constant dense<[true, false, true]> : vector<3xi1>
  %spread = vector.expandload %a[%c0, %c1], %ends, %picked : memref<3x3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %spread : vector<3xi32>

  %out = memref.alloc() : memref<3x3xi32>
  vector.transfer_write %turned, %out[%c2, %c1] : vector<2x3xi32>, memref<3x3xi32>
  vector.scatter %out[%c0, %c0][%offsets], %two, %spread : memref<3x3xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32>
  vector.maskedstore %out[%c1, %c0], %ends, %picked : memref<3x3xi32>, vector<3xi1>, vector<3xi32>
  %row = memref.alloc() : memref<3xi32>
  vector.compressstore %row[%c1], %ends, %picked : memref<3xi32>, vector<3xi1>, vector<3xi32>
  %longer = memref.realloc %row : memref<3xi32> to memref<4xi32>
  return %out, %longer : memref<3x3xi32>, memref<4xi32>
}
