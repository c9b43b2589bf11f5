//! The operations on objects and caches that differ between versions.

use crate::handles::table::Table;
use crate::raw::read;
use crate::*;
use std::ops::Range;
use tancho_hir::{Id, Object};

pub(crate) fn is_class_initialized(class: Object) -> bool {
    rb_zjit_class_initialized_p(class)
}

/// Has [`Hooks::on_singleton_class_created`] called for the instances of a class, as it is for all.
pub fn track_singleton_classes(_class: Object) {}

/// A subclass looks its allocator up whenever it needs it.
pub(crate) fn propagate_allocator(_class: Object, _allocator: u64) {}

/// Whether `opt_new` allocates an instance of `_class` itself when its `new` is `method`.
#[inline]
pub fn has_inline_new(_class: Object, method: MethodEntry) -> bool {
    method.is_class_new()
}

/// Allocates as `opt_new` does, for the `call` of a `_method` that [`has_inline_new`] accepts.
#[inline]
pub fn allocate_for_new(frame: ControlFrame, call: CallInfo, _method: impl FnOnce() -> MethodEntry) -> Object {
    rb_obj_alloc(frame.peek(call.argc()))
}

/// What `objtostring` makes of `value` without a call, or undef.
#[inline]
pub fn try_convert_to_string(frame: ControlFrame, value: Object, call: CallData) -> Object {
    rb_vm_objtostring(frame.iseq(), value, call)
}

#[inline]
pub(crate) fn get_empty_call_cache() -> CallCache {
    rb_vm_empty_cc()
}

impl ConstantCache {
    pub(crate) fn list_names(self) -> Vec<Id> {
        // SAFETY: the path is a list of names that ends with zero.
        let names = (0..).map(|index| unsafe { read::<Id>(self.path(), 8 * index) }).take_while(|name| name.0 != 0);
        // A leading `::` is an empty name.
        names.filter(|name| RString::of(rb_id2str(*name)).is_some_and(|text| !text.is_empty())).collect()
    }
}

// The table is a Hash whose values are fixnums.
impl CaseTable {
    #[inline]
    pub(crate) fn st_table(self) -> Option<Table<2>> {
        RHash(self.0).st_table()
    }

    #[inline]
    pub(crate) fn convert_offset(value: Object) -> Object {
        value
    }

    #[inline]
    pub(crate) fn find_value(self, key: Object) -> Option<Object> {
        let mut value = Object::NIL;
        (rb_hash_stlike_lookup(Object(self.0), key, &mut value) != 0).then_some(value)
    }

    pub(crate) fn list_pairs(self) -> Vec<(Object, Object)> {
        RHash(self.0).to_vec()
    }
}

impl RRegexp {
    /// What `toregexp` makes of `parts`.
    pub fn from_parts(parts: Values, options: i32) -> Object {
        let parts = rb_ary_tmp_new_from_values(Object::FALSE, parts.len() as _, parts.argv());
        let regexp = rb_reg_new_ary(parts, options);
        std::hint::black_box(parts);
        regexp
    }

    /// Its compiled patterns. The one that it has is replaced when a match needs another encoding.
    #[inline]
    pub fn patterns(self) -> impl Iterator<Item = Pattern> {
        self.source().map(|_| self.compiled()).filter(|pattern| pattern.0 != 0).into_iter()
    }
}

// A MatchData has a region, whose arrays come from `malloc`.
impl RMatch {
    #[inline]
    pub(crate) fn count_words(_group_count: usize) -> usize {
        EMPTY_MATCH_WORDS
    }

    #[inline]
    pub(crate) fn reserve(self, _group_count: usize) {}

    #[inline]
    pub(crate) fn has_room(self, _group_count: usize) -> bool {
        true
    }

    /// The number of groups, and the addresses of their starts and of their ends.
    #[inline]
    pub(crate) fn locate_groups(self) -> (usize, [u64; 2]) {
        let region = Region(self.0 + MATCH_REGION);
        (region.group_count() as usize, [region.starts(), region.ends()])
    }

    /// Gives it the groups that it was prepared for. Returns false if there is no memory for them.
    #[inline(always)]
    pub fn store_groups(
        self,
        group_count: usize,
        get_group: impl Fn(usize) -> Option<Range<usize>>,
        pool: &RegionPool,
    ) -> bool {
        Region(self.0 + MATCH_REGION).store(group_count, get_group, pool)
    }
}
