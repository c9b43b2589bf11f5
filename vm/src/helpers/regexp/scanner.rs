//! StringScanner. Undef leaves the call to the VM.

use super::search::{self, Searcher};
use crate::helpers::string::MAX_NEW_STRING;
use crate::state::ractor;
use tancho_cruby::*;
use tancho_hir::Object;
use tancho_hir::intrinsics::scan_mode::{ADVANCES, RETURNS_TEXT, SEARCHES};
use tancho_runtime::SearchMode;

/// What the method that `mode` describes returns.
pub extern "C" fn try_scan(scanner: Scanner, pattern: Object, mode: u64) -> Object {
    scan(scanner, pattern, mode).unwrap_or(Object::UNDEF)
}

#[inline(always)]
fn scan(scanner: Scanner, pattern: Object, mode: u64) -> Option<Object> {
    let (text, offset) = (scanner.text()?, scanner.offset());
    let length = match RRegexp::of(pattern) {
        Some(regexp) => match_regexp(scanner, text, regexp, mode)?,
        None => match_string(scanner, RString::of(pattern).filter(|_| mode & SEARCHES == 0)?)?,
    };
    let Some(length) = length else {
        scanner.record_miss(pattern);
        return Some(Object::NIL);
    };
    let returns_text = mode & RETURNS_TEXT != 0;
    if returns_text && length > MAX_NEW_STRING {
        return None;
    }
    scanner.record_match(pattern, if mode & ADVANCES != 0 { length } else { 0 });
    Some(if returns_text { text.copy_range(offset..offset + length).object() } else { Object::fixnum(length as i64) })
}

/// If there is a match, stores its groups and returns the distance from the scan pointer to its end.
#[inline(always)]
fn match_regexp(scanner: Scanner, text: RString, regexp: RRegexp, mode: u64) -> Option<Option<usize>> {
    let (searcher, origin, offset) =
        (Searcher::new(regexp.object(), text.object())?, scanner.get_origin(), scanner.offset());
    if searcher
        .search_part(origin, offset, SearchMode { is_anchored: mode & SEARCHES == 0, needs_groups: true })?
        .is_none()
    {
        return Some(None);
    }
    let is_stored = scanner.groups().store(searcher.pattern.group_count(), search::get_group, &ractor().regions);
    is_stored.then(|| Some(origin + search::get_match().end - offset))
}

#[inline(always)]
fn match_string(scanner: Scanner, prefix: RString) -> Option<Option<usize>> {
    if !scanner.starts_with(prefix)? {
        return Some(None);
    }
    let start = scanner.offset() - scanner.get_origin();
    let store = || scanner.groups().store(1, |_| Some(start..start + prefix.len()), &ractor().regions);
    (scanner.has_one_group() && prefix.is_valid() && store()).then_some(Some(prefix.len()))
}
