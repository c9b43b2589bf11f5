//! Switches instructions to their profiling forms.

use crate::payload::{HasPayload, PAYLOADS};
use crate::state::jit;
use tancho_cruby::*;

/// Does [`start_sampling`], and has the calls of `iseq` go through Tancho so that they are counted.
pub fn start_profiling(iseq: Iseq) {
    let Some(payload) = iseq.try_ensure_payload() else {
        return jit().stats.borrow_mut().out_of_memory_count += 1;
    };
    let body = iseq.body();
    start_sampling(iseq);
    if body.jit_entry() == 0 && matches!(body.kind(), iseq_type::METHOD | iseq_type::BLOCK) {
        jit().start_counting(payload);
        PAYLOADS.enable_entry(iseq);
    }
}

/// Switches `iseq` and its blocks and clauses, which may be inlined with it however seldom they run.
pub fn start_sampling(iseq: Iseq) {
    let body = iseq.body();
    if iseq.try_ensure_payload().is_none_or(|payload| payload.is_profiling.replace(true)) {
        return;
    }
    for instruction in body.instructions() {
        instruction.use_profiling_form();
        if let Some(block) = instruction.literal_block() {
            start_sampling(block);
        }
    }
    let clauses = body.catch_entries().filter(|entry| matches!(entry.kind, catch_type::RESCUE | catch_type::ENSURE));
    clauses.for_each(|entry| start_sampling(entry.iseq));
}

/// Puts the profiling forms of `iseq` back after the VM has rewritten instructions for tracing.
pub fn restore_profiling(iseq: Iseq) {
    let Some(payload) = iseq.has_body().then(|| iseq.payload()).flatten() else { return };
    for instruction in iseq.body().instructions() {
        if payload.needs_samples(instruction.pc) || payload.is_loop_counter(instruction.pc) {
            instruction.use_profiling_form();
        }
    }
}
