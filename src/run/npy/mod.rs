//! NumPy's `.npy` files, of versions 1 to 3.
//!
//! A kernel always sees elements in C order and in the host's byte order, whatever the file has. An output is written
//! with its input's dtype and shape, in C order.

#[cfg(test)]
mod tests;

use std::borrow::Cow;

use super::Buffer;
use py_literal::Value;

const MAGIC: &[u8] = b"\x93NUMPY";
/// A hundred times what NumPy reads by default.
const MAX_HEADER: usize = 1 << 20;
/// For [`is_quick_to_parse`]: enough for thousands of fields.
const MAX_WORK: u64 = 1 << 22;
/// NumPy's own limit.
const MAX_RANK: usize = 64;

pub(crate) fn is_npy(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

/// The dtype and shape of an array.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Layout {
    /// The dtype, as Python source.
    descr: String,
    shape: Vec<usize>,
    /// The size of the numbers whose bytes the file has in reverse, or 1.
    swapped: usize,
}

/// Reads a whole file. The error is a phrase to print after the file's name.
pub(crate) fn read(file: &[u8]) -> Result<(Layout, Buffer), String> {
    let (header, data) = split_header(file)?;
    let malformed = "the .npy header is not a dictionary of descr, fortran_order and shape";
    let Some(Value::Dict(items)) = literal(&header) else { Err(malformed)? };
    let field = |name| {
        let pair = items.iter().rfind(|(key, _)| key.as_string().is_some_and(|key| key == name));
        pair.map(|(_, value)| value).ok_or(malformed)
    };
    let (descr, shape) = (field("descr")?, dimensions(field("shape")?).ok_or(malformed)?);
    let is_fortran = field("fortran_order")?.as_boolean().ok_or(malformed)?;
    let source = descr.format_ascii().map_err(|_| malformed)?;
    let (item_size, swapped) =
        dtype(descr).map_err(|cause| format!("the dtype {} {cause}", source.replace(char::is_control, "?")))?;
    let size = byte_size(item_size, &shape).ok_or("the array's shape is too large")?;
    if size != data.len() {
        return Err(format!("the .npy header describes {size} bytes of data, but the file has {}", data.len()));
    }
    let mut buffer = Buffer::from_slice(data);
    if is_fortran && size > 0 {
        transpose(data, &mut buffer, item_size, &shape);
    }
    swap(&mut buffer, swapped);
    Ok((Layout { descr: source, shape, swapped }, buffer))
}

fn split_header(file: &[u8]) -> Result<(String, &[u8]), String> {
    let cut = "the file ends inside its .npy header";
    let rest = file.strip_prefix(MAGIC).ok_or("not a .npy file: it does not start with \\x93NUMPY")?;
    let (&[major, minor], rest) = rest.split_first_chunk().ok_or(cut)?;
    let (length, rest) = match (major, minor) {
        (1, 0) => rest.split_first_chunk().map(|(length, rest)| (u16::from_le_bytes(*length) as usize, rest)),
        (2 | 3, 0) => rest.split_first_chunk().map(|(length, rest)| (u32::from_le_bytes(*length) as usize, rest)),
        _ => return Err(format!(".npy version {major}.{minor} is unknown: 1.0, 2.0 and 3.0 are read")),
    }
    .ok_or(cut)?;
    if length > MAX_HEADER {
        return Err(format!("the .npy header has {length} bytes, but the limit is {MAX_HEADER}"));
    }
    let (header, data) = rest.split_at_checked(length).ok_or(cut)?;
    let header = match major {
        3 => str::from_utf8(header).map_err(|_| "the .npy header is not valid UTF-8")?.into(),
        _ => header.iter().copied().map(char::from).collect(),
    };
    Ok((header, data))
}

