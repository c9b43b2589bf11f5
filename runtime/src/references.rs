//! The objects that profiles and code refer to.
//!
//! A GC may treat those references as weak, except while a unit runs or is built: code that waits in a call needs none
//! of its objects once it is invalid, because it exits as soon as that call returns.

use crate::code::unit::{Unit, UnitId};
use crate::{IseqPayload, Jit, RactorState};
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::Ordering;
use tancho_hir::Object;

/// How much of the native stack is cleared after a loop has exited in order to restart.
const CLEARED_STACK_BYTES: usize = 8 << 10;

/// Which units the native stack has return addresses into.
#[derive(Default)]
pub struct Activations {
    in_this_gc: RefCell<FxHashSet<UnitId>>,
    in_previous_gc: RefCell<FxHashSet<UnitId>>,
    restarting: RefCell<Vec<Rc<Unit>>>,
}

impl Activations {
    pub const fn new() -> Self {
        Self {
            in_this_gc: RefCell::new(FxHashSet::with_hasher(FxBuildHasher)),
            in_previous_gc: RefCell::new(FxHashSet::with_hasher(FxBuildHasher)),
            restarting: RefCell::new(Vec::new()),
        }
    }

    /// Lets the units that [`Jit::restart_long_loops`] stopped run again, once compiled code has exited.
    #[inline]
    pub fn finish_restarts(&self) {
        if !self.restarting.borrow().is_empty() {
            self.restarting
                .take()
                .iter()
                .for_each(|unit| unit.cell.can_continue.store(unit.is_valid(), Ordering::Relaxed));
            clear_unused_stack();
        }
    }
}

impl Jit {
    /// Reports each word that may be an object which a side exit or a build in progress needs.
    pub fn visit_roots(&self, ractor: &RactorState, mut visit: impl FnMut(Object)) {
        self.build_roots.get().into_iter().for_each(&mut visit);
        ractor.pending_exits.visit_words(visit);
    }

    /// Reports the objects of each unit that one of `stack_words`, the running thread's native stack, points into.
    pub fn visit_running_references(
        &self,
        ractor: &RactorState,
        stack_words: impl Iterator<Item = u64>,
        mut visit: impl FnMut(Object),
    ) {
        let (by_address, mut found) = (self.units_by_address.borrow(), ractor.activations.in_this_gc.borrow_mut());
        found.clear();
        for address in stack_words.filter(|word| self.arena.contains(*word)) {
            let Some((start, unit)) = by_address.range(..address).next_back() else { continue };
            if unit.code.get().is_some_and(|code| address - start <= code.size() as u64) && found.insert(unit.id) {
                unit.references().iter().copied().for_each(&mut visit);
            }
        }
    }

    /// Drops the references of `payload` to dead objects, and invalidates its code that has any.
    pub fn forget_objects(&self, payload: &IseqPayload, is_dead: impl Fn(Object) -> bool) {
        payload.sites.borrow_mut().values_mut().for_each(|site| site.forget(&is_dead));
        if is_dead(payload.method.get()) {
            payload.method.set(Object::FALSE);
            payload.has_lost_method.set(true);
        }
        for unit in payload.units.borrow().iter() {
            if unit.references().iter().copied().any(&is_dead) {
                self.invalidate_units([unit.id], "a class, method or object that it relied on was garbage collected");
                unit.clear_references();
            }
        }
    }

    /// Ends a GC's marking. If `may_retain_garbage`, each loop that also ran during the previous GC is made to exit.
    /// Returns whether there is one; the VM must then raise an interrupt, for loops that make no calls.
    ///
    /// A dead value can stay in a spill slot, a callee-saved register or a frame slot for as long as a loop runs, and
    /// keep alive all that is later linked to it. A side exit drops the native frame and writes the exact Ruby frames.
    pub fn restart_long_loops(&self, ractor: &RactorState, may_retain_garbage: bool) -> bool {
        let Activations { in_this_gc, in_previous_gc, restarting } = &ractor.activations;
        let previous = in_previous_gc.replace(in_this_gc.take());
        let (units, mut restarting) = (self.units.borrow(), restarting.borrow_mut());
        let has_loop = |unit: &&Rc<Unit>| unit.details.borrow().as_ref().is_some_and(|details| details.has_loop);
        let mut has_long_loop = false;
        for id in in_previous_gc.borrow().intersection(&previous).filter(|_| may_retain_garbage) {
            let Some(unit) = units.get(id).filter(has_loop) else { continue };
            has_long_loop = true;
            if unit.cell.can_continue.swap(false, Ordering::Relaxed) {
                restarting.push(unit.clone());
            }
        }
        has_long_loop
    }
}

/// The next native frame would otherwise inherit dead values in the slots that it does not write.
#[inline(never)]
fn clear_unused_stack() {
    std::hint::black_box(&mut [0_u8; CLEARED_STACK_BYTES]);
}
