//! What the compiler is told about a pattern.

use crate::Unsupported;
use std::borrow::Cow;

/// How the bytes of a subject make characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    /// US-ASCII or binary.
    SingleByte,
    /// UTF-8.
    Utf8,
}

/// All that determines the matches of a pattern that Onigmo has compiled.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Source<'a> {
    /// Onigmo's instructions.
    pub bytecode: Cow<'a, [u8]>,
    /// The least and the most iterations of each counted repeat.
    pub repeat_ranges: Cow<'a, [[u32; 2]]>,
    /// The number of groups, without group 0.
    pub group_count: usize,
    /// The encoding of the subjects, or why no subject can be matched.
    pub encoding: Result<Encoding, Unsupported>,
    /// A case-sensitive part of every match, or nothing.
    pub required_text: Cow<'a, [u8]>,
    /// A table that is not zero for the bytes of which every match has one, or nothing.
    pub required_bytes: Cow<'a, [u8]>,
    /// Where a match can start.
    pub hints: Hints,
}

/// What Onigmo has derived to skip start positions. An unbounded distance is `usize::MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hints {
    /// Its `ANCHOR_*` flags.
    pub anchors: u32,
    /// The least bytes that a match has, if the pattern is anchored at the end.
    pub min_length: usize,
    /// The most bytes that a match has, if the pattern is anchored at the end.
    pub max_length: usize,
    /// The least and the most bytes from the start of a match to a text or a byte that it requires, if there is one.
    pub required_distance: Option<(usize, usize)>,
}

/// Onigmo's functions for the characters of UTF-8 that are not ASCII.
#[derive(Clone, Copy)]
pub struct Unicode {
    /// Whether `\b` counts a character as part of a word.
    pub is_word: fn(char) -> bool,
    /// Writes the case folding of a character to the buffer, and returns its length.
    pub fold_case: fn(char, &mut [u8; 18]) -> usize,
}

impl Source<'_> {
    /// A copy that borrows nothing.
    pub fn to_owned(&self) -> Source<'static> {
        Source {
            bytecode: self.bytecode.to_vec().into(),
            repeat_ranges: self.repeat_ranges.to_vec().into(),
            required_text: self.required_text.to_vec().into(),
            required_bytes: self.required_bytes.to_vec().into(),
            ..*self
        }
    }

    /// About the memory that [`Self::to_owned`] takes.
    pub fn estimate_bytes(&self) -> usize {
        size_of::<Self>()
            + self.bytecode.len()
            + size_of_val(&*self.repeat_ranges)
            + self.required_text.len()
            + self.required_bytes.len()
    }
}
