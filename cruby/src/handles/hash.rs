//! Hashes, with direct access for primitive and compound keys.

use super::table::{Table, VacantEntry};
use crate::hash_flag::*;
use crate::raw::{object_handles, slice, write};
use crate::*;
use tancho_hir::Object;
use tancho_hir::helper::NO_CODE;

object_handles! {
    /// A Hash.
    RHash = T_HASH;
}

/// The result of a search that runs no Ruby.
pub enum Lookup {
    /// The value of the key.
    Found(Object),
    /// There is no such key.
    Absent,
    /// Only the VM can tell.
    Unknown,
}

/// The same with interior pointers, which the next GC invalidates.
enum Slot {
    Occupied { value_address: *const Object },
    Vacant(Option<VacantEntry>),
}

impl Slot {
    #[inline]
    fn of(pair: &[Object; 2]) -> Self {
        Self::Occupied { value_address: &raw const pair[1] }
    }
}

impl RHash {
    #[inline]
    pub(crate) fn st_table(self) -> Option<Table<2>> {
        (self.flags() & IS_ST_TABLE != 0).then_some(Table(self.0 + HASH_TABLE as u64))
    }

    #[inline]
    pub(crate) fn ar_bound(self) -> usize {
        ((self.flags() >> AR_BOUND_SHIFT) & AR_BOUND_MASK) as usize
    }

    /// # Safety
    /// The Hash must have an `ar_table`, and the result must not be used after a call that may run the GC or Ruby.
    #[inline]
    unsafe fn ar_pairs<'a>(self) -> &'a [[Object; 2]] {
        // SAFETY: passed on from the caller.
        unsafe { slice(self.0 + AR_TABLE_PAIRS as u64, self.ar_bound()) }
    }

    /// Whether [`Self::default`] is a Proc to call.
    #[inline]
    pub fn has_default_proc(self) -> bool {
        self.flags() & HAS_DEFAULT_PROC != 0
    }

    #[inline]
    fn search_ar_table_by_identity(self, key: Object) -> Slot {
        // SAFETY: nothing is called meanwhile.
        unsafe { self.ar_pairs() }.iter().find(|pair| pair[0] == key).map_or(Slot::Vacant(None), Slot::of)
    }

    fn search_ar_table_for_string(self, key: Object) -> Option<Slot> {
        // SAFETY: comparing Strings does not allocate.
        for pair in unsafe { self.ar_pairs() } {
            let string = RString::of(pair[0]);
            // Any other String may have changed since it was hashed.
            if string.is_some_and(|string| !string.is_frozen() || !string.is_exact_string()) {
                return None;
            }
            if pair[0] == key || string.is_some_and(|string| string.equals(RString::cast(key))) {
                return Some(Slot::of(pair));
            }
        }
        Some(Slot::Vacant(None))
    }

    /// A pair's hint is the low byte of the code that its key had when it was added.
    fn search_ar_table_for_compound(self, key: Object, code: u64) -> Option<Slot> {
        // SAFETY: comparing compound keys does not allocate.
        let mut pairs = unsafe { self.ar_pairs() }.iter().zip(self.hints());
        match pairs.find(|(pair, hint)| *hint == MIN_AR_HINT.max(code as u8) && pair[0] != Object::UNDEF) {
            Some((pair, _)) => is_same_compound(pair[0], key).then(|| Slot::of(pair)),
            None => Some(Slot::Vacant(None)),
        }
    }

    #[inline(always)]
    fn search(self, key: Object, code: u64) -> Option<Slot> {
        match self.st_table() {
            // SAFETY: the reference ends here, and the callers use the slot at once.
            Some(table) => unsafe { table.search(key, code) }
                .map(|found| found.map_or_else(|vacant| Slot::Vacant(Some(vacant)), |entry| Slot::of(&entry.contents))),
            None if is_identity_key(key) => Some(self.search_ar_table_by_identity(key)),
            // A literal may be standing in for a copy of itself, so its identity means nothing.
            None if self.flags() & AR_TABLE_BY_IDENTITY != 0 => {
                (!key.is_exact_string()).then(|| self.search_ar_table_by_identity(key))
            }
            None if code == NO_CODE => key.is_exact_string().then(|| self.search_ar_table_for_string(key))?,
            None => self.search_ar_table_for_compound(key, code),
        }
    }

    /// Looks `key` up. `code` is its hash code if it is compound, and otherwise [`NO_CODE`].
    #[inline(always)]
    pub fn lookup(self, key: Object, code: u64) -> Lookup {
        match self.search(key, code) {
            // SAFETY: the search has just found the pair.
            Some(Slot::Occupied { value_address }) => Lookup::Found(unsafe { value_address.read() }),
            Some(Slot::Vacant(_)) => Lookup::Absent,
            None => Lookup::Unknown,
        }
    }

    /// `Hash#[]=`, with `code` as for [`Self::lookup`]. Returns false, having done nothing, if that might raise or run
    /// Ruby, or call `malloc` unless `may_grow`.
    #[inline(always)]
    pub fn try_store(self, key: Object, code: u64, value: Object, may_grow: bool) -> bool {
        match self.search(key, code).filter(|_| !self.is_frozen()) {
            Some(Slot::Occupied { value_address }) => {
                // SAFETY: the search has just found the pair.
                unsafe { write(value_address as u64, 0, value) };
                write_barrier(self.object(), value);
                true
            }
            Some(Slot::Vacant(vacant)) if self.flags() & ITERATION_LEVEL == 0 => match self.st_table().zip(vacant) {
                Some((table, vacant)) if table.try_add(self.object(), vacant, [key, value]) => true,
                // Growing into an `st_table` hashes the other keys, and a hint that collides compares with them.
                _ if may_grow && code == NO_CODE && (vacant.is_some() || self.has_primitive_ar_keys()) => {
                    rb_hash_aset(self.object(), key, value);
                    true
                }
                _ => false,
            },
            _ => false,
        }
    }

