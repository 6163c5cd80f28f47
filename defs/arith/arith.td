// The `arith` dialect.
#ifndef OPWRIGHT_ARITH_ARITH
#define OPWRIGHT_ARITH_ARITH

include "arith/ops.td"
include "arith/rules.td"

#endif
