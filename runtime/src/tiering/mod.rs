//! When to profile, compile, enter a loop and compile again.

mod exits;
pub mod resumption;

use crate::compile::compiler::CompileError;
use crate::options::Stress;
use crate::{Entry, EntryKind, IseqPayload, Jit, Unit};
use std::sync::atomic::Ordering;
use tancho_hir::bytecode::Pc;
use tancho_hir::{Object, Request};

/// Longer bytecode, in words, stays with the interpreter.
pub const MAX_SIZE: usize = 30_000;
/// A script's loops share `times` and its like. Up to this version, each has the loop compiled for its own block.
const LAST_VERSION_FOR_ONE_BLOCK: u8 = 12;
/// From this version on, code takes fallbacks rather than exits.
const NO_SPECULATION_VERSION: u8 = 16;
/// After this many versions, a method or block is left as it is.
const MAX_VERSIONS: u8 = 40;
/// A loop is entered once in this many iterations, so that a short one does not pay for entering each time.
const ITERATIONS_BETWEEN_ENTRIES: u32 = 16;

impl Jit {
    /// Starts the count towards compiling a method or block whose profiling has begun.
    pub fn start_counting(&self, payload: &IseqPayload) {
        payload.countdown.set(self.options.call_threshold - self.options.profile_threshold() + 1);
    }

    pub(crate) fn calls_before_next_version(&self, payload: &IseqPayload) -> u32 {
        // Code that keeps being invalidated waits ever longer.
        self.options.profile_threshold().saturating_mul(1 << (payload.versions.get() / 3)).saturating_add(1)
    }

    pub(crate) fn calls_until_hot(&self) -> u32 {
        self.options.call_threshold.saturating_mul(self.options.call_threshold.min(100)).saturating_add(2)
    }

    pub(crate) fn get_hot_caller_threshold(&self) -> u32 {
        if self.options.stress.contains(&Stress::Invalidate) {
            1 + self.random() % 16
        } else {
            self.options.call_threshold.saturating_mul(10)
        }
    }

    /// Handles a `payload` whose [count](IseqPayload::count_call) has run out, in a call of `method`.
    pub fn handle_threshold(&self, payload: &IseqPayload, method: Option<Object>) {
        self.install_finished();
        if payload.code().is_some() {
            payload.countdown.set(self.get_hot_caller_threshold());
            return self.prioritize_parent(payload);
        }
        match payload.queued_unit(EntryKind::Call) {
            Some(waiting) => _ = waiting.demand.fetch_add(1, Ordering::Relaxed),
            None => {
                payload.method.set(method.filter(|_| !payload.has_lost_method.get()).unwrap_or(Object::FALSE));
                self.vm.references_changed(payload.iseq);
                self.request(payload, EntryKind::Call, 0);
            }
        }
        if payload.code().is_none() {
            payload.countdown.set(if payload.is_refused.get() {
                u32::MAX
            } else {
                self.options.profile_threshold().min(8)
            });
        }
    }

    /// A compiled block that keeps being called from outside is better inlined into the iseq around it.
    fn prioritize_parent(&self, payload: &IseqPayload) {
        if self.options.stress.contains(&Stress::Invalidate) {
            let units: Vec<_> =
                self.units.borrow().keys().copied().filter(|_| self.random().is_multiple_of(4)).take(8).collect();
            self.invalidate_units(units, "TANCHO_STRESS=invalidate");
        }
        if let Some(parent_iseq) = self.vm.parent_iseq(payload.iseq) {
            self.prioritize(parent_iseq, 2);
        }
    }

    /// Whether counting the calls of the block `iseq` could have the iseq around it compiled, or compiled again.
    pub fn needs_call_counts(&self, iseq: Object) -> bool {
        self.vm.parent_iseq(iseq).is_some_and(|parent_iseq| {
            self.vm.payload(parent_iseq).is_none_or(|parent| {
                let unit = parent.installed_unit(EntryKind::Call);
                !parent.is_refused.get() && unit.is_none_or(|unit| unit.misprediction_count() > 0)
            })
        })
    }

    /// Has a hot `iseq` compiled within `calls` calls, or compiled again if it has had exits.
    fn prioritize(&self, iseq: Object, calls: u32) {
        self.vm.start_profiling(iseq);
        let Some(payload) = self.vm.payload(iseq) else { return };
        match payload.installed_unit(EntryKind::Call) {
            Some(unit) if unit.misprediction_count() > 0 => self.recompile(payload, &unit, 0),
            Some(_) => {}
            None if payload.versions.get() < NO_SPECULATION_VERSION => {
                payload.countdown.set(payload.countdown.get().min(calls))
            }
            None => {}
        }
    }

