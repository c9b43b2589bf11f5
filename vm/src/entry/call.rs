//! Calls from the interpreter to compiled code, and from compiled code or C to either.
#![expect(unsafe_code, reason = "it calls compiled code, and is called by it")]

use super::exception::finish_exits;
use crate::payload::{HasPayload, PAYLOADS};
use crate::return_targets::is_return_target;
use crate::state::{is_running, jit};
use crate::{dispatch_cache, profiler};
use tancho_cruby::*;
use tancho_hir::Object;
use tancho_runtime::{Entry, IseqPayload};

/// What the interpreter calls for a frame that it has pushed, once the iseq is being counted.
pub extern "C" fn enter(context: Context, frame: ControlFrame, payload: &IseqPayload) -> Object {
    // A short block called in a loop written in C would otherwise never serve an interrupt.
    if context.is_interrupted() {
        return Object::UNDEF;
    }
    let Some(result) = run_if_compiled(context, frame, payload) else { return Object::UNDEF };
    if result == Object::UNDEF {
        // SAFETY: compiled code has just returned.
        unsafe { finish_exits() };
    }
    result
}

#[inline(always)]
fn run_if_compiled(context: Context, frame: ControlFrame, payload: &IseqPayload) -> Option<Object> {
    if payload.count_call() {
        handle_threshold(frame, payload);
    }
    payload.code().map(|code| run_code(context, frame, code))
}

#[inline(always)]
fn run_code(context: Context, frame: ControlFrame, code: Entry) -> Object {
    let [first, second] = frame.register_parameters();
    // SAFETY: the frame is a new one of the iseq that the code was compiled from.
    let result =
        unsafe { code(context.address(), frame.address(), frame.env().address(), frame.receiver(), first, second) };
    if result != Object::UNDEF {
        context.set_frame(frame.caller());
    }
    result
}

#[cold]
fn handle_threshold(frame: ControlFrame, payload: &IseqPayload) {
    jit().handle_threshold(payload, frame.env().method_entry().map(MethodEntry::object));
    // Whether the calls of a block are counted is decided when its entry is filled.
    if frame.iseq().body().kind() == iseq_type::BLOCK {
        dispatch_cache::invalidate(payload.iseq);
    }
}

/// Runs the frame that has just been pushed for a call from compiled code. Returns undef after a side exit.
#[inline(always)]
pub fn run_pushed_frame(context: Context) -> Object {
    let frame = context.frame();
    if frame.caller().iseq() == Iseq::NONE && is_return_target(frame.iseq(), frame.env().has(frame_flag::LAMBDA)) {
        frame.env().add_flags(frame_flag::FINISH);
        return rb_vm_exec(context);
    }
    let compiled = frame.iseq().payload().filter(|payload| payload.code().is_some());
    compiled
        .and_then(|payload| run_if_compiled(context, frame, payload))
        .unwrap_or_else(|| interpret_pushed_frame(context))
}

/// Returns the result of the frame that compiled code has just pushed, or undef to leave it to the outer interpreter.
#[inline(always)]
fn interpret_pushed_frame(context: Context) -> Object {
    let (frame, env) = (context.frame(), context.frame().env());
    if is_return_target(frame.iseq(), env.has(frame_flag::LAMBDA)) {
        count_resumed_call(frame);
        return Object::UNDEF;
    }
    env.add_flags(frame_flag::FINISH);
    rb_vm_exec(context)
}

/// The interpreter does not count a frame that it finds pushed as a call.
#[cold]
fn count_resumed_call(frame: ControlFrame) {
    profiler::start_profiling(frame.iseq());
    if let Some(payload) = frame.iseq().payload().filter(|payload| payload.count_call()) {
        handle_threshold(frame, payload);
    }
}

/// Whether [`run_for_c`] may be used. With little native stack, the VM decides whether that has overflowed.
#[inline(always)]
pub fn can_run_for_c(context: Context) -> bool {
    const STACK_RESERVE: u64 = 64 << 10;
    is_running() && context.native_stack_left() > STACK_RESERVE
}

/// Runs the frame that has just been pushed for a call from C, which cannot be left by a side exit.
///
/// An exception must come to an interpreter above that C. But starting one is slow, and code that calls nothing needs
/// none until it exits.
#[inline(always)]
pub fn run_for_c(context: Context) -> Object {
    let frame = context.frame();
    // The VM calls `resume` only for an iseq with a `jit_entry`, and nothing clears that while a leaf runs.
    let can_skip_interpreter = !context.is_interrupted() && frame.iseq().body().jit_entry() != 0;
    let payload = if can_skip_interpreter { frame.iseq().payload() } else { None };
    match payload.and_then(IseqPayload::count_leaf_call).map(|code| run_code(context, frame, code)) {
        Some(Object::UNDEF) => PAYLOADS.set_entry_hook(Some(resume)),
        Some(result) => return result,
        None => {}
    }
    frame.env().add_flags(frame_flag::FINISH);
    rb_vm_exec(context)
}

/// Replaces [`enter`] for one call, so that a new interpreter continues from a side exit.
extern "C" fn resume(_: Context, _: ControlFrame, _: &IseqPayload) -> Object {
    PAYLOADS.set_entry_hook(Some(enter));
    // SAFETY: since compiled code returned, only the interpreter's tag has been pushed.
    unsafe { finish_exits() };
    Object::UNDEF
}

/// Stands in for the compiled code of a method or block that has none.
///
/// # Safety
/// Only compiled code may call it.
pub unsafe extern "C" fn interpret(
    context: u64,
    frame: u64,
    env: u64,
    receiver: Object,
    first: Object,
    second: Object,
) -> Object {
    // SAFETY: compiled code passes its context, and where the frame and environment of its callee go.
    unsafe {
        let (context, frame) = (Context::from_address(context), ControlFrame::from_address(frame));
        frame.complete_call(context, Env::from_address(env), receiver, [first, second]);
        interpret_pushed_frame(context)
    }
}
