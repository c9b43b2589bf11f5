//! When to compile the rest of a frame that an exception or a jump has returned to the interpreter.

use crate::{Entry, EntryKind, IseqPayload, Jit, Unit};
use std::rc::Rc;
use std::sync::atomic::Ordering;
use tancho_hir::Request;
use tancho_hir::bytecode::Pc;

/// The most instructions of one iseq at which its frames are resumed in compiled code.
const MAX_RESUMPTIONS: usize = 8;
/// The code for each is compiled this many times at most. The last version takes fallbacks rather than exits.
const MAX_VERSIONS: u8 = 6;

/// An instruction at which frames have been resumed.
#[derive(Clone, Copy)]
pub struct Resumption {
    pc: Pc,
    /// How often, since it was last compiled.
    count: u32,
    versions: u8,
}

impl Jit {
    /// Counts a frame that resumes at `pc` with `stack_depth` operands, and returns the code for the rest of it.
    pub fn count_resumption(&self, payload: &IseqPayload, pc: Pc, stack_depth: usize) -> Option<Entry> {
        let kind = EntryKind::Exception(pc);
        let exit_budget = self.options.call_threshold.div_ceil(4);
        let is_usable =
            |unit: &&Rc<Unit>| unit.kind == kind && unit.is_valid() && unit.misprediction_count() <= exit_budget;
        let entry = payload.units.borrow().iter().rev().filter(is_usable).find_map(|unit| unit.entry());
        entry.or_else(|| {
            self.install_finished();
            match payload.queued_unit(kind) {
                Some(waiting) => _ = waiting.demand.fetch_add(1, Ordering::Relaxed),
                None => _ = self.compile_if_due(payload, pc, stack_depth),
            }
            payload.installed_unit(kind)?.entry()
        })
    }

    fn compile_if_due(&self, payload: &IseqPayload, pc: Pc, stack_depth: usize) -> Option<()> {
        let (kind, mut resumptions) = (EntryKind::Exception(pc), payload.resumptions.borrow_mut());
        if resumptions.len() < MAX_RESUMPTIONS && resumptions.iter().all(|resumption| resumption.pc != pc) {
            resumptions.push(Resumption { pc, count: 0, versions: 0 });
            self.vm.start_profiling(payload.iseq);
        }
        let resumption = resumptions.iter_mut().find(|it| it.pc == pc).filter(|it| it.versions < MAX_VERSIONS)?;
        resumption.count = resumption.count.saturating_add(1);
        if resumption.count <= self.options.profile_threshold() || !self.may_compile(payload) {
            return None;
        }
        (resumption.count, resumption.versions) = (0, resumption.versions + 1);
        let no_speculation = resumption.versions == MAX_VERSIONS;
        drop(resumptions);
        payload.installed_unit(kind).inspect(|unit| self.record_failures(unit));
        let loop_entry = Some((pc, stack_depth));
        let request = Request { iseq: payload.iseq, loop_entry, returns: true, no_speculation, ..Request::default() };
        self.compile(payload, kind, request);
        Some(())
    }
}
