//! The operations on objects and caches that differ between versions.

use crate::handles::table::Table;
use crate::raw::read;
use crate::*;
use std::ops::Range;
use tancho_hir::{Id, Object};

/// The flag of a class that does not inherit its allocator.
const HAS_OWN_ALLOCATOR: u64 = user_flag(5);
const CASE_TABLE: u64 = 8;
const REGEXP_INITIALIZED: u64 = user_flag(5);
/// The flags of a Regexp that may raise or warn whenever it is matched in another encoding than its own.
const REGEXP_RESTRICTS_ENCODING: u64 = user_flag(4) | user_flag(6);
const REGEXP_PATTERN: u64 = 32;
/// A variant is the address of the next one, and then a pattern.
const VARIANT_PATTERN: u64 = 8;

/// There is no way to make a class without initializing it.
pub(crate) fn is_class_initialized(_class: Object) -> bool {
    true
}

/// Has [`Hooks::on_singleton_class_created`] called for the instances of `class`.
pub fn track_singleton_classes(class: Object) {
    rb_jit_class_set_singleton_class_tracked(class, true);
}

/// Each class has a copy of the allocator that it inherits.
pub(crate) fn propagate_allocator(class: Object, allocator: u64) {
    class.set_flags(class.flags() | HAS_OWN_ALLOCATOR);
    rb_class_foreach_subclass(class, propagate_alloc_func(), allocator);
}

/// Whether `opt_new` allocates an instance of `class` itself when its `new` is `method`.
#[inline]
pub fn has_inline_new(class: Object, method: MethodEntry) -> bool {
    let is_sized = || method.has_c_function(rb_hash_s_new()) || method.has_c_function(rb_str_s_new());
    method.is_class_new() || is_sized() && !class.is_singleton_class()
}

/// Allocates as `opt_new` does, for the `call` of a `method` that [`has_inline_new`] accepts.
#[inline]
pub fn allocate_for_new(frame: ControlFrame, call: CallInfo, method: impl FnOnce() -> MethodEntry) -> Object {
    let (class, method) = (frame.peek(call.argc()), method());
    let get_keyword = |name| find_keyword_argument(frame, call, rb_id2sym(name)).unwrap_or(Object::UNDEF);
    if method.has_c_function(rb_hash_s_new()) {
        rb_hash_alloc_with_capacity_estimate(class, get_keyword(id!("capacity")))
    } else if method.has_c_function(rb_str_s_new()) {
        rb_str_alloc_enc_capa(class, get_keyword(id!("encoding")), get_keyword(id!("capacity")))
    } else {
        rb_obj_alloc(class)
    }
}

/// Any splat but a Hash is left for the call of `initialize` to convert, which then applies the keywords.
fn find_keyword_argument(frame: ControlFrame, call: CallInfo, name: Object) -> Option<Object> {
    if call.has(call_flag::KEYWORD_SPLAT) {
        return RHash::of(frame.peek(0)).map(|hash| rb_hash_lookup2(hash.object(), name, Object::UNDEF));
    }
    let depth = call.list_keywords().into_iter().rev().position(|keyword| keyword == name)?;
    Some(frame.peek(depth))
}

/// What `objtostring` makes of `value` without a call, or undef.
#[inline]
pub fn try_convert_to_string(frame: ControlFrame, value: Object, call: CallData) -> Object {
    rb_vm_objtostring(frame, value, call)
}

#[inline]
pub(crate) fn get_empty_call_cache() -> CallCache {
    CallCache(rb_vm_empty_cc())
}

impl ConstantCache {
    pub(crate) fn list_names(self) -> Vec<Id> {
        (0..).map(|index| rb_jit_const_path_aref(self.path(), index)).take_while(|name| name.0 != 0).collect()
    }
}

// The table is an internal object with an `st_table` whose values are untagged.
impl CaseTable {
    #[inline]
    pub(crate) fn st_table(self) -> Option<Table<2>> {
        Some(Table(self.0 + CASE_TABLE))
    }

    #[inline]
    pub(crate) fn convert_offset(value: Object) -> Object {
        Object::fixnum(value.0 as i64)
    }

    #[inline]
    pub(crate) fn find_value(self, key: Object) -> Option<Object> {
        let mut value = Object::NIL;
        (rb_st_lookup(self.0 + CASE_TABLE, key, &mut value) != 0).then_some(value)
    }

    pub(crate) fn list_pairs(self) -> Vec<(Object, Object)> {
        // SAFETY: the entries are copied at once. None is ever deleted.
        let entries = unsafe { Table::<2>(self.0 + CASE_TABLE).entries() };
        entries.iter().map(|entry| entry.contents.into()).collect()
    }
}

impl RRegexp {
    /// What `toregexp` makes of `parts`.
    pub fn from_parts(parts: Values, options: i32) -> Object {
        rb_reg_new_from_values(parts.len() as _, parts.argv(), options)
    }

    /// Its compiled patterns: its own, and then a variant for each other encoding that it has been matched in.
    #[inline]
    pub fn patterns(self) -> impl Iterator<Item = Pattern> {
        let own = (self.flags() & REGEXP_INITIALIZED != 0).then_some(self.0 + REGEXP_PATTERN);
        let is_present = |variant: &u64| *variant != 0;
        let first = own.filter(|_| self.flags() & REGEXP_RESTRICTS_ENCODING == 0).map(|_| self.first_variant());
        // SAFETY: a variant starts with the address of the next.
        let get_next = move |variant: &u64| Some(unsafe { read(*variant, 0) }).filter(is_present);
        let variants = std::iter::successors(first.filter(is_present), get_next);
        own.into_iter().chain(variants.map(|variant| variant + VARIANT_PATTERN)).map(Pattern)
    }
}

// A MatchData embeds its offsets, if they fit in a slot.
impl RMatch {
    #[inline]
    pub(crate) fn count_words(group_count: usize) -> usize {
        EMPTY_MATCH_WORDS.max((MATCH_GROUPS as usize - LAYOUT.object_contents as usize) / 8 + 2 * group_count)
    }

    #[inline]
    pub(crate) fn reserve(self, group_count: usize) {
        self.set_offset_capacity(2 * group_count as i32);
    }

    #[inline]
    pub(crate) fn has_room(self, group_count: usize) -> bool {
        let owns_memory = self.flags() & MATCH_HAS_REGION != 0 || self.character_offsets() != 0;
        !owns_memory && self.offset_capacity() as usize >= 2 * group_count
    }

    /// The number of groups, and the addresses of their starts and of their ends.
    #[inline]
    pub(crate) fn locate_groups(self) -> (usize, [u64; 2]) {
        let (group_count, groups) = (self.group_count() as usize, self.0 + MATCH_GROUPS);
        match self.flags() & MATCH_HAS_REGION {
            0 => (group_count, [groups, groups + 8 * group_count as u64]),
            _ => (group_count, [Region(groups).starts(), Region(groups).ends()]),
        }
    }

    /// Gives it the groups that it was prepared for. Returns false if there is no memory for them.
    #[inline(always)]
    pub fn store_groups(
        self,
        group_count: usize,
        get_group: impl Fn(usize) -> Option<Range<usize>>,
        _: &RegionPool,
    ) -> bool {
        assert!(self.has_room(group_count), "the MatchData was not prepared for {group_count} groups");
        self.set_group_count(group_count as i32);
        // SAFETY: it has room for them.
        unsafe { write_groups(self.locate_groups().1, group_count, get_group) };
        true
    }
}
