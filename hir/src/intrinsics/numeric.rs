//! Integer, for fixnums, and Float.

use crate::frontend::{Call, Graph};
use crate::helper::Helper;
use crate::ir::{Compare, ExitReason, FloatOp, FloatUnary, IntOp, Op, Repr, Value};
use crate::object::{FIXNUM_MAX, Object};
use crate::types::{Kinds, Range, Type};

/// Integers up to this magnitude are doubles exactly.
const EXACT_IN_DOUBLE: i64 = 1 << 53;

/// An unboxed number.
#[derive(Clone, Copy)]
enum Number {
    Int(Value),
    Float(Value),
}

/// A comparison operator, as a [`Compare`] and whether that takes its operands in reverse.
#[derive(Clone, Copy)]
pub struct Comparison(Compare, bool);

pub const EQUAL: Comparison = Comparison(Compare::Equal, false);
pub const LESS: Comparison = Comparison(Compare::Less, false);
pub const LESS_OR_EQUAL: Comparison = Comparison(Compare::LessOrEqual, false);
pub const GREATER: Comparison = Comparison(Compare::Less, true);
pub const GREATER_OR_EQUAL: Comparison = Comparison(Compare::LessOrEqual, true);

/// How a Float becomes an Integer.
#[derive(Clone, Copy)]
pub enum Rounding {
    TowardZero,
    Down,
    Up,
    HalfAwayFromZero,
}

fn unbox_receiver(graph: &mut Graph, call: &Call) -> Number {
    match call.class.kinds {
        Kinds::FIXNUM => Number::Int(graph.unbox_int(call.receiver)),
        _ => Number::Float(graph.unbox_float(call.receiver)),
    }
}

fn to_float(graph: &mut Graph, number: Number) -> Value {
    match number {
        Number::Int(integer) => graph.emit(Op::IntToFloat, &[integer]),
        Number::Float(float) => float,
    }
}

/// Runs `emit` on the receiver and the first argument. That is a fixnum, a Float, or each if it has been both.
fn emit_for_operands(
    graph: &mut Graph,
    call: &Call,
    emit: impl Fn(&mut Graph, Number, Number) -> Value,
) -> Option<Value> {
    let (receiver, argument, likely) = (unbox_receiver(graph, call), call.argument(0), graph.predict_argument(call, 0));
    let as_fixnum = |graph: &mut Graph| {
        graph.guard_kind(argument, Kinds::FIXNUM);
        let number = Number::Int(graph.unbox_int(argument));
        emit(graph, receiver, number)
    };
    let as_float = |graph: &mut Graph| {
        graph.guard_kind(argument, Kinds::FLOAT);
        let number = Number::Float(graph.unbox_float(argument));
        emit(graph, receiver, number)
    };
    Some(match (likely.contains(Kinds::FIXNUM), likely.intersects(Kinds::FLOAT)) {
        (true, true) => {
            let is_fixnum = graph.emit_has_kind(argument, Kinds::FIXNUM);
            graph.emit_if_else(is_fixnum, as_fixnum, as_float)
        }
        (true, false) => as_fixnum(graph),
        (false, true) => as_float(graph),
        (false, false) => return None,
    })
}

/// `+`, `-`, `*`, `/` or `%` on any mix of fixnums and Floats.
pub fn emit_arithmetic(graph: &mut Graph, call: &Call, op: IntOp) -> Option<Value> {
    emit_for_operands(graph, call, |graph, left, right| {
        if let (Number::Int(left), Number::Int(right)) = (left, right) {
            return graph.emit_fixnum_op(op, left, right);
        }
        let args = [to_float(graph, left), to_float(graph, right)];
        let result = match op {
            IntOp::Add => graph.emit(Op::FloatOp(FloatOp::Add), &args),
            IntOp::Sub => graph.emit(Op::FloatOp(FloatOp::Sub), &args),
            IntOp::Mul => graph.emit(Op::FloatOp(FloatOp::Mul), &args),
            IntOp::Div => graph.emit(Op::FloatOp(FloatOp::Div), &args),
            IntOp::Mod => {
                let (zero, magnitude) =
                    (graph.const_float(0.0), graph.emit(Op::FloatUnary(FloatUnary::Abs), &args[1..]));
                graph.guard_floats(Compare::Less, zero, magnitude);
                graph.emit_helper(Helper::FloatMod, &args)
            }
            _ => unreachable!("Floats have no {op:?}"),
        };
        graph.box_float(result)
    })
}

fn emit_condition(
    graph: &mut Graph,
    Comparison(compare, is_reversed): Comparison,
    left: Number,
    right: Number,
) -> Value {
    let operands = if is_reversed { [right, left] } else { [left, right] };
    if let [Number::Int(left), Number::Int(right)] = operands {
        return graph.emit_compare(compare, left, right);
    }
    let args = operands.map(|number| {
        if let Number::Int(integer) = number {
            graph.guard_within(integer, -EXACT_IN_DOUBLE, EXACT_IN_DOUBLE);
        }
        to_float(graph, number)
    });
    graph.emit(Op::FloatCompare(compare), &args)
}

