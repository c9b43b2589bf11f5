//! Replaces `__method__` and `__callee__`, the only methods that could tell Enumerable's from self-hosted builtins.
//!
//! Enumerable yields from a block of its own, written in C. A self-hosted builtin has no frame for that, so a method
//! that a `&:name` block calls would find `each` for its caller.

use crate::self_hosted::{is_stub_frame, runs_self_hosted};
use tancho_cruby::*;
use tancho_hir::Object;

pub fn get_method_name() -> Object {
    find_calling_method().map_or(Object::NIL, |method| rb_id2sym(method.original_name()))
}

pub fn get_callee_name() -> Object {
    find_calling_method().map_or(Object::NIL, |method| rb_id2sym(method.called_name()))
}

fn find_calling_method() -> Option<MethodEntry> {
    let caller = Context::current().frame().caller();
    let is_under_stub = runs_self_hosted(caller) && is_stub_frame(caller.caller());
    if is_under_stub { caller.caller() } else { caller }.method_entry()
}