/// The parser reads the last item between brackets twice, so its time and stack need a bound.
fn is_quick_to_parse(header: &str) -> bool {
    let (mut depth, mut work, mut quote, mut is_escaped) = (0u32, 0, None, false);
    header.chars().all(|c| {
        match (quote, c) {
            (Some(open), _) if c == open && !is_escaped => quote = None,
            (None, '\'' | '"') => quote = Some(c),
            (None, '(' | '[') => depth += 1,
            (None, '{') => depth += 2,
            (None, ')' | ']' | '}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_escaped = c == '\\' && !is_escaped;
        work += 1 << depth;
        work <= MAX_WORK
    })
}

fn literal(header: &str) -> Option<Value> {
    let header = Some(header.trim().replace(['\n', '\r'], " ")).filter(|header| is_quick_to_parse(header))?;
    // Python 2 marked its long integers and its Unicode strings.
    header.parse().or_else(|_| header.replace("L,", ",").replace("L)", ")").replace("u'", "'").parse()).ok()
}

fn sequence(value: &Value) -> Option<&[Value]> {
    value.as_tuple().or(value.as_list()).map(Vec::as_slice)
}

fn dimensions(shape: &Value) -> Option<Vec<usize>> {
    let items = sequence(shape).filter(|items| items.len() <= MAX_RANK)?;
    items.iter().map(|item| item.as_integer()?.try_into().ok()).collect()
}

fn byte_size(item_size: usize, shape: &[usize]) -> Option<usize> {
    shape.iter().try_fold(item_size, |size, &dimension| size.checked_mul(dimension))
}

/// The size of an element, and [`Layout::swapped`].
fn dtype(descr: &Value) -> Result<(usize, usize), &'static str> {
    let unknown = "is not one that NumPy writes";
    match descr {
        Value::String(text) => {
            let is_foreign = text.starts_with(if cfg!(target_endian = "little") { '>' } else { '<' });
            let (kind, size) = text.trim_start_matches(['<', '>', '|', '=']).split_at_checked(1).ok_or(unknown)?;
            let number_size = match (kind, size.parse::<usize>()) {
                ("O", _) => return Err("holds pickled Python objects: save an array of numbers"),
                ("U" | "M" | "m", _) => return Err("holds text or times: save an array of numbers"),
                ("b" | "i" | "u" | "f", Ok(size @ 1..)) => size,
                ("c", Ok(size @ (8 | 16 | 32))) => size / 2,
                ("S" | "V", Ok(_)) => 1,
                _ => return Err(unknown),
            };
            Ok((size.parse().map_err(|_| unknown)?, if is_foreign { number_size } else { 1 }))
        }
        Value::List(fields) => fields.iter().try_fold((0usize, 1), |(total, _), field| {
            let parts = sequence(field).ok_or(unknown)?;
            let (size, 1) = dtype(parts.get(1).ok_or(unknown)?)? else {
                return Err(
                    "is structured with a foreign byte order: convert it with a.astype(a.dtype.newbyteorder('='))",
                );
            };
            let shape = parts.get(2).map_or(Some(Vec::new()), dimensions).ok_or(unknown)?;
            Ok((byte_size(size, &shape).and_then(|size| size.checked_add(total)).ok_or("is too large")?, 1))
        }),
        _ => Err(unknown),
    }
}

/// Copies a non-empty array from Fortran order, where the first index varies fastest, to C order.
fn transpose(from: &[u8], to: &mut [u8], item_size: usize, shape: &[usize]) {
    let strides: Vec<usize> =
        (0..shape.len()).map(|axis| shape[..axis].iter().product::<usize>() * item_size).collect();
    let (mut index, mut offset) = (vec![0; shape.len()], 0);
    for item in to.chunks_exact_mut(item_size) {
        item.copy_from_slice(&from[offset..][..item_size]);
        for axis in (0..shape.len()).rev() {
            if index[axis] + 1 < shape[axis] {
                index[axis] += 1;
                offset += strides[axis];
                break;
            }
            offset -= std::mem::take(&mut index[axis]) * strides[axis];
        }
    }
}

fn swap(bytes: &mut [u8], number_size: usize) {
    if number_size > 1 {
        bytes.chunks_exact_mut(number_size).for_each(<[u8]>::reverse);
    }
}

impl Layout {
    /// The layout of `count` plain bytes.
    pub(crate) fn bytes(count: usize) -> Self {
        Self { descr: "'|u1'".into(), shape: vec![count], swapped: 1 }
    }

    /// The layout of numbers of the first of these kinds, by NumPy's letters, and of this size in bytes.
    pub(crate) fn of_numbers(kinds: &str, size: usize, shape: &[usize]) -> Self {
        let order = if size == 1 {
            '|'
        } else if cfg!(target_endian = "little") {
            '<'
        } else {
            '>'
        };
        Self { descr: format!("'{order}{}{size}'", &kinds[..1]), shape: shape.to_vec(), swapped: 1 }
    }

    pub(crate) fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// NumPy's letter for the kind of an element, and its size in bytes, unless the dtype is structured.
    pub(crate) fn number(&self) -> Option<(char, usize)> {
        let mut letters = self.descr.trim_matches(['\'', '"', '<', '>', '|', '=']).chars();
        Some((letters.next()?, letters.as_str().parse().ok()?))
    }

    /// The dtype as NumPy calls it, such as `float32`.
    pub(crate) fn dtype_name(&self) -> String {
        match self.number() {
            Some(('b', _)) => "bool".into(),
            Some(('i', size)) => format!("int{}", size * 8),
            Some(('u', size)) => format!("uint{}", size * 8),
            Some(('f', size)) => format!("float{}", size * 8),
            Some(('c', size)) => format!("complex{}", size * 8),
            _ => self.descr.replace(char::is_control, "?"),
        }
    }

    /// The header and the data of a file that holds `data`, which has this layout's size.
    pub(crate) fn encode<'a>(&self, data: &'a [u8]) -> (Vec<u8>, Cow<'a, [u8]>) {
        let shape: String = self.shape.iter().map(|dimension| format!("{dimension},")).collect();
        let mut text = format!("{{'descr': {}, 'fortran_order': False, 'shape': ({shape}), }}", self.descr);
        let (major, length_size) = if text.len() < 65_000 { (1, 2) } else { (2, 4) };
        let unpadded = MAGIC.len() + 2 + length_size + text.len() + 1;
        text += &" ".repeat(unpadded.next_multiple_of(64) - unpadded);
        text.push('\n');
        let header = [MAGIC, &[major, 0], &text.len().to_le_bytes()[..length_size], text.as_bytes()].concat();
        let mut data = Cow::Borrowed(data);
        if self.swapped > 1 {
            swap(data.to_mut(), self.swapped);
        }
        (header, data)
    }
}