    /// Whether all of its keys are primitive.
    #[inline]
    pub fn has_primitive_keys(self) -> bool {
        let mut indices = std::iter::successors(self.seek(0), |index| self.seek(index + 1));
        indices.all(|index| is_primitive_key(self.pair_at(index)[0]))
    }

    /// Whether a copy of it could not be told from `{}`.
    #[inline]
    pub fn is_plain_empty(self) -> bool {
        let compares_by_identity =
            self.st_table().map_or(self.flags() & AR_TABLE_BY_IDENTITY != 0, Table::compares_by_identity);
        let has_settings = compares_by_identity || self.default() != Object::NIL || has_fields(self.object());
        self.seek(0).is_none() && self.class() == rb_cHash && !has_settings
    }

    /// Whether `ruby2_keywords` has flagged it.
    #[inline]
    pub fn is_flagged_as_keywords(self) -> bool {
        self.flags() & PASS_AS_KEYWORDS != 0
    }

    /// Has it pass as keywords from the end of a splat.
    #[inline]
    pub fn flag_as_keywords(self) {
        self.set_flags(self.flags() | PASS_AS_KEYWORDS);
    }

    fn has_primitive_ar_keys(self) -> bool {
        // SAFETY: nothing is called meanwhile.
        unsafe { self.ar_pairs() }.iter().all(|[key, _]| is_primitive_key(*key))
    }

    /// The index of the first live pair from `start` on.
    #[inline]
    pub fn seek(self, start: usize) -> Option<usize> {
        match self.st_table() {
            Some(table) => table.seek(start),
            // SAFETY: nothing is called meanwhile.
            None => (start..self.ar_bound()).find(|index| unsafe { self.ar_pairs() }[*index][0] != Object::UNDEF),
        }
    }

    #[inline]
    pub(crate) fn pair_pointer(self, index: usize) -> *const [Object; 2] {
        // SAFETY: the slices end with this expression.
        unsafe { self.st_table().map_or_else(|| &self.ar_pairs()[index], |table| &table.entries()[index].contents) }
    }

    /// The key and value at an `index` that [`Self::seek`] has returned.
    #[inline]
    pub fn pair_at(self, index: usize) -> [Object; 2] {
        // SAFETY: `pair_pointer` checks the bounds.
        unsafe { self.pair_pointer(index).read() }
    }

    /// Replaces the value at `index`, unless that pair has been deleted, as a continuation can bring about.
    #[inline]
    pub fn set_value_at(self, index: usize, value: Object) {
        if self.seek(index) == Some(index) {
            // SAFETY: `pair_pointer` checks the bounds.
            unsafe { write(self.pair_pointer(index) as u64, 8, value) };
            write_barrier(self.object(), value);
        }
    }

    /// Whether [`Self::delete_indices`] would call no `eql?`. An `st_table` deletes a pair by looking its key up.
    #[inline]
    pub fn can_delete_by_index(self) -> bool {
        self.st_table().is_none() || self.has_primitive_keys()
    }

    /// Deletes the pair at each of `indices`, which ascend, and clears that Array.
    pub fn delete_indices(self, indices: RArray) {
        let (mut next_index, mut deleted_count) = (0, 0);
        self.visit_pairs(&mut |_, _| {
            let index = self.seek(next_index).unwrap_or(next_index);
            let is_listed = indices.get(deleted_count) == Some(Object::fixnum(index as i64));
            (next_index, deleted_count) = (index + 1, deleted_count + usize::from(is_listed));
            if is_listed { Visit::Delete } else { Visit::Keep }
        });
        rb_ary_clear(indices.object());
    }

    /// Whether the VM's copy of it may call `eql?`, by moving the pairs of a small `st_table` to an `ar_table`.
    #[inline]
    pub fn may_compare_keys_on_copy(self) -> bool {
        self.st_table().is_some_and(|table| table.count() <= AR_TABLE_CAPACITY) && !self.can_delete_by_index()
    }

    /// A Hash with the same pairs and no default, which counts as being iterated.
    #[inline]
    pub fn copy_for_iteration(self) -> Self {
        let copy = match self.may_compare_keys_on_copy() {
            true => Self(rb_hash_replace(rb_hash_new_capa(AR_TABLE_CAPACITY as i64 + 1), self.object()).0),
            false => Self(rb_hash_resurrect(self.object()).0),
        };
        copy.set_flags((copy.flags() & !HAS_DEFAULT_PROC) + ONE_ITERATION);
        copy.set_default(Object::NIL);
        copy
    }

    /// Ends the iteration over such a copy. Like CRuby's, it raises if a continuation ends it again.
    pub fn release_copy(self) {
        hash_foreach_ensure(self.object());
        if let Some(table) = self.st_table() {
            rb_st_compact_table(table.0);
        }
    }

    fn visit_pairs(self, mut action: PairAction) {
        extern "C" fn visit(key: Object, value: Object, action: &mut PairAction) -> Visit {
            action(key, value)
        }
        rb_hash_stlike_foreach(self.object(), visit, &mut action);
    }

    /// A copy of the keys and values.
    pub fn to_vec(self) -> Vec<(Object, Object)> {
        let mut pairs = Vec::new();
        self.visit_pairs(&mut |key, value| {
            pairs.push((key, value));
            Visit::Keep
        });
        pairs
    }
}

/// Whether `**value` passes nothing, and would give a `**rest` parameter a Hash like `{}`.
#[inline]
pub fn has_no_keywords(value: Object) -> bool {
    value == Object::NIL || RHash::of(value).is_some_and(RHash::is_plain_empty)
}
