//! Strings. The `try_` functions return undef, having done nothing, where the VM might raise, warn or run Ruby.

use super::array;
use crate::method_cache;
use tancho_cruby::*;
use tancho_hir::Object;
use tancho_hir::intrinsics::Intrinsic;

/// A longer String is left to the VM, which can raise if there is no memory for it.
pub const MAX_NEW_STRING: usize = 1 << 27;

pub extern "C" fn copy_literal(context: Context, literal: Object, chilled: u64) -> Object {
    rb_ec_str_resurrect(context, literal, chilled != 0)
}

pub extern "C" fn is_equal(left: RString, right: RString) -> Object {
    Object::boolean(left.equals(right))
}

#[inline]
fn are_short_enough(left: RString, right: RString) -> bool {
    left.len() + right.len() <= MAX_NEW_STRING
}

pub extern "C" fn try_append(string: RString, suffix: Object) -> Object {
    if !string.is_writable() || !string.has_common_encoding() {
        return Object::UNDEF;
    }
    match (suffix.as_fixnum(), RString::of(suffix)) {
        (Some(code @ 0..0x80), _) if string.try_push_ascii(code as u8) => {}
        (None, Some(suffix)) if string.try_append(suffix) => {}
        (Some(0..0x80), _) => rb_jit_str_concat_codepoint(string.object(), suffix),
        (Some(0x80..0x100), _) if string.encoding() == encoding::BINARY => {
            rb_jit_str_concat_codepoint(string.object(), suffix)
        }
        (None, Some(suffix)) if suffix.has_common_encoding() => {
            let is_compatible = suffix.encoding() == string.encoding() || suffix.is_ascii() || string.is_ascii();
            let cannot_raise = is_compatible && are_short_enough(string, suffix);
            return if cannot_raise { rb_str_buf_append(string.object(), suffix.object()) } else { Object::UNDEF };
        }
        _ => return Object::UNDEF,
    }
    string.object()
}

pub extern "C" fn try_append_in_place(string: RString, suffix: Object) -> Object {
    let can_append = string.is_writable() && string.has_common_encoding();
    let is_appended = can_append && RString::of(suffix).is_some_and(|suffix| string.try_append(suffix));
    if is_appended { string.object() } else { Object::UNDEF }
}

pub extern "C" fn try_set_byte(string: RString, index: i64, byte: i64) -> Object {
    let length = string.len() as i64;
    if !string.is_writable() || !(-length..length).contains(&index) {
        return Object::UNDEF;
    }
    if !string.try_set_byte(index as usize, byte as u8) {
        return rb_str_setbyte(string.object(), Object::fixnum(index), Object::fixnum(byte));
    }
    string.object()
}

pub extern "C" fn copy_character_at_byte(string: RString, offset: usize) -> Object {
    string.copy_character(offset)
}

pub extern "C" fn find_character_end(string: RString, offset: usize) -> usize {
    string.find_character_end(offset)
}

pub extern "C" fn list_characters(string: RString) -> RArray {
    let length = string.len();
    let characters = array::with_capacity(if string.is_ascii() { length } else { 0 });
    let mut offset = 0;
    while offset < length {
        array::push(characters, string.copy_character(offset));
        offset = string.find_character_end(offset);
    }
    characters
}

pub extern "C" fn is_ascii_only(string: RString) -> Object {
    Object::boolean(string.is_ascii())
}

pub extern "C" fn has_valid_encoding(string: RString) -> Object {
    Object::boolean(string.is_valid())
}

pub extern "C" fn copy_character(string: RString, index: i64) -> Object {
    if string.is_ascii()
        && let Some(character) = string.try_copy_ascii_character(index as usize)
    {
        return character;
    }
    let character = RString::of(rb_str_substr(string.object(), index, 1));
    character.filter(|character| !character.is_empty()).map_or(Object::NIL, RString::object)
}

pub extern "C" fn try_ord(string: RString) -> Object {
    let is_code = |byte: &u8| string.encoding() == encoding::BINARY || byte.is_ascii() && string.has_common_encoding();
    string.get_byte(0).filter(is_code).map_or(Object::UNDEF, |byte| Object::fixnum(byte.into()))
}

pub extern "C" fn try_add(left: RString, right: RString) -> Object {
    if are_short_enough(left, right) { rb_str_opt_plus(left.object(), right.object()) } else { Object::UNDEF }
}

pub extern "C" fn format_fixnum(fixnum: Object) -> Object {
    // `rb_fix_to_s` shares frozen Strings for single digits, which only interpolation can tolerate.
    rb_fix2str(fixnum, 10)
}

pub extern "C" fn try_join(a: Object, b: Object, c: Object, d: Object, e: Object, f: Object) -> Object {
    let all = [a, b, c, d, e, f];
    let given = &all[..all.iter().position(|part| *part == Object::FALSE).unwrap_or(all.len())];
    let parts = || given.iter().copied().map(RString::cast);
    let is_utf8 = |part: RString| part.encoding() == encoding::UTF_8 || part.has_common_encoding() && part.is_ascii();
    let length: usize = parts().map(RString::len).sum();
    if RString::cast(a).encoding() != encoding::UTF_8 || !parts().all(is_utf8) || length > MAX_NEW_STRING {
        return Object::UNDEF;
    }
    let is_ascii = parts().all(RString::is_known_ascii);
    RString::concatenate(encoding::UTF_8, is_ascii, length, parts().map(Piece::String)).object()
}

/// What interpolation makes of `value`, if its `to_s` is builtin and simple.
pub extern "C" fn try_convert(value: Object) -> Object {
    match () {
        _ if value.heap_type() == T_STRING => value,
        _ if !method_cache::has_own_builtin(value.class(), Intrinsic::IntegerToS) => Object::UNDEF,
        _ if value.as_fixnum().is_some() => rb_fix_to_s(value),
        _ if value == Object::NIL => rb_nil_to_s(value),
        _ if value.is_symbol() => rb_sym2str(value),
        _ => Object::UNDEF,
    }
}
