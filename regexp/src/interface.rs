//! The parameters and the result of generated code.

use std::num::NonZeroU64;
use std::ops::Range;

pub const SLOT_COUNT: usize = 1024;
pub const STACK_WORDS: usize = 32 << 10;
/// Onigmo would check for interrupts during a search of more steps than this.
const MAX_BRIEF_STEPS: isize = 100;

/// Why generated code has left one search to Onigmo.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Bailout {
    #[error("it backtracked too often")]
    Budget,
    #[error("it left too many choice points")]
    StackOverflow,
    #[error("the subject has an invalid character")]
    InvalidText,
    #[error("the subject has a character with a special case folding")]
    CaseFolding,
    #[error("a backreference is empty")]
    Backreference,
    #[error("the search starts just too late for a match at the end")]
    LateStart,
    #[error("a lookbehind moves the match before its start position")]
    Lookbehind,
}

/// A position if it is positive, and else a mismatch or a [`Bailout`].
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Status(pub(crate) isize);

impl Status {
    pub(crate) const MISMATCH: Self = Self(0);

    #[inline]
    pub(crate) fn decode(self) -> Result<Option<usize>, Bailout> {
        use Bailout::*;
        match self.0 {
            1.. => Ok(Some(self.0 as usize)),
            0 => Ok(None),
            code => {
                Err([Budget, StackOverflow, InvalidText, CaseFolding, Backreference, LateStart, Lookbehind]
                    [!code as usize])
            }
        }
    }
}

impl From<Bailout> for Status {
    fn from(bailout: Bailout) -> Self {
        Self(!(bailout as isize))
    }
}

/// The text that is searched. Generated code reads the addresses.
#[repr(C)]
pub struct Subject<'a> {
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) search_start: usize,
    pub(crate) bytes: &'a [u8],
    pub(crate) timeout_ns: Option<NonZeroU64>,
}

impl<'a> Subject<'a> {
    /// For a search from `offset`, which must be at most the length of `bytes`.
    #[inline]
    pub fn new(bytes: &'a [u8], offset: usize, timeout_ns: Option<NonZeroU64>) -> Self {
        let range = bytes[offset..].as_ptr_range();
        Self {
            start: bytes.as_ptr() as usize,
            end: range.end as usize,
            search_start: range.start as usize,
            bytes,
            timeout_ns,
        }
    }

    #[inline]
    pub(crate) fn offset(&self) -> usize {
        self.search_start - self.start
    }
}

/// The memory that generated code works in. One serves all patterns, since matching calls nothing that matches.
#[repr(C)]
pub struct Scratch {
    pub(crate) budget: isize,
    initial_budget: isize,
    /// The address of the subject of the last search.
    subject_start: usize,
    /// The start and end of each group, and then the other slots.
    pub(crate) slots: [usize; SLOT_COUNT],
    pub(crate) stack: [usize; STACK_WORDS],
}

impl Scratch {
    /// All zeros, so that a static one takes no memory until it is used.
    #[expect(clippy::new_without_default, reason = "it is too large to be made at run time")]
    pub const fn new() -> Self {
        Self { budget: 0, initial_budget: 0, subject_start: 0, slots: [0; _], stack: [0; _] }
    }

    #[inline]
    pub(crate) fn start_search(&mut self, subject: &Subject, step_count: usize) {
        (self.budget, self.initial_budget) = (step_count as isize, step_count as isize);
        self.subject_start = subject.start;
    }

    /// The offsets of the group `index` of the last search, or `None` if that group did not match. The search must
    /// have succeeded, with code that records the group.
    #[inline]
    pub fn get_group(&self, index: usize) -> Option<Range<usize>> {
        let (start, end) = (self.slots[2 * index], self.slots[2 * index + 1]);
        (end != 0).then(|| start - self.subject_start..end - self.subject_start)
    }

    /// Whether the last search was long enough that interrupts must be checked before another one.
    #[inline]
    pub fn was_search_long(&self) -> bool {
        self.initial_budget - self.budget > MAX_BRIEF_STEPS
    }

    /// The offsets of group 0.
    #[inline]
    pub fn get_match(&self) -> Range<usize> {
        self.slots[0] - self.subject_start..self.slots[1] - self.subject_start
    }
}

/// Generated code. It tries each start position from its third argument to its fourth, which is at most the subject's
/// end, and returns the first that matches.
pub type Entry = extern "C" fn(&mut Scratch, &Subject, usize, usize) -> Status;
