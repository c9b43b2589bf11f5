//! The table of a `case` whose `when` clauses are all literals.

use crate::raw::handles;
use crate::*;
use tancho_hir::Object;

handles! {
    /// A table from literals to jump offsets.
    CaseTable: Object;
}

/// Up to this size, comparing a String with each key is faster than hashing it.
const MAX_SCANNED_CASES: usize = 24;

impl CaseTable {
    /// Finds the offset for `key`, as a fixnum.
    #[inline]
    pub fn lookup(self, key: Object) -> Lookup {
        let is_string = key.heap_type() == T_STRING;
        let value = match self.st_table().filter(|table| is_string && table.bound() <= MAX_SCANNED_CASES) {
            Some(table) => {
                // SAFETY: comparing Strings does not allocate.
                let entry = unsafe { table.entries() }.iter().find(|entry| is_same_text(entry.contents[0], key));
                entry.map(|entry| entry.contents[1])
            }
            None if is_string || is_identity_key(key) => self.find_value(key),
            None => return Lookup::Unknown,
        };
        value.map(Self::convert_offset).map_or(Lookup::Absent, Lookup::Found)
    }

    /// Each literal with its offset.
    pub fn list_offsets(self) -> impl Iterator<Item = (Object, i64)> {
        self.list_pairs().into_iter().filter_map(|(key, value)| Some((key, Self::convert_offset(value).as_fixnum()?)))
    }
}
