//! The rules of type inference: from operands to results, and from a condition back to its operands.

use crate::ir::{Compare, Function, IntOp, Op, Value};
use crate::object::Object;
use crate::types::{Kinds, Range, Type};

/// Where types are looked up at some point of a function.
pub trait Types {
    /// The type of `value` at that point.
    fn type_of(&self, function: &Function, value: Value) -> Type;
}

/// The type of the result of `op` on `args`. `declared` is its type whatever the operands are.
pub fn result_type(function: &Function, types: &impl Types, op: Op, args: &[Value], declared: Type) -> Type {
    let arg = |index: usize| types.type_of(function, args[index]);
    if (0..args.len()).any(|index| arg(index).is_empty()) {
        return Type::EMPTY;
    }
    let inferred = match op {
        Op::IntOp(op) => Type::raw(arithmetic_range(op, arg(0).range, arg(1).range)),
        Op::IntCompare(compare) if args[0] == args[1] => {
            Type::condition(Some(matches!(compare, Compare::Equal | Compare::LessOrEqual)))
        }
        Op::IntCompare(compare) => Type::condition(compare_ranges(compare, arg(0).range, arg(1).range)),
        Op::Within(range) => condition_type(range.contains(arg(0).range), range.intersect(arg(0).range).is_empty()),
        Op::ProductFits => {
            condition_type(arithmetic_range(IntOp::Mul, arg(0).range, arg(1).range) != Range::FULL, false)
        }
        Op::Not => Type::condition(arg(0).known_condition().map(|known| !known)),
        Op::Select(_) => arg(1).union(arg(2)),
        Op::BoxInt => Type::fixnum(arg(0).range),
        Op::UnboxInt => Type::raw(arg(0).range),
        Op::BoxBool => Type::of(match arg(0).known_condition() {
            Some(true) => Kinds::TRUE,
            Some(false) => Kinds::FALSE,
            None => Kinds::BOOLEAN,
        }),
        Op::ReboxFloat if arg(0).may_be(Kinds::FLONUM) => arg(0).union(Type::of(Kinds::FLOAT)),
        Op::ReboxFloat => arg(0),
        Op::HasKind(kinds) => condition_type(arg(0).is(kinds), !arg(0).may_be(kinds)),
        Op::HasClass(class, kind) => {
            condition_type(arg(0).class == Some(class), arg(0).intersect(Type::instance(kind, class)).is_empty())
        }
        Op::HasClassNow(_, kind) => condition_type(false, !arg(0).may_be(kind)),
        Op::Same => {
            let known = |index: usize| function.as_object(args[index]).or(arg(index).single_object());
            match known(0).zip(known(1)) {
                Some((left, right)) => Type::condition(Some(left == right)),
                None => condition_type(args[0] == args[1], !may_be_same(arg(0), arg(1))),
            }
        }
        _ => declared,
    };
    inferred.intersect(declared)
}

// The classes are left out: a literal's class is only relied on once an assumption has been made about it.
fn may_be_same(left: Type, right: Type) -> bool {
    !Type { class: None, ..left }.intersect(right).is_empty()
}

fn condition_type(always: bool, never: bool) -> Type {
    Type::condition((always || never).then_some(always))
}

fn compare_ranges(compare: Compare, left: Range, right: Range) -> Option<bool> {
    let (always, never) = match compare {
        Compare::Equal => (left.single().is_some() && left == right, left.intersect(right).is_empty()),
        Compare::Less => (left.max < right.min, left.min >= right.max),
        Compare::LessOrEqual => (left.max <= right.min, left.min > right.max),
        Compare::Below => (left.min >= 0 && left.max < right.min, left.max < 0 || left.min >= right.max),
    };
    (always || never).then_some(always)
}

