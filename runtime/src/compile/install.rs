//! Receives finished jobs on Ruby's thread, and installs their code.

use super::compiler::{Compiled, Outcome};
use super::queue;
use crate::code::arena::Code;
use crate::code::unit::{Unit, UnitId};
use crate::diagnostics::dump::Dump;
use crate::state::memory::estimate_table_bytes;
use crate::{EntryKind, IseqPayload, Jit};
use std::rc::Rc;
use std::sync::atomic::Ordering;
use std::time::Instant;

impl Jit {
    /// Installs the code that has been finished, and frees what invalid code no longer needs.
    ///
    /// No compiled code may be running but that which is waiting for a call to return.
    #[inline]
    pub fn install_finished(&self) {
        if queue::has_finished_jobs() {
            self.receive_finished_jobs(None);
        }
        if !self.newly_invalid.borrow().is_empty() {
            self.newly_invalid.take().into_iter().for_each(|id| self.release(id));
        }
    }

    /// Installs the code of the job `unit` if that has finished, and no other.
    pub(crate) fn receive_job(&self, unit: UnitId) {
        if queue::has_finished_jobs() {
            self.receive_finished_jobs(Some(unit));
        }
    }

    #[cold]
    fn receive_finished_jobs(&self, only_unit: Option<UnitId>) {
        let start = Instant::now();
        for outcome in queue::take_finished(&self.compiler, only_unit) {
            let bytes = self.job_bytes.borrow_mut().remove(&outcome.unit).unwrap_or(0);
            self.queued_bytes.update(|total| total - bytes);
            self.receive(outcome);
        }
        self.record_pause(start);
    }

    pub(crate) fn receive(&self, outcome: Outcome) {
        self.stats.borrow_mut().compile_time_ns += outcome.time.as_nanos() as u64;
        let Some(outcome) = self.receive_pattern(outcome) else { return };
        self.stress_gc();
        let Some(unit) = self.units.borrow().get(&outcome.unit).filter(|unit| unit.is_valid()).cloned() else { return };
        let Some(payload) = self.vm.payload(unit.iseq) else { return };
        match outcome.result {
            Some(Ok(compiled)) => match self.install(payload, &unit, compiled) {
                Ok(()) => return,
                Err(_) => self.refuse_for_memory(payload),
            },
            Some(Err(error)) => self.fail(payload, error),
            None => {}
        }
        self.discard(&unit);
    }

    pub(crate) fn refuse_for_memory(&self, payload: &IseqPayload) {
        self.stats.borrow_mut().out_of_memory_count += 1;
        payload.is_refused.set(true);
    }

    /// Fails if the arena is full, or the system no longer allows writable code.
    fn install(&self, payload: &IseqPayload, unit: &Rc<Unit>, compiled: Compiled) -> std::io::Result<()> {
        let code = self.arena.install(compiled.code)?;
        self.write_dumps(unit.id, &compiled.dump, &code);
        let replaced = payload.installed_unit(unit.kind);
        replaced.iter().for_each(|replaced| _ = self.discard(replaced));
        if let Some(details) = unit.details.borrow_mut().as_mut() {
            details.bytes =
                estimate_table_bytes(&compiled.exits) + 8 * details.references.len() + 24 * details.assumptions.len();
            (details.exits, details.has_loop) = (compiled.exits, compiled.has_loop);
            self.adjust_metadata_bytes(details.bytes as isize);
        }
        self.units_by_address.borrow_mut().insert(code.address(), unit.clone());
        _ = unit.code.set(code);
        unit.cell.calls_until_hot.store(self.calls_until_hot(), Ordering::Relaxed);
        if let (Some(entry), EntryKind::Call) = (unit.entry(), unit.kind) {
            payload.set_entry(entry, true);
            payload.is_leaf.set(compiled.is_leaf);
            payload.countdown.set(self.get_hot_caller_threshold());
        }
        let mut stats = self.stats.borrow_mut();
        stats.compiled_iseq_count += 1;
        stats.compiled_loop_count += u64::from(matches!(unit.kind, EntryKind::Loop(_)));
        stats.recompile_count += u64::from(replaced.is_some());
        stats.inlined_frame_count += compiled.inlined_frames as u64;
        Ok(())
    }

    pub(crate) fn write_dumps(&self, number: UnitId, dump: &Dump, code: &Code) {
        if self.has_dump_error.get() {
            return;
        }
        let directory = self.options.dump_dir.as_deref();
        let mut written =
            dump.write(number, directory).map_err(|error| (directory.unwrap_or("standard error".as_ref()), error));
        if self.options.perf {
            written = written
                .and(dump.write_perf_symbol(code.address(), code.size()).map_err(|error| ("/tmp".as_ref(), error)));
        }
        if let Err((location, error)) = written {
            self.has_dump_error.set(true);
            crate::warn(&format!("cannot write dumps to {location:?}: {error}"));
        }
    }
}
