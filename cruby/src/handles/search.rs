//! Calls of Onigmo's matcher, and the regions that receive the offsets of their groups.

use crate::raw::{handles, read, slice, write};
use crate::*;
use std::cell::RefCell;
use std::ops::Range;
use tancho_regexp::Subject;

handles! {
    /// The address of a byte of a subject, or of its end.
    TextPosition;
    /// The offsets of the groups of a match: the `re_registers` of the public `onigmo.h`. It can be null.
    Region;
}

/// The arguments that `onig_search` and `onig_match` have in common.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct SearchCall {
    pub pattern: Pattern,
    pub start: TextPosition,
    pub end: TextPosition,
    pub from: TextPosition,
    pub region: Region,
    pub options: u32,
}

/// The arrays of regions that have been freed. CRuby 4.0 allocates and frees two for each search.
pub struct RegionPool(RefCell<Vec<[u64; 2]>>);

impl RegionPool {
    /// The GC frees MatchData objects in batches of about this size.
    const MAX_LENGTH: usize = 2048;
    /// The number of groups that each array has room for.
    const CAPACITY: i32 = 9;

    #[expect(missing_docs, clippy::new_without_default)]
    pub const fn new() -> Self {
        Self(RefCell::new(Vec::new()))
    }
}

impl SearchCall {
    /// What it returns if there is no match.
    pub const MISMATCH: isize = onigmo::MISMATCH;
    /// What it returns if the region cannot be allocated.
    pub const OUT_OF_MEMORY: isize = onigmo::OUT_OF_MEMORY;

    /// Returns `None` for unusual options or positions.
    #[inline(always)]
    pub fn get_subject(&self) -> Option<Subject<'_>> {
        if self.options != 0 || !(self.start.0..=self.end.0).contains(&self.from.0) {
            return None;
        }
        // SAFETY: the caller of Onigmo has passed the bounds of a text that lasts for the call.
        let bytes = unsafe { slice(self.start.0, (self.end.0 - self.start.0) as usize) };
        Some(Subject::new(bytes, (self.from.0 - self.start.0) as usize, self.pattern.get_timeout_ns()))
    }

    /// The number of bytes from [`Self::from`] to the end.
    pub fn get_remaining_length(self) -> u64 {
        self.end.0.saturating_sub(self.from.0)
    }

    /// What `onig_search` does.
    pub fn search_with_onigmo(self, last_start: TextPosition) -> isize {
        let Self { pattern, start, end, from, region, options } = self;
        onig_search_gpos(pattern, start, end, from, from, last_start, region, options)
    }

    /// What `onig_match` does. That is a search at one position, with a pattern that has no hints for searching.
    pub fn match_with_onigmo(self) -> isize {
        const CAPACITY: usize = 32;
        // SAFETY: a pattern has this many words.
        let mut words: [u64; PATTERN_WORDS] = unsafe { read(self.pattern.0, 0) };
        let pattern = Pattern(words.as_mut_ptr() as u64);
        pattern.set_optimization(0);
        pattern.set_anchors(0);
        pattern.set_min_subject_length(0);
        let (mut header, mut offsets) = ([0_u64; 3], [[0_isize; CAPACITY]; 2]);
        let temporary = Region(header.as_mut_ptr() as u64);
        if pattern.group_count() <= CAPACITY {
            temporary.set_arrays(CAPACITY as i32, offsets.each_mut().map(|array| array.as_mut_ptr() as u64));
        }
        let region = if self.region.is_null() { temporary } else { self.region };
        let status = Self { pattern, region, ..self }.search_with_onigmo(self.from);
        // SAFETY: after a match, the region has group 0.
        let result = if status < 0 { status } else { (unsafe { read::<isize>(region.ends(), 0) }) - status };
        if pattern.group_count() > CAPACITY {
            temporary.free_arrays(None);
        }
        result
    }
}

/// # Safety
/// `starts` and `ends` must each have room for `group_count` offsets.
#[inline(always)]
pub(crate) unsafe fn write_groups(
    [starts, ends]: [u64; 2],
    group_count: usize,
    get_group: impl Fn(usize) -> Option<Range<usize>>,
) {
    for index in 0..group_count {
        let (start, end) = get_group(index).map_or((usize::MAX, usize::MAX), |range| (range.start, range.end));
        // SAFETY: passed on from the caller.
        unsafe {
            write(starts, 8 * index as i32, start);
            write(ends, 8 * index as i32, end);
        }
    }
}

impl Region {
    /// Whether the caller needs no offsets.
    #[inline]
    pub fn is_null(self) -> bool {
        self.0 == 0
    }

    #[inline]
    fn set_arrays(self, capacity: i32, [starts, ends]: [u64; 2]) {
        self.set_capacity(capacity);
        self.set_starts(starts);
        self.set_ends(ends);
    }

    /// Gives it `group_count` groups. Returns false if there is no memory for them.
    #[inline(always)]
    pub fn store(
        self,
        group_count: usize,
        get_group: impl Fn(usize) -> Option<Range<usize>>,
        pool: &RegionPool,
    ) -> bool {
        if self.capacity() == 0
            && let Some(arrays) = pool.0.borrow_mut().pop()
        {
            self.set_arrays(RegionPool::CAPACITY, arrays);
        }
        let capacity = RegionPool::CAPACITY.max(group_count as i32);
        if self.capacity() < group_count as i32 && onig_region_resize(self, capacity) != 0 {
            return false;
        }
        self.set_group_count(group_count as i32);
        // SAFETY: both arrays have room for `group_count` offsets.
        unsafe { write_groups([self.starts(), self.ends()], group_count, get_group) };
        true
    }

    /// Empties it. Its arrays go to `pool` if they suit that.
    #[inline]
    pub fn free_arrays(self, pool: Option<&RegionPool>) {
        let arrays = [self.starts(), self.ends()];
        match pool.map(|pool| pool.0.borrow_mut()).filter(|_| self.capacity() == RegionPool::CAPACITY) {
            Some(mut pool) if pool.len() < RegionPool::MAX_LENGTH => pool.push(arrays),
            _ if self.capacity() > 0 => arrays.into_iter().for_each(ruby_mimfree),
            _ => {}
        }
        self.set_arrays(0, [0; 2]);
        self.set_group_count(0);
    }

    /// Frees the region itself, which must be empty.
    pub fn free(self) {
        ruby_mimfree(self.0);
    }
}
