//! The GC: its statistics, its write barrier and allocation.

use crate::raw::write;
use crate::*;
use tancho_hir::{Id, Object};

/// Figures of `GC.stat`.
#[derive(Clone, Copy)]
pub struct GcCounts {
    /// `major_gc_count`
    pub major_gcs: usize,
    /// `total_allocated_objects`
    pub allocated_objects: usize,
    /// The marked objects that are not old.
    pub young_survivors: usize,
}

impl GcCounts {
    /// The counts before any GC.
    pub const ZERO: Self = Self { major_gcs: 0, allocated_objects: 0, young_survivors: 0 };

    /// The current counts. After its first call, this does not allocate.
    pub fn read() -> Self {
        let read_stat = |key: Id| rb_gc_stat(rb_id2sym(key));
        let old_objects = read_stat(id!("old_objects")) + read_stat(id!("remembered_wb_unprotected_objects"));
        Self {
            major_gcs: read_stat(id!("major_gc_count")),
            allocated_objects: read_stat(id!("total_allocated_objects")),
            young_survivors: read_stat(id!("heap_marked_slots")).saturating_sub(old_objects),
        }
    }
}

/// Runs `action` with the GC disabled. If `finishes_cycle`, the GC cycle in progress ends first.
pub fn run_without_gc(finishes_cycle: bool, action: impl FnOnce()) {
    let was_disabled = if finishes_cycle { rb_gc_disable() } else { rb_gc_disable_no_rest() };
    action();
    if !was_disabled.is_truthy() {
        rb_gc_enable();
    }
}

/// Tells the GC that `object` now refers to `value`, after the same test as generated code makes.
#[inline]
pub(crate) fn write_barrier(object: Object, value: Object) {
    if value.is_heap() && (object.flags() & !value.flags() & BARRIER_FLAGS != 0 || may_be_marking()) {
        run_write_barrier(object, value);
    }
}

/// The write barrier for an `env` on the heap.
pub extern "C" fn run_env_barrier(env: Env) {
    rb_gc_writebarrier_remember(env.heap_object());
    env.set_flags(env.flags() & !frame_flag::NEEDS_BARRIER);
}

/// Allocates an object whose first word is `header`. The caller must fill it in before the next allocation.
pub extern "C" fn allocate_object(context: Context, class: Object, header: u64, bytes: usize) -> Object {
    allocate_slot(context, class, header & u64::from(u32::MAX), (header >> 32) as u32, bytes)
}

/// Allocates an Array or String inline, as generated code does. Returns `None` if only the VM can.
#[inline]
pub(crate) fn try_allocate(class: Object, flags: u64, word_count: usize) -> Option<Object> {
    let bytes = LAYOUT.slot_for(word_count);
    let slot = take_slot(LAYOUT.slot_size_index(bytes))?;
    // SAFETY: the slot is unused.
    unsafe { write(slot, 0, [LAYOUT.builtin_header(flags, bytes), class.0]) };
    Some(Object(slot))
}