pub fn emit_comparison(graph: &mut Graph, call: &Call, comparison: Comparison) -> Option<Value> {
    let likely = graph.predict_argument(call, 0);
    // For these, the other operand's `==` decides.
    let non_numeric = Kinds::IMMEDIATE - Kinds::FIXNUM - Kinds::FLONUM;
    if comparison.0 == Compare::Equal && likely.intersects(non_numeric) && likely != Kinds::ANY {
        return None;
    }
    emit_for_operands(graph, call, |graph, left, right| {
        let condition = emit_condition(graph, comparison, left, right);
        graph.box_bool(condition)
    })
}

pub fn emit_comparison_with_zero(graph: &mut Graph, call: &Call, comparison: Comparison) -> Option<Value> {
    let receiver = unbox_receiver(graph, call);
    let zero = match receiver {
        Number::Int(_) => Number::Int(graph.const_int(0)),
        Number::Float(_) => Number::Float(graph.const_float(0.0)),
    };
    let condition = emit_condition(graph, comparison, receiver, zero);
    Some(graph.box_bool(condition))
}

pub fn emit_three_way_comparison(graph: &mut Graph, call: &Call) -> Option<Value> {
    emit_for_operands(graph, call, |graph, left, right| {
        for number in [left, right] {
            if let Number::Float(float) = number {
                graph.guard_not_nan(float);
            }
        }
        let [is_less, is_greater] = [LESS, GREATER].map(|comparison| emit_condition(graph, comparison, left, right));
        let [minus_one, zero, one] = [-1, 0, 1].map(|it| graph.const_int(it));
        let unless_less = graph.emit(Op::Select(Repr::Int), &[is_greater, one, zero]);
        let order = graph.emit(Op::Select(Repr::Int), &[is_less, minus_one, unless_less]);
        graph.box_int(order)
    })
}

pub fn emit_to_f(graph: &mut Graph, call: &Call) -> Option<Value> {
    let receiver = unbox_receiver(graph, call);
    let float = to_float(graph, receiver);
    Some(graph.box_float(float))
}

/// An operator that takes only a fixnum.
pub fn emit_fixnum_op(graph: &mut Graph, call: &Call, op: IntOp) -> Option<Value> {
    let (left, right) = (graph.unbox_int(call.receiver), graph.guard_fixnum_argument(call, 0)?);
    Some(graph.emit_fixnum_op(op, left, right))
}

pub fn emit_op_with_constant(graph: &mut Graph, call: &Call, op: IntOp, constant: i64) -> Option<Value> {
    let (left, right) = (graph.unbox_int(call.receiver), graph.const_int(constant));
    Some(graph.emit_fixnum_op(op, left, right))
}

pub fn emit_fixnum_negation(graph: &mut Graph, call: &Call) -> Option<Value> {
    let (zero, integer) = (graph.const_int(0), graph.unbox_int(call.receiver));
    Some(graph.emit_fixnum_op(IntOp::Sub, zero, integer))
}

pub fn emit_fixnum_abs(graph: &mut Graph, call: &Call) -> Option<Value> {
    let (zero, integer) = (graph.const_int(0), graph.unbox_int(call.receiver));
    let is_negative = graph.emit_compare(Compare::Less, integer, zero);
    let negated = graph.emit(Op::IntOp(IntOp::Sub), &[zero, integer]);
    let magnitude = graph.emit(Op::Select(Repr::Int), &[is_negative, negated, integer]);
    graph.guard_within(magnitude, 0, FIXNUM_MAX);
    Some(graph.box_int(magnitude))
}

pub fn emit_bit_length(graph: &mut Graph, call: &Call) -> Option<Value> {
    let (integer, sign_shift, width) = (graph.unbox_int(call.receiver), graph.const_int(63), graph.const_int(64));
    // A negative number has the length of its complement.
    let sign_mask = graph.emit(Op::IntOp(IntOp::Shr), &[integer, sign_shift]);
    let magnitude = graph.emit(Op::IntOp(IntOp::Xor), &[integer, sign_mask]);
    let zero_count = graph.emit(Op::LeadingZeros, &[magnitude]);
    let length = graph.emit(Op::IntOp(IntOp::Sub), &[width, zero_count]);
    Some(graph.box_int(length))
}

pub fn emit_has_parity(graph: &mut Graph, call: &Call, low_bit: i64) -> Option<Value> {
    let integer = graph.unbox_int(call.receiver);
    let has_parity = graph.emit_has_bits(integer, 1, low_bit);
    Some(graph.box_bool(has_parity))
}

pub fn emit_bit(graph: &mut Graph, call: &Call) -> Option<Value> {
    let shifted = emit_fixnum_op(graph, call, IntOp::Shr)?;
    let (shifted, one) = (graph.unbox_int(shifted), graph.const_int(1));
    Some(graph.emit_fixnum_op(IntOp::And, shifted, one))
}

