//! `String#sub` and `String#gsub`, and their forms that change the receiver.

use super::search::{self, Searcher, check_unmodified, clear_last_match, find_next_offset};
use crate::method_cache;
use std::ops::Range;
use tancho_cruby::*;
use tancho_hir::Object;
use tancho_hir::helper::NO_CODE;
use tancho_hir::intrinsics::Conversion;

/// The room that a result starts with, beyond the length of the subject.
const SPARE_BYTES: usize = 14;

pub extern "C" fn substitute<const IS_GLOBAL: bool, const IS_IN_PLACE: bool>(
    argc: i32,
    argv: Argv,
    subject: Object,
) -> Object {
    try_substitute(argv.with_argc(argc), subject, IS_GLOBAL, IS_IN_PLACE).unwrap_or_else(|| {
        match (IS_GLOBAL, IS_IN_PLACE) {
            (false, false) => rb_str_sub(argc, argv, subject),
            (false, true) => rb_str_sub_bang(argc, argv, subject),
            (true, false) => rb_str_gsub(argc, argv, subject),
            (true, true) => rb_str_gsub_bang(argc, argv, subject),
        }
    })
}

fn try_substitute(arguments: Values, receiver: Object, is_global: bool, is_in_place: bool) -> Option<Object> {
    let searcher = Searcher::for_match_data(arguments.get(0)?, receiver)?;
    let (subject, replacement) = (searcher.subject, arguments.get(1));
    let is_text = |it: Object| it.heap_type() == T_STRING && method_cache::never_converts(it.class(), Conversion::Hash);
    let has_replacement =
        replacement.map_or_else(|| rb_block_given_p() != 0, |it| it.heap_type() == T_HASH || is_text(it));
    if !has_replacement || arguments.len() > 2 || is_in_place && !(subject.is_writable() && subject.owns_bytes()) {
        return None;
    }
    let Some(range) = searcher.search(0)? else {
        clear_last_match();
        return Some(if is_in_place { Object::NIL } else { subject.copy_range(0..subject.len()).object() });
    };
    let result = match replacement {
        // `sub!` keeps the receiver's buffer, which an outer `gsub` or `scan` can tell.
        _ if is_in_place && !is_global => return None,
        Some(replacement) => replace_matches(searcher, range, replacement, is_global)?,
        None if is_global && !is_in_place => replace_by_block(searcher),
        None => return None,
    };
    if is_in_place {
        rb_str_shared_replace(receiver, result.object());
    }
    Some(if is_in_place { receiver } else { result.object() })
}

/// Replaces the match in `range`, which has just been found, and if `is_global` those after it.
fn replace_matches(
    searcher: Searcher,
    mut range: Range<usize>,
    replacement: Object,
    is_global: bool,
) -> Option<RString> {
    let (subject, template) = (searcher.subject, RString::of(replacement).filter(|text| text.contains(b'\\')));
    let (result, mut copied_end, mut offset) = (subject.create_buffer(subject.len() + SPARE_BYTES), 0, 0);
    loop {
        result.append_range(subject, copied_end..range.start, subject.encoding());
        match template {
            Some(template) => append_template(result, searcher, template)?,
            None => {
                let text = RString::of(replacement)
                    .or_else(|| look_up(RHash::cast(replacement), subject.copy_range(range.clone())))?;
                // Any other text could change the encoding of the result.
                (text.is_ascii() || text.has_encoding_of(subject)).then(|| append(result, text))?;
            }
        }
        copied_end = range.end;
        let next_offset = find_next_offset(subject, &range);
        let Some(next_range) = (if is_global { searcher.search(next_offset)? } else { None }) else { break };
        (range, offset) = (next_range, next_offset);
    }
    result.append_range(subject, copied_end..subject.len(), subject.encoding());
    if is_global {
        search::search_and_record(searcher.regexp, subject, offset);
    } else {
        // `sub` searches a copy, which differs from the receiver in its class and its identity.
        let needs_copy = subject.is_frozen() || !subject.is_exact_string();
        let subject = if needs_copy { RString::cast(rb_str_resurrect(subject.object())) } else { subject };
        Searcher { subject, ..searcher }.set_last_match();
    }
    Some(result)
}

#[inline]
fn append(result: RString, text: RString) {
    if !text.is_empty() && !(result.has_common_encoding() && result.try_append(text)) {
        rb_str_buf_append(result.object(), text.object());
    }
}

fn look_up(hash: RHash, key: RString) -> Option<RString> {
    let Lookup::Found(value) = hash.lookup(key.object(), NO_CODE) else { return None };
    RString::of(value)
}

/// Appends `template` with the groups that it names by number. Returns `None` if it has any other escape.
fn append_template(result: RString, searcher: Searcher, template: RString) -> Option<()> {
    let (subject, encoding) = (searcher.subject, searcher.subject.encoding());
    let (mut start, mut index) = (0, template.is_ascii().then_some(0)?);
    while let Some(byte) = template.get_byte(index) {
        index += 1;
        if byte != b'\\' {
            continue;
        }
        let group = match template.get_byte(index)? {
            b'\\' => None,
            b'0' | b'&' => Some(0),
            digit @ b'1'..=b'9' if !searcher.pattern.has_names() => Some(usize::from(digit - b'0')),
            _ => return None,
        };
        result.append_range(template, start..index - usize::from(group.is_some()), encoding);
        if let Some(range) = group.filter(|group| *group < searcher.pattern.group_count()).and_then(search::get_group) {
            (range.start <= range.end).then(|| result.append_range(subject, range, encoding))?;
        }
        index += 1;
        start = index;
    }
    result.append_range(template, start..template.len(), encoding);
    Some(())
}

/// Replaces the match that has just been found, and those after it, with the results of the block.
fn replace_by_block(searcher @ Searcher { regexp, subject, .. }: Searcher) -> RString {
    let (mut found, encoding) = (searcher.set_last_match(), subject.encoding());
    let (result, location) = (subject.create_buffer(subject.len() + SPARE_BYTES), subject.locate_bytes());
    let (mut copied_end, mut offset) = (0, 0);
    loop {
        let range = found.get_group(0).expect("a match has group 0");
        let text = rb_yield(found.copy_group(0).unwrap_or_else(|| rb_reg_nth_match(0, found.object())));
        let text = RString::of(text).unwrap_or_else(|| RString::cast(rb_obj_as_string(text)));
        check_unmodified(subject, location);
        result.append_range(subject, copied_end..range.start, encoding);
        append(result, text);
        // The block may have changed the subject's encoding.
        let next_offset = match range.is_empty() && range.end < subject.len() {
            true => subject.find_character_end_in(range.end, encoding),
            false => find_next_offset(subject, &range),
        };
        copied_end = next_offset.min(subject.len());
        result.append_range(subject, range.end..copied_end, encoding);
        let search = || search::search_and_record(regexp, subject, next_offset);
        let Some(next) = (next_offset <= subject.len()).then(search).flatten() else { break };
        (found, offset) = (next, next_offset);
    }
    result.append_range(subject, copied_end..subject.len(), encoding);
    search::search_and_record(regexp, subject, offset);
    result
}
