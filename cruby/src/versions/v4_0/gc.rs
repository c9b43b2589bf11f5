//! The GC's mark bits, write barrier and free lists.

use crate::raw::{read, write};
use crate::*;
use std::os::unix::fs::FileExt;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use tancho_hir::{Id, Object};
use tancho_lower::{Allocator, SizePools};

/// The offset of the free lists in a Ractor's allocation cache, and the distance between them.
const FIRST_FREE_LIST: u64 = 8;
const FREE_LIST_STRIDE: u64 = 24;
const FREE_LIST_COUNT: i32 = 16;
const FREE_SLOT_NEXT: i32 = 8;

/// Set from the start of marking until a write barrier finds that it has ended. The GC's own flag cannot be located.
static MAY_BE_MARKING: AtomicBool = AtomicBool::new(true);
static FREE_LISTS: OnceLock<[u64; SLOT_SIZES.len()]> = OnceLock::new();

/// The end of marking has a hook, so there is nothing to register.
#[allow(clippy::extra_unused_type_parameters, reason = "CRuby 4.1 uses it")]
pub fn watch_marking<H: Hooks>() {}

/// Whether the mark bit of a heap `object` is set. After its first call, this does not allocate.
pub fn is_marked(object: Object) -> bool {
    let (list, marked) = (rb_gc_object_metadata(object), id!("marked"));
    // SAFETY: the list has a name and a value for each property that holds, and ends with a name of zero.
    let names = (0..).map(|index| unsafe { read::<Id>(list, 16 * index) });
    names.take_while(|name| name.0 != 0).any(|name| name == marked)
}

/// The address for [`tancho_lower::Services::is_marking`].
pub fn get_marking_flag_address() -> u64 {
    MAY_BE_MARKING.as_ptr() as u64
}

#[inline]
pub(crate) fn may_be_marking() -> bool {
    MAY_BE_MARKING.load(Ordering::Relaxed)
}

/// Must be called when the GC marks its roots.
pub fn enable_marking_barrier() {
    MAY_BE_MARKING.store(true, Ordering::Relaxed);
}

/// The slow path of the write barrier.
pub extern "C" fn run_write_barrier(object: Object, value: Object) {
    rb_gc_writebarrier(object, value);
    if may_be_marking() && rb_gc_latest_gc_info(rb_id2sym(id!("state"))) != rb_id2sym(id!("marking")) {
        MAY_BE_MARKING.store(false, Ordering::Relaxed);
    }
}

#[inline]
pub(crate) fn get_slot_size(object: Object) -> usize {
    rb_gc_obj_slot_size(object)
}

pub(crate) fn allocate_slot(context: Context, class: Object, flags: u64, shape: u32, bytes: usize) -> Object {
    rb_wb_protected_newobj_of(context, class, flags, shape, bytes)
}

/// The address of an unused slot of the size at `size_index`, unless only the VM can find one.
#[inline]
pub(crate) fn take_slot(size_index: usize) -> Option<u64> {
    let list = FREE_LISTS.get()?[size_index];
    // SAFETY: `list` is a free list of the main Ractor, or the empty one.
    unsafe {
        let slot = Some(read::<u64>(list, 0)).filter(|slot| *slot != 0)?;
        write(list, 0, read::<u64>(slot, FREE_SLOT_NEXT));
        write(list, FREE_LIST_COUNT, read::<u64>(list, FREE_LIST_COUNT) + 1);
        Some(slot)
    }
}

/// The free lists. If they cannot be found, lists that are always empty leave allocation to the VM.
pub fn find_size_pools() -> SizePools {
    static EMPTY: u64 = 0;
    // This interns the barrier's names, which a later barrier must not allocate.
    run_write_barrier(rb_cObject, rb_cObject);
    let cache = (0..4).find_map(|_| find_allocation_cache());
    let get_address = |index| cache.map_or(&raw const EMPTY as u64, |cache| get_free_list(cache, index));
    SizePools {
        addresses: FREE_LISTS.get_or_init(|| std::array::from_fn(get_address)).to_vec(),
        allocator: Allocator::FreeList { next: FREE_SLOT_NEXT },
        allocated_count: FREE_LIST_COUNT,
    }
}

/// The free lists are verified as they are found.
pub(crate) fn check_size_pools() -> bool {
    true
}

fn get_free_list(cache: u64, size_index: usize) -> u64 {
    cache.wrapping_add(FIRST_FREE_LIST + size_index as u64 * FREE_LIST_STRIDE)
}

/// No accessor returns the cache, so this looks for the Ractor's pointer to lists that predict the next allocations.
fn find_allocation_cache() -> Option<u64> {
    const RACTOR_WORDS: u64 = 128;
    let memory = std::fs::File::open("/proc/self/mem").ok()?;
    let try_read = |address: u64| {
        let mut word = [0; 8];
        memory.read_exact_at(&mut word, address).ok().map(|()| u64::from_ne_bytes(word))
    };
    let ractor_words = (0..RACTOR_WORDS).filter_map(|index| try_read(get_main_ractor() + 8 * index));
    let mut candidates: Vec<_> = ractor_words.filter(|word| Object(*word).is_heap()).collect();
    for (size_index, slot_size) in SLOT_SIZES.into_iter().enumerate() {
        let read_state = |cache: &u64| {
            let list = get_free_list(*cache, size_index);
            Some((*cache, try_read(list)?, try_read(list + FREE_LIST_COUNT as u64)?))
        };
        let capacity = (i64::from(slot_size) - i64::from(LAYOUT.object_contents)) / 8;
        rb_ary_new_capa(capacity);
        let states_before: Vec<_> = candidates.iter().filter_map(read_state).collect();
        let array = rb_ary_new_capa(capacity);
        let predicting = states_before.into_iter().filter(|(cache, next, count)| {
            *next == array.0 && read_state(cache).is_some_and(|(.., new_count)| new_count == count + 1)
        });
        candidates = predicting.map(|(cache, ..)| cache).collect();
    }
    candidates.pop()
}
