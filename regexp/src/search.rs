//! Chooses the positions at which generated code tries to match, and gives it its budget.

use crate::byte_set::ByteSet;
use crate::emit::Tables;
use crate::graph::{Assertion, Graph, Op};
use crate::interface::{Bailout, Entry, Scratch, Status, Subject};
use crate::{Encoding, Source, Unsupported};
use memchr::memmem::Finder;
use std::num::NonZeroUsize;

/// A step is a byte that a run consumes, an iteration of a loop or a backtrack, and takes a few nanoseconds.
/// Onigmo gets the searches that take more, since it has timeouts, interrupts and memoization.
const BASE_STEPS: usize = 20_000;
const STEPS_PER_BYTE: usize = 32;
const MAX_STEPS: usize = 1 << 24;
/// A pattern that can do more work than this in one step gets fewer than [`MAX_STEPS`], in proportion.
const WORK_PER_STEP: usize = 8;
/// A search with a timeout gets one step for this much of it, so that it overruns by a fraction at most.
const TIMEOUT_NS_PER_STEP: usize = 16;
/// In a shorter subject, trying to match takes no longer than searching for the needle of a [`Filter`].
const MIN_FILTERED_LENGTH: usize = 24;

/// Onigmo's flags in [`Hints::anchors`](crate::Hints::anchors).
mod anchor {
    pub const SUBJECT_START: u32 = 1;
    pub const SEARCH_START: u32 = 1 << 2;
    pub const SUBJECT_END: u32 = 1 << 3;
    pub const SUBJECT_END_OR_LAST_NEWLINE: u32 = 1 << 4;
    pub const END: u32 = SUBJECT_END | SUBJECT_END_OR_LAST_NEWLINE;
    pub const LOOKAROUND: u32 = 1 << 11 | 1 << 12;
    pub const LEADING_WILDCARD: u32 = 1 << 14;
    pub const LEADING_MULTILINE_WILDCARD: u32 = 1 << 15;
}

/// Which start positions a search tries. Onigmo skips some at which there would be a match, so this does too.
#[derive(Clone, Copy, PartialEq)]
pub enum Strategy {
    All,
    SubjectStart,
    SearchStart,
    /// The start of the search, and the next byte.
    FirstTwo,
    /// The start of the search, and each line after that.
    LineStarts,
}

impl Strategy {
    pub fn choose(source: &Source, graph: &Graph) -> Result<Self, Unsupported> {
        let has_anchor = |flags| source.hints.anchors & flags != 0;
        let max_distance = source.hints.required_distance.map(|(_, max)| max);
        let is_anchored_at_end = has_anchor(anchor::END);
        let first = &graph.nodes[graph.skip_while(graph.entry, Op::is_marker)].op;
        Ok(if has_anchor(anchor::SEARCH_START) {
            Self::SearchStart
        } else if has_anchor(anchor::SUBJECT_START) {
            Self::SubjectStart
        } else if has_anchor(anchor::LEADING_MULTILINE_WILDCARD) && !is_anchored_at_end {
            match max_distance {
                None | Some(usize::MAX) => Self::FirstTwo,
                Some(_) => return Err(Unsupported::LookaheadBeforeWildcard),
            }
        } else if has_anchor(anchor::LEADING_WILDCARD)
            && !has_anchor(anchor::LOOKAROUND)
            && max_distance == Some(usize::MAX)
            || *first == Op::Assert(Assertion::LineStart)
        {
            Self::LineStarts
        } else {
            Self::All
        })
    }
}

/// What every match contains, at a distance from its start.
struct Filter {
    needle: Needle,
    min_distance: usize,
    max_distance: usize,
}

#[expect(clippy::large_enum_variant, reason = "the filter is boxed")]
enum Needle {
    Text(Finder<'static>),
    OneOf(ByteSet),
}

impl Filter {
    fn new(source: &Source) -> Option<Self> {
        let (min_distance, max_distance) = source.hints.required_distance?;
        let needle = match source.required_bytes.len() {
            _ if !source.required_text.is_empty() => Needle::Text(Finder::new(&source.required_text).into_owned()),
            // The generated code is quicker to find a byte near the start of a match.
            1.. if max_distance == usize::MAX => {
                Needle::OneOf(ByteSet::from_fn(|byte| source.required_bytes[usize::from(byte)] != 0))
            }
            _ => return None,
        };
        Some(Self { needle, min_distance, max_distance })
    }

