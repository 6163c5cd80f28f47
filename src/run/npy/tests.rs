use super::*;

fn file(major: u8, descr: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let text = format!("{{'descr': {descr}, 'fortran_order': {fortran}, 'shape': {shape}, }}  \n");
    let length = &text.len().to_le_bytes()[..if major == 1 { 2 } else { 4 }];
    [MAGIC, &[major, 0], length, text.as_bytes(), data].concat()
}

#[test]
fn big_endian_numbers_are_swapped_in_and_out() {
    let (layout, buffer) = read(&file(2, "'>u2'", "False", "(2L,)", &[1, 2, 3, 4])).unwrap();
    assert_eq!(buffer.as_slice::<u16>(), [0x0102, 0x0304]);
    let (header, data) = layout.encode(&buffer);
    assert_eq!((header.len() % 64, &*data), (0, &[1, 2, 3, 4][..]));
    assert_eq!(read(&[&header, &*data].concat()).unwrap().0, layout);

    let complex = [1.0f32.to_be_bytes(), 2.0f32.to_be_bytes()].concat();
    assert_eq!(read(&file(1, "'>c8'", "False", "()", &complex)).unwrap().1.as_slice::<f32>(), [1.0, 2.0]);
}

#[test]
fn fortran_order_becomes_c_order() {
    let data: Vec<u8> = (0..12).collect();
    let (_, buffer) = read(&file(1, "'|u1'", "True", "(2, 3, 2)", &data)).unwrap();
    assert_eq!(*buffer, [0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11]);
    assert!(read(&file(1, "'<f4'", "True", "(0, 3)", &[])).unwrap().1.is_empty());
}

#[test]
fn a_structured_dtype_is_kept() {
    let descr = r"[('größe', '<f4', (3,)), ('', '|V4'), ('it\'s', [('b', '|i1')])]";
    let (layout, buffer) = read(&file(3, descr, "False", "(2,)", &[7; 34])).unwrap();
    let (header, data) = layout.encode(&buffer);
    assert_eq!(read(&[&header, &*data].concat()).unwrap().0, layout);
    assert_eq!(layout.descr, descr.replace("öß", r"\xf6\xdf"));
}

#[test]
fn refusals_name_their_cause() {
    for (file, cause) in [
        (file(4, "'<f4'", "False", "()", &[0; 4]), "version 4.0"),
        (file(1, "'|O'", "False", "()", &[]), "Python objects"),
        (file(1, "[('a', '>f4')]", "False", "()", &[0; 4]), "byte order"),
        (file(1, "'<f4'", "False", "(3,)", &[0; 4]), "describes 12 bytes of data, but the file has 4"),
        (file(1, "'<f4'", "False", "(4294967296, 4294967296)", &[]), "shape"),
        (file(1, &"[')', ".repeat(5_000), "False", "()", &[]), "not a dictionary"),
        (file(1, &"[".repeat(10_000), "False", "()", &[]), "not a dictionary"),
    ] {
        let error = read(&file).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn damage_is_an_error_or_leaves_the_size_right() {
    let good = file(1, "[('a', '<u2', (2,))]", "True", "(2, 3)", &[0; 24]);
    for at in 0..good.len() {
        assert!(read(&good[..at]).is_err());
        for byte in *b"\0\xff09'\\(),:]}>" {
            let mut damaged = good.clone();
            damaged[at] = byte;
            assert!(read(&damaged).ok().is_none_or(|(_, buffer)| buffer.len() == 24));
        }
    }
}
