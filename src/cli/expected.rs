//! `--verify-diagnostics`: compares the error that a text gets with its `// expected-error {{...}}` comments.
//!
//! Only the first error of a text is ever reported, so only one has to be expected. Expected notes, warnings and
//! remarks are not checked.

const MARKER: &str = "expected-error";

/// The line that each comment speaks of, and the words that it expects.
fn expectations(text: &str) -> Vec<(usize, &str)> {
    let lines: Vec<_> = text.lines().collect();
    let is_code = |index: &usize| !lines[*index].contains("expected-");
    let expectation = |(index, line): (usize, &'_ &str)| {
        let rest =
            &text[line.as_ptr() as usize - text.as_ptr() as usize..][line.find(MARKER)? + MARKER.len()..line.len()];
        let (place, words) = rest.split_once("{{")?;
        let target = match place.trim().trim_start_matches('@') {
            "" => index,
            "below" => (index..lines.len()).find(is_code)?,
            "above" => (0..index).rfind(is_code)?,
            offset => index.checked_add_signed(offset.parse().ok()?)?,
        };
        Some((target + 1, words.rsplit_once("}}")?.0))
    };
    lines.iter().enumerate().filter_map(expectation).collect()
}

/// `error` is the rendered diagnostic, if there was one. The result is what to report.
pub(super) fn check(name: &str, text: &str, skipped_lines: usize, error: Option<&str>) -> Result<(), String> {
    let expected: Vec<_> = expectations(text).into_iter().map(|(line, words)| (skipped_lines + line, words)).collect();
    let Some(error) = error else {
        return match expected.first() {
            Some((line, words)) => {
                Err(format!("{name}:{line}:1: error: the expected error \"{words}\" was not produced\n"))
            }
            None => Ok(()),
        };
    };
    let first_line = error.lines().next().unwrap_or("");
    let matches = |&(line, words): &(usize, &str)| {
        first_line.starts_with(&format!("{name}:{line}:")) && first_line.contains(words)
    };
    if expected.iter().any(matches) { Ok(()) } else { Err(error.replacen("error: ", "error: unexpected error: ", 1)) }
}
