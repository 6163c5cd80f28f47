//! The values of flags that several commands have.

pub(super) fn number(text: &str) -> Result<u32, String> {
    text.trim().parse().map_err(|_| format!("{text:?} is not a number from 0 to {}", u32::MAX))
}

pub(super) fn parse_groups(text: &str) -> Result<[u32; 3], String> {
    let mut groups = [1; 3];
    for (axis, count) in text.split(',').enumerate() {
        *groups.get_mut(axis).ok_or("a grid has at most three dimensions")? = number(count)?;
    }
    Ok(groups)
}

pub(super) fn parse_spec(text: &str) -> Result<(u32, String), String> {
    let (id, value) = text.split_once('=').ok_or("expected ID=VALUE, such as 0=2.5")?;
    Ok((number(id)?, value.into()))
}
