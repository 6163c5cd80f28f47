// Programs that check themselves with `assert`. Each part between `// -----` lines stands alone.
// Numbers.
assert !eq(!add(1, 2, 3), 6), "add";
assert !eq(!mul(!sub(1, 4), !div(-7, 2)), 9), "sub, mul, div";
assert !eq(!xor(!and(12, 10), !or(1, 2), 0x10), 27), "logic";
assert !eq([!shl(1, 4), !sra(-8, 1), !srl(-1, 60), !logtwo(9)][2], 15), "shifts";
assert !and(!not(0), !lt("a", "b"), !le(1, 1), !gt(0b10, 1), !ge(2, 2), !ne(1, 2)), "comparisons";
assert !eq(0xFFFFFFFFFFFFFFFF, -1), "all 64 bits";
// -----
// Strings.
defvar s = "ab" "c\t";
assert !eq(!size(s), 4), "adjacent literals";
assert !eq(!strconcat("a", [{b}], "c") # 1 # word, "abc1word"), "pasting";
assert !eq(!toupper(!substr("hello", 1, 3)) # !tolower("X") # !substr("hello", 4), "ELLxo"), "substr";
assert !eq(!find("abab", "b", 2), 3), "find";
assert !eq(!subst("a", "xx", "banana"), "bxxnxxnxx"), "subst";
assert !eq(!interleave([1, 2], ", "), "1, 2"), "interleave";
assert !and(!match("op_12", "^op_[[:digit:]]+$"), !not(!match("x", "y|z"))), "match";
// -----
// Lists.
defvar l = [1, 2, 3];
assert !eq(!repr(l[2...1, 0]), "[3, 2, 1]"), "slices";
assert !eq(!repr(!listconcat(l, [4]) # l), "[1, 2, 3, 4, 1, 2, 3]"), "concat";
assert !eq(!repr(!listflatten([!tail(l), !listsplat(!head(l), 2)])), "[2, 3, 1, 1]"), "flatten";
assert !eq(!repr([!range(l), !range(5, 0, -2), !range(2, 2), !listremove(l, [2])]), "[[0, 1, 2], [5, 3, 1], [], [1, 3]]"), "range";
assert !eq(!foldl(0, !filter(x, !foreach(y, l, !mul(y, y)), !gt(x, 1)), sum, z, !add(sum, z)), 13), "iteration";
assert !empty([]<int>), "empty";
// -----
// Dags.
class Node;
def a : Node;
def b : Node;
defvar d = (a:$root 1:$x, $y, "s");
assert !eq(!repr(!con(d, (a 2))), [{(a:$root 1:$x, ?:$y, "s", 2)}]), "con";
assert !eq(!repr(!dag(b, [1, 2], ["p", ?])), "(b 1:$p, 2)"), "dag";
assert !and(!eq(!getdagop<Node>(d), a), !eq(!getdagarg<int>(d, "x"), 1), !eq(!getdagname(d, 1), "y")), "get";
assert !eq(!getdagopname(!setdagopname(d, "top")), "top"), "operator's name";
assert !eq(!repr(!setdagname(!setdagarg((a 1, 2), 0, b), 1, "n")), "(a b, 2:$n)"), "set";
assert !eq(!repr(!setdagop((a:$n 1), b)), "(b 1)"), "setdagop";
assert !eq(!repr(!foreach(v, (a a, (a b)), !subst(a, b, v))), "(b b, (b b))"), "foreach";
// -----
// Late binding, defaults and named arguments.
class Box<int w, int h = !mul(w, 2), string tag = NAME> { int width = w; int area = !mul(width, h); string label = tag; }
def plain : Box<2>;
let width = 10 in def wide : Box<2, tag = "t">;
assert !and(!eq(plain.label, "plain"), !eq(plain.area, 8), !eq(wide.label, "t"), !eq(wide.area, 40)), "binding";
assert !eq(Box<1>, Box<1>), "one def for the same arguments";
// -----
// Recursion ends at an `!if`.
class Sum<int n> { int total = !if(!eq(n, 0), 0, !add(n, Sum<!sub(n, 1)>.total)); }
assert !eq(Sum<1000>.total, 500500), "recursion";
// -----
// Bits.
class Encoding { bits<4> reg; bits<8> word; let word{7...4} = reg; let word{0-3} = 0b0011; }
def open : Encoding;
def fixed : Encoding { let reg = {1, 0, 0b01}; bit low = word{0}; int all = word; }
assert !and(!eq(fixed.all, 0x9C), !not(fixed.low), !eq(5{2...1}, 2)), "bits";
// -----
// Multiclasses, loops, branches and sets.
class Item<int v> { int value = v; }
class Tagged { bit tagged = true; }
multiclass Pair<int n> {
  foreach i = !range(n) in
    if !eq(i, 0) then def _first : Item<i>; else def x#i#NAME : Item<i>;
}
multiclass Both<int n> : Pair<1> { defvar m = !add(n, 1); defm _in : Pair<m>; }
defset list<Item> All = {
  defm P : Both<1>, Tagged;
  foreach i = {3-4, 7} in def : Item<i>;
}
deftype Numbers = list<int>;
def summary { Numbers values = !foreach(item, All, item.value); }
assert !eq(!repr(summary.values), "[0, 0, 1, 3, 4, 7]"), "defset";
assert !and(P_first.tagged, P_in_first.tagged, x1P_in.value), "names";
assert !eq(!repr(!instances<Tagged>("first")), "[P_first, P_in_first]"), "instances";
// -----
// Looking up records.
class Base;
class Derived : Base { Base self = !cast<Base>(NAME); }
class Probe<Base b, string s = "none"> { int derived = !isa<Derived>(b); int found = !exists<Base>(s); int unset; int set = !initialized(s); }
def d : Derived;
def e : Base { Base me = e; }
def p : Probe<d, "e">;
def q : Probe<e>;
assert !and(!eq(d.self, d), !eq(e.me, e), p.derived, p.found, p.set, !not(q.derived), !not(q.found)), "look-ups";
assert !eq(!cond(false: "a", !initialized(p.unset): "b", true: !cast<string>(d)), "d"), "cond";
// -----
// The preprocessor.
#define ON
#ifdef ON // comment
#ifndef ON
this is never read "
#else
def 2nd; /* nested /* comments */ */
#endif
#endif
assert !eq(!cast<string>(2nd), "2nd"), "conditionals";
// -----
// Instances come in the order of their numbers, and a false `!and` hides its branch at once.
class A; def a10 : A; def a2 : A;
assert !eq(!repr(!foreach(a, !instances<A>(), !cast<string>(a))), "[\"a2\", \"a10\"]"), "instances";
class Rest<list<int> items> {
  bit isNamed = !not(!empty(NAME));
  list<int> rest = !if(!and(0, isNamed), !tail(items), items);
}
def none : Rest<[]>;
assert !empty(none.rest), "and";
