//! Integer and floating-point arithmetic, and comparisons.

use crate::Lowering;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self, InstBuilder, types};
use tancho_hir::ir::{Compare, FloatOp, FloatUnary, Inst, IntOp, Op};

impl Lowering<'_> {
    pub fn lower_int_op(&mut self, op: IntOp, inst: &Inst) -> ir::Value {
        let [left, right] = self.args(inst);
        let ins = self.b.ins();
        match op {
            IntOp::Add => ins.iadd(left, right),
            IntOp::Sub => ins.isub(left, right),
            IntOp::Mul => ins.imul(left, right),
            IntOp::And => ins.band(left, right),
            IntOp::Or => ins.bor(left, right),
            IntOp::Xor => ins.bxor(left, right),
            IntOp::Shl => ins.ishl(left, right),
            IntOp::Shr => ins.sshr(left, right),
            IntOp::Div => self.floored_quotient(inst, left, right),
            IntOp::Mod => {
                let quotient = self.floored_quotient(inst, left, right);
                let whole = self.b.ins().imul(quotient, right);
                self.b.ins().isub(left, whole)
            }
        }
    }

    pub fn lower_int_compare(&mut self, compare: Compare, inst: &Inst) -> ir::Value {
        let [left, right] = self.args(inst);
        let condition = match compare {
            Compare::Equal => IntCC::Equal,
            Compare::Less => IntCC::SignedLessThan,
            Compare::LessOrEqual => IntCC::SignedLessThanOrEqual,
            Compare::Below => IntCC::UnsignedLessThan,
        };
        self.b.ins().icmp(condition, left, right)
    }

    pub fn lower_product_fits(&mut self, inst: &Inst) -> ir::Value {
        let [left, right] = self.args(inst);
        let (_, overflows) = self.b.ins().smul_overflow(left, right);
        self.b.ins().icmp_imm_u(IntCC::Equal, overflows, 0)
    }

    fn floored_quotient(&mut self, inst: &Inst, dividend: ir::Value, divisor: ir::Value) -> ir::Value {
        let divisor_range = self.hir.range(inst.args[1]);
        if divisor_range.min < 0 {
            let truncated = self.b.ins().sdiv(dividend, divisor);
            let whole = self.b.ins().imul(truncated, divisor);
            let is_inexact = self.b.ins().icmp(IntCC::NotEqual, whole, dividend);
            let signs = self.b.ins().bxor(dividend, divisor);
            let step = self.b.ins().sshr_imm_u(signs, 63);
            let stepped = self.b.ins().iadd(truncated, step);
            return self.b.ins().select(is_inexact, stepped, truncated);
        }
        // For a positive divisor, flooring commutes with flipping every bit.
        let sign = (self.hir.range(inst.args[0]).min < 0).then(|| self.b.ins().sshr_imm_u(dividend, 63));
        let magnitude = sign.map_or(dividend, |sign| self.b.ins().bxor(dividend, sign));
        let quotient = match divisor_range.single() {
            Some(divisor @ 3..) => {
                // A reciprocal rounded up is exact for every dividend below 2^62.
                let bits = 64 - (divisor - 1).leading_zeros();
                let reciprocal = self.word((1_u128 << (62 + bits)).div_ceil(divisor as u128) as u64);
                let product = self.b.ins().umulhi(magnitude, reciprocal);
                self.b.ins().ushr_imm_u(product, i64::from(bits - 2))
            }
            _ => self.b.ins().udiv(magnitude, divisor),
        };
        sign.map_or(quotient, |sign| self.b.ins().bxor(quotient, sign))
    }

    pub fn lower_float_op(&mut self, op: FloatOp, inst: &Inst) -> ir::Value {
        let [left, right] = self.args(inst);
        let is_nonzero = matches!(self.hir.insts[inst.args[1]].op, Op::Float(bits) if f64::from_bits(bits) != 0.0);
        match op {
            FloatOp::Add => self.b.ins().fadd(left, right),
            FloatOp::Sub => self.b.ins().fsub(left, right),
            FloatOp::Mul => self.b.ins().fmul(left, right),
            FloatOp::Div if is_nonzero => self.b.ins().fdiv(left, right),
            FloatOp::Div => self.divide_floats(left, right),
        }
    }

    pub fn lower_float_unary(&mut self, op: FloatUnary, inst: &Inst) -> ir::Value {
        let [float] = self.args(inst);
        match op {
            FloatUnary::Neg => self.b.ins().fneg(float),
            FloatUnary::Abs => self.b.ins().fabs(float),
            FloatUnary::Sqrt => self.b.ins().sqrt(float),
        }
    }

    pub fn lower_float_compare(&mut self, compare: Compare, inst: &Inst) -> ir::Value {
        let [left, right] = self.args(inst);
        let condition = match compare {
            Compare::Equal => FloatCC::Equal,
            Compare::Less | Compare::Below => FloatCC::LessThan,
            Compare::LessOrEqual => FloatCC::LessThanOrEqual,
        };
        self.b.ins().fcmp(condition, left, right)
    }

    /// Ruby's `0.0 / 0.0` is a positive NaN, whereas x86-64 gives a negative one.
    fn divide_floats(&mut self, dividend: ir::Value, divisor: ir::Value) -> ir::Value {
        let (is_nan, (done, result)) = (self.cold_block(), self.join_block(types::F64));
        let quotient = self.b.ins().fdiv(dividend, divisor);
        let is_unordered = self.b.ins().fcmp(FloatCC::Unordered, quotient, quotient);
        self.b.ins().brif(is_unordered, is_nan, &[], done, &[quotient.into()]);
        self.b.switch_to_block(is_nan);
        let (zero, nan) = (self.b.ins().f64const(0.0), self.b.ins().f64const(f64::NAN.abs()));
        let is_dividend_zero = self.b.ins().fcmp(FloatCC::Equal, dividend, zero);
        let is_divisor_zero = self.b.ins().fcmp(FloatCC::Equal, divisor, zero);
        let are_both_zero = self.b.ins().band(is_dividend_zero, is_divisor_zero);
        let nan = self.b.ins().select(are_both_zero, nan, quotient);
        self.jump_with(done, nan);
        self.b.switch_to_block(done);
        result
    }
}
