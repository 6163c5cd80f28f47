//! What the traits of an op come to: flags, relations between types, and checks.

use super::translator::{Translator, full_name, quoted, summary};
use crate::model::{Fields, Result};
use crate::tablegen::Record;

/// A declared operand or result.
pub(super) struct Group<'r> {
    pub name: String,
    pub constraint: Record<'r>,
    /// `Variadic` or `Optional`.
    pub class: Option<&'static str>,
    pub is_nested: bool,
}

/// The declared parts of an op.
#[derive(Default)]
pub(super) struct Shape<'r> {
    pub operands: Vec<Group<'r>>,
    pub results: Vec<Group<'r>>,
    pub attrs: Vec<String>,
    pub regions: Vec<(Record<'r>, String)>,
    /// Those that its operands and results are decorated with.
    pub effects: Vec<Record<'r>>,
}

#[derive(Default)]
pub(super) struct Traits {
    pub list: Vec<String>,
    /// What the op of its own result gives.
    pub folds: Vec<&'static str>,
}

/// The native traits that are one of ours as they are.
const FLAGS: [(&str, &str); 9] = [
    ("IsTerminator", "Terminator"),
    ("NoTerminator", "NoTerminator"),
    ("SingleBlock", "SingleBlock"),
    ("NoRegionArguments", "NoRegionArguments"),
    ("HasOnlyGraphRegion", "GraphRegion"),
    ("RegionKindInterface", "GraphRegion"),
    ("HasRecursiveMemoryEffects", "RecursiveMemoryEffects"),
    ("SymbolOpInterface", "Symbol"),
    ("SameTypeOperands", "SameTypeOperands"),
];

/// The native traits that check types: what they ask for, and that as a formula. `$0` is the types of the operands, `$1`
/// those of the results, and `$2` both.
const CHECKS: [(&str, &str, &str); 9] = [
    ("SameOperandsShape", "its operands have one shape", "(compatible $0 )"),
    ("SameOperandsAndResultShape", "its operands and results have one shape", "(compatible $2 )"),
    (
        "SameOperandsElementType",
        "its operands have one element type",
        "(all_equal (map_range $0 (getElementTypeOrSelf $3 ) ) )",
    ),
    ("SameOperandsAndResultElementType", "its operands and results have one element type", ONE_ELEMENT),
    ("SameOperandsAndResultRank", "its operands and results have one rank", "(same_rank $2 )"),
    ("ResultsBroadcastableShape", "its operands broadcast to the shape of its results", "(broadcastable $0 $1 )"),
    ("ResultsAreFloatLike", "its results hold floats", "(all_of $1 (isa (getElementTypeOrSelf $3 ) 'FloatType ) )"),
    ("Elementwise", "its results are shaped like those of its operands that are no scalars", "(elementwise $0 $1 )"),
    (
        "SameOperandsAndResultType",
        "its operands and results have one type",
        "(&& (compatible $2 ) (all_equal (map_range $2 (getElementTypeOrSelf $3 ) ) ) )",
    ),
];
const ONE_ELEMENT: &str = "(all_equal (map_range $2 (getElementTypeOrSelf $3 ) ) )";

/// The native traits that ask for nothing which we could miss.
const HARMLESS: &str = "AlwaysSpeculatableImplTrait RecursivelySpeculatableImplTrait AffineScope AutomaticAllocationScope \
    MemRefsNormalizable Scalarizable Vectorizable Tensorizable ReturnLike ConstantLike";

fn flattened<'r>(traits: Vec<Record<'r>>, all: &mut Vec<Record<'r>>) -> Result<()> {
    for each in traits {
        if !all.contains(&each) {
            all.push(each);
            flattened(
                each.defs(if each.is_a("TraitList") { "traits" } else { "baseInterfaces" }).unwrap_or_default(),
                all,
            )?;
        }
    }
    Ok(())
}

/// The name of a native trait or an interface, and a trait's parameters.
fn native(each: Record<'_>) -> Option<(&str, &str)> {
    let name = each.optional_text("cppInterfaceName").or(each.optional_text("trait"))?;
    let (name, parameters) =
        name.split_once('<').map_or((name, ""), |(name, rest)| (name, rest.trim_end_matches(">::Impl")));
    Some((name.rsplit("::").next()?, parameters))
}

fn names(all: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    format!("[{}]", all.into_iter().map(|name| quoted(name.as_ref())).collect::<Vec<_>>().join(", "))
}

