//! Classes and modules.

use crate::raw::{read, write};
use crate::*;
use std::ffi::CStr;
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering};
use tancho_hir::Object;
use tancho_hir::types::Kinds;

/// What a class that has no instances holds in place of an allocator.
pub const UNDEFINED_ALLOCATOR: u64 = u64::MAX;

static ALLOCATOR_OFFSET: AtomicI32 = AtomicI32::new(0);
static STRUCT_ALLOCATOR: AtomicUsize = AtomicUsize::new(0);

/// Finds the allocator in the slot of a class, where it moves between patch releases. Returns whether it could.
pub(crate) fn find_allocator_offset() -> bool {
    let has_allocator_at = |class: Object, offset: i32| {
        // SAFETY: `offset` is inside the slot of `class`.
        rb_get_alloc_func(class)
            .is_some_and(|allocator| unsafe { read::<usize>(class.0, offset) } == allocator as usize)
    };
    let mut offsets = (0..rb_gc_obj_slot_size(rb_cString) as i32).step_by(8);
    let found = offsets.find(|offset| [rb_cString, rb_cArray].iter().all(|class| has_allocator_at(*class, *offset)));
    found.inspect(|offset| ALLOCATOR_OFFSET.store(*offset, Ordering::Relaxed)).is_some()
}

/// Finds the allocator that all Struct and Data classes share.
pub(crate) fn find_struct_allocator() {
    let allocator = rb_get_alloc_func(rb_path2class(c"Process::Tms".as_ptr()));
    STRUCT_ALLOCATOR.store(allocator.map_or(0, |allocator| allocator as usize), Ordering::Relaxed);
}

pub(crate) fn is_struct_allocator(allocator: extern "C" fn(Object) -> Object) -> bool {
    allocator as usize == STRUCT_ALLOCATOR.load(Ordering::Relaxed)
}

/// Does the work of `rb_define_alloc_func`, and calls `before_change` if that does not raise.
pub fn set_allocator(class: Object, allocator: u64, before_change: impl FnOnce()) {
    rb_check_type(class, T_CLASS as _);
    if class.is_singleton_class() {
        raise(rb_eTypeError, c"can't define an allocator for a singleton class");
    }
    before_change();
    // SAFETY: `class` is a class, and the layout check has found the offset.
    unsafe { write(class.0, ALLOCATOR_OFFSET.load(Ordering::Relaxed), allocator) };
    propagate_allocator(class, allocator);
}

/// Defines or reopens the module `name` under `outer`.
pub fn define_module(outer: Object, name: &CStr) -> Object {
    rb_define_module_under(outer, name.as_ptr())
}

pub(crate) fn get_method_table(class: Object) -> u64 {
    // SAFETY: every class has this field.
    unsafe { read(class.0, CLASS_METHOD_TABLE) }
}

/// The class that has the same methods as `class`, if that is an object's singleton class with none of its own.
#[inline]
pub fn skip_empty_singleton(class: Object) -> Option<Object> {
    let is_empty = class.is_singleton_class()
        && rb_id_table_size(get_method_table(class)) == 0
        && rb_class_attached_object(class).kind() != Kinds::MODULE;
    is_empty.then(|| rb_class_get_superclass(class))
}

/// Whether `class` and `other` allocate with the same function.
#[inline]
pub fn has_allocator_of(class: Object, other: Object) -> bool {
    let find_allocator = |class| rb_get_alloc_func(class).map(|allocator| allocator as usize);
    find_allocator(class) == find_allocator(other)
}
