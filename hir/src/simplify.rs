//! Algebraic rewrites of single instructions, shared by the front end and the `fold` pass.

use crate::analysis::type_rules::Types;
use crate::ir::{Compare, FloatOp, Function, IntOp, Op, Operands, Repr, Value};
use crate::object::Object;
use crate::types::{Kinds, Type};

/// A cheaper form of an instruction.
pub enum Simplification {
    /// It is this value.
    Value(Value),
    /// It is this operation, which may itself have a cheaper form.
    Op(Op, Operands),
}

/// The constant that a value of type `ty` must be.
pub fn find_constant(function: &mut Function, repr: Repr, ty: Type) -> Option<Value> {
    let op = match repr {
        Repr::Object => Op::Const(ty.single_object()?),
        Repr::Int => Op::Int(ty.range.single()?),
        Repr::Bool => Op::Bool(ty.known_condition()?),
        Repr::Float | Repr::Void => return None,
    };
    Some(function.constant(op))
}

/// Finds a cheaper form of `op` on `args`.
pub fn simplify(function: &mut Function, types: &impl Types, op: Op, args: &[Value]) -> Option<Simplification> {
    let first = *args.first()?;
    let inner = function.insts[first].clone();
    let first_type = types.type_of(function, first);
    let value = |value: Value| Some(Simplification::Value(value));
    let rewrite = |op: Op, args: &[Value]| Some(Simplification::Op(op, args.into()));
    let float = |function: &mut Function, float: f64| value(function.constant(Op::Float(float.to_bits())));
    match (op, inner.op) {
        (Op::UnboxInt, Op::BoxInt) | (Op::BoxInt, Op::UnboxInt) | (Op::Not, Op::Not) => value(inner.args[0]),
        (Op::UnboxFloat | Op::UnboxAny, Op::BoxFloat) => value(inner.args[0]),
        (Op::UnboxFloat | Op::UnboxAny, Op::ReboxFloat) => value(inner.args[1]),
        (Op::UnboxAny, _) if first_type.is(Kinds::FLOAT) => rewrite(Op::UnboxFloat, args),
        (Op::UnboxAny, _) if !first_type.may_be(Kinds::FLOAT) => float(function, 0.0),
        (Op::UnboxFloat, Op::Const(object)) => float(function, object.as_flonum()?),
        (Op::BoxFloat, Op::Float(bits)) => value(function.constant(Op::Const(Object::flonum(f64::from_bits(bits))?))),
        (Op::ReboxFloat, _) if first_type.is(Kinds::FLONUM) => rewrite(Op::BoxFloat, &args[1..]),
        (Op::ReboxFloat, _) if !first_type.may_be(Kinds::FLONUM) => value(first),
        (Op::HasKind(kinds), Op::ReboxFloat) if kinds.contains(Kinds::FLOAT) || !kinds.intersects(Kinds::FLOAT) => {
            rewrite(op, &inner.args[..1])
        }
        (Op::HasKind(kinds), Op::BoxBool) => match kinds & Kinds::BOOLEAN {
            Kinds::TRUE => value(inner.args[0]),
            Kinds::FALSE => rewrite(Op::Not, &inner.args),
            _ => None,
        },
        (Op::Bits, Op::Const(object)) => value(function.constant(Op::Int(object.0 as i64))),
        (Op::IntToFloat, Op::Int(integer)) => float(function, integer as f64),
        (Op::Select(_), _) if args[1] == args[2] => value(args[1]),
        (Op::Select(_), _) => value(args[if first_type.known_condition()? { 1 } else { 2 }]),
        (Op::IntCompare(Compare::Below), _) if first_type.range.min >= 0 => {
            rewrite(Op::IntCompare(Compare::Less), args)
        }
        (Op::IntOp(op), _) => simplify_integer(function, types, op, args[0], args[1]),
        (Op::FloatCompare(compare), Op::Float(left)) => {
            let Op::Float(right) = function.insts[args[1]].op else { return None };
            let (left, right) = (f64::from_bits(left), f64::from_bits(right));
            let holds = match compare {
                Compare::Equal => left == right,
                Compare::Less | Compare::Below => left < right,
                Compare::LessOrEqual => left <= right,
            };
            value(function.constant(Op::Bool(holds)))
        }
        (Op::FloatOp(op), _) => {
            let Op::Float(right) = function.insts[args[1]].op else { return None };
            let right = f64::from_bits(right);
            if let Op::Float(left) = inner.op {
                let left = f64::from_bits(left);
                let result = match op {
                    FloatOp::Add => left + right,
                    FloatOp::Sub => left - right,
                    FloatOp::Mul => left * right,
                    FloatOp::Div => left / right,
                };
                // The sign of a NaN is up to the hardware.
                return if result.is_nan() { None } else { float(function, result) };
            }
            let has_exact_inverse = right.to_bits() << 12 == 0 && right.is_normal() && right.recip().is_normal();
            if op != FloatOp::Div || !has_exact_inverse {
                return None;
            }
            let inverse = function.constant(Op::Float(right.recip().to_bits()));
            rewrite(Op::FloatOp(FloatOp::Mul), &[first, inverse])
        }
        _ => None,
    }
}

fn simplify_integer(
    function: &mut Function,
    types: &impl Types,
    op: IntOp,
    left: Value,
    right: Value,
) -> Option<Simplification> {
    let commutes = matches!(op, IntOp::Add | IntOp::Mul | IntOp::And | IntOp::Or | IntOp::Xor);
    if commutes && function.as_int(left).is_some() && function.as_int(right).is_none() {
        return Some(Simplification::Op(Op::IntOp(op), [right, left][..].into()));
    }
    let constant = types.type_of(function, right).range.single()?;
    let range = types.type_of(function, left).range;
    let power = (constant > 0 && constant.count_ones() == 1).then(|| constant.trailing_zeros().into());
    let (op, operand) = match (op, constant, power) {
        (IntOp::Add | IntOp::Sub | IntOp::Or | IntOp::Xor | IntOp::Shl | IntOp::Shr, 0, _)
        | (IntOp::Mul | IntOp::Div, 1, _) => return Some(Simplification::Value(left)),
        (IntOp::And, 0.., _) if constant & constant.wrapping_add(1) == 0 && range.min >= 0 && range.max <= constant => {
            return Some(Simplification::Value(left));
        }
        (IntOp::Mul, _, Some(shift)) => (IntOp::Shl, shift),
        (IntOp::Div, _, Some(shift)) => (IntOp::Shr, shift),
        (IntOp::Mod, _, Some(_)) => (IntOp::And, constant - 1),
        _ => return None,
    };
    let operand = function.constant(Op::Int(operand));
    Some(Simplification::Op(Op::IntOp(op), [left, operand][..].into()))
}
