//! Calls of methods from the primitives of a self-hosted builtin.
//!
//! Backtraces leave out the cfuncs that an `<internal:` frame calls. So during a call, the frame has to be of the same
//! kind as that of the builtin method, which for Hashes, Sets and `times` it otherwise is not.

use super::{cleanup, frames};
use tancho_cruby::*;
use tancho_hir::Object;
use tancho_hir::ir::FrameKind;

/// Runs `call` while `frame` has the kind of the builtin method's frame.
pub fn call_as_builtin(frame: ControlFrame, mut call: impl FnMut() -> Object) -> Object {
    if cleanup::find_pending(frame).is_none() && frame.method_entry().and_then(MethodEntry::iseq).is_none() {
        return call();
    }
    toggle_kind(frame);
    call_with_ensure(&mut call, toggle_kind, frame)
}

extern "C" fn toggle_kind(frame: ControlFrame) -> Object {
    match frame.iseq().present() {
        Some(_) => frame.change_kind(FrameKind::C, Iseq::NONE),
        None => frame.change_kind(FrameKind::Method, frames::find_iseq_at(frame.pc())),
    }
    Object::NIL
}
