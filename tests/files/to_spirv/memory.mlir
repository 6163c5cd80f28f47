// RUN: opt --convert-memref-to-spirv --convert-vector-to-spirv --split-input-file
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Shader, AtomicFloat32AddEXT, AtomicFloat32MinMaxEXT], [SPV_EXT_shader_atomic_float_add, SPV_EXT_shader_atomic_float_min_max]>, #spirv.resource_limits<subgroup_size = 32>>} {
  func.func @f(%ints: memref<4xi32, #spirv.storage_class<StorageBuffer>>, %floats: memref<4xf32, #spirv.storage_class<StorageBuffer>>, %any: memref<?xi32, #spirv.storage_class<StorageBuffer>>, %at: index, %i: i32, %f: f32) {
    %1 = memref.atomic_rmw addi %i, %ints[%at] : (i32, memref<4xi32, #spirv.storage_class<StorageBuffer>>) -> i32
    %2 = memref.atomic_rmw andi %i, %ints[%at] : (i32, memref<4xi32, #spirv.storage_class<StorageBuffer>>) -> i32
    %3 = memref.atomic_rmw ori %i, %ints[%at] : (i32, memref<4xi32, #spirv.storage_class<StorageBuffer>>) -> i32
    %4 = memref.atomic_rmw xori %i, %ints[%at] : (i32, memref<4xi32, #spirv.storage_class<StorageBuffer>>) -> i32
    %5 = memref.atomic_rmw maxs %i, %ints[%at] : (i32, memref<4xi32, #spirv.storage_class<StorageBuffer>>) -> i32
    %6 = memref.atomic_rmw maxu %i, %ints[%at] : (i32, memref<4xi32, #spirv.storage_class<StorageBuffer>>) -> i32
    %7 = memref.atomic_rmw mins %i, %ints[%at] : (i32, memref<4xi32, #spirv.storage_class<StorageBuffer>>) -> i32
    %8 = memref.atomic_rmw minu %i, %ints[%at] : (i32, memref<4xi32, #spirv.storage_class<StorageBuffer>>) -> i32
    %9 = memref.atomic_rmw assign %i, %ints[%at] : (i32, memref<4xi32, #spirv.storage_class<StorageBuffer>>) -> i32
    %10 = memref.atomic_rmw addf %f, %floats[%at] : (f32, memref<4xf32, #spirv.storage_class<StorageBuffer>>) -> f32
    %11 = memref.atomic_rmw maxnumf %f, %floats[%at] : (f32, memref<4xf32, #spirv.storage_class<StorageBuffer>>) -> f32
    %12 = memref.atomic_rmw minnumf %f, %floats[%at] : (f32, memref<4xf32, #spirv.storage_class<StorageBuffer>>) -> f32
    %shared = memref.alloc() : memref<4xi32, #spirv.storage_class<Workgroup>>
    %own = memref.alloca() : memref<4xi32, #spirv.storage_class<Function>>
    memref.store %i, %shared[%at] : memref<4xi32, #spirv.storage_class<Workgroup>>
    memref.dealloc %shared : memref<4xi32, #spirv.storage_class<Workgroup>>
    %aligned = memref.assume_alignment %ints, 16 : memref<4xi32, #spirv.storage_class<StorageBuffer>>
    %c0 = arith.constant 0 : index
    %length = memref.dim %any, %c0 : memref<?xi32, #spirv.storage_class<StorageBuffer>>
    return
  }
}

// -----
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Kernel, Addresses, GenericPointer], []>, #spirv.resource_limits<subgroup_size = 32>>} {
  func.func private @use(memref<?xi32, strided<[1], offset: ?>, #spirv.storage_class<CrossWorkgroup>>)
  func.func @f(%m: memref<?xi32, #spirv.storage_class<CrossWorkgroup>>, %at: index) {
    %generic = memref.memory_space_cast %m : memref<?xi32, #spirv.storage_class<CrossWorkgroup>> to memref<?xi32, #spirv.storage_class<Generic>>
    %moved = memref.reinterpret_cast %m to offset: [%at], sizes: [%at], strides: [1] : memref<?xi32, #spirv.storage_class<CrossWorkgroup>> to memref<?xi32, strided<[1], offset: ?>, #spirv.storage_class<CrossWorkgroup>>
    func.call @use(%moved) : (memref<?xi32, strided<[1], offset: ?>, #spirv.storage_class<CrossWorkgroup>>) -> ()
    %same = memref.cast %m : memref<?xi32, #spirv.storage_class<CrossWorkgroup>> to memref<?xi32, strided<[1]>, #spirv.storage_class<CrossWorkgroup>>
    %address = memref.extract_aligned_pointer_as_index %m : memref<?xi32, #spirv.storage_class<CrossWorkgroup>> -> index
    return
  }
}

// -----
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Shader], []>, #spirv.resource_limits<subgroup_size = 32>>} {
  func.func @f(%floats: memref<4xf32, #spirv.storage_class<StorageBuffer>>, %at: index, %v: vector<2xf32>) {
    vector.store %v, %floats[%at] : memref<4xf32, #spirv.storage_class<StorageBuffer>>, vector<2xf32>
    return
  }
}