fn arithmetic_range(op: IntOp, left: Range, right: Range) -> Range {
    let corners = |apply: &dyn Fn(i128, i128) -> i128, right: Range| {
        let all = [left.min, left.max].map(|l| [right.min, right.max].map(|r| apply(l.into(), r.into())));
        let all = all.as_flattened();
        Range::unless_wrapped(
            all.iter().copied().fold(i128::MAX, i128::min),
            all.iter().copied().fold(i128::MIN, i128::max),
        )
    };
    let floor_div = |l: i128, r: i128| if r > 0 { l.div_euclid(r) } else { (-l).div_euclid(-r) };
    // The smallest two's complement width that holds both operands.
    let bitwise = || {
        let magnitude = [left.min, left.max, right.min, right.max].iter().fold(0, |all, it| all | (it ^ (it >> 63)));
        let mask = if magnitude == 0 { 0 } else { i64::MAX >> (magnitude.leading_zeros() - 1) };
        Range::new(if left.min >= 0 && right.min >= 0 { 0 } else { !mask }, mask)
    };
    let exact = |apply: fn(i64, i64) -> i64| left.single().zip(right.single()).map(|(l, r)| apply(l, r));
    let exactly = |value: i64| Range::new(value, value);
    match op {
        IntOp::Add => corners(&|l, r| l + r, right),
        IntOp::Sub => corners(&|l, r| l - r, right),
        IntOp::Mul => corners(&|l, r| l * r, right),
        IntOp::Div if right.min > 0 || right.max < 0 => corners(&floor_div, right),
        IntOp::Div => {
            let magnitude = i128::from(left.min).abs().max(i128::from(left.max).abs());
            Range::unless_wrapped(-magnitude, magnitude)
        }
        IntOp::Mod => match left.single().zip(right.single()) {
            Some((l, r)) if r != 0 => exactly((i128::from(l) - floor_div(l.into(), r.into()) * i128::from(r)) as i64),
            _ => Range::new(right.min.saturating_add(1).min(0), right.max.saturating_sub(1).max(0)),
        },
        IntOp::And => exact(|l, r| l & r).map_or_else(
            || {
                [left, right]
                    .iter()
                    .filter(|it| it.min >= 0)
                    .fold(bitwise(), |all, it| all.intersect(Range::new(0, it.max)))
            },
            exactly,
        ),
        IntOp::Or => exact(|l, r| l | r).map_or_else(bitwise, exactly),
        IntOp::Xor => exact(|l, r| l ^ r).map_or_else(bitwise, exactly),
        IntOp::Shl | IntOp::Shr => {
            let shifts = Range::new(right.min.clamp(0, 63), right.max.clamp(0, 63));
            if op == IntOp::Shl { corners(&|l, r| l << r, shifts) } else { corners(&|l, r| l >> r, shifts) }
        }
    }
}

/// Adds to `narrowings` the types that values have where `condition` has `outcome`.
pub fn implications(
    function: &Function,
    types: &impl Types,
    condition: Value,
    outcome: bool,
    narrowings: &mut Vec<(Value, Type)>,
) {
    add_narrowing(function, condition, Type::condition(Some(outcome)), narrowings);
    let inst = &function.insts[condition];
    let arg = |index: usize| types.type_of(function, inst.args[index]);
    match (inst.op, outcome) {
        (Op::Not, _) => implications(function, types, inst.args[0], !outcome, narrowings),
        (Op::HasKind(kinds), true) => add_narrowing(function, inst.args[0], Type::of(kinds), narrowings),
        (Op::HasKind(kinds), false) => add_narrowing(function, inst.args[0], arg(0).without(kinds), narrowings),
        (Op::HasClass(class, kind), true) => {
            add_narrowing(function, inst.args[0], Type::instance(kind, class), narrowings)
        }
        (Op::HasClassNow(_, kind), true) => add_narrowing(function, inst.args[0], Type::of(kind), narrowings),
        (Op::Within(range), true) => add_narrowing(function, inst.args[0], Type::raw(range), narrowings),
        (Op::Same, true) => add_narrowing(function, inst.args[0], arg(1), narrowings),
        (Op::Same, false) if function.as_object(inst.args[1]) == Some(Object::UNDEF) => {
            add_narrowing(function, inst.args[0], Type::ANY, narrowings);
        }
        (Op::IntCompare(compare), _) => {
            let (left, right) = narrow_operands(compare, outcome, arg(0).range, arg(1).range);
            add_narrowing(function, inst.args[0], Type::raw(left), narrowings);
            add_narrowing(function, inst.args[1], Type::raw(right), narrowings);
        }
        _ => {}
    }
}

fn add_narrowing(function: &Function, value: Value, ty: Type, narrowings: &mut Vec<(Value, Type)>) {
    let inst = &function.insts[value];
    if inst.op.is_floating() {
        return;
    }
    narrowings.push((value, ty));
    if inst.op == Op::UnboxInt {
        add_narrowing(function, inst.args[0], Type::fixnum(ty.range), narrowings);
    }
}

fn narrow_operands(compare: Compare, outcome: bool, left: Range, right: Range) -> (Range, Range) {
    let ordered = |low: Range, high: Range, gap: i64| {
        (Range::new(i64::MIN, high.max.saturating_sub(gap)), Range::new(low.min.saturating_add(gap), i64::MAX))
    };
    let swap = |(a, b)| (b, a);
    let other_than = |range: Range, other: Range| match other.single() {
        Some(value) if value == range.min => Range::new(value.saturating_add(1), range.max),
        Some(value) if value == range.max => Range::new(range.min, value.saturating_sub(1)),
        _ => range,
    };
    match (compare, outcome) {
        (Compare::Equal, true) => (right, left),
        (Compare::Equal, false) => (other_than(left, right), other_than(right, left)),
        (Compare::Less, true) => ordered(left, right, 1),
        (Compare::Less, false) => swap(ordered(right, left, 0)),
        (Compare::LessOrEqual, true) => ordered(left, right, 0),
        (Compare::LessOrEqual, false) => swap(ordered(right, left, 1)),
        (Compare::Below, true) => {
            (Range::new(0, right.max.saturating_sub(1)), Range::new(left.min.max(0).saturating_add(1), i64::MAX))
        }
        (Compare::Below, false) => (left, right),
    }
}
