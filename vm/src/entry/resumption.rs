//! Goes on in compiled code after the interpreter has unwound to a clause, a `retry` or the end of a `break`.
#![expect(unsafe_code, reason = "it calls compiled code")]

use super::exception::finish_exits;
use crate::escape::record_escape;
use crate::payload::HasPayload;
use crate::self_hosted;
use crate::state::{is_running, jit};
use tancho_cruby::*;
use tancho_hir::Object;

/// Finishes the top frame and then its callers, for as long as they have code. Returns the result of the interpreter's
/// last frame, or undef to have it go on from the top frame.
pub extern "C" fn resume(context: Context, _: ControlFrame) -> Object {
    loop {
        let is_last = context.frame().env().has(frame_flag::FINISH);
        match finish_frame(context) {
            Some(result) if is_last => return result,
            Some(result) => context.frame().push(result),
            None => return Object::UNDEF,
        }
    }
}

/// Runs the rest of the top frame and pops it. Returns `None` if the interpreter has to go on.
fn finish_frame(context: Context) -> Option<Object> {
    let frame = context.frame();
    let iseq = frame.iseq().present().filter(|_| is_running() && !context.is_interrupted())?;
    let is_called = matches!(iseq.body().kind(), iseq_type::METHOD | iseq_type::BLOCK) || iseq.is_clause();
    if !is_called || self_hosted::is_self_hosted(iseq) {
        return None;
    }
    if frame.env().has(frame_flag::ESCAPED) {
        record_escape(iseq);
    }
    let (env_address, stack_depth) = frame.locate_operand_stack();
    let code = jit().count_resumption(iseq.try_ensure_payload()?, frame.pc_in(iseq), stack_depth)?;
    // SAFETY: the code was compiled for this pc of this iseq.
    let result =
        unsafe { code(context.address(), frame.address(), env_address, frame.receiver(), Object::NIL, Object::NIL) };
    if result == Object::UNDEF {
        // SAFETY: compiled code has just returned.
        unsafe { finish_exits() };
        return None;
    }
    context.set_frame(frame.caller());
    Some(result)
}
