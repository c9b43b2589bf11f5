//! The type lattice: which kinds of value, of which class, in which range.

use crate::object::{FIXNUM_MAX, FIXNUM_MIN, Object};
use std::fmt;

bitflags::bitflags! {
    /// A set of value layouts. Every Ruby value has exactly one.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Default)]
    pub struct Kinds: u32 {
        // Unions come first so that printing prefers their names.
        const ANY = Self::IMMEDIATE.bits() | Self::HEAP.bits();
        const HEAP = 0x3ff << 6;
        const IMMEDIATE = 0x3f;
        const INTEGER = Self::FIXNUM.bits() | Self::BIGNUM.bits();
        const FLOAT = Self::FLONUM.bits() | Self::HEAP_FLOAT.bits();
        const SYMBOL = Self::STATIC_SYMBOL.bits() | Self::HEAP_SYMBOL.bits();
        const BOOLEAN = Self::TRUE.bits() | Self::FALSE.bits();
        const FALSY = Self::NIL.bits() | Self::FALSE.bits();

        const FIXNUM = 1;
        const FLONUM = 1 << 1;
        const STATIC_SYMBOL = 1 << 2;
        const NIL = 1 << 3;
        const TRUE = 1 << 4;
        const FALSE = 1 << 5;
        const BIGNUM = 1 << 6;
        const HEAP_FLOAT = 1 << 7;
        const HEAP_SYMBOL = 1 << 8;
        const STRING = 1 << 9;
        const ARRAY = 1 << 10;
        const HASH = 1 << 11;
        /// An instance of an ordinary class, with its instance variables laid out by shape.
        const OBJECT = 1 << 12;
        /// A Struct, Data or Range.
        const STRUCT = 1 << 13;
        /// A class or module.
        const MODULE = 1 << 14;
        const OTHER = 1 << 15;
        /// [`Object::UNDEF`], which helpers return to ask for the fallback.
        const UNDEF = 1 << 16;
        /// An unboxed integer, float, condition or address.
        const RAW = 1 << 17;
    }
}

impl Kinds {
    /// The kind of `object`, if it is an immediate.
    pub fn of_immediate(object: Object) -> Option<Self> {
        Some(match object {
            Object::NIL => Self::NIL,
            Object::TRUE => Self::TRUE,
            Object::FALSE => Self::FALSE,
            Object::UNDEF => Self::UNDEF,
            _ if object.as_fixnum().is_some() => Self::FIXNUM,
            _ if object.as_flonum().is_some() => Self::FLONUM,
            _ if object.is_static_symbol() => Self::STATIC_SYMBOL,
            _ => return None,
        })
    }
}

/// The integers from `min` to `max`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub min: i64,
    pub max: i64,
}

impl Range {
    /// Every machine integer.
    pub const FULL: Self = Self::new(i64::MIN, i64::MAX);
    /// Every integer that can be tagged.
    pub const FIXNUM: Self = Self::new(FIXNUM_MIN, FIXNUM_MAX);
    /// No integer.
    pub const EMPTY: Self = Self::new(i64::MAX, i64::MIN);
    /// What the length of a collection can be.
    pub const LENGTH: Self = Self::new(0, 1 << 60);

    /// The range from `min` to `max`.
    pub const fn new(min: i64, max: i64) -> Self {
        Self { min, max }
    }

    /// The range from `min` to `max`, or [`Self::FULL`] if either overflows a machine word.
    pub fn unless_wrapped(min: i128, max: i128) -> Self {
        match (min.try_into(), max.try_into()) {
            (Ok(min), Ok(max)) => Self::new(min, max),
            _ => Self::FULL,
        }
    }

    /// Whether no integer is in the range.
    pub fn is_empty(self) -> bool {
        self.min > self.max
    }

    /// The only integer in the range.
    pub fn single(self) -> Option<i64> {
        (self.min == self.max).then_some(self.min)
    }

    /// Whether all of `other` lies in this range.
    pub fn contains(self, other: Self) -> bool {
        self.min <= other.min && other.max <= self.max
    }

    /// The smallest range that holds both.
    pub fn union(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// The integers in both.
    pub fn intersect(self, other: Self) -> Self {
        let both = Self::new(self.min.max(other.min), self.max.min(other.max));
        if both.is_empty() { Self::EMPTY } else { both }
    }
}

/// What is known of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    /// The layouts that it may have.
    pub kinds: Kinds,
    /// Its exact class, if it is on the heap. Only set for classes that objects are assumed never to leave.
    pub class: Option<Object>,
    /// Its value, if it is a fixnum, an unboxed integer or a condition.
    pub range: Range,
}