    /// The first and last start position that the next occurrence of the needle allows, from `offset` on.
    fn find_window(&self, bytes: &[u8], offset: usize) -> Option<(usize, usize)> {
        let from = offset.checked_add(self.min_distance)?;
        let found = from
            + match &self.needle {
                Needle::Text(finder) => finder.find(bytes.get(from..)?)?,
                Needle::OneOf(set) => bytes.get(from..)?.iter().position(|byte| set.contains(*byte))?,
            };
        // With no bound, a later occurrence would allow every position again.
        let last = if self.max_distance == usize::MAX { bytes.len() } else { found - self.min_distance };
        Some((found.saturating_sub(self.max_distance), last))
    }
}

/// What goes with the code of a pattern. It must outlive every call of that code.
pub struct Matcher {
    /// No match starts with any other byte.
    pub first_bytes: ByteSet,
    strategy: Strategy,
    is_utf8: bool,
    max_steps: usize,
    /// The most bytes from the start of a match to the end of the subject.
    max_suffix_length: usize,
    /// With this many bytes left, Onigmo in some releases searches backward and finds a match before the start.
    late_start_length: Option<NonZeroUsize>,
    filter: Option<Box<Filter>>,
    tables: Tables,
}

impl Matcher {
    pub(crate) fn new(
        source: &Source,
        graph: &Graph,
        strategy: Strategy,
        first_bytes: ByteSet,
        tables: Tables,
    ) -> Self {
        let max_suffix_length = match source.hints.anchors {
            flags if flags & anchor::SUBJECT_END != 0 => source.hints.max_length,
            flags if flags & anchor::SUBJECT_END_OR_LAST_NEWLINE != 0 => source.hints.max_length.saturating_add(1),
            _ => usize::MAX,
        };
        let filter = Filter::new(source).map(Box::new);
        let is_utf8 = source.encoding == Ok(Encoding::Utf8);
        let is_anchored_at_end = source.hints.anchors & anchor::END != 0;
        let late_start_length =
            NonZeroUsize::new(source.hints.min_length.saturating_sub(1)).filter(|_| is_anchored_at_end);
        let max_steps = MAX_STEPS / graph.measure_longest_step().div_ceil(WORK_PER_STEP).max(1);
        Self { first_bytes, strategy, is_utf8, max_steps, max_suffix_length, late_start_length, filter, tables }
    }

    /// About the memory that it owns.
    pub fn estimate_bytes(&self) -> usize {
        size_of::<Self>() + self.filter.as_deref().map_or(0, size_of_val) + self.tables.bytes
    }

    /// Finds the first match from the start of the search, or only one that starts there if `is_anchored`. Returns the
    /// offset of the attempt that succeeded, which `\K` does not move.
    #[inline(always)]
    pub fn search(
        &self,
        entry: Entry,
        scratch: &mut Scratch,
        subject: &Subject,
        is_anchored: bool,
    ) -> Result<Option<usize>, Bailout> {
        let (first, length) = (subject.search_start, subject.end - subject.search_start);
        let timeout_steps =
            subject.timeout_ns.map_or(usize::MAX, |timeout| timeout.get() as usize / TIMEOUT_NS_PER_STEP);
        scratch.start_search(subject, (BASE_STEPS + STEPS_PER_BYTE * length).min(self.max_steps).min(timeout_steps));
        let tries_all = length <= self.max_suffix_length && (length < MIN_FILTERED_LENGTH || self.filter.is_none());
        let status = match self.strategy {
            _ if is_anchored => entry(scratch, subject, first, first),
            Strategy::SubjectStart if first != subject.start => Status::MISMATCH,
            Strategy::SubjectStart | Strategy::SearchStart => entry(scratch, subject, first, first),
            _ if self.late_start_length.is_some_and(|it| it.get() == length) && first != subject.start => {
                Bailout::LateStart.into()
            }
            Strategy::All if tries_all => entry(scratch, subject, first, subject.end),
            _ => self.search_selectively(entry, scratch, subject),
        };
        Ok(status.decode()?.map(|position| position - subject.start))
    }

    fn search_selectively(&self, entry: Entry, scratch: &mut Scratch, subject: &Subject) -> Status {
        let bytes = subject.bytes;
        let align = |offset: usize| {
            offset + bytes[offset..].iter().take_while(|byte| self.is_utf8 && byte.leading_ones() == 1).count()
        };
        let skip_to = |from: usize, to: usize| if to > from { align(to) } else { from };
        let mut offset = skip_to(subject.offset(), bytes.len().saturating_sub(self.max_suffix_length));
        let mut try_range = |first: usize, last: usize| match first <= last {
            true => entry(scratch, subject, subject.start + first, subject.start + last),
            false => Status::MISMATCH,
        };
        if self.strategy == Strategy::FirstTwo {
            return try_range(offset, bytes.len().min(offset + 1));
        }
        // The last start position that the current occurrence of the needle allows.
        let mut last = None;
        while offset <= bytes.len() {
            if last.is_none_or(|last| last < offset) {
                let window =
                    self.filter.as_ref().map_or(Some((offset, bytes.len())), |it| it.find_window(bytes, offset));
                let Some((window_first, window_last)) = window else { break };
                last = Some(window_last);
                if self.strategy == Strategy::All {
                    offset = skip_to(offset, window_first);
                }
            }
            let last = if self.strategy == Strategy::All { last.unwrap_or(offset) } else { offset };
            let status = try_range(offset, last);
            if status != Status::MISMATCH || last == bytes.len() {
                return status;
            }
            offset = match self.strategy {
                Strategy::All => align(last + 1),
                _ => memchr::memchr(b'\n', &bytes[offset..]).map_or(usize::MAX, |index| offset + index + 1),
            };
        }
        Status::MISMATCH
    }
}
