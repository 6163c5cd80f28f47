//! The checked model: what the records mean, with every mistake reported at its record.
//!
//! Nothing after this stage can fail. Rust paths and types are held as text that is known to parse.

pub mod attr;
mod checker;
mod declaration;
pub mod element;
mod encoding;
pub mod enums;
pub mod field;
pub mod format;
pub mod formula;
pub mod hook;
pub mod interface;
pub mod meaning;
pub mod names;
pub mod op;
mod overlap;
pub mod parametric;
pub mod pass;
pub mod pattern;
mod read;
mod rewrite;
pub mod rule;
mod scalar;
mod sketch;
mod source;
mod spirv;

use crate::Error;
use crate::tablegen::{Record, Records};
use hook::Hooks;
pub use read::Fields;
use rustc_hash::FxHashMap;

pub type Result<T> = std::result::Result<T, Error>;

pub struct Dialect<'r> {
    pub record: Record<'r>,
    pub name: &'r str,
    pub module: &'r str,
    pub materializer: Option<hook::Hook>,
    pub attribute_verifier: Option<hook::Hook>,
    pub op_fallback: Option<hook::Hook>,
    pub composites: Option<hook::Hook>,
}

/// Everything that a set of records defines.
pub struct Model<'r> {
    pub dialects: Vec<Dialect<'r>>,
    pub enums: Vec<enums::Enum<'r>>,
    pub parametrics: Vec<parametric::Parametric<'r>>,
    pub interfaces: Vec<interface::Interface<'r>>,
    pub ops: Vec<op::Op<'r>>,
    /// The `FallbackMeaning` records.
    pub fallbacks: Vec<op::Op<'r>>,
    pub sets: Vec<Record<'r>>,
    pub choices: Vec<pattern::Choice<'r>>,
    pub rules: Vec<rule::Rule<'r>>,
    pub passes: Vec<pass::Pass<'r>>,
    /// Why each `Ported` rule that is not among `rules` is left out.
    dropped: Vec<Error>,
    op_index: FxHashMap<Record<'r>, usize>,
}

/// The file and the line of a record, as a descriptor has them.
pub fn origin(record: Record<'_>) -> (String, u32) {
    let place = record.place();
    (format!("{}{}", if record.is_embedded() { "defs/" } else { "" }, place.file()), place.line())
}

impl<'r> Model<'r> {
    pub fn new(records: &'r Records) -> Result<Model<'r>> {
        Model::with_rules(records, |_| true)
    }

    /// All that is needed to load the user's records where the built-in ones are there already.
    pub fn without_built_in_rules(records: &'r Records) -> Result<Model<'r>> {
        Model::with_rules(records, |rule| !rule.is_embedded())
    }

    fn with_rules(records: &'r Records, is_wanted: fn(&Record<'r>) -> bool) -> Result<Model<'r>> {
        let dialect = |record: Record<'r>| {
            let name = record.text("name")?;
            if !names::is_identifier(name) {
                return Err(record.field_error("name", format!("'{name}' cannot be a dialect's name")));
            }
            let (materializer, attribute_verifier) =
                (record.hook("constantMaterializer")?, record.hook("attributeVerifier")?);
            let (op_fallback, composites) = (record.hook("opFallback")?, record.hook("composites")?);
            let module = record.module()?;
            Ok(Dialect { record, name, module, materializer, attribute_verifier, op_fallback, composites })
        };
        let mut model = Model {
            dialects: records.derived_from("Dialect").map(dialect).collect::<Result<_>>()?,
            enums: records.derived_from("EnumAttr").map(enums::Enum::new).collect::<Result<_>>()?,
            parametrics: Vec::new(),
            interfaces: records.derived_from("OpInterface").map(interface::Interface::new).collect::<Result<_>>()?,
            ops: Vec::new(),
            fallbacks: Vec::new(),
            sets: records.derived_from("PatternSet").collect(),
            choices: Vec::new(),
            rules: Vec::new(),
            passes: Vec::new(),
            dropped: Vec::new(),
            op_index: FxHashMap::default(),
        };
        model.parametrics =
            records.derived_from("Parametric").map(|record| model.parametric(record)).collect::<Result<_>>()?;
        let ops = records.derived_from("Op").map(|record| model.op(record)).collect::<Result<Vec<_>>>()?;
        (model.fallbacks, model.ops) = ops.into_iter().partition(|op| op.record.is_a("FallbackMeaning"));
        model.op_index = model.ops.iter().enumerate().map(|(index, op)| (op.record, index)).collect();
        let meanings =
            model.ops.iter().chain(&model.fallbacks).map(|op| model.meaning(op)).collect::<Result<Vec<_>>>()?;
        model.ops.iter_mut().chain(&mut model.fallbacks).zip(meanings).for_each(|(op, meaning)| op.meaning = meaning);
        for record in records.derived_from("PatternChoice") {
            model.choices.push(model.choice(record)?);
        }
        for record in records.derived_from("Rule").filter(is_wanted) {
            match model.rule(record) {
                Err(error) if record.is_a("Ported") => {
                    model.dropped.push(record.error(format!("a rule is skipped: {}", error.message())))
                }
                rule => model.rules.push(rule?),
            }
        }
        model.passes = records.derived_from("Pass").map(|record| model.pass(record)).collect::<Result<_>>()?;
        model.check_names()?;
        model.check_overlaps()?;
        Ok(model)
    }

    /// What could not be made of the `Ported` records.
    pub(crate) fn skipped(&self) -> impl Iterator<Item = Error> {
        let ops = self.ops.iter().filter_map(|op| {
            Some(op.record.error(format!("'{}' has only the generic form: {}", op.name, op.obstacle.as_ref()?)))
        });
        let parametrics = self.parametrics.iter().filter_map(|each| {
            Some(each.record.error(format!(
                "the parameters of '{}' are kept as text: {}",
                each.name,
                each.obstacle.as_ref()?
            )))
        });
        ops.chain(parametrics).chain(self.dropped.iter().cloned())
    }

    /// No two things share a name, in text or in Rust.
    fn check_names(&self) -> Result<()> {
        let mut seen = FxHashMap::default();
        let mut claim =
            |kind: &'static str, name: String, record: Record<'r>| match seen.insert((kind, name.clone()), record) {
                Some(first) => Err(record
                    .error(format!("the {kind} '{name}' is defined twice"))
                    .with_note(first.place(), "it is first defined here")),
                None => Ok(()),
            };
        for dialect in &self.dialects {
            claim("dialect", dialect.name.to_owned(), dialect.record)?;
            claim("Rust name", names::qualified(dialect.module, "DIALECT"), dialect.record)
                .map_err(|error| error.with_help("give each dialect its own `rustModule`"))?;
        }
        for op in &self.ops {
            // An op of another module takes the place of its namesake when it is registered.
            claim("op", names::qualified(op.module, &op.name), op.record)?;
            claim("Rust name", op.path(), op.record)?;
        }
        for each in &self.parametrics {
            claim(if each.is_type { "type" } else { "attribute" }, each.name.clone(), each.record)?;
            claim("Rust name", names::path_of(each.record)?, each.record)?;
        }
        self.enums.iter().try_for_each(|each| claim("Rust name", each.path.clone(), each.record))?;
        self.passes.iter().try_for_each(|pass| claim("pass", pass.name.to_owned(), pass.record))
    }
}
