// Programs that are refused. The last line of each part is a piece of its error.
def a { int x = 1 }
// error: expected `;`, found `}`
// -----
clas A;
// error: did you mean `class`?
// -----
def a {
// error: found the end of the file
// -----
def list;
// error: found the keyword `list`
// -----
defvar x = !strconcta("a", "b");
// error: did you mean `!strconcat`?
// -----
defvar x = !sub(1, 2, 3);
// error: `!sub` takes 2 operands, found 3
// -----
defvar x = !add(1, "2");
// error: `!add` expects a number here
// -----
defvar x = !if(1, 1, "2");
// error: expects a value of type `int`
// -----
class Shape; def a : Shap;
// error: did you mean `Shape`?
// -----
class A { int width; } def a : A { let widht = 1; }
// error: did you mean `width`?
// -----
def first; defvar x = frist;
// error: did you mean `first`?
// -----
def a { int x = 1; } defvar y = a.y;
// error: has no field `y`
// -----
def a; def a;
// error: def `a` already exists
// -----
class A { int x; } class A;
// error: class `A` already exists
// -----
class A; def a : A, A;
// error: already inherits from `A`
// -----
class A<int n>; def a : A;
// error: needs a value for its parameter `n`
// -----
class A<int n>; def a : A<1, 2>;
// error: too many arguments
// -----
class A<int n>; def a : A<1, n = 2>;
// error: is given twice
// -----
class A<int m, int n>; def a : A<m = 1, 2>;
// error: cannot follow a named one
// -----
def a { int x = "s"; }
// error: field `x` has type `int`
// -----
def a { bits<2> x = 4; }
// error: does not fit in `bits<2>`
// -----
def a { bit x = 2; }
// error: does not fit in `bit`
// -----
def a { bits<4> x; let x{4} = 1; }
// error: has no bit 4
// -----
def a { int x; int y = !add(x, 1); }
// error: cannot be resolved
// -----
def a { int x; int y = x; let x = y; }
// error: cannot be resolved
// -----
def a { int x; let x = x; }
// error: cannot be set to itself
// -----
class A<int n> { assert !not(!and(n, 1)), n # " is odd"; } def a : A<3>;
// error: assertion failed: 3 is odd
// -----
class A<int n> { int x = !div(1, n); } def a : A<0>;
// error: division by zero
// -----
class A; def a { A x = !cast<A>("b"); }
// error: there is no def `b`
// -----
def a { int x = !cond(false: 1); }
// error: no condition of this `!cond` is true
// -----
def a { int x = [1][1]; }
// error: index 1 is outside the list
// -----
def a; def b; defvar x = !con((a), (b));
// error: same operator
// -----
defvar x = (1 2);
// error: operator of this dag
// -----
defvar x = [];
// error: the type of this list is unknown
// -----
foreach i = [1] in { defvar x = 1; defvar x = 2; }
// error: already defined in this scope
// -----
foreach i = [1] in class A;
// error: cannot be defined inside
// -----
multiclass M { def a; } def b : M;
// error: it is a multiclass
// -----
class A; defset list<A> S = { def a; }
// error: cannot hold
// -----
defvar x = 99999999999999999999;
// error: does not fit in 64 bits
// -----
defvar x = "\q";
// error: unknown escape
// -----
/* open
// error: never closed
// -----
#ifdef X
// error: has no `#endif`
// -----
include "absent.td"
// error: cannot find the included file
