//! MatchData. Each version's `objects.rs` says where its offsets are.

use crate::raw::{object_handles, read, write};
use crate::*;
use std::ops::Range;
use tancho_hir::Object;

object_handles! {
    /// A MatchData.
    RMatch = T_MATCH;
}

impl RMatch {
    /// The most groups, with group 0, that [`Self::prepare`] takes.
    pub const MAX_GROUP_COUNT: usize = 32;

    /// A MatchData with room for `group_count` groups: `previous` if the program cannot have seen that, or a new one.
    #[inline(always)]
    pub fn prepare(previous: Object, group_count: usize) -> Self {
        let is_unseen = |found: &Self| found.class() == rb_cMatch && found.flags() & MATCH_IS_SEEN == 0;
        Self::of(previous).filter(|found| is_unseen(found) && found.has_room(group_count)).unwrap_or_else(|| {
            let word_count = Self::count_words(group_count);
            let bytes = LAYOUT.slot_for(word_count);
            let allocate = || {
                allocate_object(Context::current(), rb_cMatch, LAYOUT.builtin_header(T_MATCH, bytes), bytes as usize)
            };
            let found = Self(try_allocate(rb_cMatch, T_MATCH, word_count).unwrap_or_else(allocate).0);
            // SAFETY: the slot has at least these words after its header, and zeros make an empty MatchData.
            unsafe { write(found.0, LAYOUT.object_contents, [0_u64; EMPTY_MATCH_WORDS]) };
            found.reserve(group_count);
            found
        })
    }

    /// Says what it is a match of. `subject` must be frozen.
    #[inline]
    pub fn set_operands(self, regexp: RRegexp, subject: Object) {
        self.set_regexp(regexp.object());
        write_barrier(self.object(), regexp.object());
        self.set_subject(subject);
        write_barrier(self.object(), subject);
    }

    /// Keeps the next match from overwriting it.
    #[inline]
    pub fn mark_as_seen(self) {
        self.set_flags(self.flags() | MATCH_IS_SEEN);
    }

    /// The offsets of the group `index`, or `None` if that did not match or does not exist.
    #[inline]
    pub fn get_group(self, index: usize) -> Option<Range<usize>> {
        let (group_count, arrays) = self.locate_groups();
        // SAFETY: both arrays have `group_count` offsets.
        let [start, end] =
            (index < group_count).then(|| arrays.map(|array| unsafe { read(array, 8 * index as i32) }))?;
        (start != usize::MAX).then_some(start..end)
    }

    /// The text of the group `index`, or nil. Returns `None` if only the VM can make that.
    #[inline]
    pub fn copy_group(self, index: usize) -> Option<Object> {
        let subject = RString::of(self.subject()).filter(|it| it.has_common_encoding() && self.regexp().is_heap())?;
        let Some(range) = self.get_group(index) else { return Some(Object::NIL) };
        (range.start <= range.end && range.end <= subject.len()).then(|| subject.copy_range(range).object())
    }

    /// The index of the only group that is called `name`.
    pub fn find_named_group(self, name: RString) -> Option<usize> {
        let pattern = RRegexp::of(self.regexp())?.patterns().next()?;
        let is_comparable = pattern.encoding_index() < encoding::FIRST_UNCOMMON && name.is_known_ascii();
        // SAFETY: the lookup does not allocate.
        let (name, mut indexes) = (unsafe { name.bytes() }.as_ptr_range(), 0);
        let is_unique = is_comparable && onig_name_to_group_numbers(pattern, name.start, name.end, &mut indexes) == 1;
        // SAFETY: it has stored the address of that many indexes.
        is_unique.then(|| unsafe { read::<i32>(indexes, 0) } as usize)
    }
}
