// RUN: translate --mlir-to-llvmir
spirv.module Logical GLSL450 {}
