//! Which code relies on which assumption, and what happens to it when one breaks.

use crate::code::unit::{Unit, UnitId};
use crate::state::memory::SITE_BYTES;
use crate::stats::Event;
use crate::{EntryKind, IseqPayload, Jit};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tancho_hir::Object;
use tancho_hir::host::Assumption;

#[derive(Default)]
pub struct Assumptions {
    /// Each list is in the order of the ids.
    dependents: FxHashMap<Assumption, SmallVec<UnitId, 4>>,
}

impl Assumptions {
    /// Registers the newest unit.
    pub fn add(&mut self, unit: UnitId, assumptions: &[Assumption]) {
        for assumption in assumptions {
            self.dependents.entry(*assumption).or_default().push(unit);
        }
    }

    pub fn remove(&mut self, unit: UnitId, assumptions: &[Assumption]) {
        for assumption in assumptions {
            let Some(units) = self.dependents.get_mut(assumption) else { continue };
            if let Ok(index) = units.binary_search(&unit) {
                units.remove(index);
            }
            if units.is_empty() {
                self.dependents.remove(assumption);
            }
        }
    }

    /// Forgets an assumption, and returns the units that relied on it.
    pub fn take(&mut self, assumption: Assumption) -> SmallVec<UnitId, 4> {
        self.dependents.remove(&assumption).unwrap_or_default()
    }

    pub fn all(&self) -> impl Iterator<Item = Assumption> {
        self.dependents.keys().copied()
    }
}

impl Jit {
    /// Stops `unit` from being entered, and has its running activations exit when their calls return.
    pub(crate) fn discard(&self, unit: &Unit) -> bool {
        let was_valid = unit.invalidate();
        if was_valid {
            self.newly_invalid.borrow_mut().push(unit.id);
            if let Some(payload) = self.vm.payload(unit.iseq).filter(|_| unit.kind == EntryKind::Call) {
                if unit.entry().is_some() {
                    payload.set_entry(self.stub, false);
                }
                payload.countdown.set(self.calls_before_next_version(payload));
            }
        }
        was_valid
    }

    pub(crate) fn release(&self, id: UnitId) {
        let Some(unit) = self.units.borrow_mut().remove(&id) else { return };
        if let Some(code) = unit.code.get() {
            self.units_by_address.borrow_mut().remove(&code.address());
        }
        let Some(details) = unit.details.take() else { return };
        self.assumptions.borrow_mut().remove(id, &details.assumptions);
        self.adjust_metadata_bytes(-(details.bytes as isize));
    }

    pub(crate) fn invalidate_units(&self, ids: impl IntoIterator<Item = UnitId>, cause: &str) {
        for id in ids {
            let Some(unit) = self.units.borrow().get(&id).cloned() else { continue };
            if self.discard(&unit) {
                let location = self.options.stats.then(|| self.location(unit.iseq, 0));
                let mut stats = self.stats.borrow_mut();
                stats.invalidation_count += 1;
                location
                    .into_iter()
                    .for_each(|location| stats.record_event(Event::Invalidation, location, cause.into()));
            }
        }
    }

    /// Invalidates all code that relies on `assumption`, which is about to stop holding.
    pub fn invalidate(&self, assumption: Assumption) {
        if let Assumption::NoSingletons(class) = assumption {
            self.volatile_classes.borrow_mut().insert(class);
        }
        let units = self.assumptions.borrow_mut().take(assumption);
        self.invalidate_units(units, assumption.failure());
    }

    /// Invalidates all code that relies on an assumption which passes `test`.
    pub fn invalidate_matching(&self, test: impl Fn(Assumption) -> bool) {
        let broken: Vec<_> = self.assumptions.borrow().all().filter(|assumption| test(*assumption)).collect();
        broken.into_iter().for_each(|assumption| self.invalidate(assumption));
    }

    /// Invalidates all code. `cause` is for `TANCHO_STATS`.
    pub fn invalidate_all(&self, cause: &str) {
        let units: Vec<_> = self.units.borrow().keys().copied().collect();
        self.invalidate_units(units, cause);
    }

    /// Whether an instance of `class` has ever gained a singleton class.
    pub fn is_volatile(&self, class: Object) -> bool {
        self.volatile_classes.borrow().contains(&class)
    }

    /// Drops what is known of a `class` that is being freed.
    pub fn forget_class(&self, class: Object) {
        self.volatile_classes.borrow_mut().remove(&class);
    }

    /// Frees the code of an iseq that is being freed, before its `payload` is dropped.
    pub fn forget(&self, payload: &IseqPayload) {
        for unit in payload.units.take() {
            unit.invalidate();
            self.release(unit.id);
        }
        self.adjust_metadata_bytes(-((size_of::<IseqPayload>() + payload.sites.borrow().len() * SITE_BYTES) as isize));
    }
}
