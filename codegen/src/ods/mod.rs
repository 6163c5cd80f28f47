//! Reads MLIR's ODS and DRR, by translating their records to defs of ours. `docs/porting.md` is the manual.
//!
//! C++ is never guessed at. What cannot be translated is left out, and the records that come of it say what that was.

mod attribute;
mod cpp;
mod format;
mod op;
mod parametric;
mod predicate;
mod rule;
mod traits;
mod translator;
mod vocabulary;

use crate::Error;
use crate::tablegen::{Loader, Records};
use translator::Translator;

/// Whether these records are written against MLIR's classes, and not against ours.
pub fn is_ods(records: &Records) -> bool {
    records.derived_from("Dialect").any(|dialect| dialect.get("cppNamespace").is_some())
}

/// The defs of ours that say what `records` do, as the text of a `.td` file.
pub fn to_text(records: &Records, loader: &Loader) -> Result<String, Error> {
    Ok(translated(records, loader)?.text)
}

/// `records` as the generator takes them: translated if they are ODS, and else as they are. `loader` has read them.
pub fn translate(records: Records, loader: &Loader) -> Result<Records, Error> {
    if !is_ods(&records) {
        return Ok(records);
    }
    let translator::Translation { text, places, skipped } = translated(&records, loader)?;
    Ok(loader.of_embedded().load_text("<translated>", &text)?.standing_for(records, places, skipped))
}

fn translated(records: &Records, loader: &Loader) -> Result<translator::Translation, Error> {
    let names = records.derived_from("Dialect").filter_map(|dialect| dialect.get("name")?.as_text());
    let files = names.filter(|&name| name != "builtin").map(|name| format!("{name}/{name}.td"));
    let includes: String =
        files.filter(|file| loader.embeds(file)).map(|file| format!("include \"{file}\"\n")).collect();
    let built_in =
        loader.of_embedded().load_text("<built in>", &format!("include \"builtin/builtin.td\"\n{includes}"))?;
    let mut translator = Translator::new(records, &built_in, format!("include \"prelude/ported.td\"\n{includes}"))?;
    translator.parametrics()?;
    translator.ops()?;
    translator.rules()?;
    Ok(translator.finish())
}
