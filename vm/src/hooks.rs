//! What CRuby tells a JIT.

use crate::entry::{osr, resumption};
use crate::helpers::regexp;
use crate::overrides::{allocators, method_name};
use crate::payload::{HasPayload, PAYLOADS};
use crate::state::{SHARED, is_running, jit};
use crate::{dispatch_cache, escape, gc, profiler, self_hosted};
use std::sync::atomic::Ordering;
use tancho_cruby::*;
use tancho_hir::host::Assumption;
use tancho_hir::{Id, Object};
use tancho_runtime::IseqPayload;

/// Has every hook do nothing from now on.
pub fn stop() {
    SHARED.is_stopped.store(true, Ordering::Relaxed);
    PAYLOADS.set_entry_hook(None);
}

fn invalidate(assumption: Assumption) {
    if is_running() {
        jit().invalidate(assumption);
    }
}

pub struct JitHooks;

impl Hooks for JitHooks {
    type Payload = IseqPayload;

    fn on_first_call(iseq: Iseq) {
        // The VM counts a frame that it resumes as a call, which is how it comes to name a self-hosted builtin.
        if is_running() && jit().has_memory() && !self_hosted::is_self_hosted(iseq) {
            osr::install_counters(iseq);
        }
    }

    fn on_call_threshold(iseq: Iseq, is_for_exception: bool) -> u64 {
        if !is_running() {
            return 0;
        }
        if is_for_exception {
            return resumption::resume as ExceptionEntry as usize as u64;
        }
        profiler::start_profiling(iseq);
        iseq.body().jit_entry()
    }

    fn on_profiled_instruction(context: Context) {
        let frame = context.frame();
        let iseq = self_hosted::get_running_iseq(frame);
        let pc = frame.pc_in(iseq);
        let instruction = iseq.body().instruction_at(pc);
        let payload = iseq.payload().filter(|_| is_running());
        let needs_sample = |payload: &IseqPayload| payload.needs_samples(pc) && jit().has_memory();
        if let Some(payload) = payload.filter(|payload| needs_sample(payload)) {
            profiler::sample(payload, frame, instruction);
        }
        if is_running() && frame.iseq() == iseq {
            osr::start_long_count(context, instruction);
        }
        match payload {
            Some(payload) if payload.is_loop_counter(pc) => osr::count_iteration(context, payload, pc),
            Some(payload) if needs_sample(payload) => {}
            _ => instruction.use_base_form(),
        }
    }

    fn on_operator_redefined(classes: i32, index: i32) {
        if is_running() {
            jit().invalidate_matching(|assumption| match assumption {
                Assumption::Operator(operator) => {
                    i32::from(operator.index) == index && i32::from(operator.classes) & classes != 0
                }
                _ => false,
            });
        }
    }

    fn on_method_invalidated(entry: Object) {
        if is_running() {
            dispatch_cache::invalidate(entry);
        }
        invalidate(Assumption::Method(entry));
    }

    fn on_constant_changed(name: Id) {
        invalidate(Assumption::Constant(name));
    }

    fn on_env_escaped(iseq: Iseq) {
        escape::record_escape(iseq);
    }

    fn on_singleton_class_created(class: Object) {
        invalidate(Assumption::NoSingletons(class));
    }

    fn on_tracing_enabled() {
        extern "C" fn restore_profiling(iseq: Iseq, _: u64) {
            profiler::restore_profiling(iseq);
        }
        if is_running() {
            jit().invalidate_all("a trace hook was enabled");
            // The VM rewrites all bytecode only for events that it has never traced, and walking the heap is slow.
            let events = get_enabled_events();
            if events & !SHARED.traced_events.fetch_or(events, Ordering::Relaxed) != 0 {
                rb_jit_for_each_iseq(restore_profiling, 0);
            }
        }
    }

    fn on_ractor_spawn() {
        if is_running() {
            jit().invalidate_all("a second Ractor was started");
            stop();
        }
    }

    fn on_payload_marked(payload: &IseqPayload) {
        if is_running() {
            rb_gc_mark(payload.iseq);
            gc::schedule_check(payload.iseq);
        }
    }

    fn on_iseq_freed(iseq: Iseq) {
        if let Some(payload) = PAYLOADS.take(iseq) {
            gc::cancel_check(payload.iseq);
            jit().forget(&payload);
        }
    }

    fn on_roots_marked() {
        if is_running() {
            gc::mark_roots();
        }
        regexp::construction::mark_cache();
        enable_marking_barrier();
    }

    fn on_marking_finished() {
        if is_running() {
            gc::finish_marking();
        }
    }

    fn on_class_freed(class: Object) {
        if is_running() {
            jit().forget_class(class);
        }
    }

    fn on_allocation_tracing_enabled() {
        if is_running() {
            jit().invalidate_all("allocation tracing was enabled");
        }
    }

    fn define_allocator(class: Object, allocator: u64) {
        allocators::define_allocator(class, allocator);
    }

    fn get_method_name() -> Object {
        method_name::get_method_name()
    }

    fn get_callee_name() -> Object {
        method_name::get_callee_name()
    }
}