fn check(text: &str, formula: &str) -> String {
    format!("PortedCheck<{}, {}>", quoted(text), quoted(formula))
}

impl Shape<'_> {
    fn groups(&self) -> impl Iterator<Item = &Group<'_>> {
        self.operands.iter().chain(&self.results)
    }

    /// The formula for each name.
    fn parts(&self) -> Vec<(&str, String)> {
        let mut parts: Vec<_> =
            self.attrs.iter().enumerate().map(|(index, name)| (&**name, format!("(attribute {index} )"))).collect();
        for (side, groups) in [("operands", &self.operands), ("results", &self.results)] {
            let formula = |index, class| {
                if class == Some("Variadic") {
                    format!("({side} {index} )")
                } else {
                    format!("(only ({side} {index} ) )")
                }
            };
            parts.extend(groups.iter().enumerate().map(|(index, group)| (&*group.name, formula(index, group.class))));
        }
        parts
    }

    fn is_variadic(&self, name: &str) -> bool {
        self.groups().any(|group| group.name == name && group.class == Some("Variadic"))
    }

    fn has(&self, name: &str) -> bool {
        self.groups().any(|group| group.name == name) || self.attrs.iter().any(|own| own == name)
    }
}

impl<'r> Translator<'r> {
    pub fn traits(&mut self, op: Record<'r>, shape: &Shape<'r>) -> Result<Traits> {
        let (mut all, mut traits) = (Vec::new(), Traits::default());
        flattened(op.defs("traits")?, &mut all)?;
        for &each in all.iter().filter(|each| !each.is_a("TraitList")) {
            match native(each) {
                _ if each.is_a("PredTrait") => self.condition(each, op, shape, &mut traits.list)?,
                Some((name, parameters)) => {
                    let is_known = self.native_trait(name, parameters, op, shape, &mut traits).is_some();
                    // An interface is methods for C++ to call.
                    if !is_known
                        && each.is_a("NativeOpTrait") | each.is_a("ParamNativeOpTrait")
                        && !each.is_a("Interface")
                    {
                        self.skip(
                            if each.is_anonymous() { op } else { each },
                            format!("the trait `{name}` is skipped"),
                        );
                    }
                }
                None => {}
            }
        }
        let stated = all
            .iter()
            .filter(|each| each.is_a("MemoryEffects"))
            .map(|each| each.defs("effects"))
            .collect::<Result<Vec<_>>>()?;
        let effects: Vec<_> = stated.iter().flatten().chain(&shape.effects).collect();
        if effects.is_empty() && !stated.is_empty() {
            traits.list.push("Pure".to_owned());
        } else if !effects.is_empty() && effects.iter().all(|effect| effect.is_a("MemRead")) && shape.regions.is_empty()
        {
            traits.list.push("ReadsMemory".to_owned());
        }
        for group in shape.groups().filter(|group| group.class != Some("Variadic")) {
            let Some(call) = group.constraint.optional_text("builderCall").filter(|call| !call.is_empty()) else {
                continue;
            };
            let (formula, text) =
                (self.expression(call, Some(&[])), format!("'{}' is {}", group.name, summary(group.constraint)));
            if formula.unknown.is_none() {
                traits.list.push(format!(
                    "PortedType<{}, [], {}, {}>",
                    quoted(&text),
                    quoted(&group.name),
                    quoted(&formula.text)
                ));
            }
        }
        for (index, (region, name)) in shape.regions.iter().enumerate() {
            if region.name() != "AnyRegion" && !region.is_a("SizedRegion") && !region.is_a("VariadicRegion") {
                let formula = format!("(let (blocks {index} ) {} )", self.lenient_formula(*region, op, None)?);
                traits.list.push(check(&format!("'{name}' is a {}", summary(*region)), &formula));
            }
        }
        Ok(traits)
    }

    fn condition(&mut self, each: Record<'r>, op: Record<'r>, shape: &Shape<'r>, list: &mut Vec<String>) -> Result<()> {
        if each.is_a("AllTypesMatch")
            && each.texts("values")?.iter().all(|name| shape.has(name) && !shape.is_variadic(name))
        {
            list.push(format!("AllTypesMatch<{}>", names(each.texts("values")?)));
            return Ok(());
        }
        if let (Some(from), Some(to)) = (each.optional_text("lhs"), each.optional_text("rhs"))
            && each.is_a("TypesMatchWith")
            && each.def("predicate")?.text("predExpr")?.contains("std::equal_to<>()(")
            && [from, to].iter().all(|name| shape.has(name))
            && !shape.is_variadic(from)
            && let formula = self.expression(each.text("transformer")?, None)
            && formula.unknown.is_none()
        {
            list.push(match &*formula.text {
                "$0" => format!("AllTypesMatch<{}>", names([from, to])),
                text => format!(
                    "PortedType<{}, {}, {}, {}>",
                    quoted(&summary(each)),
                    names([from]),
                    quoted(to),
                    quoted(text)
                ),
            });
            // The relation does not count the values.
            if !shape.is_variadic(to) {
                return Ok(());
            }
        }
        let formula = self.lenient_formula(each, op, Some(&shape.parts()))?;
        list.push(check(&summary(each), &formula));
        Ok(())
    }

