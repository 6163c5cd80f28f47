//! The TableGen front end, through its public interface.

use std::io::Write;
use std::process::{Command, Stdio};

use opwright_codegen::tablegen::{Loader, Records, Value};

fn parts(file: &'static str) -> impl Iterator<Item = &'static str> {
    file.split("\n// -----\n")
}

fn load(text: &str) -> Records {
    Loader::new().load_text("t.td", text).unwrap_or_else(|error| panic!("{error}"))
}

fn refusal(text: &str) -> String {
    Loader::new().load_text("t.td", text).expect_err(&format!("{text:.200}")).to_string()
}

fn json(records: &Records) -> String {
    let mut bytes = Vec::new();
    records.write_json(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn programs_pass_their_own_assertions() {
    for part in parts(include_str!("accepted.td")) {
        assert!(part.contains("assert "));
        load(part);
    }
}

#[test]
fn mistakes_get_a_located_error() {
    for part in parts(include_str!("rejected.td")) {
        let (program, expected) = part.rsplit_once("// error: ").unwrap();
        let error = refusal(program);
        assert!(error.starts_with("t.td:") && error.contains(expected.trim()), "{part}\n{error}");
    }
}

#[test]
#[ignore = "needs llvm-tblgen"]
fn llvm_gives_the_same_verdicts() {
    for (file, verdict) in [(include_str!("accepted.td"), true), (include_str!("rejected.td"), false)] {
        for part in parts(file) {
            let mut command = Command::new("llvm-tblgen");
            let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            writeln!(child.stdin.take().unwrap(), "{part}").unwrap();
            assert_eq!(child.wait().unwrap().success(), verdict, "{part}");
        }
    }
}

#[test]
fn an_error_shows_the_chain_of_instantiations() {
    let error =
        refusal("class A<int n> { assert n, \"zero\"; }\nmulticlass M<int n> { def x : A<n>; }\ndefm m : M<0>;");
    let headings: Vec<_> = error.lines().filter(|line| line.starts_with("t.td")).collect();
    assert_eq!(
        headings,
        [
            "t.td:1:18: error: assertion failed: zero",
            "t.td:2:31: note: while instantiating `A`",
            "t.td:2:27: note: while instantiating `mx`",
            "t.td:3:10: note: while instantiating `mx`",
        ]
    );
}

#[test]
fn records_give_their_values_and_places() {
    static FILES: &[(&str, &str)] = &[("base.td", "class A; class B : A { int n = 1; bits<2> b = {1, ?}; }\ndef op;")];
    let text = "include \"base.td\"\ndef x : B {\n  let n = 2;\n  dag d = (op:$o \"s\":$a, $b);\n}\ndump \"hi\";";
    let records = Loader::new().embedded(FILES).load_text("t.td", text).unwrap();
    let (x, op) = (records.def("x").unwrap(), records.def("op").unwrap());
    assert_eq!(records.derived_from("A").collect::<Vec<_>>(), [x]);
    assert_eq!(x.superclasses().collect::<Vec<_>>(), ["A", "B"]);
    assert_eq!(x.get("b"), Some(Value::Bits(vec![None, Some(true)])));
    let Some(Value::Dag(dag)) = x.get("d") else { panic!("`d` is a dag") };
    assert_eq!((*dag.operator, dag.name), (Value::Def(op), Some("o")));
    assert_eq!(dag.args, [(Value::String("s"), Some("a")), (Value::Unset, Some("b"))]);
    assert_eq!(op.place().to_string(), "base.td:2:5");
    assert!(x.field_error("n", "bad").to_string().starts_with("t.td:3:7: error: bad\n  let n = 2;\n      ^"));
    assert_eq!(records.notes(), ["t.td:6:1: note: hi"]);
}

#[test]
fn every_encoding_gives_the_same_records() {
    let text = "// é\ndef a {\n\tcode c = [{ü\n\"}];\n}";
    let expected = r#"{"!instanceof":{},"!tablegen_json_version":1,"a":{"!anonymous":false,"!fields":[],"!locs":["t.td:2"],"!name":"a","!superclasses":[],"c":"ü\n\""}}"#;
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let latin1_comment = [b"// \xE9", &text.as_bytes()[5..]].concat();
    let utf16 = |unit: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(unit).collect::<Vec<_>>();
    for bytes in [text.into(), windows.clone().into(), latin1_comment, utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
    {
        assert_eq!(json(&Loader::new().load_bytes("t.td", &bytes).unwrap()).trim_end(), expected);
    }
    let error = Loader::new().load_bytes("t.td", b"defvar s = \"\xE9\";").unwrap_err();
    assert_eq!(error.message(), "this is not UTF-8 text");
}

#[test]
fn excess_is_refused_even_from_a_small_stack() {
    let programs = [
        format!("defvar x = {}", "[".repeat(100_000)),
        format!("{} def a;", "if 1 then def; else ".repeat(10_000)),
        format!("class A<string s> {{ string t = s{}; }}", " # s".repeat(10_000)),
        "class A<int n> { int x = A<!add(n, 1)>.x; } def a : A<0>;".into(),
        "class A<int n> { int x = A<n>.x; } def a : A<0>;".into(),
        "defvar x = !range(1000000000000);".into(),
        "foreach i = 0...9223372036854775807 in def;".into(),
        "def a { bits<4000000000> b; }".into(),
        "def a { list<bits<60000>> l = !range(100000); }".into(),
        "defvar x = !foldl(\"a\", !range(64), s, i, s # s);".into(),
        "def o; defvar x = !foldl((o), !range(64), d, i, (o d, d));".into(),
        "def o; defvar x = !foldl((o), !range(100000), d, i, (o d));".into(),
    ];
    let check = move || programs.iter().for_each(|text| assert!(refusal(text).contains("limit"), "{text:.200}"));
    std::thread::Builder::new().stack_size(64 << 10).spawn(check).unwrap().join().unwrap();
    let cyclic = Loader::new().embedded(&[("a.td", "include \"a.td\"")]).load_text("t.td", "include \"a.td\"");
    assert_eq!(cyclic.unwrap_err().message(), "includes nest deeper than the limit of 100");
}

#[test]
fn damaged_programs_never_panic() {
    let mut refused = 0;
    for part in parts(include_str!("accepted.td")) {
        for cut in (0..part.len() - 3).step_by(11) {
            let damaged = [&part[..cut], &part[cut + 1 + cut % 3..]].concat();
            refused += usize::from(Loader::new().load_text("t.td", &damaged).is_err());
        }
    }
    assert!(refused > 100);
}

#[test]
fn a_long_text_gives_the_records_and_the_error_that_it_would_as_a_whole() {
    let defs: String = (0..4000).map(|n| format!("def D{n} : C<{n}>;\n")).collect();
    let text = |first: &str, last: &str| format!("class C<int n> {{ int v = n; }}\n{first}\n{defs}{last}");
    assert_eq!(load(&text("", "def Last : C<D3999.v>;")).defs().count(), 4001);
    assert!(refusal(&text("def : Missing;", "")).starts_with("t.td:2:"));
    for wrong in ["def (", "def : C<99999999999999999999>;"] {
        assert!(refusal(&text("def : Missing;", wrong)).starts_with("t.td:4003:"), "{wrong}");
    }
}
