//! The part of MLIR's and LLVM's C++ API that formulas have words for. Most words are the C++ names.

use super::cpp::apply;

/// Stands for a context or a builder, and for the op itself. As the arguments of a call they are dropped.
pub(super) const CONTEXT: &str = "'context";
pub(super) const OP: &str = "'op";

/// The functions and methods, with the receiver first.
const FUNCTIONS: &str = "getType getElementType getElementTypeOrSelf getRank hasRank hasStaticShape getShape getNumElements \
    getDimSize getScalableDims isStrided getTypes getFlattenedTypes getWidth getTypeID getValue size front back drop_back \
    drop_front is_contained all_of any_of map_range all_equal is_sorted adjacent_find";

/// The classes of builtin types and attributes.
const CLASSES: &str = "Type IntegerType FloatType ComplexType TupleType FunctionType ShapedType VectorType FixedVectorType \
    ScalableVectorType TensorType RankedTensorType UnrankedTensorType BaseMemRefType MemRefType UnrankedMemRefType ValueSemantics \
    Attribute TypedAttr UnitAttr BoolAttr IntegerAttr FloatAttr StringAttr TypeAttr ArrayAttr DictionaryAttr SymbolRefAttr \
    FlatSymbolRefAttr ElementsAttr DenseElementsAttr DenseIntElementsAttr DenseFPElementsAttr DenseIntOrFPElementsAttr \
    DenseArrayAttr AffineMapAttr StridedLayoutAttr LocationAttr";

pub(super) fn constant(name: &str) -> Option<&'static str> {
    Some(match name {
        "true" => "1",
        "false" => "0",
        "$_builder" | "$_ctxt" | "$_ctx" => CONTEXT,
        "$_op" | "this" => OP,
        "kDynamic" => "-9223372036854775808",
        "Signed" => "1",
        "Unsigned" => "0",
        _ => return None,
    })
}

/// The last part of a path in `mlir` or `llvm` itself.
pub(super) fn builtin(path: &str) -> Option<&str> {
    let name = path.trim().trim_start_matches("::").trim_start_matches("mlir::").trim_start_matches("llvm::");
    (!name.contains("::")).then_some(name)
}

/// The scalar type that a part of a name stands for, as in `Float8E5M2Type`, `isBF16` or `getI32Type`.
fn scalar(name: &str) -> Option<String> {
    let is_sized = |rest: &&str| rest.starts_with(|c: char| c.is_ascii_digit());
    let spelling = match name {
        "Index" | "None" | "BF16" | "TF32" => name.to_lowercase(),
        "BFloat16" => "bf16".to_owned(),
        "FloatTF32" => "tf32".to_owned(),
        _ => match name.strip_prefix('I').filter(is_sized) {
            Some(width) => return Some(apply("integer", &[width.parse::<u32>().ok()?.to_string()])),
            None => format!("f{}", name.strip_prefix("Float").or(name.strip_prefix('F')).filter(is_sized)?),
        },
    };
    Some(format!("(scalar '{spelling} )"))
}

/// The element of `DenseI32ArrayAttr` and its kin.
pub(super) fn dense_element(class: &str) -> Option<&str> {
    let element = builtin(class)?.strip_prefix("Dense")?.strip_suffix("ArrayAttr")?;
    ["Bool", "I8", "I16", "I32", "I64", "F32", "F64"].contains(&element).then_some(if element == "Bool" {
        "I1"
    } else {
        element
    })
}

type Classes<'a> = &'a dyn Fn(&str) -> Option<String>;

fn is_a(subject: &str, class: &str, defined: Classes<'_>) -> Option<String> {
    let own = builtin(class);
    if let Some(name) = own.filter(|&name| CLASSES.split_whitespace().any(|known| known == name)) {
        Some(format!("(isa {subject} '{name} )"))
    } else if let Some(ty) = own.and_then(|name| scalar(name.strip_suffix("Type")?)) {
        Some(format!("(== {subject} {ty} )"))
    } else if let Some(element) = dense_element(class).and_then(scalar) {
        Some(format!("(&& (isa {subject} 'DenseArrayAttr ) (== (getElementType {subject} ) {element} ) )"))
    } else {
        defined(class).map(|name| format!("(isa {subject} '{name} )"))
    }
}

/// `isSignlessInteger(8)`, `isIntOrIndex()` and their kin.
fn is_of_kind(kinds: &str, subject: &str, width: Option<&String>) -> Option<String> {
    let kind = |kind: &str| {
        let sign = kind.trim_end_matches("Integer").trim_end_matches("Int");
        match (kind, ["Signless", "Signed", "Unsigned"].contains(&sign)) {
            ("Int" | "Integer", _) => Some(format!("(isa {subject} 'IntegerType )")),
            ("Float", _) => Some(format!("(isa {subject} 'FloatType )")),
            (_, true) => Some(format!("(isa {subject} '{sign} )")),
            _ => Some(format!("(== {subject} {} )", scalar(kind)?)),
        }
    };
    let kinds: Vec<_> = kinds.split("Or").map(kind).collect::<Option<_>>()?;
    let any = if kinds.len() == 1 { kinds.concat() } else { apply("||", &kinds) };
    Some(width.map_or(any.clone(), |width| format!("(&& {any} (== (getWidth {subject} ) {width} ) )")))
}