pub fn emit_divmod(graph: &mut Graph, call: &Call) -> Option<Value> {
    let elements = [emit_fixnum_op(graph, call, IntOp::Div)?, emit_fixnum_op(graph, call, IntOp::Mod)?];
    Some(graph.new_array(&elements))
}

pub fn emit_fixnum_square(graph: &mut Graph, call: &Call) -> Option<Value> {
    if graph.as_object(call.argument(0)) != Some(Object::fixnum(2)) {
        return None;
    }
    let base = graph.unbox_int(call.receiver);
    Some(graph.emit_fixnum_op(IntOp::Mul, base, base))
}

/// Whether `low <= value <= high`, for unboxed fixnums.
pub fn emit_is_between(graph: &mut Graph, value: Value, low: Value, high: Value) -> Value {
    let is_above = graph.emit_compare(Compare::LessOrEqual, low, value);
    let args = [is_above, graph.emit_compare(Compare::LessOrEqual, value, high), graph.constant(Op::Bool(false))];
    let is_between = graph.emit(Op::Select(Repr::Bool), &args);
    graph.box_bool(is_between)
}

pub fn emit_between(graph: &mut Graph, call: &Call) -> Option<Value> {
    let (low, high) = (graph.guard_fixnum_argument(call, 0)?, graph.guard_fixnum_argument(call, 1)?);
    let value = graph.unbox_int(call.receiver);
    Some(emit_is_between(graph, value, low, high))
}

pub fn emit_clamp(graph: &mut Graph, call: &Call) -> Option<Value> {
    let (low, high) = (graph.guard_fixnum_argument(call, 0)?, graph.guard_fixnum_argument(call, 1)?);
    let is_ordered = graph.emit_compare(Compare::LessOrEqual, low, high);
    graph.guard_or_fallback(is_ordered, ExitReason::Uncommon);
    let value = graph.unbox_int(call.receiver);
    let raised = graph.select_integer(value, low, true);
    let clamped = graph.select_integer(raised, high, false);
    Some(graph.box_int(clamped))
}

pub fn emit_float_unary(graph: &mut Graph, call: &Call, op: FloatUnary) -> Option<Value> {
    let float = graph.unbox_float(call.receiver);
    let result = graph.emit(Op::FloatUnary(op), &[float]);
    Some(graph.box_float(result))
}

pub fn emit_is_nan(graph: &mut Graph, call: &Call) -> Option<Value> {
    let float = graph.unbox_float(call.receiver);
    let is_ordered = graph.emit(Op::FloatCompare(Compare::Equal), &[float, float]);
    let is_nan = graph.emit_not(is_ordered);
    Some(graph.box_bool(is_nan))
}

pub fn emit_round(graph: &mut Graph, call: &Call, rounding: Rounding) -> Option<Value> {
    let float = graph.unbox_float(call.receiver);
    graph.guard_magnitude_below(float, EXACT_IN_DOUBLE as f64);
    let truncated = graph.emit(Op::FloatToInt, &[float]);
    graph.refine_type(truncated, Type::raw(Range::new(-EXACT_IN_DOUBLE, EXACT_IN_DOUBLE)));
    let whole = graph.emit(Op::IntToFloat, &[truncated]);
    let mut step_if_less = |operands: [Value; 2], step| {
        let args = [
            graph.emit(Op::FloatCompare(Compare::Less), &operands),
            graph.emit_int_op(IntOp::Add, truncated, step),
            truncated,
        ];
        graph.emit(Op::Select(Repr::Int), &args)
    };
    let rounded = match rounding {
        Rounding::TowardZero => truncated,
        Rounding::Down => step_if_less([float, whole], -1),
        Rounding::Up => step_if_less([whole, float], 1),
        Rounding::HalfAwayFromZero => {
            let fraction = graph.emit(Op::FloatOp(FloatOp::Sub), &[float, whole]);
            let doubled = graph.emit(Op::FloatOp(FloatOp::Add), &[fraction, fraction]);
            let step = graph.emit(Op::FloatToInt, &[doubled]);
            graph.refine_type(step, Type::raw(Range::new(-1, 1)));
            graph.emit(Op::IntOp(IntOp::Add), &[truncated, step])
        }
    };
    Some(graph.box_int(rounded))
}

pub fn emit_float_power(graph: &mut Graph, call: &Call) -> Option<Value> {
    emit_for_operands(graph, call, |graph, base, exponent| {
        let base = to_float(graph, base);
        let call_pow = |graph: &mut Graph| {
            let exponent = to_float(graph, exponent);
            graph.emit_helper(Helper::Pow, &[base, exponent])
        };
        let result = match exponent {
            Number::Int(exponent) => {
                let is_square = graph.emit_equals(exponent, 2);
                graph.emit_if_else(is_square, |graph| graph.emit(Op::FloatOp(FloatOp::Mul), &[base, base]), call_pow)
            }
            Number::Float(_) => {
                // A negative base may give a Complex.
                let zero = graph.const_float(0.0);
                graph.guard_floats(Compare::LessOrEqual, zero, base);
                call_pow(graph)
            }
        };
        graph.box_float(result)
    })
}
