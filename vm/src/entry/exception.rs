//! Hands control back to the interpreter by unwinding.
#![expect(unsafe_code, reason = "it completes the side exits of compiled code")]

use crate::self_hosted;
use crate::state::{jit, ractor};
use tancho_cruby::*;
use tancho_hir::Object;

/// Writes the frames of the side exits just taken, and raises the exception that caused them, if one did.
///
/// # Safety
/// Compiled code must just have returned undef.
pub unsafe fn finish_exits() {
    // SAFETY: passed on from the caller.
    if unsafe { jit().finish_exits(&ractor().runtime) } {
        rb_jump_tag(TAG_RAISE);
    }
}

/// Resuming would clear the exception that an `ensure` written in C is holding.
pub fn can_resume(context: Context) -> bool {
    context.error() == Object::NIL
}

/// The interpreter keeps its pc in a register, and reloads it only after an exception. So this throws a `break` that
/// the top frame catches at once, whose value is the operand that it replaces.
pub fn resume_interpreter(context: Context) -> ! {
    let frame = context.frame();
    let throw_data = ThrowData::new(frame.peek(0), frame, TAG_BREAK, false);
    frame.pop();
    if frame.iseq() == Iseq::NONE {
        // Only frames with an iseq can catch, so that of a self-hosted builtin names its own for a moment.
        let iseq = self_hosted::get_running_iseq(frame);
        iseq.set_exception_entry(hide_self_hosted);
        frame.set_iseq(iseq);
    }
    context.unwind(throw_data)
}

extern "C" fn hide_self_hosted(_: Context, frame: ControlFrame) -> Object {
    if frame.env().has(frame_flag::C_FRAME) {
        frame.set_iseq(Iseq::NONE);
    }
    Object::UNDEF
}