    /// `None` if the trait is unknown, or does not suit the op.
    fn native_trait(
        &self,
        name: &str,
        parameters: &str,
        op: Record<'r>,
        shape: &Shape<'r>,
        traits: &mut Traits,
    ) -> Option<()> {
        let variable = |groups: &[Group<'_>]| {
            groups.iter().enumerate().filter(|each| each.1.class.is_some()).map(|each| each.0).collect::<Vec<_>>()
        };
        let has_one_region = matches!(shape.regions[..], [(region, _)] if !region.is_a("VariadicRegion"));
        let is_plain = |count| shape.operands.len() == count && variable(&shape.operands).is_empty();
        let equal_sizes = |side: &str, groups| {
            let sizes: String = variable(groups).iter().map(|index| format!("(size ({side} {index} ) ) ")).collect();
            check(&format!("its variable groups of {side} have one size"), &format!("(all_equal (list {sizes}) )"))
        };
        // Types that differ only in what is known of their shapes pass, which only a form that states them all can say.
        let states_types = op.flag("hasCustomAssemblyFormat")
            || op.optional_text("assemblyFormat").is_some_and(|text| text.contains("functional-type"));
        let own = match name {
            "SameOperandsAndResultType" if !states_types => name.to_owned(),
            "IsCommutative" => is_plain(2).then_some("Commutative")?.to_owned(),
            "IsIsolatedFromAbove" if shape.regions.is_empty() => return Some(()),
            "IsIsolatedFromAbove" => has_one_region.then_some("IsolatedFromAbove")?.to_owned(),
            "SymbolTable" => has_one_region.then_some(name)?.to_owned(),
            "FunctionOpInterface" => {
                (has_one_region && shape.has("function_type")).then_some("FunctionLike, ExtraArguments")?.to_owned()
            }
            "AttrSizedOperandSegments" => "PortedStatedOperands".to_owned(),
            "AttrSizedResultSegments" => "PortedStatedResults".to_owned(),
            "SameVariadicOperandSize" => format!("PortedEqualOperands, {}", equal_sizes("operands", &shape.operands)),
            "SameVariadicResultSize" => format!("PortedEqualResults, {}", equal_sizes("results", &shape.results)),
            "FirstAttrDerivedResultType" => {
                format!(
                    "AllTypesMatch<{}>",
                    names(std::iter::once(shape.attrs.first()?).chain(shape.results.iter().map(|each| &each.name)))
                )
            }
            "HasParent" => {
                let parent = |class: &str| match super::vocabulary::builtin(class) {
                    Some("ModuleOp") if self.class(class, "Op").is_none() => Some("builtin.module".to_owned()),
                    _ => full_name(self.class(class, "Op")?),
                };
                format!("ParentOneOf<{}>", names(parameters.split(',').map(parent).collect::<Option<Vec<_>>>()?))
            }
            "SingleBlockImplicitTerminator" => {
                format!("{name}<{}>", self.made.get(&self.class(parameters, "Op")?)?.as_ref()?)
            }
            "IsInvolution" | "IsIdempotent" => {
                let is_unary = is_plain(1) && shape.results.len() == 1 && shape.attrs.is_empty();
                return is_unary.then(|| traits.folds.push(if name == "IsInvolution" { "$x" } else { "$once" }));
            }
            _ if HARMLESS.split_whitespace().any(|known| known == name) => return Some(()),
            _ => match CHECKS.iter().find(|check| check.0 == name) {
                Some((_, text, formula)) => check(
                    text,
                    &format!(
                        "(let (getType (operands ) ) (let (getType (results ) ) (let (joined $0 $1 ) {formula} ) ) )"
                    ),
                ),
                None => FLAGS.iter().find(|flag| flag.0 == name)?.1.to_owned(),
            },
        };
        traits.list.push(own);
        Some(())
    }
}
