//! Arithmetic on unboxed fixnums and Floats, and the guards that keep it exact.

use crate::frontend::graph::Graph;
use crate::ir::{Compare, ExitReason, Field, FloatUnary, IntOp, Op, Repr, Value};
use crate::object::{FIXNUM_MAX, FIXNUM_MIN};
use crate::types::{Kinds, Range, Type};

impl Graph<'_> {
    /// The double for `value`, which is guarded to be a fixnum or a Float and is predicted to have the kinds `likely`.
    pub fn convert_to_float(&mut self, value: Value, likely: Kinds) -> Value {
        let from_float = |graph: &mut Self| {
            graph.guard_kind(value, Kinds::FLOAT);
            graph.unbox_float(value)
        };
        if !likely.contains(Kinds::FIXNUM) {
            return from_float(self);
        }
        let is_fixnum = self.emit_has_kind(value, Kinds::FIXNUM);
        let from_fixnum = |graph: &mut Self| {
            let integer = graph.unbox_int(value);
            graph.emit(Op::IntToFloat, &[integer])
        };
        self.emit_if_else(is_fixnum, from_fixnum, from_float)
    }

    #[track_caller]
    pub fn guard_within(&mut self, integer: Value, min: i64, max: i64) {
        let is_within = self.emit(Op::Within(Range::new(min, max)), &[integer]);
        self.guard_or_fallback(is_within, ExitReason::Overflow);
    }

    pub fn guard_floats(&mut self, compare: Compare, left: Value, right: Value) {
        let holds = self.emit(Op::FloatCompare(compare), &[left, right]);
        self.guard_or_fallback(holds, ExitReason::Overflow);
    }

    pub fn guard_magnitude_below(&mut self, float: Value, limit: f64) {
        let (size, limit) = (self.emit(Op::FloatUnary(FloatUnary::Abs), &[float]), self.const_float(limit));
        self.guard_floats(Compare::Less, size, limit);
    }

    pub fn guard_not_nan(&mut self, float: Value) {
        self.guard_floats(Compare::Equal, float, float);
    }

    /// `op` on two unboxed fixnums. The result is guarded to be a fixnum, and boxed.
    pub fn emit_fixnum_op(&mut self, op: IntOp, left: Value, right: Value) -> Value {
        match op {
            IntOp::Mul => self.guard_product_fits(left, right),
            IntOp::Div | IntOp::Mod => {
                let is_zero = self.emit_equals(right, 0);
                let is_nonzero = self.emit_not(is_zero);
                self.guard_or_fallback(is_nonzero, ExitReason::Overflow);
            }
            IntOp::Shr => self.guard_within(right, 0, 63),
            IntOp::Shl => {
                self.guard_within(right, 0, 61);
                let one = self.const_int(1);
                let factor = self.emit(Op::IntOp(IntOp::Shl), &[one, right]);
                self.guard_product_fits(left, factor);
            }
            IntOp::Add | IntOp::Sub | IntOp::And | IntOp::Or | IntOp::Xor => {}
        }
        let result = self.emit(Op::IntOp(op), &[left, right]);
        self.guard_within(result, FIXNUM_MIN, FIXNUM_MAX);
        self.box_int(result)
    }

    fn guard_product_fits(&mut self, left: Value, right: Value) {
        let constant_factor = |a: Value, b: Value| Some((a, self.function.as_int(b).filter(|factor| *factor > 0)?));
        match constant_factor(left, right).or_else(|| constant_factor(right, left)) {
            // Bounding the operand is one comparison, and gives the product a range.
            Some((operand, factor)) => self.guard_within(operand, FIXNUM_MIN / factor, FIXNUM_MAX / factor),
            None => {
                let fits = self.emit(Op::ProductFits, &[left, right]);
                self.guard_or_fallback(fits, ExitReason::Overflow);
            }
        }
    }

    pub fn select_integer(&mut self, best: Value, other: Value, largest: bool) -> Value {
        let is_better = if largest {
            self.emit_compare(Compare::Less, best, other)
        } else {
            self.emit_compare(Compare::Less, other, best)
        };
        self.emit(Op::Select(Repr::Int), &[is_better, other, best])
    }

    pub fn select_float(&mut self, best: Value, other: Value, largest: bool) -> Value {
        let floats = if largest { [best, other] } else { [other, best] }.map(|it| self.unbox_float(it));
        floats.iter().for_each(|float| self.guard_not_nan(*float));
        let is_better = self.emit(Op::FloatCompare(Compare::Less), &floats);
        self.emit_if_else(is_better, |_| other, |_| best)
    }

    /// The integer after the last one of `range`, whose ends are fixnums.
    pub fn emit_range_limit(&mut self, range: Value) -> Value {
        let (end, flags) = (self.emit_load(Field::RangePart(1), range), self.emit_load(Field::RangeFlags, range));
        let (end, is_inclusive) =
            (self.unbox_int(end), self.emit_has_bits(flags, self.flags.exclusive_range.into(), 0));
        let past_end = self.emit_int_op(IntOp::Add, end, 1);
        let limit = self.emit(Op::Select(Repr::Int), &[is_inclusive, past_end, end]);
        if self.function.insts[limit].op == Op::Select(Repr::Int) {
            self.refine_type(limit, Type::raw(Range::new(Range::FIXNUM.min, Range::FIXNUM.max + 1)));
        }
        limit
    }
}
