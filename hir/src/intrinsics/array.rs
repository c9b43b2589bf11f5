//! Array.

use super::{Intrinsic, box_is_empty, box_size};
use crate::frontend::MAX_NEW_ARRAY;
use crate::frontend::{Call, Graph};
use crate::helper::Helper;
use crate::host::WellKnown;
use crate::ir::{ExitReason, Op, Value};
use crate::object::Object;
use crate::types::Kinds;

pub fn emit_size(graph: &mut Graph, call: &Call) -> Option<Value> {
    let length = graph.emit(Op::ArrayLength, &[call.receiver]);
    box_size(graph, length)
}

pub fn emit_is_empty(graph: &mut Graph, call: &Call) -> Option<Value> {
    let length = graph.emit(Op::ArrayLength, &[call.receiver]);
    box_is_empty(graph, length)
}

pub fn emit_to_a(graph: &mut Graph, call: &Call) -> Option<Value> {
    (call.class.class == graph.well_known(WellKnown::Array)).then_some(call.receiver)
}

pub fn emit_entry_at(graph: &mut Graph, call: &Call, index: i64) -> Option<Value> {
    let index = graph.const_int(index);
    Some(emit_element_or_nil(graph, call.receiver, index))
}

pub fn emit_entry(graph: &mut Graph, call: &Call) -> Option<Value> {
    let index = graph.guard_fixnum_argument(call, 0)?;
    Some(emit_element_or_nil(graph, call.receiver, index))
}

fn emit_element_or_nil(graph: &mut Graph, array: Value, index: Value) -> Value {
    let (index, exists) = graph.resolve_index(array, index);
    if !graph.has_failed(ExitReason::Bounds) {
        graph.guard_or_exit(exists, ExitReason::Bounds);
    }
    graph.emit_if_else(exists, |graph| graph.emit_element(array, index), |graph| graph.const_object(Object::NIL))
}

pub fn emit_fetch(graph: &mut Graph, call: &Call) -> Option<Value> {
    let index = graph.guard_fixnum_argument(call, 0)?;
    let (index, exists) = graph.resolve_index(call.receiver, index);
    graph.guard_or_fallback(exists, ExitReason::Bounds);
    Some(graph.emit_element(call.receiver, index))
}

pub fn emit_store(graph: &mut Graph, call: &Call) -> Option<Value> {
    let index = graph.guard_fixnum_argument(call, 0)?;
    graph.store_element(call.receiver, index, call.argument(1));
    Some(call.argument(1))
}

pub fn emit_push(graph: &mut Graph, call: &Call) -> Option<Value> {
    graph.guard_unfrozen(call.receiver);
    graph.emit_helper(Helper::ArrayPush, &[call.receiver, call.argument(0)]);
    Some(call.receiver)
}

/// `index` or `count` with an argument, which `helper` compares with each element.
pub fn emit_search(graph: &mut Graph, call: &Call, helper: Helper) -> Option<Value> {
    let comparable = (Kinds::IMMEDIATE - Kinds::FLONUM) | Kinds::STRING | Kinds::ARRAY | Kinds::OBJECT | Kinds::MODULE;
    if !comparable.contains(graph.predict_argument(call, 0)) || !assume_builtin_equality(graph) {
        return None;
    }
    let args = [call.receiver, graph.get_read_only_operand(call.argument(0))];
    Some(graph.emit_try_helper(helper, &args))
}

pub fn emit_include(graph: &mut Graph, call: &Call) -> Option<Value> {
    let index = emit_search(graph, call, Helper::ArrayTryIndex)?;
    let is_included = graph.emit_has_kind(index, Kinds::FIXNUM);
    Some(graph.box_bool(is_included))
}

pub fn emit_equal(graph: &mut Graph, call: &Call) -> Option<Value> {
    let is_comparable = graph.predict_argument(call, 0) == Kinds::ARRAY && assume_builtin_equality(graph);
    is_comparable.then(|| graph.emit_try_helper(Helper::TryEqualParts, &[call.receiver, call.argument(0)]))
}

pub fn emit_sort_in_place(graph: &mut Graph, call: &Call) -> Option<Value> {
    graph.guard_unfrozen(call.receiver);
    graph.emit_try_helper(Helper::ArrayTrySort, &[call.receiver]);
    Some(call.receiver)
}

/// Whether `==` is builtin for each class that helpers compare without calling it.
pub fn assume_builtin_equality(graph: &mut Graph) -> bool {
    let methods = [
        (WellKnown::Integer, Intrinsic::IntegerEqual),
        (WellKnown::Symbol, Intrinsic::SymbolEqual),
        (WellKnown::String, Intrinsic::StringEqual),
        (WellKnown::Array, Intrinsic::ArrayEqual),
        (WellKnown::NilClass, Intrinsic::BasicObjectEqual),
        (WellKnown::TrueClass, Intrinsic::BasicObjectEqual),
        (WellKnown::FalseClass, Intrinsic::BasicObjectEqual),
    ];
    methods.into_iter().all(|(class, expected)| graph.assume_builtin_of(class, expected))
}

pub fn guard_unfrozen(graph: &mut Graph, call: &mut Call) -> Option<()> {
    graph.guard_unfrozen(call.receiver);
    Some(())
}

pub fn guard_new_size(graph: &mut Graph, call: &mut Call) -> Option<()> {
    let size = graph.unbox_int(call.argument(0));
    graph.guard_within(size, 0, MAX_NEW_ARRAY);
    Some(())
}
