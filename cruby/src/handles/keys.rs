//! Keys of Hashes and Sets that can be hashed and compared without calling a method.
//!
//! *Primitive* keys are fixnums, Symbols, nil, booleans and exact Strings. *Compound* keys are Arrays, Structs and Data
//! that hold only those or flonums. A caller vouches for the `hash` and `eql?` of a compound key by passing its hash
//! `code`. It does the same for an object whose `hash` is `Kernel#hash`, and passes [`NO_CODE`] with any other key.

use super::table::{Table, TableEntry, VacantEntry};
use crate::raw::read;
use crate::*;
use tancho_hir::Object;
use tancho_hir::helper::NO_CODE;

/// An Array, Struct or Data.
#[derive(Clone, Copy)]
pub struct Compound(pub Object);

impl Compound {
    #[inline]
    fn values<'a>(self) -> Values<'a> {
        RArray::of(self.0).map_or_else(|| RStruct::cast(self.0).members(), RArray::elements)
    }

    /// The number of elements or members.
    #[inline]
    pub fn part_count(self) -> usize {
        self.values().len()
    }

    /// The elements or members. The GC may run between two of them.
    #[inline]
    pub fn parts(self) -> impl Iterator<Item = Object> {
        (0..).map_while(move |index| self.values().get(index))
    }

    /// Whether it qualifies as a compound key.
    #[inline]
    pub fn has_primitive_parts(self) -> bool {
        self.values().iter().all(|part| !part.is_heap() || part.heap_type() == T_SYMBOL || part.is_exact_string())
    }
}

/// Whether an ordinary `object`, a class or a module has been given its ID.
#[inline]
pub(crate) fn has_object_id(object: Object) -> bool {
    match object.heap_type() {
        // SAFETY: every class and module has this field.
        T_CLASS | T_MODULE => unsafe { read::<u64>(object.0, CLASS_OBJECT_ID) != 0 },
        T_OBJECT => get_shape_id(object) & SHAPE_HAS_OBJECT_ID != 0,
        _ => false,
    }
}

/// What `Kernel#hash` returns for `key`, unless that would give it an ID.
#[inline]
pub fn find_identity_code(key: Object) -> Option<u64> {
    has_object_id(key).then(|| rb_obj_hash(key))?.as_fixnum().map(|code| code as u64)
}

/// Whether `key` is `eql?` to nothing but itself.
#[inline]
pub(crate) fn is_identity_key(key: Object) -> bool {
    if key.is_heap() { key.heap_type() == T_SYMBOL } else { key.as_flonum().is_none() }
}

#[inline]
pub(crate) fn is_primitive_key(key: Object) -> bool {
    is_identity_key(key) || key.is_exact_string()
}

#[inline]
pub(crate) fn is_same_text(stored: Object, string: Object) -> bool {
    RString::of(stored).is_some_and(|stored| stored.equals(RString::cast(string)))
}

/// Whether `stored` is certain to be `eql?` to a `key` that came with its hash code.
pub(crate) fn is_same_compound(stored: Object, key: Object) -> bool {
    if stored.class() != key.class() || !matches!(key.heap_type(), T_ARRAY | T_STRUCT) {
        return stored == key;
    }
    let is_same = |(stored, part): (Object, Object)| {
        stored == part || stored.is_exact_string() && part.is_exact_string() && is_same_text(stored, part)
    };
    let (stored, key) = (Compound(stored).values(), Compound(key).values());
    stored.len() == key.len() && stored.iter().zip(key.iter()).all(is_same)
}

impl<const N: usize> Table<N> {
    /// The entry of `key`, or where it would go. Returns `None` if only the VM can tell.
    ///
    /// # Safety
    /// As for [`Self::entries`].
    #[inline(always)]
    pub unsafe fn search<'a>(self, key: Object, code: u64) -> Option<Result<&'a TableEntry<N>, VacantEntry>> {
        // A literal may be standing in for a copy of itself, so its identity means nothing.
        let is_text = key.is_exact_string() && !self.compares_by_identity();
        let is_compound = code != NO_CODE && !self.compares_by_identity();
        let can_hash =
            is_text || is_identity_key(key) || code != NO_CODE || self.compares_by_identity() && !key.is_exact_string();
        let code = if is_compound { code } else { can_hash.then(|| self.hash_type().hash_function()(key))? };
        // Any other key with this hash code takes a call of `eql?` to tell apart.
        let is_same = |stored| {
            stored == key || is_text && is_same_text(stored, key) || is_compound && is_same_compound(stored, key)
        };
        // `Option::filter` is not inlined here, which would add a call to every lookup.
        // SAFETY: passed on from the caller.
        match unsafe { self.find(code) } {
            Ok(entry) if !is_same(entry.contents[0]) => None,
            found => Some(found),
        }
    }

    /// Adds an entry to the table of `owner`. Returns false if that has to grow, or to make a frozen copy of the key.
    #[inline]
    pub fn try_add(self, owner: Object, vacant: VacantEntry, contents: [Object; N]) -> bool {
        let is_added = !contents[0].is_exact_string() && self.try_insert(vacant, contents);
        if is_added {
            contents.into_iter().for_each(|object| write_barrier(owner, object));
        }
        is_added
    }
}
