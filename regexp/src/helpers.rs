//! The functions that generated code calls for multibyte characters and backreferences.
//!
//! Each takes and returns a position, which is an address in the subject, or else returns a [`Status`].

use crate::graph::MultibyteSet;
use crate::interface::{Bailout, Status, Subject};
use crate::source::Unicode;

/// The operands of a helper that are known while compiling. Code refers to them by address.
pub struct Constant<T> {
    pub unicode: Unicode,
    pub value: T,
}

fn to_status(result: Result<Option<usize>, Bailout>, subject: &Subject) -> Status {
    match result {
        Ok(Some(offset)) => Status((subject.start + offset) as isize),
        Ok(None) => Status::MISMATCH,
        Err(bailout) => bailout.into(),
    }
}

/// The character at `offset`, which must not be the end.
#[inline]
fn read_character(subject: &Subject, offset: usize) -> Result<char, Bailout> {
    let rest = &subject.bytes[offset..];
    let length = (rest[0].leading_ones() as usize).max(1);
    let text = rest.get(..length).and_then(|bytes| str::from_utf8(bytes).ok());
    text.and_then(|text| text.chars().next()).ok_or(Bailout::InvalidText)
}

/// The character that ends at `offset`, which must not be zero.
fn read_previous_character(subject: &Subject, offset: usize) -> Result<char, Bailout> {
    let length = 1 + subject.bytes[..offset].iter().rev().take(3).take_while(|byte| byte.leading_ones() == 1).count();
    let character = read_character(subject, offset.checked_sub(length).ok_or(Bailout::InvalidText)?)?;
    if character.len_utf8() == length { Ok(character) } else { Err(Bailout::InvalidText) }
}

type SetConstant = Constant<std::sync::Arc<MultibyteSet>>;

#[inline]
fn contains(set: &SetConstant, character: char) -> bool {
    let code = u32::from(character);
    let is_in = |ranges: &[[u32; 2]]| {
        ranges.get(ranges.partition_point(|[_, last]| *last < code)).is_some_and(|[first, _]| *first <= code)
    };
    set.value.is_negated != set.value.ranges.as_deref().map_or_else(|| (set.unicode.is_word)(character), is_in)
}

/// Skips from 1 to `max_count` multibyte characters of `set`.
pub extern "C" fn skip_characters(subject: &Subject, position: usize, set: &SetConstant, max_count: usize) -> Status {
    let skip = |start: usize| {
        let mut offset = start;
        for _ in 0..max_count {
            match subject.bytes.get(offset).filter(|byte| !byte.is_ascii()).map(|_| read_character(subject, offset)) {
                Some(Ok(character)) if contains(set, character) => offset += character.len_utf8(),
                Some(Err(bailout)) => return Err(bailout),
                _ => break,
            }
        }
        Ok((offset > start).then_some(offset))
    };
    to_status(skip(position - subject.start), subject)
}

/// Moves back by `count` characters.
pub extern "C" fn step_back(subject: &Subject, position: usize, count: usize) -> Status {
    let step = |offset: Option<usize>, _| {
        let read_start = |offset| Ok(offset - read_previous_character(subject, offset)?.len_utf8());
        offset.filter(|offset| *offset > 0).map(read_start).transpose()
    };
    to_status((0..count).try_fold(Some(position - subject.start), step), subject)
}

/// Stays at `position` if whether that is a word boundary equals the value of `expected`.
pub extern "C" fn check_word_boundary(subject: &Subject, position: usize, expected: &Constant<bool>) -> Status {
    let check = |offset: usize| {
        let follows_word = offset > 0 && (expected.unicode.is_word)(read_previous_character(subject, offset)?);
        let precedes_word = position < subject.end && (expected.unicode.is_word)(read_character(subject, offset)?);
        Ok(((follows_word != precedes_word) == expected.value).then_some(offset))
    };
    to_status(check(position - subject.start), subject)
}

/// Skips the characters whose case folding is `text`.
pub extern "C" fn skip_folded(subject: &Subject, position: usize, text: &Constant<Vec<u8>>) -> Status {
    let skip = |mut offset: usize| {
        let (mut rest, mut buffer, mut has_special_folding) = (&*text.value, [0; _], false);
        while !rest.is_empty() && offset < subject.bytes.len() {
            let character = read_character(subject, offset)?;
            let length = (text.unicode.fold_case)(character, &mut buffer);
            rest = match rest.strip_prefix(&buffer[..length]) {
                Some(rest) => rest,
                // Onigmo goes on to compare the rest of the folding with its next instruction.
                None if buffer[..length].starts_with(rest) => return Err(Bailout::CaseFolding),
                None => return Ok(None),
            };
            // Onigmo rules out start positions as if each character folded to one of the same length.
            has_special_folding |=
                length != character.len_utf8() || buffer[0].leading_ones() != subject.bytes[offset].leading_ones();
            offset += character.len_utf8();
        }
        if rest.is_empty() && has_special_folding {
            Err(Bailout::CaseFolding)
        } else {
            Ok(rest.is_empty().then_some(offset))
        }
    };
    to_status(skip(position - subject.start), subject)
}

/// How a backreference compares.
pub struct Comparison {
    pub ignores_case: bool,
    pub is_utf8: bool,
    /// After an empty backreference, Onigmo's `^` and `\b` take the next character for the previous one.
    pub has_dependent_assertion: bool,
}

/// Skips a copy of the text between the positions in `group`.
pub extern "C" fn skip_group(
    subject: &Subject,
    position: usize,
    how: &Constant<Comparison>,
    group: &[usize; 2],
) -> Status {
    let skip = |offset: usize| {
        let expected = subject.bytes.get(group[0] - subject.start..group[1] - subject.start);
        let expected = expected.filter(|text| !text.is_empty() || !how.value.has_dependent_assertion);
        let expected = expected.ok_or(Bailout::Backreference)?;
        let actual = &subject.bytes[offset..subject.bytes.len().min(offset + expected.len())];
        let is_equal = match how.value.ignores_case {
            true if how.value.is_utf8 && !(expected.is_ascii() && actual.is_ascii()) => Err(Bailout::CaseFolding)?,
            true => actual.eq_ignore_ascii_case(expected),
            false => actual == expected,
        };
        Ok(is_equal.then_some(offset + expected.len()))
    };
    to_status(skip(position - subject.start), subject)
}
