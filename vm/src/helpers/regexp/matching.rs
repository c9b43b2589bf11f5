//! The methods that look for one match.

use super::search::Searcher;
use crate::method_cache;
use tancho_cruby::*;
use tancho_hir::Object;
use tancho_hir::intrinsics::Intrinsic;
use tancho_runtime::SearchMode;

#[inline(always)]
fn find_start(regexp: Object, subject: Object) -> Option<Option<usize>> {
    Searcher::new(regexp, subject)?.search_part(0, 0, SearchMode { is_anchored: false, needs_groups: false })
}

pub extern "C" fn try_test(regexp: Object, subject: Object) -> Object {
    find_start(regexp, subject).map_or(Object::UNDEF, |start| Object::boolean(start.is_some()))
}

pub extern "C" fn try_find(regexp: Object, subject: Object) -> Object {
    RString::of(subject)
        .and_then(|string| Some(to_index(string, find_start(regexp, subject)?)))
        .unwrap_or(Object::UNDEF)
}

/// The index of the character at `offset`, or nil.
#[inline]
fn to_index(string: RString, offset: Option<usize>) -> Object {
    let convert = |offset| if string.is_known_ascii() { offset } else { rb_str_sublen(string.object(), offset) };
    offset.map_or(Object::NIL, |offset| Object::fixnum(convert(offset as i64)))
}

#[inline(always)]
fn search(regexp: Object, subject: Object) -> Option<Option<(usize, RMatch)>> {
    Searcher::for_match_data(regexp, subject)?.search_and_record(0)
}

/// `Regexp#===`
pub extern "C" fn case_equal(regexp: Object, subject: Object) -> Object {
    search(regexp, subject).map_or_else(|| rb_reg_eqq(regexp, subject), |found| Object::boolean(found.is_some()))
}

#[inline(always)]
fn find_index(regexp: Object, subject: Object) -> Option<Object> {
    Some(to_index(RString::of(subject)?, search(regexp, subject)?.map(|(offset, _)| offset)))
}

/// `Regexp#=~`
pub extern "C" fn find_in_string(regexp: Object, subject: Object) -> Object {
    find_index(regexp, subject).unwrap_or_else(|| rb_reg_match(regexp, subject))
}

/// `String#=~`
pub extern "C" fn find_regexp(subject: Object, regexp: Object) -> Object {
    find_index(regexp, subject).unwrap_or_else(|| rb_str_match(subject, regexp))
}

#[inline(always)]
fn create_match_data(regexp: Object, subject: Object) -> Option<Object> {
    let found = (rb_block_given_p() == 0).then(|| search(regexp, subject))??;
    Some(found.inspect(|(_, found)| found.mark_as_seen()).map_or(Object::NIL, |(_, found)| found.object()))
}

/// `Regexp#match`
pub extern "C" fn match_string(argc: i32, argv: Argv, regexp: Object) -> Object {
    let subject = argv.with_argc(argc).get(0).filter(|_| argc == 1);
    subject.and_then(|subject| create_match_data(regexp, subject)).unwrap_or_else(|| rb_reg_match_m(argc, argv, regexp))
}

/// `String#match`, which calls `Regexp#match`.
pub extern "C" fn match_regexp(argc: i32, argv: Argv, subject: Object) -> Object {
    let is_plain = |regexp: &Object| {
        argc == 1 && regexp.class() == rb_cRegexp && method_cache::has_own_builtin(rb_cRegexp, Intrinsic::RegexpMatch)
    };
    let regexp = argv.with_argc(argc).get(0).filter(is_plain);
    regexp.and_then(|regexp| create_match_data(regexp, subject)).unwrap_or_else(|| rb_str_match_m(argc, argv, subject))
}

/// `String#[]`
pub extern "C" fn slice(argc: i32, argv: Argv, subject: Object) -> Object {
    let arguments = argv.with_argc(argc);
    let copy_group = || {
        let regexp = arguments.get(0).filter(|regexp| argc <= 2 && regexp.heap_type() == T_REGEXP)?;
        let index = arguments.get(1).map_or(Some(0), |index| u16::try_from(index.as_fixnum()?).ok())?;
        search(regexp, subject)?.map_or(Some(Object::NIL), |(_, found)| found.copy_group(index.into()))
    };
    copy_group().unwrap_or_else(|| rb_str_aref_m(argc, argv, subject))
}
