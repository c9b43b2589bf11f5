//! Keeps nested interpreters away from the frames that a `return` in a block can leave.
//!
//! Compiled code calls an interpreted method by starting an interpreter, and flags the frame as its last. If a block
//! returns from a frame with that flag, a TracePoint gets nil for the value. So such a call is left to the interpreter
//! that is running already, at the cost of a side exit.
//!
//! The reverse holds under the cfunc frame of a self-hosted builtin. The VM ends a frame that lacks the flag with a
//! `break` to its caller, and skips cfunc frames when it looks for that. So there such a callee needs an interpreter of
//! its own, as it has under the real cfunc.

use crate::method_cache;
use crate::method_names::HasMethodName;
use crate::payload::HasPayload;
use tancho_cruby::*;
use tancho_hir::bytecode::ThrowKind;
use tancho_hir::intrinsics::Intrinsic;
use tancho_hir::{Id, Object};

/// Whether a frame of `iseq` could be ended by a `throw` instruction. A block can only be if it runs as a lambda.
#[inline]
pub fn is_return_target(iseq: Iseq, is_lambda: bool) -> bool {
    // Each literal block and each clause has an entry in the catch table.
    let may_be_target = if iseq.body().kind() == iseq_type::BLOCK { is_lambda } else { iseq.body().has_catch_table() };
    if !may_be_target {
        return false;
    }
    let is_target = || has_throw(iseq, iseq.body().kind() == iseq_type::BLOCK);
    iseq.try_ensure_payload().map_or_else(is_target, |payload| *payload.is_return_target.get_or_init(is_target))
}

/// The same for the frame that a call of `name` on `receiver` pushes.
pub fn is_call_return_target(receiver: Object, name: Id) -> bool {
    is_method_return_target(receiver, method_cache::find(receiver, name))
}

fn is_method_return_target(receiver: Object, method: MethodEntry) -> bool {
    let may_be_missing = method.method_type() == method_type::UNDEFINED || !method.is_public();
    may_be_missing
        && is_definition_return_target(receiver, method_cache::find(receiver, Intrinsic::BasicObjectMethodMissing.id()))
        || is_definition_return_target(receiver, method)
}

fn is_definition_return_target(receiver: Object, method: MethodEntry) -> bool {
    match method.method_type() {
        method_type::ALIAS => is_definition_return_target(receiver, rb_aliased_callable_method_entry(method)),
        method_type::OPTIMIZED if rb_obj_is_proc(receiver).is_truthy() => is_block_return_target(receiver),
        // The callee of these depends on the arguments or the cref.
        method_type::OPTIMIZED => {
            [Intrinsic::KernelSend.id(), Intrinsic::BasicObjectSend.id()].contains(&method.original_name())
        }
        method_type::REFINED | method_type::SUPERCLASS => true,
        _ => method.ruby_iseq().is_some_and(|iseq| is_return_target(iseq, true)),
    }
}

/// The same for the frame that a `yield` to `block_handler` pushes. A Symbol can call any method.
pub fn is_block_return_target(block_handler: Object) -> bool {
    match block_handler {
        symbol if symbol.is_symbol() => true,
        procedure if procedure.is_heap() => match CapturedBlock::from_proc(procedure) {
            Some((block, is_lambda)) => is_return_target(block.code(), is_lambda),
            None => CapturedBlock::is_symbol_proc(procedure),
        },
        _ => false,
    }
}

/// The same for the method that `super` reaches from `frame`.
pub fn is_super_return_target(frame: ControlFrame) -> bool {
    method_cache::find_super(frame).is_some_and(|method| is_method_return_target(frame.receiver(), method))
}

/// Has the interpreter run the call instruction of `frame` again, which has `operand_count` operands.
///
/// This stands in for the VM's functions that make a call, all of which start an interpreter.
pub fn rewind_call(frame: ControlFrame, operand_count: i64) -> Object {
    frame.move_pc(-1 - operand_count);
    Object::UNDEF
}

/// Whether `iseq` or an iseq inside it has a `return`, or a `break` if `counts_break`.
fn has_throw(iseq: Iseq, counts_break: bool) -> bool {
    let body = iseq.body();
    let leaves_frame = |kind: u64| kind == ThrowKind::Return as u64 || counts_break && kind == ThrowKind::Break as u64;
    let mut clauses =
        body.catch_entries().filter(|entry| matches!(entry.kind, catch_type::RESCUE | catch_type::ENSURE));
    clauses.any(|clause| has_throw(clause.iseq, counts_break))
        || body.instructions().any(|instruction| {
            instruction.opcode.name == "throw" && leaves_frame(instruction.operands().word(0))
                || instruction.literal_block().is_some_and(|block| has_throw(block, false))
        })
}
