//! String.

use super::Conversion;
use super::{box_is_empty, box_size};
use crate::frontend::{Call, Graph};
use crate::helper::Helper;
use crate::host::WellKnown;
use crate::ir::{Compare, ExitReason, Field, Op, Value};
use crate::object::Object;
use crate::types::{Kinds, Type};

pub fn emit_bytesize(graph: &mut Graph, call: &Call) -> Option<Value> {
    let length = graph.emit_load(Field::StringLength, call.receiver);
    box_size(graph, length)
}

pub fn emit_is_empty(graph: &mut Graph, call: &Call) -> Option<Value> {
    let length = graph.emit_load(Field::StringLength, call.receiver);
    box_is_empty(graph, length)
}

pub fn emit_to_s(graph: &mut Graph, call: &Call) -> Option<Value> {
    (call.class.class == graph.well_known(WellKnown::String)).then_some(call.receiver)
}

pub fn emit_getbyte(graph: &mut Graph, call: &Call) -> Option<Value> {
    let index = graph.guard_fixnum_argument(call, 0)?;
    let length = graph.emit_load(Field::StringLength, call.receiver);
    let exists = graph.emit_compare(Compare::Below, index, length);
    if !graph.has_failed(ExitReason::Bounds) {
        graph.guard_or_exit(exists, ExitReason::Bounds);
    }
    let load_byte = |graph: &mut Graph| {
        let byte = graph.emit(Op::LoadByte, &[call.receiver, index]);
        graph.box_int(byte)
    };
    Some(graph.emit_if_else(exists, load_byte, |graph| {
        let is_past_end = graph.emit_compare(Compare::LessOrEqual, length, index);
        graph.guard_or_fallback(is_past_end, ExitReason::Uncommon);
        graph.const_object(Object::NIL)
    }))
}

pub fn emit_setbyte(graph: &mut Graph, call: &Call) -> Option<Value> {
    let args = [call.receiver, graph.guard_fixnum_argument(call, 0)?, graph.guard_fixnum_argument(call, 1)?];
    graph.emit_try_helper(Helper::StringTrySetByte, &args);
    Some(call.argument(1))
}

pub fn emit_equal(graph: &mut Graph, call: &Call) -> Option<Value> {
    let (string, other, likely) = (call.receiver, call.argument(0), graph.predict_argument(call, 0));
    let mut never_equal = Kinds::empty();
    for (kinds, class) in [(Kinds::NIL, WellKnown::NilClass), (Kinds::SYMBOL, WellKnown::Symbol)] {
        if likely.intersects(kinds) && graph.lacks_conversion(graph.well_known(class), Conversion::String) {
            never_equal |= kinds;
        }
    }
    graph.guard_argument(call, 0, Kinds::STRING | never_equal)?;
    let is_string = graph.emit_has_kind(other, Kinds::STRING);
    let compare = |graph: &mut Graph| match graph.emit_character_equals(string, other) {
        Some(is_equal) => graph.box_bool(is_equal),
        None => {
            let args = [graph.get_read_only_operand(string), graph.get_read_only_operand(other)];
            graph.emit_helper(Helper::StringEqual, &args)
        }
    };
    Some(graph.emit_if_else(is_string, compare, |graph| graph.const_object(Object::FALSE)))
}

pub fn emit_append(graph: &mut Graph, call: &Call) -> Option<Value> {
    if !(Kinds::STRING | Kinds::FIXNUM).contains(graph.predict_argument(call, 0)) {
        return None;
    }
    let suffix = match graph.known_byte(call.argument(0)) {
        Some(byte) => graph.box_int(byte),
        None => graph.get_read_only_operand(call.argument(0)),
    };
    graph.emit_try_helper(Helper::StringTryAppend, &[call.receiver, suffix]);
    Some(call.receiver)
}

pub fn emit_character(graph: &mut Graph, call: &Call) -> Option<Value> {
    if graph.predict_argument(call, 0) != Kinds::FIXNUM {
        return None;
    }
    let index = graph.guard_fixnum_argument(call, 0)?;
    Some(graph.emit_character(call.receiver, index))
}

pub fn emit_add(graph: &mut Graph, call: &Call) -> Option<Value> {
    let other = graph.guard_argument(call, 0, Kinds::STRING)?;
    let args = [graph.get_read_only_operand(call.receiver), graph.get_read_only_operand(other)];
    Some(graph.emit_try_helper(Helper::StringTryAdd, &args))
}

/// `split` or `join`, whose `helper` takes the separator, or nil if the call has none.
pub fn emit_with_separator(graph: &mut Graph, call: &Call, helper: Helper) -> Option<Value> {
    let separator = match call.arguments.positional.is_empty() {
        true => graph.const_object(Object::NIL),
        false => graph.guard_argument(call, 0, Kinds::STRING).map(|string| graph.get_read_only_operand(string))?,
    };
    Some(graph.emit_try_helper(helper, &[call.receiver, separator]))
}

pub fn emit_ord(graph: &mut Graph, call: &Call) -> Option<Value> {
    if let Some(byte) = graph.known_byte(call.receiver) {
        return Some(graph.box_int(byte));
    }
    let code = graph.emit_try_helper(Helper::StringTryOrd, &[call.receiver]);
    Some(graph.refine_type(code, Type::of(Kinds::FIXNUM | Kinds::UNDEF)))
}
