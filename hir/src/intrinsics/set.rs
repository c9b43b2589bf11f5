//! Set.

use super::keys::emit_key_code;
use super::{box_is_empty, box_size};
use crate::frontend::{Call, Graph};
use crate::helper::Helper;
use crate::ir::Value;

pub fn emit_size(graph: &mut Graph, call: &Call) -> Option<Value> {
    let size = graph.emit_helper(Helper::SetSize, &[call.receiver]);
    box_size(graph, size)
}

pub fn emit_is_empty(graph: &mut Graph, call: &Call) -> Option<Value> {
    let size = graph.emit_helper(Helper::SetSize, &[call.receiver]);
    box_is_empty(graph, size)
}

pub fn emit_include(graph: &mut Graph, call: &Call) -> Option<Value> {
    let code = emit_key_code(graph, call)?;
    let element = graph.get_read_only_operand(call.argument(0));
    Some(graph.emit_try_helper(Helper::SetTryInclude, &[call.receiver, element, code]))
}

pub fn emit_add_if_absent(graph: &mut Graph, call: &Call) -> Option<Value> {
    let code = emit_key_code(graph, call)?;
    Some(graph.emit_try_helper(Helper::SetTryAdd, &[call.receiver, call.argument(0), code]))
}

pub fn emit_add(graph: &mut Graph, call: &Call) -> Option<Value> {
    emit_add_if_absent(graph, call).map(|_| call.receiver)
}
