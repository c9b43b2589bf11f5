//! Math.

use super::Intrinsic;
use crate::frontend::{Call, Graph};
use crate::helper::Helper;
use crate::host::WellKnown;
use crate::ir::{Compare, FloatOp, FloatUnary, Op, Value};
use crate::types::Kinds;

/// The arguments of `call` as unboxed Floats, if they are likely to be Floats or fixnums.
fn convert_arguments(graph: &mut Graph, call: &Call) -> Option<Vec<Value>> {
    let kinds: Vec<_> = (0..call.arguments.positional.len()).map(|index| graph.predict_argument(call, index)).collect();
    let are_convertible = kinds.iter().all(|kinds| match kinds.contains(Kinds::FIXNUM) {
        true => graph.assume_builtin_of(WellKnown::Integer, Intrinsic::IntegerToF),
        false => kinds.intersects(Kinds::FLOAT),
    });
    let arguments = call.arguments.positional.iter().zip(kinds);
    are_convertible.then(|| arguments.map(|(argument, kinds)| graph.convert_to_float(*argument, kinds)).collect())
}

fn emit_abs(graph: &mut Graph, float: Value) -> Value {
    graph.emit(Op::FloatUnary(FloatUnary::Abs), &[float])
}

fn emit_boxed_call(graph: &mut Graph, function: Helper, args: &[Value]) -> Option<Value> {
    let result = graph.emit_helper(function, args);
    Some(graph.box_float(result))
}

/// A `function` of the C library that Ruby calls for all arguments.
pub fn emit_function(graph: &mut Graph, call: &Call, function: Helper) -> Option<Value> {
    let args = convert_arguments(graph, call)?;
    emit_boxed_call(graph, function, &args)
}

pub fn emit_logarithm(graph: &mut Graph, call: &Call, function: Helper) -> Option<Value> {
    let (args, zero) = (convert_arguments(graph, call)?, graph.const_float(0.0));
    graph.guard_floats(Compare::Less, zero, args[0]);
    emit_boxed_call(graph, function, &args)
}

pub fn emit_sqrt(graph: &mut Graph, call: &Call) -> Option<Value> {
    let (args, zero) = (convert_arguments(graph, call)?, graph.const_float(0.0));
    graph.guard_floats(Compare::LessOrEqual, zero, args[0]);
    // The root of -0.0 is 0.0.
    let magnitude = emit_abs(graph, args[0]);
    let root = graph.emit(Op::FloatUnary(FloatUnary::Sqrt), &[magnitude]);
    Some(graph.box_float(root))
}

pub fn emit_atan2(graph: &mut Graph, call: &Call) -> Option<Value> {
    let (args, zero) = (convert_arguments(graph, call)?, graph.const_float(0.0));
    // Ruby has results of its own for two zeros and for two infinities.
    let magnitudes = [emit_abs(graph, args[0]), emit_abs(graph, args[1])];
    let sum = graph.emit(Op::FloatOp(FloatOp::Add), &magnitudes);
    graph.guard_floats(Compare::Less, zero, sum);
    graph.guard_magnitude_below(sum, f64::INFINITY);
    emit_boxed_call(graph, Helper::Atan2, &args)
}
