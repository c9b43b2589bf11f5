//! What side exits lead to: counters, new profiles and recompiles.

use crate::stats::Event;
use crate::{EntryKind, Jit, RactorState, Unit};
use std::sync::atomic::Ordering;
use tancho_hir::Object;
use tancho_hir::bytecode::Pc;
use tancho_hir::ir::ExitReason;

impl Jit {
    /// Puts the frames of the exits just taken on the VM stack, and learns from them. Returns true if the VM must
    /// now raise the exception that a [`tancho_lower::Services::protected_call`] has caught.
    ///
    /// # Safety
    /// Compiled code must just have returned undef to the caller.
    pub unsafe fn finish_exits(&self, ractor: &RactorState) -> bool {
        ractor.activations.finish_restarts();
        // SAFETY: passed on from the caller.
        let Some((id, index)) = (unsafe { ractor.pending_exits.apply() }) else { return false };
        let Some(unit) = self.units.borrow().get(&id).cloned() else { return false };
        let describe = |details: &crate::code::unit::Details| {
            let exit = details.exits.exits[index as usize];
            (exit.reason, details.exits.frames[usize::from(exit.site.0)].iseq, exit.site.1)
        };
        let Some((reason, iseq, pc)) = unit.details.borrow().as_deref().map(describe) else { return false };
        self.count_exit(reason, iseq, pc);
        if reason.is_misprediction() && unit.is_valid() {
            self.handle_misprediction(&unit, index, reason, (iseq, pc));
        }
        if let Some(payload) = self.vm.payload(unit.iseq).filter(|_| reason == ExitReason::Hot && unit.is_valid()) {
            // Only a return to the runtime installs the next version, and nothing else need cause one.
            let calls = if payload.is_refused.get() { u32::MAX } else { self.calls_until_hot() };
            unit.cell.calls_until_hot.store(calls, Ordering::Relaxed);
            payload.is_hot.set(true);
            self.recompile(payload, &unit, 0);
        }
        self.install_finished();
        reason == ExitReason::NoMemory
    }

    fn count_exit(&self, reason: ExitReason, iseq: Object, pc: Pc) {
        let is_planned = matches!(reason, ExitReason::LoopDone | ExitReason::Hot);
        let location = (self.options.stats && !is_planned).then(|| self.location(iseq, pc));
        let mut stats = self.stats.borrow_mut();
        stats.side_exit_count += u64::from(!is_planned);
        stats.exits[reason as usize] += 1;
        if let Some(location) = location {
            stats.record_event(Event::Exit, location, reason.description().into());
        }
    }

    fn reprofile(&self, iseq: Object, pc: Pc) {
        self.vm.reprofile_instruction(iseq, pc);
        if let Some(failed_payload) = self.vm.payload(iseq) {
            failed_payload.sites.borrow_mut().entry(pc).and_modify(|site| site.reopen());
        }
    }

    fn handle_misprediction(&self, unit: &Unit, index: u32, reason: ExitReason, (iseq, pc): (Object, Pc)) {
        self.reprofile(iseq, pc);
        // The value that was not expected here is likely to reach the instructions after this one too.
        if unit.count_misprediction(index) == 1 && matches!(reason, ExitReason::Type | ExitReason::Shape) {
            let sites: Vec<_> = self.vm.payload(iseq).iter().flat_map(|payload| payload.profiled_pcs()).collect();
            sites.into_iter().filter(|later| *later > pc).for_each(|later| self.reprofile(iseq, later));
        }
        let Some(payload) = self.vm.payload(unit.iseq).filter(|_| unit.kind == EntryKind::Call) else { return };
        match payload.queued_unit(EntryKind::Call) {
            Some(waiting) => _ = waiting.demand.fetch_add(1, Ordering::Relaxed),
            // The interpreter has yet to profile this exit's instruction, so the first one is never enough.
            None if unit.misprediction_count() > self.get_exit_budget(payload) => self.recompile(payload, unit, 0),
            None => {}
        }
    }
}
