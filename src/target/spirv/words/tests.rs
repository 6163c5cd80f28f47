use rspirv::binary::{Assemble, Consumer, ParseAction};
use rspirv::dr;
use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind as Kind, OperandQuantifier};
use rspirv::spirv::{Decoration, ExecutionMode, Op};

use super::grammar::{self, ENUMERANT_LIMIT, Parameters};
use super::*;

const HEADER: Header = Header { version: (1, 3), generator: 0, bound: 100 };

fn file(instructions: &[(u16, &[u32])]) -> Vec<u8> {
    let mut writer = Writer::default();
    instructions.iter().for_each(|(opcode, words)| writer.instruction(*opcode, words));
    writer.finish(HEADER).unwrap()
}

/// The operands of the last instruction, each as `Kind[words]`, or the error.
fn describe(bytes: &[u8]) -> Result<String, BinaryError> {
    let binary = Binary::parse(bytes)?;
    let (mut context, mut last) = (OperandContext::default(), Vec::new());
    for instruction in binary.instructions() {
        last = context.operands(instruction)?.collect::<Result<_, _>>()?;
    }
    let name = |operand: &super::operands::Operand| operand.kind.map_or("?".into(), |kind| format!("{kind:?}"));
    Ok(last.iter().map(|operand| format!("{}{:?}", name(operand), operand.words)).collect::<Vec<_>>().join(" "))
}

/// Checks that `rspirv` divides an instruction as we do. Returns false where `rspirv` refuses it.
fn agrees_with_rspirv(op: Op, words: &[u32]) -> bool {
    struct Last(Option<dr::Instruction>);
    impl Consumer for Last {
        fn initialize(&mut self) -> ParseAction {
            ParseAction::Continue
        }
        fn finalize(&mut self) -> ParseAction {
            ParseAction::Continue
        }
        fn consume_header(&mut self, _: dr::ModuleHeader) -> ParseAction {
            ParseAction::Continue
        }
        fn consume_instruction(&mut self, instruction: dr::Instruction) -> ParseAction {
            self.0 = Some(instruction);
            ParseAction::Continue
        }
    }
    let bytes = file(&[(op as u16, words)]);
    let mut last = Last(None);
    if rspirv::binary::parse_bytes(&bytes, &mut last).is_err() {
        return false;
    }
    let theirs = last.0.unwrap();
    let results = theirs.result_type.iter().chain(&theirs.result_id).map(|&id| (true, vec![id]));
    let others = theirs.operands.iter().map(|operand| (operand.id_ref_any().is_some(), operand.assemble()));
    let binary = Binary::parse(&bytes).unwrap();
    let instruction = binary.instructions().next().unwrap();
    let ours = instruction.operands().map(Result::unwrap);
    let ours = ours.map(|o| (o.used_id().is_some() || o.kind == Some(Kind::IdResult), o.words.to_vec()));
    assert_eq!(ours.collect::<Vec<_>>(), results.chain(others).collect::<Vec<_>>(), "{op:?} {words:?}");
    assert_eq!(instruction.result().unwrap(), (theirs.result_type, theirs.result_id), "{op:?}");
    true
}

#[test]
fn every_opcode_is_divided_as_rspirv_divides_it() {
    let mut compared = 0;
    for entry in INSTRUCTION_TABLE.iter() {
        assert_eq!(grammar::core(entry.opcode as u16), Some(entry));
        let required = entry.operands.iter().filter(|operand| operand.quantifier == OperandQuantifier::One).count();
        // Zero is an empty string, an empty mask and the first enumerant of most kinds.
        let lengths = (required..required + 5).filter(|&length| agrees_with_rspirv(entry.opcode, &vec![0; length]));
        compared += usize::from(entry.opcode != Op::SpecConstantOp && lengths.count() > 0);
    }
    assert!(compared > 840, "only {compared} opcodes were compared");
}

#[test]
fn enumerant_parameters_are_divided_as_rspirv_divides_them() {
    let compare = |op, before: &[u32], value| {
        (0..12).any(|zeros| agrees_with_rspirv(op, &[before, &[value], &vec![0; zeros]].concat()))
    };
    for (op, kind) in [(Op::Decorate, Kind::Decoration), (Op::ExecutionMode, Kind::ExecutionMode)] {
        let table = Parameters::of(kind).unwrap();
        // `rspirv` panics where a string is missing, so start from the right length.
        let known = (0..ENUMERANT_LIMIT).filter_map(|value| Some((value, table.get(value)?.len())));
        let agreed = known.filter(|&(value, count)| agrees_with_rspirv(op, &[vec![1, value], vec![0; count]].concat()));
        assert!(agreed.count() > 80);
    }
    assert!((0..64).all(|mask| compare(Op::Load, &[1, 2, 3], mask)));
    assert!((0..512).all(|mask| compare(Op::LoopMerge, &[1, 2], mask)));
    assert!((0..1024).all(|mask| compare(Op::ImageFetch, &[1, 2, 3, 4], mask)));
    assert!(
        (ENUMERANT_LIMIT..1 << 17).all(|v| Decoration::from_u32(v).is_none() && ExecutionMode::from_u32(v).is_none())
    );
}

