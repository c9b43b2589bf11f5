//! The state that compiled code and its helpers change as they run, with no lock but their Ractor's.

use std::cell::{Cell, RefCell};
use tancho_cruby::RegionPool;
use tancho_hir::Object;
use tancho_lower::{CACHE_SIZE, DispatchEntry, IvarEntry};
use tancho_runtime::RactorState;

pub struct DispatchCache {
    pub entries: [Cell<DispatchEntry>; CACHE_SIZE],
    /// For each entry, a few bits of what it has found, or zero if it is unused. These are quick to search.
    pub tags: [Cell<u16>; CACHE_SIZE],
    /// Whether each entry may refer to a young object.
    pub is_young: [Cell<bool>; CACHE_SIZE],
    /// The number of lookups that have missed in singleton classes with no methods.
    pub singleton_miss_count: Cell<u8>,
}

#[derive(Default)]
pub struct CachedRegexp {
    /// The hash of the key that last missed. Only one that misses twice in a row is worth a copy.
    pub candidate: u64,
    pub key: Vec<u8>,
    pub template: Object,
    pub bytes: usize,
}

/// A Regexp and a Symbol, and the index of the group with that name.
pub type NamedGroup = ([Object; 2], usize);

pub struct RactorLocal {
    pub runtime: RactorState,
    pub dispatch_cache: DispatchCache,
    /// Shapes never change or go away, so an entry is never stale.
    pub ivars: [Cell<IvarEntry>; CACHE_SIZE],
    pub regexps: RefCell<Vec<CachedRegexp>>,
    pub regions: RegionPool,
    /// Each GC empties this, since it may free or move a Regexp.
    pub named_groups: [Cell<Option<NamedGroup>>; 64],
}

impl RactorLocal {
    pub const fn new() -> Self {
        Self {
            runtime: RactorState::new(),
            dispatch_cache: DispatchCache {
                entries: [const { Cell::new(DispatchEntry::UNUSED) }; _],
                tags: [const { Cell::new(0) }; _],
                is_young: [const { Cell::new(false) }; _],
                singleton_miss_count: Cell::new(0),
            },
            ivars: [const { Cell::new(IvarEntry { key: 0, location: 0, index: 0, next_shape: 0 }) }; _],
            regexps: RefCell::new(Vec::new()),
            regions: RegionPool::new(),
            named_groups: [const { Cell::new(None) }; _],
        }
    }
}
