//! Arrays.

use crate::raw::{object_handles, write};
use crate::*;
use std::cmp::Ordering;
use tancho_hir::Object;

object_handles! {
    /// An Array.
    RArray = T_ARRAY;
}

/// Arrays with a larger capacity are allocated by the VM.
const MAX_INLINE_CAPACITY: usize = 32;

impl RArray {
    /// A new, empty Array.
    #[inline]
    pub fn with_capacity(capacity: usize) -> Self {
        let take_slot = || try_allocate(rb_cArray, LAYOUT.embedded_array_flags(0), capacity);
        let small = (capacity <= MAX_INLINE_CAPACITY).then(take_slot).flatten();
        Self(small.unwrap_or_else(|| rb_ary_new_capa(capacity as _)).0)
    }

    /// A new Array of `values`.
    #[inline]
    pub fn from_values(values: Values) -> Self {
        Self(rb_ary_new_from_values(values.len() as _, values.argv()).0)
    }

    /// The elements, until the next call that may run the GC or Ruby.
    #[inline]
    pub(crate) fn elements<'a>(self) -> Values<'a> {
        if self.flags() & LAYOUT.array_embedded == 0 {
            return Values::new(self.heap_buffer(), self.heap_length());
        }
        let length = (self.flags() >> LAYOUT.array_embedded_length_shift) & LAYOUT.array_embedded_length_mask;
        Values::new(self.0 + LAYOUT.object_contents as u64, length as usize)
    }

    /// The number of elements.
    #[inline]
    pub fn len(self) -> usize {
        self.elements().len()
    }

    /// Whether it has no elements.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The element at `index`.
    #[inline]
    pub fn get(self, index: usize) -> Option<Object> {
        self.elements().get(index)
    }

    /// The element at `index`, which must be in bounds.
    #[inline]
    pub fn at(self, index: usize) -> Object {
        self.get(index).expect("the index is in bounds")
    }

    /// The last element.
    #[inline]
    pub fn last(self) -> Option<Object> {
        self.get(self.len().wrapping_sub(1))
    }

    /// The elements in order. The GC may run between two of them.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Object> {
        (0..).map_while(move |index| self.get(index))
    }

    /// Appends `value` to an Array that is not frozen.
    #[inline]
    pub fn push(self, value: Object) -> Self {
        if !self.try_push(value) {
            rb_ary_push(self.object(), value);
        }
        self
    }

    /// The same. Returns false if the Array has no room, or shares its buffer.
    #[inline]
    pub fn try_push(self, value: Object) -> bool {
        let (flags, length) = (self.flags(), self.len());
        if flags & LAYOUT.array_embedded != 0 {
            let used_bytes = LAYOUT.object_contents as usize + 8 * length;
            if used_bytes >= LAYOUT.smallest_slot as usize && used_bytes >= get_slot_size(self.object()) {
                return false;
            }
            // SAFETY: the slot is larger than `used_bytes`.
            unsafe { write(self.0, used_bytes as i32, value) };
            self.set_flags(flags + (1 << LAYOUT.array_embedded_length_shift));
        } else {
            if flags & ARRAY_SHARED != 0 || length >= self.heap_capacity() {
                return false;
            }
            // SAFETY: the Array owns its buffer, whose capacity exceeds `length`.
            unsafe { write(self.heap_buffer() + 8 * length as u64, 0, value) };
            self.set_heap_length(length + 1);
        }
        write_barrier(self.object(), value);
        true
    }

    /// Whether its last element is a Hash that passes as keywords when it is splatted.
    #[inline]
    pub fn ends_in_keywords(self) -> bool {
        self.last().and_then(RHash::of).is_some_and(RHash::is_flagged_as_keywords)
    }

    /// Sorts an Array of only fixnums or only flonums. Raises if it is frozen.
    pub fn sort_numbers(self) {
        rb_ary_modify(self.object());
        let elements = self.elements();
        if elements.is_empty() {
            return;
        }
        // SAFETY: the Array now owns its buffer, no reference to that exists, and the sort calls nothing of the VM's.
        let numbers = unsafe { std::slice::from_raw_parts_mut(elements.argv().0 as *mut Object, elements.len()) };
        match numbers[0].as_fixnum() {
            Some(_) => numbers.sort_unstable_by_key(|fixnum| fixnum.0 as i64),
            None => numbers.sort_unstable_by(|left, right| {
                left.as_flonum().partial_cmp(&right.as_flonum()).unwrap_or(Ordering::Equal)
            }),
        }
    }
}
