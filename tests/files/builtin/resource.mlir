// RUN: opt
memref.global "private" constant @weights : memref<2xi32> = dense_resource<weights>
memref.global "private" constant @elided : memref<2xi32> = dense_resource<__elided__>

{-#
  dialect_resources: { builtin: { weights: "0x040000000100000002000000" } }
#-}
