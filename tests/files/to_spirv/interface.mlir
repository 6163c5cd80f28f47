// RUN: compile --workgroup-size 32,2 --push-constants --print-interface
// RUN: compile --target-env opencl --use-64bit-index --emit mlir
gpu.module @kernels {
  gpu.func @fill(%value: f64, %data: memref<?xf64>) kernel {
    %i = gpu.global_id x
    memref.store %value, %data[%i] : memref<?xf64>
    gpu.barrier
    gpu.return
  }
}
