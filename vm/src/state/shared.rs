//! The state that describes the program, and so is the same for all Ractors.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::cell::{Cell, OnceCell, RefCell};
use std::sync::atomic::{AtomicBool, AtomicU32};
use tancho_cruby::{GcCounts, Iseq, MethodEntry, NativeFunction};
use tancho_hir::intrinsics::{Conversion, Intrinsic};
use tancho_hir::{Id, Object};
use tancho_runtime::Jit;

/// Monitor's own `try_enter` and `exit`, which no header declares.
#[derive(Clone, Copy)]
pub struct MonitorFunctions {
    pub try_enter: NativeFunction,
    pub exit: NativeFunction,
}

pub struct Shared {
    pub jit: OnceCell<Jit>,
    pub is_stopped: AtomicBool,
    pub compacts_automatically: AtomicBool,
    /// The trace events that have ever been enabled.
    pub traced_events: AtomicU32,
    pub intrinsic_names: [Cell<Id>; Intrinsic::ALL.len()],
    pub conversion_names: [Cell<Id>; Conversion::NAMES.len()],

    /// The iseqs whose payloads may refer to young objects, or that this GC has marked. A minor GC frees no old object.
    pub unchecked_iseqs: RefCell<FxHashSet<Object>>,
    /// The objects that the build in progress has read from weak references. Incremental marking can end meanwhile.
    pub build_roots: RefCell<Vec<Object>>,
    pub previous_gc: Cell<GcCounts>,

    /// The self-hosted builtins, by name.
    pub self_hosted: OnceCell<Vec<(String, Iseq)>>,
    pub self_hosted_iseqs: OnceCell<FxHashSet<Object>>,
    /// A cref for the frames of self-hosted builtins while they are method frames, which CRuby expects to have one.
    pub self_hosted_cref: OnceCell<Object>,
    /// The method entries that have been made for the method frames of self-hosted builtins.
    pub cfunc_imitations: RefCell<Vec<MethodEntry>>,
    pub monitor_functions: OnceCell<MonitorFunctions>,

    /// For `TANCHO_STATS`: the location and reason of each fallback site so far, by its frame's pc.
    pub fallback_sites: RefCell<FxHashMap<u64, (String, String)>>,
}

impl Shared {
    pub const fn new() -> Self {
        Self {
            jit: OnceCell::new(),
            is_stopped: AtomicBool::new(false),
            compacts_automatically: AtomicBool::new(false),
            traced_events: AtomicU32::new(0),
            intrinsic_names: [const { Cell::new(Id(0)) }; _],
            conversion_names: [const { Cell::new(Id(0)) }; _],
            unchecked_iseqs: RefCell::new(FxHashSet::with_hasher(FxBuildHasher)),
            build_roots: RefCell::new(Vec::new()),
            previous_gc: Cell::new(GcCounts::ZERO),
            self_hosted: OnceCell::new(),
            self_hosted_iseqs: OnceCell::new(),
            self_hosted_cref: OnceCell::new(),
            cfunc_imitations: RefCell::new(Vec::new()),
            monitor_functions: OnceCell::new(),
            fallback_sites: RefCell::new(FxHashMap::with_hasher(FxBuildHasher)),
        }
    }
}
