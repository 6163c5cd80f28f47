// The classes that every dialect and pattern file is written with.
#ifndef OPWRIGHT_PRELUDE
#define OPWRIGHT_PRELUDE

include "prelude/hooks.td"
include "prelude/types.td"
include "prelude/attributes.td"
include "prelude/meanings.td"
include "prelude/formulas.td"
include "prelude/ops.td"
include "prelude/traits.td"
include "prelude/patterns.td"
include "prelude/passes.td"

#endif
