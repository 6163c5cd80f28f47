// RUN: opt --canonicalise
// RUN: opt --canonicalize=region-simplfy=normal
// RUN: opt '--pass-pipeline=builtin.module(spirv-update-vce)'
// RUN: opt --verify-diagnostics
// RUN: compile --workgroup-size 4
// expected-error @+1 {{must be private}}
func.func @declared()
