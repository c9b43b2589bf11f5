//! Random numbers, drawn from the same generators in the same way, but with no frame.

use super::Conversion;
use super::Intrinsic;
use super::range::guard_fixnum_ends;
use crate::frontend::{Call, Graph};
use crate::helper::Helper;
use crate::host::WellKnown;
use crate::ir::{ExitReason, IntOp, Op, Value};
use crate::object::FIXNUM_MAX;
use crate::types::{Kinds, Range, Type};

pub fn emit_default_rand(graph: &mut Graph, call: &Call) -> Option<Value> {
    let generator = graph.const_object(graph.well_known(WellKnown::Random));
    emit_draw(graph, call, generator)
}

pub fn emit_rand(graph: &mut Graph, call: &Call) -> Option<Value> {
    (call.class.class == graph.well_known(WellKnown::Random)).then(|| emit_draw(graph, call, call.receiver))?
}

fn emit_draw(graph: &mut Graph, call: &Call, generator: Value) -> Option<Value> {
    let (first, count) = match call.arguments.positional.first() {
        None => {
            let fraction = graph.emit_helper(Helper::RandomFraction, &[generator]);
            return Some(graph.box_float(fraction));
        }
        Some(&range) if graph.predict_argument(call, 0) == Kinds::STRUCT => emit_span(graph, range)?,
        Some(_) => (graph.const_int(0), graph.guard_fixnum_argument(call, 0)?),
    };
    let is_positive = graph.emit(Op::Within(Range::new(1, FIXNUM_MAX)), &[count]);
    graph.guard_or_fallback(is_positive, ExitReason::Uncommon);
    let largest = graph.emit_int_op(IntOp::Sub, count, 1);
    let offset = graph.emit_helper(Helper::RandomUpTo, &[generator, largest]);
    graph.refine_type(offset, Type::raw(Range::new(0, graph.type_of(largest).range.max)));
    let number = graph.emit(Op::IntOp(IntOp::Add), &[first, offset]);
    Some(graph.box_int(number))
}

/// The first number of a `range` of fixnums, and how many it has.
fn emit_span(graph: &mut Graph, range: Value) -> Option<(Value, Value)> {
    let (class, integer) = (graph.known_class(range)?.class, graph.well_known(WellKnown::Integer));
    let is_builtin = class == graph.well_known(WellKnown::Range)
        && graph.lacks_conversion(class, Conversion::Integer)
        && graph.assume_builtin(integer, Intrinsic::IntegerSubtract)
        && graph.has_builtin_hooks(integer);
    let (first, limit) = is_builtin.then(|| guard_fixnum_ends(graph, range))?;
    Some((first, graph.emit(Op::IntOp(IntOp::Sub), &[limit, first])))
}
