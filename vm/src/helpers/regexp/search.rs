//! Runs the code of a Regexp on a String, and makes `$~` of the result.

use crate::state::{REGEXP_SCRATCH, is_running, jit, ractor};
use std::ops::Range;
use tancho_cruby::*;
use tancho_hir::Object;
use tancho_runtime::SearchMode;

pub const UNANCHORED: SearchMode = SearchMode { is_anchored: false, needs_groups: true };

/// A Regexp, and a subject that it can search without raising or warning. It lasts until Ruby runs.
///
/// A search returns `None` if the VM must do it. The groups of a match can be read until the next search.
#[derive(Clone, Copy)]
pub struct Searcher {
    pub regexp: RRegexp,
    pub pattern: Pattern,
    pub subject: RString,
}

impl Searcher {
    #[inline(always)]
    pub fn new(regexp: Object, subject: Object) -> Option<Self> {
        let regexp = RRegexp::of(regexp)?;
        let subject = RString::of(if subject.is_static_symbol() { rb_sym2str(subject) } else { subject })?;
        Some(Self { regexp, pattern: regexp.find_pattern_for(subject)?, subject })
    }

    /// The same, if [`Self::set_last_match`] can take its groups.
    #[inline(always)]
    pub fn for_match_data(regexp: Object, subject: Object) -> Option<Self> {
        Self::new(regexp, subject).filter(|searcher| searcher.pattern.group_count() <= RMatch::MAX_GROUP_COUNT)
    }

    /// Searches from `offset`, in the part of the subject from `origin` on. Returns where the match was attempted.
    #[inline(always)]
    pub fn search_part(self, origin: usize, offset: usize, mode: SearchMode) -> Option<Option<usize>> {
        let address = self.pattern.get_identity();
        if mode.is_anchored && self.subject.get_byte(offset).is_some_and(|byte| jit().rejects_first_byte(address, byte))
        {
            return Some(None);
        }
        let scratch = &mut *REGEXP_SCRATCH.borrow_mut();
        self.subject
            .with_subject(self.pattern, origin, offset, |subject| {
                jit().search_pattern(address, scratch, subject, mode)
            })?
            .ok()
    }

    /// The offsets of the first match from `offset` on.
    pub fn search(self, offset: usize) -> Option<Option<Range<usize>>> {
        if offset > self.subject.len() {
            return Some(None);
        }
        Some(self.search_part(0, offset, UNANCHORED)?.map(|_| get_match()))
    }

    /// The same, and sets `$~` to the result.
    pub fn search_and_record(self, offset: usize) -> Option<Option<(usize, RMatch)>> {
        let found = self.search_part(0, offset, UNANCHORED)?.map(|start| (start, self.set_last_match()));
        if found.is_none() {
            clear_last_match();
        }
        Some(found)
    }

    /// Sets `$~` to the match that has just been found.
    pub fn set_last_match(self) -> RMatch {
        let (group_count, previous) = (self.pattern.group_count(), rb_backref_get());
        let subject = self.subject.copy_unless_frozen();
        let found = RMatch::prepare(previous, group_count);
        found.set_operands(self.regexp, subject);
        if !found.store_groups(group_count, get_group, &ractor().regions) {
            rb_memerror();
        }
        if found.object() != previous {
            rb_backref_set(found.object());
        }
        found
    }

    /// The text of the group `index` of the match that has just been found, or nil. Returns `None` if it ends before it
    /// starts, as one in a lookbehind can.
    #[inline]
    pub fn copy_group(self, index: usize) -> Option<Object> {
        get_group(index).map_or(Some(Object::NIL), |range| {
            (range.start <= range.end).then(|| self.subject.copy_range(range).object())
        })
    }
}

/// The offsets of the match that has just been found.
#[inline(always)]
pub fn get_match() -> Range<usize> {
    REGEXP_SCRATCH.borrow().get_match()
}

/// The offsets of one of its groups.
#[inline(always)]
pub fn get_group(index: usize) -> Option<Range<usize>> {
    REGEXP_SCRATCH.borrow().get_group(index)
}

/// Setting `$~` can allocate an svar, which reading it does not.
#[inline]
pub fn clear_last_match() {
    if rb_backref_get() != Object::NIL {
        rb_backref_set(Object::NIL);
    }
}

/// Sets `$~` to the first match from `offset` on, by whatever means.
pub fn search_and_record(regexp: RRegexp, subject: RString, offset: usize) -> Option<RMatch> {
    let (regexp, subject) = (regexp.object(), subject.object());
    // A block may have started a Ractor.
    match Searcher::for_match_data(regexp, subject)
        .filter(|_| is_running())
        .and_then(|searcher| searcher.search_and_record(offset))
    {
        Some(found) => found.map(|(_, found)| found),
        None => (rb_reg_search(regexp, subject, offset as _, 0) >= 0).then(|| RMatch::cast(rb_backref_get())),
    }
}

/// Where to search after the match in `range`. An empty match is not tried again.
#[inline]
pub fn find_next_offset(subject: RString, range: &Range<usize>) -> usize {
    match range.is_empty() {
        true if range.end < subject.len() => subject.find_character_end(range.end),
        true => range.end + 1,
        false => range.end,
    }
}

/// Raises as the VM does if a block has changed what [`RString::locate_bytes`] was for `subject`.
#[inline]
pub fn check_unmodified(subject: RString, location: (u64, usize)) {
    if subject.locate_bytes() != location {
        raise(rb_eRuntimeError, c"string modified");
    }
}
