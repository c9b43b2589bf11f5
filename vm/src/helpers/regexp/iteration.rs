//! `String#scan` and `String#split`.

use super::search::{self, Searcher, check_unmodified, clear_last_match, find_next_offset};
use crate::helpers::array;
use tancho_cruby::*;
use tancho_hir::Object;

pub extern "C" fn scan(subject: Object, pattern: Object) -> Object {
    let scan = |searcher| if rb_block_given_p() == 0 { list_matches(searcher) } else { Some(yield_matches(searcher)) };
    Searcher::new(pattern, subject).and_then(scan).unwrap_or_else(|| rb_str_scan(subject, pattern))
}

/// What `scan` gives for one match: its text if it has no other groups, and else an Array of those.
#[inline(always)]
fn create_element(group_count: usize, copy_group: impl Fn(usize) -> Option<Object>) -> Option<Object> {
    if group_count == 1 {
        return copy_group(0);
    }
    let groups = array::with_capacity(group_count - 1);
    for index in 1..group_count {
        array::push(groups, copy_group(index)?);
    }
    Some(groups.object())
}

fn list_matches(searcher: Searcher) -> Option<Object> {
    let (mut found, mut offset, mut last_offset) = (searcher.search(0)?, 0, None);
    let elements = array::with_capacity(if found.is_some() { 8 } else { 0 });
    while let Some(range) = found {
        array::push(elements, create_element(searcher.pattern.group_count(), |index| searcher.copy_group(index))?);
        last_offset = Some(std::mem::replace(&mut offset, find_next_offset(searcher.subject, &range)));
        found = searcher.search(offset)?;
    }
    match last_offset {
        Some(offset) => _ = search::search_and_record(searcher.regexp, searcher.subject, offset),
        None => clear_last_match(),
    }
    Some(elements.object())
}

fn yield_matches(Searcher { regexp, subject, pattern }: Searcher) -> Object {
    let (location, group_count) = (subject.locate_bytes(), pattern.group_count());
    let (mut offset, mut last_offset) = (0, None);
    while let Some(found) = search::search_and_record(regexp, subject, offset) {
        let range = found.get_group(0).expect("a match has group 0");
        last_offset = Some(std::mem::replace(&mut offset, find_next_offset(subject, &range)));
        let copy_group =
            |index| found.copy_group(index).or_else(|| Some(rb_reg_nth_match(index as i32, found.object())));
        rb_yield(create_element(group_count, copy_group).expect("each group has been copied"));
        check_unmodified(subject, location);
    }
    last_offset.inspect(|offset| _ = search::search_and_record(regexp, subject, *offset));
    subject.object()
}

pub extern "C" fn split(argc: i32, argv: Argv, subject: Object) -> Object {
    let arguments = argv.with_argc(argc);
    let split = || {
        let searcher = Searcher::new(arguments.get(0)?, subject).filter(|_| argc <= 2 && rb_block_given_p() == 0)?;
        let limit = arguments.get(1).map_or(Some(0), Object::as_fixnum).filter(|limit| matches!(limit, -1 | 0))?;
        // The VM takes an empty pattern or a space for a String.
        let source = searcher.regexp.source()?;
        (source.len() > 1 || source.get_byte(0)? != b' ').then(|| list_fields(searcher, limit < 0))?
    };
    split().unwrap_or_else(|| rb_str_split_m(argc, argv, subject))
}

fn list_fields(searcher: Searcher, keeps_empty_suffix: bool) -> Option<Object> {
    let (subject, mut found) = (searcher.subject, searcher.search(0)?);
    let fields = array::with_capacity(if found.is_some() { 8 } else { 1 });
    let add_field = |range| array::push(fields, subject.copy_range(range).object());
    let mut field_start = 0;
    while let Some(range) = found {
        // An empty match separates nothing from the start of a field.
        let offset = if range == (field_start..field_start) {
            find_next_offset(subject, &range)
        } else {
            add_field(field_start..range.start);
            for index in 1..searcher.pattern.group_count() {
                let group = searcher.copy_group(index)?;
                if group != Object::NIL {
                    array::push(fields, group);
                }
            }
            field_start = range.end;
            range.end
        };
        found = searcher.search(offset)?;
    }
    if field_start < subject.len() || keeps_empty_suffix && !subject.is_empty() {
        add_field(field_start..subject.len());
    }
    while !keeps_empty_suffix && fields.last().is_some_and(|field| RString::cast(field).is_empty()) {
        rb_ary_pop(fields.object());
    }
    clear_last_match();
    Some(fields.object())
}
