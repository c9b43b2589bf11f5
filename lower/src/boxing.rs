//! Conversions between tagged Ruby values and machine integers, doubles and conditions.

use crate::{Lowering, WORD};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, types};
use tancho_hir::Object;
use tancho_hir::ir::{Inst, Op};
use tancho_hir::types::Kinds;

impl Lowering<'_> {
    pub fn lower_box_int(&mut self, inst: &Inst) -> ir::Value {
        let [integer] = self.args(inst);
        let doubled = self.b.ins().iadd(integer, integer);
        self.b.ins().iadd_imm_u(doubled, 1)
    }

    pub fn lower_box_bool(&mut self, inst: &Inst) -> ir::Value {
        let [condition] = self.args(inst);
        let (if_true, if_false) = (self.object(Object::TRUE), self.object(Object::FALSE));
        self.b.ins().select(condition, if_true, if_false)
    }

    pub fn lower_box_float(&mut self, inst: &Inst) -> ir::Value {
        let ([float], (done, result)) = (self.args(inst), self.join_block(WORD));
        self.box_float(float, done);
        self.b.switch_to_block(done);
        result
    }

    pub fn lower_rebox_float(&mut self, inst: &Inst) -> ir::Value {
        let ([original, float], (done, result)) = (self.args(inst), self.join_block(WORD));
        let (mismatch, boxing) = (self.flonum_mismatch(original), self.b.create_block());
        self.b.ins().brif(mismatch, done, &[original.into()], boxing, &[]);
        self.b.switch_to_block(boxing);
        self.box_float(float, done);
        self.b.switch_to_block(done);
        result
    }

    pub fn lower_unbox_float(&mut self, inst: &Inst) -> ir::Value {
        let ([object], (done, result)) = (self.args(inst), self.join_block(types::F64));
        self.unbox_float(object, inst.op == Op::UnboxAny, done);
        self.b.switch_to_block(done);
        result
    }

    fn box_float(&mut self, float: ir::Value, done: ir::Block) {
        let bits = self.b.ins().bitcast(WORD, MemFlagsData::new(), float);
        // A flonum's exponent starts with 011 or 100. The one double that would be tagged as zero is excluded.
        let exponent_first = self.b.ins().rotl_imm_u(bits, 4);
        let shifted = self.b.ins().iadd_imm_s(exponent_first, -3);
        let out_of_range = self.b.ins().band_imm_u(shifted, 6);
        let not_flonum = self.cold_block();
        self.continue_unless(out_of_range, not_flonum);
        self.continue_if(shifted, not_flonum);
        let rotated = self.b.ins().rotl_imm_u(bits, 3);
        let cleared = self.b.ins().band_imm_s(rotated, !3);
        let tagged = self.b.ins().bor_imm_u(cleared, 2);
        self.jump_with(done, tagged);

        self.b.switch_to_block(not_flonum);
        let (zero, on_heap) = (self.object(Object::FLONUM_ZERO), self.cold_block());
        self.b.ins().brif(bits, on_heap, &[], done, &[zero.into()]);
        self.b.switch_to_block(on_heap);
        let boxed = self.call_preserving(self.services.box_float, &[bits]);
        self.jump_with(done, boxed);
    }

    fn unbox_float(&mut self, value: ir::Value, may_be_other: bool, done: ir::Block) {
        let (not_flonum, zero) = (self.cold_block(), self.cold_block());
        let mismatch = self.flonum_mismatch(value);
        self.continue_unless(mismatch, not_flonum);
        let sign_last = self.b.ins().rotl_imm_u(value, 1);
        let is_zero = self.b.ins().icmp_imm_u(IntCC::Equal, sign_last, Object::FLONUM_ZERO.0.rotate_left(1) as i64);
        self.continue_unless(is_zero, zero);
        let borrow = self.b.ins().ushr_imm_u(value, 63);
        let rotated = self.b.ins().isub(value, borrow);
        let bits = self.b.ins().rotr_imm_u(rotated, 3);
        let float = self.b.ins().bitcast(types::F64, MemFlagsData::new(), bits);
        self.jump_with(done, float);

        self.b.switch_to_block(not_flonum);
        if may_be_other {
            let on_heap = self.cold_block();
            self.branch_on_kind(value, Kinds::ANY, Kinds::HEAP_FLOAT, on_heap, zero);
            self.b.switch_to_block(on_heap);
        }
        let float = self.b.ins().load(types::F64, crate::TRUSTED, value, self.layout.object_contents);
        self.jump_with(done, float);

        self.b.switch_to_block(zero);
        let float = self.b.ins().f64const(0.0);
        self.jump_with(done, float);
    }
}