#[test]
fn operands_that_depend_on_context_or_are_unknown() {
    let last = |instructions: &[(u16, &[u32])]| describe(&file(instructions)).unwrap();
    assert_eq!(
        last(&[(Op::TypeInt as u16, &[1, 64, 0]), (Op::Undef as u16, &[1, 2]), (Op::Switch as u16, &[2, 3, 7, 8, 4])]),
        "IdRef[2] IdRef[3] LiteralInteger[7, 8] IdRef[4]"
    );
    assert_eq!(
        last(&[(Op::SpecConstantOp as u16, &[1, 2, Op::CompositeExtract as u32, 3, 0, 1])]),
        "IdResultType[1] IdResult[2] LiteralSpecConstantOpInteger[81] IdRef[3] LiteralInteger[0] LiteralInteger[1]"
    );
    assert_eq!(last(&[(60000, &[1, 2])]), "?[1, 2]");
    assert_eq!(last(&[(Op::Decorate as u16, &[1, 70000, 5, 6])]), "IdRef[1] Decoration[70000] ?[5, 6]");
    assert_eq!(
        last(&[(Op::Store as u16, &[1, 2, 0x4000_0002, 16, 9])]),
        "IdRef[1] IdRef[2] MemoryAccess[1073741826] LiteralInteger[16] ?[9]"
    );

    let mut writer = Writer::default();
    writer.begin(Op::ExtInstImport as u16).word(1).string("OpenCL.std").end();
    writer.instruction(Op::ExtInst as u16, &[2, 3, 1, 171, 4, 5, 8]);
    assert_eq!(ExtSet::OpenCl.instruction(171).unwrap().opname, "vloadn");
    assert!(describe(&writer.finish(HEADER).unwrap()).unwrap().ends_with("IdRef[4] IdRef[5] LiteralInteger[8]"));
}

#[test]
fn either_byte_order_and_any_alignment() {
    let mut writer = Writer::default();
    writer.begin(Op::EntryPoint as u16).words(&[5, 1]).string("größe").word(9).end();
    let little = writer.finish(HEADER).unwrap();
    let big: Vec<u8> = little.chunks(4).flat_map(|word| word.iter().rev().copied()).collect();
    let shifted = [&[0], &little[..]].concat();
    for bytes in [&little, &big, &shifted[1..]] {
        let binary = Binary::parse(bytes).unwrap();
        assert_eq!(binary.header(), HEADER);
        assert_eq!(binary.instructions().next().unwrap().string(2).unwrap(), ("größe".into(), &[9][..]));
    }
}

#[test]
fn errors_name_the_word_and_the_instruction() {
    let error = |bytes: &[u8]| Binary::parse(bytes).and_then(|binary| check_ids(&binary)).unwrap_err().to_string();
    let int = (Op::TypeInt as u16, &[1, 32, 0][..]);
    assert_eq!(error(&file(&[int])[..30]), "word 5, OpTypeInt: the word count is 4, but the file ends after 2");
    assert_eq!(error(&file(&[])[..12]), "word 3: the file ends inside its five-word header");
    assert_eq!(error(&[file(&[]), vec![0; 4]].concat()), "word 5, OpNop: the word count is zero");
    assert_eq!(error(&[file(&[]), vec![0]].concat()), "word 5: the file ends inside a word");
    assert_eq!(error(&file(&[int, int])), "word 9, OpTypeInt: %1 is defined twice");
    assert_eq!(error(&file(&[(Op::Undef as u16, &[7, 2])])), "word 5, OpUndef: %7 is never defined");
    assert_eq!(error(&file(&[(Op::Return as u16, &[1])])), "word 5, OpReturn: 1 word(s) follow the last operand");
    assert_eq!(error(&file(&[(Op::Name as u16, &[1, !0])])), "word 5, OpName: the instruction ends inside a string");
    assert_eq!(
        error(&file(&[(Op::Phi as u16, &[1, 2, 3])])),
        "word 5, OpPhi: the instruction ends before its IdRef operand"
    );
}

#[test]
fn the_writer_refuses_what_it_cannot_encode() {
    let (mut module, mut section) = (Writer::default(), Writer::default());
    module.instruction(Op::Nop as u16, &[]);
    section.instruction(Op::TypeStruct as u16, &[1; 65535]);
    module.append(&section);
    let message = "word 6, OpTypeStruct: an instruction cannot be longer than 65535 words";
    assert_eq!(module.finish(HEADER).unwrap_err().to_string(), message);

    let mut writer = Writer::default();
    writer.begin(Op::Extension as u16).string("a\0b").end();
    assert!(writer.finish(HEADER).unwrap_err().to_string().contains("NUL"));
}

#[test]
fn the_literals_of_debug_sets_are_not_ids() {
    for set in [ExtSet::DebugInfo, ExtSet::OpenClDebugInfo] {
        assert_eq!(set.instruction(7).unwrap().opname, "DebugTypedef");
        let mut writer = Writer::default();
        writer.begin(Op::ExtInstImport as u16).word(1).string(set.name()).end();
        writer.instruction(Op::ExtInst as u16, &[1, 2, 1, 7, 1, 1, 1, 500, 600, 1]);
        check_ids(&Binary::parse(&writer.finish(HEADER).unwrap()).unwrap()).unwrap();
    }
}
