//! `String#split` and `Array#join` in common encodings. Nil is no separator, and undef leaves the call to the VM.

use super::array;
use super::string::MAX_NEW_STRING;
use smallvec::SmallVec;
use tancho_cruby::*;
use tancho_hir::Object;

/// The VM splits longer text as quickly, and need not copy its last field.
const MAX_SPLIT_BYTES: usize = 256;

#[inline(always)]
fn copy_short_ascii(string: RString) -> Option<SmallVec<u8, MAX_SPLIT_BYTES>> {
    (string.len() <= MAX_SPLIT_BYTES && string.has_common_encoding() && string.is_ascii()).then(|| string.copy_bytes())
}

pub extern "C" fn try_split(string: RString, separator: Object) -> Object {
    split(string, separator).map_or(Object::UNDEF, RArray::object)
}

fn split(string: RString, separator: Object) -> Option<RArray> {
    let text = copy_short_ascii(string)?;
    let separator = match separator {
        Object::NIL => (get_field_separator() == Object::NIL).then(|| SmallVec::from(b" "))?,
        _ => copy_short_ascii(RString::cast(separator))?,
    };
    let (text, separator) = (str::from_utf8(&text).ok()?, str::from_utf8(&separator).ok()?);
    let (fields, encoding) = (array::with_capacity(4), string.encoding());
    let add_field = |field: &str| {
        let pieces = [Piece::Bytes(field.as_bytes())].into_iter();
        array::push(fields, RString::concatenate(encoding, true, field.len(), pieces).object());
    };
    match *separator.as_bytes() {
        [] => return None,
        [b' '] => {
            text.split(|it| matches!(it, ' ' | '\t'..='\r')).filter(|field| !field.is_empty()).for_each(add_field)
        }
        [byte] => text.split(char::from(byte)).for_each(add_field),
        _ => text.split(separator).for_each(add_field),
    }
    while fields.last().is_some_and(|field| RString::cast(field).is_empty()) {
        rb_ary_pop(fields.object());
    }
    Some(fields)
}

pub extern "C" fn try_join(array: RArray, separator: Object) -> Object {
    join(array, separator).map_or(Object::UNDEF, RString::object)
}

fn join(array: RArray, separator: Object) -> Option<RString> {
    let encoding = RString::of(array.get(0)?).filter(|first| first.has_common_encoding())?.encoding();
    let mut is_ascii = true;
    let mut measure = |part: Object| {
        let part = RString::of(part).filter(|part| part.has_common_encoding())?;
        is_ascii &= part.is_known_ascii();
        (part.encoding() == encoding || part.is_ascii()).then(|| part.len())
    };
    let separator_length = match separator {
        Object::NIL => (get_output_field_separator() == Object::NIL).then_some(0)?,
        _ => measure(separator)?,
    };
    let lengths = array.iter().map(|part| Some(measure(part)? + separator_length));
    let length = lengths.sum::<Option<usize>>()? - separator_length;
    if length > MAX_NEW_STRING {
        return None;
    }
    let indices = (0..2 * array.len() - 1).step_by(if separator_length == 0 { 2 } else { 1 });
    let parts = indices.map(|index| if index.is_multiple_of(2) { array.at(index / 2) } else { separator });
    Some(RString::concatenate(encoding, is_ascii, length, parts.map(|part| Piece::String(RString::cast(part)))))
}
