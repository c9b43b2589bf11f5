//! Sets, with direct access for primitive and compound elements.

use super::table::Table;
use crate::hash_flag::ITERATION_LEVEL;
use crate::raw::object_handles;
use crate::*;
use tancho_hir::Object;
use tancho_hir::helper::NO_CODE;

object_handles! {
    /// A Set. Its type number is that of any wrapped C structure, so the caller must know its class.
    RSet = T_DATA;
}

impl RSet {
    #[inline]
    pub(crate) fn table(self) -> Table<1> {
        Table(self.0 + SET_TABLE as u64)
    }

    /// The number of elements.
    #[inline]
    pub fn size(self) -> usize {
        self.table().count()
    }

    /// `Set#include?`, with `code` as for [`RHash::lookup`]. Returns `None` if that would run Ruby.
    #[inline(always)]
    pub fn try_include(self, element: Object, code: u64) -> Option<bool> {
        // SAFETY: the entry is not used.
        unsafe { self.table().search(element, code) }.map(|found| found.is_ok())
    }

    /// Adds `element`, and returns whether it is new. Returns `None` if that might raise or run Ruby.
    #[inline(always)]
    pub fn try_add(self, element: Object, code: u64) -> Option<bool> {
        // SAFETY: the entry is not used.
        let found = unsafe { self.table().search(element, code) };
        match found.filter(|_| self.flags() & (FL_FROZEN | ITERATION_LEVEL) == 0)? {
            Ok(_) => Some(false),
            Err(vacant) if self.table().try_add(self.object(), vacant, [element]) => Some(true),
            Err(_) if code == NO_CODE => {
                rb_set_add(self.object(), element);
                Some(true)
            }
            Err(_) => None,
        }
    }
}