fn construct(class: &str, arguments: &[String]) -> Option<String> {
    match (builtin(class)?, arguments.len()) {
        ("IntegerType", 1 | 2) => Some(apply("integer", arguments)),
        (name @ "VectorType", 2 | 3) | (name @ "RankedTensorType", 2) | (name @ "ComplexType", 1) => {
            Some(apply(name, arguments))
        }
        (name, 0) => scalar(name.strip_suffix("Type")?),
        _ => None,
    }
}

/// The formula for a call, if it is known.
pub(super) fn call(name: &str, classes: &[&str], arguments: &[String], defined: Classes<'_>) -> Option<String> {
    let any_class = |subject: &String| {
        let each: Vec<_> = classes.iter().map(|class| is_a(subject, class, defined)).collect::<Option<_>>()?;
        Some(if each.len() == 1 { each.concat() } else { apply("||", &each) })
    };
    Some(match (name, arguments) {
        ("getContext", _) => CONTEXT.to_owned(),
        ("getOperation", []) => OP.to_owned(),
        ("get" | "getType", _) if classes.len() == 1 => construct(classes[0], arguments)?,
        ("getIntegerType", [_] | [_, _]) => apply("integer", arguments),
        ("isa" | "hasTrait", [x]) => any_class(x)?,
        ("isa_and_nonnull" | "isa_and_present", [x]) => format!("(&& {x} {} )", any_class(x)?),
        ("dyn_cast", [x]) => format!("(if {} {x} (null ) )", any_class(x)?),
        ("cast" | "static_cast" | "ArrayRef" | "asArrayRef" | "begin" | "getSExtValue" | "getZExtValue", [x]) => {
            x.clone()
        }
        ("APInt", [_, x]) => x.clone(),
        ("SmallVector", [_, _]) => apply("repeated", arguments),
        ("equal_to" | "equal" | "eq", [_, _]) => apply("==", arguments),
        ("getInt" | "getSInt" | "getUInt", [_]) => apply("getValue", arguments),
        ("getIntOrFloatBitWidth", [_]) => apply("getWidth", arguments),
        ("getElementTypeBitWidth", [x]) => format!("(getWidth (getElementType {x} ) )"),
        ("end", [_]) => apply("size", arguments),
        ("empty", [x]) => format!("(== (size {x} ) 0 )"),
        ("none_of", [_, _]) => format!("(! {} )", apply("any_of", arguments)),
        ("isNegative", [x]) => format!("(< {x} 0 )"),
        ("isNonNegative", [x]) => format!("(>= {x} 0 )"),
        ("isStrictlyPositive", [x]) => format!("(> {x} 0 )"),
        ("isZero", [x]) => format!("(== {x} 0 )"),
        ("isPowerOf2", [x]) => format!("(&& (> {x} 0 ) (== (& {x} (- {x} 1 ) ) 0 ) )"),
        ("isDynamic", [x]) => format!("(== {x} {} )", constant("kDynamic")?),
        ("isDynamicDim", [_, _]) => format!("(== {} {} )", apply("getDimSize", arguments), constant("kDynamic")?),
        ("isScalable", [x]) => format!("(isa {x} 'ScalableVectorType )"),
        ("allDimsScalable", [x]) => format!("(! (is_contained (getScalableDims {x} ) 0 ) )"),
        ("getOperand", [index]) => format!("(at (operands ) {index} )"),
        ("getResult", [index]) => format!("(at (results ) {index} )"),
        ("getNumOperands", []) => "(size (operands ) )".to_owned(),
        ("getNumResults", []) => "(size (results ) )".to_owned(),
        ("getOperands", []) => "(operands )".to_owned(),
        ("getResults", []) => "(results )".to_owned(),
        ("getOperandTypes", []) => "(getType (operands ) )".to_owned(),
        ("getResultTypes", []) => "(getType (results ) )".to_owned(),
        ("getBroadcastedType", [a, b]) => format!("(broadcastable (list {a} {b} ) (list ) )"),
        ("hasNItems", [x, count]) => format!("(== (size {x} ) {count} )"),
        ("hasNItemsOrMore", [x, count]) => format!("(>= (size {x} ) {count} )"),
        ("hasNItemsOrLess", [x, count]) => format!("(<= (size {x} ) {count} )"),
        (_, [_, ..]) if FUNCTIONS.split_whitespace().any(|known| known == name) => apply(name, arguments),
        (_, []) => scalar(name.strip_prefix("get")?.strip_suffix("Type")?)?,
        (_, [subject] | [subject, _]) => is_of_kind(name.strip_prefix("is")?, subject, arguments.get(1))?,
        _ => return None,
    })
}