impl Type {
    /// No value: the type of what never runs.
    pub const EMPTY: Self = Self::of(Kinds::empty());
    /// Any Ruby value.
    pub const ANY: Self = Self::of(Kinds::ANY);
    /// Any unboxed value.
    pub const RAW: Self = Self::raw(Range::FULL);
    /// A condition that may be true or false.
    pub const CONDITION: Self = Self::raw(Range::new(0, 1));

    /// Any value of `kinds`.
    pub const fn of(kinds: Kinds) -> Self {
        let range = if kinds.contains(Kinds::FIXNUM) { Range::FIXNUM } else { Range::EMPTY };
        Self { kinds, class: None, range }
    }

    /// A heap object of exactly `class`.
    pub const fn instance(kinds: Kinds, class: Object) -> Self {
        Self { kinds, class: Some(class), range: Range::EMPTY }
    }

    /// An unboxed integer.
    pub const fn raw(range: Range) -> Self {
        Self { kinds: Kinds::RAW, class: None, range }
    }

    /// A fixnum.
    pub fn fixnum(range: Range) -> Self {
        Self::of(Kinds::FIXNUM).intersect(Self { kinds: Kinds::FIXNUM, class: None, range })
    }

    /// A condition, which may be known.
    pub fn condition(known: Option<bool>) -> Self {
        known.map_or(Self::CONDITION, |known| Self::raw(Range::new(known.into(), known.into())))
    }

    /// The type of `object`, if it is an immediate.
    pub fn of_immediate(object: Object) -> Option<Self> {
        match object.as_fixnum() {
            Some(value) => Some(Self::fixnum(Range::new(value, value))),
            None => Kinds::of_immediate(object).map(Self::of),
        }
    }

    /// Whether no value has this type.
    pub fn is_empty(self) -> bool {
        self.kinds.is_empty()
    }

    /// Whether every value of this type has one of `kinds`.
    pub fn is(self, kinds: Kinds) -> bool {
        kinds.contains(self.kinds)
    }

    /// Whether some value of this type has one of `kinds`.
    pub fn may_be(self, kinds: Kinds) -> bool {
        self.kinds.intersects(kinds)
    }

    /// The value of a condition of this type, if it has only one.
    pub fn known_condition(self) -> Option<bool> {
        self.range.single().map(|value| value != 0)
    }

    /// The only Ruby value of this type.
    pub fn single_object(self) -> Option<Object> {
        match self.kinds {
            Kinds::NIL => Some(Object::NIL),
            Kinds::TRUE => Some(Object::TRUE),
            Kinds::FALSE => Some(Object::FALSE),
            Kinds::FIXNUM => self.range.single().map(Object::fixnum),
            _ => None,
        }
    }

    /// The least type that holds the values of both.
    pub fn union(self, other: Self) -> Self {
        let class = match (self.may_be(Kinds::HEAP), other.may_be(Kinds::HEAP)) {
            (true, false) => self.class,
            (false, true) => other.class,
            _ => self.class.filter(|_| self.class == other.class),
        };
        Self { kinds: self.kinds | other.kinds, class, range: self.range.union(other.range) }
    }

    /// The type of the values in both.
    pub fn intersect(self, other: Self) -> Self {
        let mut kinds = self.kinds & other.kinds;
        let range = self.range.intersect(other.range);
        if range.is_empty() {
            kinds -= Kinds::FIXNUM | Kinds::RAW;
        }
        if self.class.zip(other.class).is_some_and(|(left, right)| left != right) {
            kinds -= Kinds::HEAP;
        }
        let class = self.class.or(other.class).filter(|_| kinds.intersects(Kinds::HEAP));
        Self { kinds, class, range }
    }

    /// This type without the values of `kinds`.
    pub fn without(self, kinds: Kinds) -> Self {
        self.intersect(Self::of(self.kinds - kinds))
    }
}

impl fmt::Display for Kinds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.iter_names().map(|(name, _)| name.to_lowercase()).collect();
        f.write_str(&if names.is_empty() { "empty".into() } else { names.join("|") })
    }
}