    /// Counts an iteration of the loop at `pc` in the interpreter, and returns code to enter it with when that is due.
    pub fn count_loop_iteration(&self, payload: &IseqPayload, pc: Pc, stack_depth: usize) -> Option<Entry> {
        let iterations = payload.loop_iterations.get().wrapping_add(1);
        payload.loop_iterations.set(iterations);
        let threshold = self.loop_threshold();
        if iterations == threshold / 2 {
            self.prioritize(payload.iseq, 1);
        }
        if iterations < threshold {
            return None;
        }
        // The interpreter takes at least one iteration between entries, so that an immediate exit makes progress.
        // The uneven step keeps a loop with two counters from always stopping at the same one.
        payload
            .loop_iterations
            .set(threshold - (threshold / 2 - 1).min(ITERATIONS_BETWEEN_ENTRIES - self.random() % 2));
        self.install_finished();
        let running = payload.installed_unit(EntryKind::Loop(pc));
        match (&running, payload.queued_unit(EntryKind::Loop(pc))) {
            (_, Some(waiting)) => _ = waiting.demand.fetch_add(8, Ordering::Relaxed),
            (Some(unit), None) if unit.misprediction_count() > self.get_exit_budget(payload) / 32 => {
                // A new block needs some iterations of profiling before it can be inlined.
                let is_profiling = |block| self.vm.payload(block).is_some_and(|payload| payload.is_profiling.get());
                match self.vm.running_block().filter(|block| !is_profiling(*block)) {
                    Some(block) => self.vm.start_profiling(block),
                    None => self.recompile(payload, unit, stack_depth),
                }
            }
            (Some(_), None) => {}
            (None, None) => self.request_loop(payload, pc, stack_depth),
        }
        if payload.installed_unit(EntryKind::Call).is_some_and(|unit| unit.misprediction_count() > 0) {
            self.prioritize(payload.iseq, 1);
        }
        let entry = payload.installed_unit(EntryKind::Loop(pc))?.entry()?;
        self.stats.borrow_mut().loop_entry_count += 1;
        Some(entry)
    }

    /// The iteration at which a loop is compiled.
    pub fn loop_threshold(&self) -> u32 {
        self.options.call_threshold.max(2).saturating_mul(4)
    }

    /// One entry at a time is compiled: it covers all the loops around it and after it.
    fn request_loop(&self, payload: &IseqPayload, pc: Pc, stack_depth: usize) {
        let is_waiting = |unit: &std::rc::Rc<Unit>| unit.is_valid() && unit.entry().is_none();
        if !payload.units.borrow().iter().any(is_waiting) {
            self.request(payload, EntryKind::Loop(pc), stack_depth);
        }
    }

    /// Whether the limits allow the iseq of `payload` to be compiled now.
    fn may_compile(&self, payload: &IseqPayload) -> bool {
        if payload.is_refused.get() || self.is_queue_full() || !self.vm.can_compile() {
            return false;
        }
        if self.vm.size(payload.iseq) > MAX_SIZE {
            self.fail(payload, CompileError::TooLarge);
        } else if !self.is_within_limit() {
            self.refuse_for_memory(payload);
        } else if payload.versions.get() >= MAX_VERSIONS || !self.is_selected(payload) {
            payload.is_refused.set(true);
        }
        !payload.is_refused.get()
    }

    /// Compiles an entry of `kind`, at which the operand stack has `stack_depth` values, unless a limit forbids it.
    fn request(&self, payload: &IseqPayload, kind: EntryKind, stack_depth: usize) {
        if !self.may_compile(payload) {
            return;
        }
        let no_speculation = payload.versions.replace(payload.versions.get() + 1) >= NO_SPECULATION_VERSION;
        let loop_entry = kind.osr_pc().map(|pc| (pc, stack_depth));
        let is_for_one_block = loop_entry.is_some() && payload.versions.get() <= LAST_VERSION_FOR_ONE_BLOCK;
        let running_block = is_for_one_block.then(|| self.vm.running_block()).flatten();
        let method = Some(payload.method.get()).filter(|method| method.is_heap());
        self.compile(
            payload,
            kind,
            Request {
                iseq: payload.iseq,
                loop_entry,
                running_block,
                method,
                no_speculation,
                is_hot: payload.is_hot.get() || loop_entry.is_some(),
                ..Request::default()
            },
        );
    }

    fn is_selected(&self, payload: &IseqPayload) -> bool {
        self.options.only.is_empty() || self.options.is_selected(&self.title(payload.iseq, EntryKind::Call))
    }

    /// How many avoidable exits code may take before it is worth compiling again.
    fn get_exit_budget(&self, payload: &IseqPayload) -> u32 {
        self.options.call_threshold.div_ceil(4).saturating_mul(payload.versions.get().into())
    }

    fn recompile(&self, payload: &IseqPayload, unit: &Unit, stack_depth: usize) {
        if payload.queued_unit(unit.kind).is_some() || self.is_queue_full() {
            return;
        }
        self.record_failures(unit);
        self.request(payload, unit.kind, stack_depth);
    }

    /// Moves the mispredictions of `unit` to the profiles, for its next version.
    fn record_failures(&self, unit: &Unit) {
        if let Some(details) = unit.details.borrow_mut().as_mut() {
            for (index, _) in std::mem::take(&mut details.mispredictions) {
                let exit = details.exits.exits[index as usize];
                let Some(failed_payload) = self.vm.payload(details.exits.frames[usize::from(exit.site.0)].iseq) else {
                    continue;
                };
                self.update_site(failed_payload, exit.site.1, |site| {
                    site.record_failure(exit.reason, exit.guards, unit.id)
                });
            }
        }
    }
}
