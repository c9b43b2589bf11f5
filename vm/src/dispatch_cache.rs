//! The table of lookups that generated code and helpers probe.
//!
//! An entry lasts until what it found is invalidated, an object that it names dies, or two others take its index. When
//! one does, it moves to the neighbouring index, where generated code does not look but its miss handler does.

use crate::state::ractor;
use crate::state::ractor_local::DispatchCache;
use std::cell::Cell;
use tancho_cruby::*;
use tancho_hir::Object;
use tancho_hir::dispatch::Selector;
use tancho_lower::{CACHE_SIZE, DispatchEntry, get_cache_index};

/// A singleton class with no methods gets entries of its own at one miss in this many.
const SINGLETON_FILL_PERIOD: u8 = 31;

#[inline(always)]
fn get_cache() -> &'static DispatchCache {
    &ractor().dispatch_cache
}

pub fn get_address() -> u64 {
    get_cache().entries.as_ptr() as u64
}

fn get_tag(found: Object) -> u16 {
    (found.0 >> 3) as u16 | 1 << 15
}

#[inline(always)]
pub fn find(key: u64, selector: u64) -> Option<&'static Cell<DispatchEntry>> {
    let index = get_cache_index(key ^ selector);
    let matches = |entry: &&Cell<DispatchEntry>| entry.get().key == key && entry.get().selector == selector;
    Some(&get_cache().entries[index]).filter(matches).or_else(|| Some(&get_cache().entries[index ^ 1]).filter(matches))
}

pub fn insert(entry: DispatchEntry) -> &'static Cell<DispatchEntry> {
    let (cache, index) = (get_cache(), get_cache_index(entry.key ^ entry.selector));
    if cache.tags[index].get() != 0 {
        store(index ^ 1, cache.entries[index].get());
    }
    store(index, entry);
    &cache.entries[index]
}

fn store(index: usize, entry: DispatchEntry) {
    get_cache().entries[index].set(entry);
    get_cache().tags[index].set(get_tag(entry.found));
    get_cache().is_young[index].set(true);
}

/// The rest of the entry stays, for generated code that has probed it and allocates before it makes the call.
fn remove(index: usize) {
    get_cache().entries[index].update(|entry| DispatchEntry { selector: 0, ..entry });
    get_cache().tags[index].set(0);
    get_cache().is_young[index].set(false);
}

/// The class to look a method of `class` up in, after a miss.
///
/// Each `extend` or `clone` makes a singleton class, most often for a few calls. A lookup in that would fill tables of
/// the VM's. Nothing reports a later definition unless it has, so the result cannot be cached for `class` itself.
pub fn choose_lookup_class(class: Object) -> Object {
    let Some(superclass) = skip_empty_singleton(class) else { return class };
    let count = &get_cache().singleton_miss_count;
    count.set((count.get() + 1) % SINGLETON_FILL_PERIOD);
    if count.get() == 0 { class } else { superclass }
}

/// Removes the entries that have `found` a method entry or iseq.
pub fn invalidate(found: Object) {
    const CHUNK_LENGTH: usize = 64;
    let (cache, tag) = (get_cache(), get_tag(found));
    for (chunk_index, chunk) in cache.tags.as_chunks::<CHUNK_LENGTH>().0.iter().enumerate() {
        // With no early exit, this is vectorized.
        if chunk.iter().fold(false, |has_tag, other| has_tag | (other.get() == tag)) {
            let indices = (chunk_index * CHUNK_LENGTH..).take(CHUNK_LENGTH);
            indices
                .filter(|index| cache.tags[*index].get() == tag && cache.entries[*index].get().found == found)
                .for_each(remove);
        }
    }
}

/// When marking has ended, removes the entries that name an object which `is_dead`, and pins the objects of the others.
pub fn sweep(is_major: bool, is_dead: impl Fn(Object) -> bool) {
    let cache = get_cache();
    let needs_check =
        |index: &usize| if is_major { cache.tags[*index].get() != 0 } else { cache.is_young[*index].get() };
    for index in (0..CACHE_SIZE).filter(needs_check) {
        let entry = cache.entries[index].get();
        let name = Selector::from_word(entry.selector).map_or(Object(entry.selector), Selector::name);
        let list_objects =
            || [Object(entry.key), name, entry.found, entry.method].into_iter().filter(|it| it.is_heap());
        if list_objects().any(&is_dead) {
            remove(index);
        } else {
            list_objects().for_each(|object| rb_gc_mark(object));
            cache.is_young[index].set(!list_objects().all(Object::is_old));
        }
    }
}
