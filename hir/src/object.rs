//! Ruby values as the compiler sees them: tagged words.

use std::fmt;

/// A tagged Ruby value. Heap addresses are opaque here; only a [`crate::Host`] looks behind them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
#[repr(transparent)]
pub struct Object(pub u64);

/// An interned name of a method, variable or constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Default)]
#[repr(transparent)]
pub struct Id(pub u64);

/// The smallest Integer that fits in a tagged word.
pub const FIXNUM_MIN: i64 = i64::MIN >> 1;
/// The largest Integer that fits in a tagged word.
pub const FIXNUM_MAX: i64 = i64::MAX >> 1;

impl Object {
    /// `false`, which doubles as the null pointer.
    pub const FALSE: Self = Self(0);
    /// `nil`.
    pub const NIL: Self = Self(4);
    /// `true`.
    pub const TRUE: Self = Self(0x14);
    /// The marker for "no value", which programs never see.
    pub const UNDEF: Self = Self(0x24);
    /// `0.0`, the one flonum that is not a rotated double.
    pub const FLONUM_ZERO: Self = Self(0x8000_0000_0000_0002);
    /// The low byte of a Symbol that is not on the heap.
    pub const SYMBOL_TAG: u64 = 0x0c;

    /// Tags an integer between [`FIXNUM_MIN`] and [`FIXNUM_MAX`].
    #[inline]
    pub const fn fixnum(value: i64) -> Self {
        Self(((value << 1) | 1) as u64)
    }

    /// `true` or `false`.
    #[inline]
    pub const fn boolean(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }

    /// Tags a double, unless it is one that has to live on the heap.
    #[inline]
    pub fn flonum(value: f64) -> Option<Self> {
        if value.to_bits() == 0 {
            return Some(Self::FLONUM_ZERO);
        }
        let tagged = Self((value.to_bits().rotate_left(3) & !3) | 2);
        (tagged.as_flonum()?.to_bits() == value.to_bits()).then_some(tagged)
    }

    /// The integer in a fixnum.
    #[inline]
    pub const fn as_fixnum(self) -> Option<i64> {
        if self.0 & 1 == 1 { Some(self.0 as i64 >> 1) } else { None }
    }

    /// The double in a flonum.
    #[inline]
    pub fn as_flonum(self) -> Option<f64> {
        if self == Self::FLONUM_ZERO {
            return Some(0.0);
        }
        (self.0 & 3 == 2).then(|| f64::from_bits((self.0 - (self.0 >> 63)).rotate_right(3)))
    }

    /// Whether this is a Symbol that is not on the heap.
    #[inline]
    pub const fn is_static_symbol(self) -> bool {
        self.0 & 0xff == Self::SYMBOL_TAG
    }

    /// Whether this is the address of something that the GC manages.
    #[inline]
    pub const fn is_heap(self) -> bool {
        self.0 != 0 && self.0 & 7 == 0
    }

    /// Whether a conditional takes this for true.
    #[inline]
    pub const fn is_truthy(self) -> bool {
        self.0 & !Self::NIL.0 != 0
    }
}

impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (*self, self.as_fixnum(), self.as_flonum()) {
            (Self::FALSE, ..) => f.write_str("false"),
            (Self::NIL, ..) => f.write_str("nil"),
            (Self::TRUE, ..) => f.write_str("true"),
            (Self::UNDEF, ..) => f.write_str("undef"),
            (_, Some(integer), _) => write!(f, "{integer}"),
            (_, _, Some(float)) => write!(f, "{float:?}"),
            _ => write!(f, "{:#x}", self.0),
        }
    }
}
