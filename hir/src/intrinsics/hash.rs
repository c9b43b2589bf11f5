//! Hash.

use super::keys::emit_key_code;
use super::{box_is_empty, box_size};
use crate::bytecode::CallFlags;
use crate::frontend::{Call, Graph};
use crate::helper::Helper;
use crate::host::WellKnown;
use crate::ir::{ExitReason, Op, Repr, Value};
use crate::object::Object;
use crate::types::Kinds;

pub fn emit_size(graph: &mut Graph, call: &Call) -> Option<Value> {
    let size = graph.emit_helper(Helper::HashSize, &[call.receiver]);
    box_size(graph, size)
}

pub fn emit_is_empty(graph: &mut Graph, call: &Call) -> Option<Value> {
    let size = graph.emit_helper(Helper::HashSize, &[call.receiver]);
    box_is_empty(graph, size)
}

/// The value under the first argument, if the receiver is a virtual object that has that key.
pub fn find_known_value(graph: &mut Graph, call: &Call) -> Option<Value> {
    let key = graph.as_object(call.argument(0)).filter(|key| key.is_static_symbol())?;
    graph.known_pairs(call.receiver)?.into_iter().find(|(name, _)| *name == key).map(|(_, value)| value)
}

pub fn emit_get(graph: &mut Graph, call: &Call) -> Option<Value> {
    let code = emit_key_code(graph, call)?;
    let key = graph.get_read_only_operand(call.argument(0));
    Some(graph.emit_try_helper(Helper::HashTryGet, &[call.receiver, key, code]))
}

/// `[]`. Once [`emit_get`] has failed, which is most often for a default proc, an absent key calls the VM.
pub fn emit_get_or_default(graph: &mut Graph, call: &Call) -> Option<Value> {
    // Only the operator's instruction runs the proc with no frame of `[]` under it.
    let is_operator =
        call.site.flags.contains(CallFlags::OPERATOR) && call.class.class == graph.well_known(WellKnown::Hash);
    if !is_operator || !graph.has_failed(ExitReason::Uncommon) {
        return emit_get(graph, call);
    }
    return_if_key_exists(graph, call)?;
    Some(graph.return_helper_call(Helper::HashDefault, call.operand_count()))
}

/// `[]` of a Hash whose `default` may have been overridden. The method is called as usual for an absent key.
pub fn return_present_value(graph: &mut Graph, call: &Call) -> Option<Value> {
    return_if_key_exists(graph, call).and(None)
}

pub fn emit_store(graph: &mut Graph, call: &Call) -> Option<Value> {
    let code = emit_key_code(graph, call)?;
    graph.emit_try_helper(Helper::HashTrySet, &[call.receiver, call.argument(0), code, call.argument(1)]);
    Some(call.argument(1))
}

pub fn emit_has_key(graph: &mut Graph, call: &Call) -> Option<Value> {
    if find_known_value(graph, call).is_some() {
        return Some(graph.const_object(Object::TRUE));
    }
    let (_, exists) = emit_lookup(graph, call)?;
    Some(graph.box_bool(exists))
}

pub fn emit_fetch(graph: &mut Graph, call: &Call) -> Option<Value> {
    if let Some(value) = find_known_value(graph, call) {
        return Some(value);
    }
    let (value, exists) = emit_lookup(graph, call)?;
    if let Some(&default) = call.arguments.positional.get(1) {
        return Some(graph.emit(Op::Select(Repr::Object), &[exists, value, default]));
    }
    graph.guard_or_fallback(exists, ExitReason::Uncommon);
    Some(value)
}

/// Finishes `call` with the value under its first argument. The current state continues where that key is absent.
pub fn return_if_key_exists(graph: &mut Graph, call: &Call) -> Option<()> {
    if call.class.kinds != Kinds::HASH {
        return None;
    }
    let (value, exists) = emit_lookup(graph, call)?;
    graph.return_if(exists, call.operand_count(), value);
    Some(())
}

/// The value under the first argument of `call`, and whether there is one.
fn emit_lookup(graph: &mut Graph, call: &Call) -> Option<(Value, Value)> {
    let code = emit_key_code(graph, call)?;
    let key = graph.get_read_only_operand(call.argument(0));
    Some(emit_hash_lookup(graph, call.receiver, key, code))
}

/// The value under `key` in `hash`, and whether there is one. `code` is as for [`Helper::HashFind`].
#[track_caller]
pub fn emit_hash_lookup(graph: &mut Graph, hash: Value, key: Value, code: Value) -> (Value, Value) {
    // No program can get a reference to this object, so no Hash has it as a value.
    let sentinel = graph.well_known(WellKnown::BlockProxy);
    let args = [hash, key, code, graph.const_object(sentinel)];
    let value = graph.emit_helper(Helper::HashFind, &args);
    let needs_vm = graph.emit_is_object(value, sentinel);
    let is_decided = graph.emit_not(needs_vm);
    graph.guard_or_fallback(is_decided, ExitReason::Uncommon);
    (value, graph.emit_has_kind(value, Kinds::ANY))
}

/// The builtins of `select` and `reject` delete at the end, which only an `eql?` could tell.
pub fn guard_primitive_keys(graph: &mut Graph, call: &mut Call) -> Option<()> {
    graph.emit_try_helper(Helper::HashTryPrimitiveKeys, &[call.receiver]);
    Some(())
}
