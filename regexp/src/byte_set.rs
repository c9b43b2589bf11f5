//! Sets of bytes.

use std::ops::{BitAnd, BitOr, Not};

/// A set of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ByteSet([u64; 4]);

impl ByteSet {
    pub(crate) const EMPTY: Self = Self([0; 4]);
    pub(crate) const ALL: Self = Self([u64::MAX; 4]);
    pub(crate) const ASCII: Self = Self([u64::MAX, u64::MAX, 0, 0]);
    /// The bytes of UTF-8 that start no character.
    pub(crate) const CONTINUATION: Self = Self([0, 0, u64::MAX, 0]);

    pub(crate) fn from_fn(predicate: impl Fn(u8) -> bool) -> Self {
        (0..=u8::MAX).filter(|byte| predicate(*byte)).fold(Self::EMPTY, |set, byte| set | Self::of(byte))
    }

    pub(crate) fn of(byte: u8) -> Self {
        let mut set = Self::EMPTY;
        set.0[usize::from(byte / 64)] = 1 << (byte % 64);
        set
    }

    pub(crate) fn create_ascii_word() -> Self {
        Self::from_fn(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    }

    /// Whether `byte` is a member.
    #[inline]
    pub fn contains(self, byte: u8) -> bool {
        self.0[usize::from(byte / 64)] >> (byte % 64) & 1 != 0
    }

    pub(crate) fn len(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub(crate) fn is_disjoint(self, other: Self) -> bool {
        self & other == Self::EMPTY
    }

    /// The first and last byte of each run of members. A run can wrap from 255 to 0, so [`Self::ALL`] has none.
    pub(crate) fn list_ranges(self) -> Vec<(u8, u8)> {
        let is_first = |byte: &u8| self.contains(*byte) && !self.contains(byte.wrapping_sub(1));
        let find_last = |mut byte: u8| {
            while self.contains(byte.wrapping_add(1)) {
                byte = byte.wrapping_add(1);
            }
            byte
        };
        (0..=u8::MAX).filter(is_first).map(|first| (first, find_last(first))).collect()
    }
}

impl BitOr for ByteSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }
}

impl BitAnd for ByteSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        !(!self | !other)
    }
}

impl Not for ByteSet {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}
