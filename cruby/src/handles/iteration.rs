//! Iteration over a Hash or a Set, which refuses new keys while it lasts.

use crate::hash_flag::{ITERATION_LEVEL, ONE_ITERATION};
use crate::raw::read;
use crate::*;
use tancho_hir::{MAX_COUNTER, Object};

/// A Hash or a Set.
#[derive(Clone, Copy)]
pub struct HashOrSet(pub Object);

impl HashOrSet {
    /// Counts an iteration. Returns false if only the VM can.
    #[inline]
    pub fn try_start_iteration(self) -> bool {
        let (level, is_frozen) = (self.0.flags() & ITERATION_LEVEL, self.0.is_frozen());
        match level {
            // Iterations of a frozen object are not counted, and `stop_iteration` can only tell that from a level of
            // zero. Uncounted, a frozen Set could have its table replaced by `initialize_copy`.
            0 if is_frozen && self.0.heap_type() == T_HASH => {}
            _ if is_frozen || level >= ITERATION_LEVEL - ONE_ITERATION => return false,
            _ => self.0.set_flags(self.0.flags() + ONE_ITERATION),
        }
        true
    }

    /// Undoes [`Self::try_start_iteration`].
    #[inline]
    pub fn stop_iteration(self) {
        match self.0.flags() & ITERATION_LEVEL {
            // It was frozen, or a continuation has ended this iteration once already.
            0 => {}
            ITERATION_LEVEL if self.0.heap_type() == T_HASH => _ = hash_foreach_ensure(self.0),
            ITERATION_LEVEL => _ = set_foreach_ensure(self.0),
            _ => self.0.set_flags(self.0.flags() - ONE_ITERATION),
        }
    }

    /// The index of the first live entry from `start` on, or else [`MAX_COUNTER`].
    #[inline]
    pub fn seek(self, start: usize) -> i64 {
        let found = RHash::of(self.0).map_or_else(|| RSet::cast(self.0).table().seek(start), |hash| hash.seek(start));
        found.map_or(MAX_COUNTER, |index| index as i64)
    }

    /// The address of the key at `index`, for generated code. In a Hash, the value follows it.
    #[inline]
    pub fn key_address(self, index: usize) -> u64 {
        match RHash::of(self.0) {
            Some(hash) => hash.pair_pointer(index) as u64,
            // SAFETY: the slice ends with this expression.
            None => unsafe { RSet::cast(self.0).table().entries()[index].contents.as_ptr() as u64 },
        }
    }

    /// The key or element at `index`.
    pub fn key_at(self, index: usize) -> Object {
        // SAFETY: `key_address` checks the bounds.
        unsafe { read(self.key_address(index), 0) }
    }
}
