//! The data kept with each iseq that has run often, loops, or has had its locals captured.

use super::site::Site;
use crate::code::cells::DenseCell;
use crate::tiering::resumption::Resumption;
use crate::{Entry, EntryKind, Unit};
use rustc_hash::FxHashMap;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use tancho_hir::Object;
use tancho_hir::bytecode::Pc;
use tancho_hir::host::{InlineCost, Profile};

/// The payload of an iseq.
pub struct IseqPayload {
    /// What a call runs: compiled code, or a stub that has the interpreter do it.
    entry: Cell<Entry>,
    /// A copy of that for compiled callers, once there is one.
    entry_cell: OnceCell<DenseCell<AtomicU64>>,
    pub(crate) is_compiled: Cell<bool>,
    /// Whether that code calls nothing that can raise or run Ruby.
    pub(crate) is_leaf: Cell<bool>,
    /// Calls until its next threshold.
    pub(crate) countdown: Cell<u32>,
    /// The VM's handle for it.
    pub iseq: Object,
    /// Whether a frame of it has had its locals moved to the heap.
    pub escapes: Cell<bool>,
    /// Whether its instructions have been switched to their profiling forms.
    pub is_profiling: Cell<bool>,
    /// Whether a `return` in a block can end one of its frames, once that has been computed.
    pub is_return_target: OnceCell<bool>,
    /// Its cost when inlining it was last rolled back.
    pub inline_cost: Cell<Option<InlineCost>>,
    /// The instructions at which its loops are counted, in ascending order.
    pub loop_counters: RefCell<Box<[Pc]>>,
    pub(crate) loop_iterations: Cell<u32>,
    pub(crate) resumptions: RefCell<Vec<Resumption>>,
    /// The method entry that it was called through when it was last found hot.
    pub(crate) method: Cell<Object>,
    /// Whether such an entry has died, as its successors are then likely to.
    pub(crate) has_lost_method: Cell<bool>,
    /// How often it has been compiled.
    pub(crate) versions: Cell<u8>,
    /// Whether its compiled code has run often enough to deserve more inlining.
    pub(crate) is_hot: Cell<bool>,
    /// Whether it is never to be compiled again.
    pub(crate) is_refused: Cell<bool>,
    pub(crate) sites: RefCell<FxHashMap<Pc, Site>>,
    /// All the code made for it. Even invalid code may have calls in progress that will return to it.
    pub(crate) units: RefCell<Vec<Rc<Unit>>>,
}

impl IseqPayload {
    /// A payload whose calls go to `stub` until there is compiled code.
    pub fn new(iseq: Object, stub: Entry) -> Self {
        Self {
            entry: Cell::new(stub),
            entry_cell: OnceCell::new(),
            is_compiled: Cell::new(false),
            is_leaf: Cell::new(false),
            countdown: Cell::new(0),
            iseq,
            escapes: Cell::new(false),
            is_profiling: Cell::new(false),
            is_return_target: OnceCell::new(),
            inline_cost: Cell::new(None),
            loop_counters: RefCell::default(),
            loop_iterations: Cell::new(0),
            resumptions: RefCell::default(),
            method: Cell::new(Object::FALSE),
            has_lost_method: Cell::new(false),
            versions: Cell::new(0),
            is_hot: Cell::new(false),
            is_refused: Cell::new(false),
            sites: RefCell::default(),
            units: RefCell::default(),
        }
    }

    /// Its compiled code.
    #[inline]
    pub fn code(&self) -> Option<Entry> {
        self.is_compiled.get().then(|| self.entry.get())
    }

    pub(crate) fn set_entry(&self, entry: Entry, is_compiled: bool) {
        self.entry.set(entry);
        self.entry_cell.get().inspect(|cell| cell.store(entry as usize as u64, Ordering::Relaxed));
        self.is_compiled.set(is_compiled);
    }

    /// The address from which compiled callers load its entry point.
    pub fn entry_cell(&self) -> u64 {
        let cell = self.entry_cell.get_or_init(DenseCell::new);
        cell.store(self.entry.get() as usize as u64, Ordering::Relaxed);
        cell.as_ptr() as u64
    }

    /// Counts a call that did not come straight from compiled code. True if [`crate::Jit::handle_threshold`] is due.
    #[inline]
    pub fn count_call(&self) -> bool {
        let left = self.countdown.get().saturating_sub(1);
        self.countdown.set(left);
        left == 0
    }

    /// Counts such a call and returns the code for it, if that calls nothing and no threshold is reached.
    #[inline]
    pub fn count_leaf_call(&self) -> Option<Entry> {
        self.code().filter(|_| self.is_leaf.get() && self.countdown.get() > 1).inspect(|_| _ = self.count_call())
    }

    /// Whether the instruction at `pc` counts the iterations of a loop.
    pub fn is_loop_counter(&self, pc: Pc) -> bool {
        self.loop_counters.borrow().binary_search(&pc).is_ok()
    }

    /// What has been observed at `pc`.
    pub fn profile(&self, pc: Pc) -> Profile {
        self.sites.borrow().get(&pc).map(Site::summary).unwrap_or_default()
    }

    pub(crate) fn profiled_pcs(&self) -> Vec<Pc> {
        self.sites.borrow().keys().copied().collect()
    }

    /// Whether anything has been observed at all.
    pub fn has_profile(&self) -> bool {
        !self.sites.borrow().is_empty()
    }

    /// Whether the next run of the instruction at `pc` should be recorded.
    pub fn needs_samples(&self, pc: Pc) -> bool {
        self.is_profiling.get() && self.sites.borrow().get(&pc).is_none_or(Site::needs_samples)
    }

    /// Reports each word that may be an object which it refers to. Those that live on must be pinned.
    pub fn visit_references(&self, mut visit: impl FnMut(Object)) {
        [self.iseq, self.method.get()].into_iter().for_each(&mut visit);
        self.sites.borrow().values().flat_map(Site::references).for_each(&mut visit);
        self.units.borrow().iter().for_each(|unit| unit.references().iter().copied().for_each(&mut visit));
    }

    /// The newest valid code for entries of `kind`.
    pub(crate) fn installed_unit(&self, kind: EntryKind) -> Option<Rc<Unit>> {
        self.find_unit(|unit| unit.kind == kind && unit.entry().is_some())
    }

    /// The valid unit for entries of `kind` that is waiting for its code.
    pub(crate) fn queued_unit(&self, kind: EntryKind) -> Option<Rc<Unit>> {
        self.find_unit(|unit| unit.kind == kind && unit.entry().is_none())
    }

    fn find_unit(&self, predicate: impl Fn(&Unit) -> bool) -> Option<Rc<Unit>> {
        self.units.borrow().iter().rev().find(|unit| unit.is_valid() && predicate(unit)).cloned()
    }
}
