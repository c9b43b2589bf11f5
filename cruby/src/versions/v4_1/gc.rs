//! The GC's mark bits, write barrier and bump allocator.

use crate::raw::{read, write};
use crate::*;
use std::ffi::c_char;
use std::sync::OnceLock;
use tancho_hir::Object;
use tancho_lower::{Allocator, SizePools};

const DEFAULT_GC: u32 = 1;
const CURSOR_END: i32 = 8;
const SHAPE_CAPACITY_MASK: u32 = 0x7f;

/// The addresses in the main Ractor's object space.
struct ObjectSpace {
    marking_flag: u64,
    cursors: [u64; SLOT_SIZES.len()],
    /// From a cursor to the count of its allocations.
    allocated_count: i32,
}

static OBJECT_SPACE: OnceLock<ObjectSpace> = OnceLock::new();

/// How to allocate in one size pool. The offsets are from the object space.
#[derive(Default)]
#[repr(C)]
pub(crate) struct AllocationFastPath {
    gc_kind: u32,
    cursor_offset: u64,
    end_offset: u64,
    slot_size: u64,
    count_offset: u64,
    unused: [u64; 15],
}

/// An `rb_data_type_t`.
#[repr(C)]
pub(crate) struct DataType {
    name: *const c_char,
    mark: extern "C" fn(),
    free_size_and_compact: [u64; 3],
    handle_weak_references: extern "C" fn(),
    unused: [u64; 10],
}

/// Has [`Hooks::on_marking_finished`] called, through a hidden object that declares weak references.
pub fn watch_marking<H: Hooks>() {
    // With a mark function and no write barrier, it never gets old, so minor GCs visit it too.
    extern "C" fn mark() {}
    extern "C" fn handle_weak_references<H: Hooks>() {
        H::on_marking_finished();
    }
    let data_type = Box::leak(Box::new(DataType {
        name: c"tancho".as_ptr(),
        mark,
        free_size_and_compact: [0; _],
        handle_weak_references: handle_weak_references::<H>,
        unused: [0; _],
    }));
    let holder = rb_data_typed_object_wrap(Object::FALSE, std::ptr::from_ref(data_type) as u64, data_type);
    rb_gc_register_address(Box::leak(Box::new(holder)));
    rb_gc_declare_weak_references(holder);
}

/// Whether the mark bit of a heap `object` is set.
pub fn is_marked(object: Object) -> bool {
    rb_gc_handle_weak_references_alive_p(rb_gc_get_objspace(), object)
}

/// The address for [`tancho_lower::Services::is_marking`].
pub fn get_marking_flag_address() -> u64 {
    rb_gc_get_objspace().wrapping_add_signed(rb_gc_zjit_writebarrier_required_offset().into())
}

#[inline]
pub(crate) fn may_be_marking() -> bool {
    // SAFETY: the flag is a `bool` in an object space that is never freed.
    OBJECT_SPACE.get().is_none_or(|space| unsafe { read(space.marking_flag, 0) })
}

/// The GC keeps the flag itself.
pub fn enable_marking_barrier() {}

/// The slow path of the write barrier.
pub extern "C" fn run_write_barrier(object: Object, value: Object) {
    rb_gc_writebarrier(object, value);
}

/// A shape has the capacity of its object's slot.
#[inline]
pub(crate) fn get_slot_size(object: Object) -> usize {
    LAYOUT.object_contents as usize + 8 * ((get_shape_id(object) / SHAPE_CAPACITY_UNIT) & SHAPE_CAPACITY_MASK) as usize
}

pub(crate) fn allocate_slot(context: Context, class: Object, flags: u64, shape: u32, bytes: usize) -> Object {
    rb_newobj(context, class, flags, shape, true, bytes)
}

/// The address of an unused slot of the size at `size_index`, unless only the VM can find one.
#[inline]
pub(crate) fn take_slot(size_index: usize) -> Option<u64> {
    let space = OBJECT_SPACE.get()?;
    let cursor = space.cursors[size_index];
    // SAFETY: `cursor` is that of a size pool of the main Ractor.
    unsafe {
        let slot = Some(read::<u64>(cursor, 0)).filter(|slot| *slot < read(cursor, CURSOR_END))?;
        write(cursor, 0, slot + u64::from(SLOT_SIZES[size_index]));
        write(cursor, space.allocated_count, read::<u64>(cursor, space.allocated_count) + 1);
        Some(slot)
    }
}

fn get_fast_path(slot_size: u32) -> AllocationFastPath {
    let mut path = AllocationFastPath::default();
    rb_gc_zjit_new_obj_fastpath(slot_size as usize, 0, Object::FALSE, &mut path);
    path
}

/// The cursors, which [`check_size_pools`] must have verified.
pub fn find_size_pools() -> SizePools {
    let space = OBJECT_SPACE.get_or_init(|| {
        let path = get_fast_path(SLOT_SIZES[0]);
        ObjectSpace {
            marking_flag: get_marking_flag_address(),
            cursors: SLOT_SIZES.map(|size| rb_gc_get_objspace() + get_fast_path(size).cursor_offset),
            allocated_count: path.count_offset.wrapping_sub(path.cursor_offset) as i32,
        }
    });
    let allocator = Allocator::Bump { end: CURSOR_END };
    SizePools { addresses: space.cursors.to_vec(), allocator, allocated_count: space.allocated_count }
}

pub(crate) fn check_size_pools() -> bool {
    SLOT_SIZES.into_iter().all(|size| {
        let path = get_fast_path(size);
        (path.gc_kind, path.slot_size, path.end_offset)
            == (DEFAULT_GC, size.into(), path.cursor_offset + CURSOR_END as u64)
    })
}
