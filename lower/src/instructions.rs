//! The lowering of each instruction and terminator. Neither `match` has a wildcard, so a new one must get an arm.

use crate::{Lowering, WORD};
use cranelift_codegen::ir::{self, BlockArg, InstBuilder, types};
use cranelift_frontend::Switch;
use tancho_hir::ir::{Block, Compare, Inst, Op, Repr, Terminator, Value};

/// Whether `op` is lowered again at each use, because that is cheaper than a register or fuses with a branch.
pub fn is_lowered_at_uses(op: Op) -> bool {
    op.is_floating() || matches!(op, Op::HasKind(_) | Op::Not | Op::Within(_) | Op::Select(Repr::Bool))
}

impl Lowering<'_> {
    /// Emits the code of `value` at the current point, and returns its result if it has one.
    pub fn lower_inst(&mut self, value: Value) -> Option<ir::Value> {
        let (inst, layout) = (&self.hir.insts[value], self.layout);
        let mut result = None;
        let mut define = |lowered| result = Some(lowered);
        match inst.op {
            Op::Const(object) => define(self.object(object)),
            Op::Int(integer) => define(self.word(integer as u64)),
            Op::Float(bits) => define(self.b.ins().f64const(f64::from_bits(bits))),
            Op::Bool(condition) => define(self.b.ins().iconst(types::I8, i64::from(condition))),
            Op::Context => define(self.context()),
            Op::FrameAddress(depth) => define(self.frame_address(depth, 0)),
            Op::SlotAddress(slot) => define(self.slot_address(slot, 0)),
            Op::BlockHandler(depth) => {
                define(self.frame_address(depth, layout.frame_receiver | layout.block_handler_tag as i32))
            }
            Op::PrevEp(slot) => define(self.slot_address(slot, layout.prev_ep_tag as i32)),
            Op::Receiver => define(self.params[3]),
            Op::Argument(index) => define(self.params[4 + usize::from(index)]),

            Op::IntOp(op) => define(self.lower_int_op(op, inst)),
            Op::LeadingZeros => define(self.with_args(inst, |b, [integer]| b.ins().clz(integer))),
            Op::IntCompare(compare) => define(self.lower_int_compare(compare, inst)),
            Op::Same => define(self.lower_int_compare(Compare::Equal, inst)),
            Op::ProductFits => define(self.lower_product_fits(inst)),
            Op::FloatOp(op) => define(self.lower_float_op(op, inst)),
            Op::FloatUnary(op) => define(self.lower_float_unary(op, inst)),
            Op::FloatCompare(compare) => define(self.lower_float_compare(compare, inst)),
            Op::IntToFloat => define(self.with_args(inst, |b, [int]| b.ins().fcvt_from_sint(types::F64, int))),
            Op::FloatToInt => define(self.with_args(inst, |b, [float]| b.ins().fcvt_to_sint_sat(WORD, float))),

            Op::Within(range) => define(self.lower_within(inst.args[0], range)),
            Op::Not => define(self.with_args(inst, |b, [condition]| b.ins().bxor_imm_u(condition, 1))),
            Op::HasKind(_) | Op::Select(Repr::Bool) => define(self.materialize_condition(value)),
            Op::Select(_) => define(self.with_args(inst, |b, [test, then, other]| b.ins().select(test, then, other))),
            Op::HasClass(class, _) | Op::HasClassNow(class, _) => define(self.lower_has_class(class, inst)),

            Op::BoxInt => define(self.lower_box_int(inst)),
            Op::UnboxInt => define(self.with_args(inst, |b, [fixnum]| b.ins().sshr_imm_u(fixnum, 1))),
            Op::BoxFloat => define(self.lower_box_float(inst)),
            Op::ReboxFloat => define(self.lower_rebox_float(inst)),
            Op::UnboxFloat | Op::UnboxAny => define(self.lower_unbox_float(inst)),
            Op::BoxBool => define(self.lower_box_bool(inst)),
            Op::Bits | Op::FromBits => define(self.value(inst.args[0])),

            Op::ClassKey => define(self.lower_class_key(inst)),
            Op::Probe => define(self.lower_probe(inst)),
            Op::LocateIvar(name) => define(self.lower_locate_ivar(name, inst)),

            Op::Load(field) => define(self.lower_load(field, value)),
            Op::Store(field) => self.lower_store(field, inst),
            Op::WriteBarrier => self.lower_write_barrier(inst),
            Op::EnvBarrier => self.lower_env_barrier(inst),
            Op::KeepAlive => self.lower_keep_alive(inst),
            Op::ModuleFields => define(self.lower_module_fields(value)),
            Op::ArrayLength => define(self.lower_array_length(inst)),
            Op::ArrayBuffer => define(self.lower_array_buffer(value)),
            Op::LoadElement => define(self.lower_load_element(inst)),
            Op::StoreElement => self.lower_store_element(inst),
            Op::LoadByte => define(self.lower_load_byte(inst)),
            Op::NewObject(template) => define(self.lower_new_object(template, inst)),
            Op::NewArray(class) => define(self.lower_new_array(class, inst)),

            Op::Guard(reason) => self.lower_guard(reason, inst),
            Op::MaybeExit => self.lower_stress_exit(inst.state),
            Op::Poll => self.lower_poll(inst.state),
            Op::CheckEntry => self.check_entry(inst.state),
            Op::PatchPoint(_) => {}
            Op::CheckInvalidation(frame, slot, replay) => {
                self.check_invalidation(frame, slot, replay, inst.args.first().copied());
            }

            Op::Helper(helper) => define(self.lower_function_call((self.services.helper)(helper), inst)),
            Op::CallAddress(address, _) => define(self.lower_function_call(address, inst)),
            Op::CallC(method, depth, base) => define(self.lower_cfunc_call(method, depth, base, inst)),
            Op::CallRuby(callee) => define(self.lower_iseq_call(&self.hir.callees[callee], inst)),
            Op::CallCached(depth, base, is_block) => define(self.lower_cached_call(depth, base, is_block, inst)),

            Op::PushFrame(frame, maybe_pushed) => self.push_frame(&self.hir.frames[frame], inst, maybe_pushed),
            Op::SavePc(frame, pc, top) => {
                let frame = &self.hir.frames[frame];
                self.save_pc(frame.depth, frame.pc_address(pc), top);
            }
            Op::SaveBlock(depth, block) => self.save_block(depth, block),
            Op::SetFrameCount(count) => self.set_frame_count(count),
            Op::LimitFrameCount(count) => self.limit_frame_count(count),
            Op::LoadSlot(slot) => define(self.load_slot(slot)),
            Op::StoreSlot(slot) => {
                let [stored] = self.args(inst);
                self.store_slot(stored, slot);
            }

            Op::InPlace | Op::Param(_) | Op::SyncFrames | Op::LeaveFrame(_) => {
                unreachable!("{value}: {:?} has no code once frames are placed", inst.op)
            }
        }
        result
    }

    /// The `N` operands of `inst`.
    pub fn args<const N: usize>(&mut self, inst: &Inst) -> [ir::Value; N] {
        debug_assert_eq!(inst.args.len(), N, "the operand count of {:?}", inst.op);
        std::array::from_fn(|index| self.value(inst.args[index]))
    }

    /// Calls `emit` with the builder and the operands of `inst`.
    fn with_args<const N: usize>(
        &mut self,
        inst: &Inst,
        emit: impl FnOnce(&mut cranelift_frontend::FunctionBuilder, [ir::Value; N]) -> ir::Value,
    ) -> ir::Value {
        let args = self.args(inst);
        emit(&mut self.b, args)
    }

    pub fn lower_terminator(&mut self, terminator: &Terminator) {
        match terminator {
            Terminator::Jump(target, args) => {
                let args: Vec<_> = args.iter().map(|arg| BlockArg::Value(self.value(*arg))).collect();
                let target = self.block(*target);
                self.b.ins().jump(target, &args);
            }
            Terminator::Branch { condition, then, otherwise } => {
                self.branch(*condition, self.block(*then), self.block(*otherwise))
            }
            Terminator::Switch { value, cases, otherwise } => self.lower_switch(*value, cases, *otherwise),
            Terminator::Return(value) => {
                let value = self.value(*value);
                self.b.ins().return_(&[value]);
            }
            Terminator::Exit(reason, state) => {
                let exit = self.exit_block(*reason, Some(*state));
                self.b.ins().jump(exit, &[]);
            }
            Terminator::Unreachable => _ = self.b.ins().trap(ir::TrapCode::unwrap_user(1)),
        }
    }

    fn lower_switch(&mut self, value: Value, cases: &[(i64, Block)], otherwise: Block) {
        // Rotating the tag bit away makes runs of fixnums dense enough for jump tables.
        let word = self.value(value);
        let rotated = self.b.ins().rotr_imm_u(word, 1);
        let key = self.b.ins().bxor_imm_s(rotated, i64::MIN);
        let mut switch = Switch::new();
        for &(case, block) in cases {
            switch.set_entry(u128::from((case.rotate_right(1) ^ i64::MIN) as u64), self.block(block));
        }
        let otherwise = self.block(otherwise);
        switch.emit(&mut self.b, key, otherwise);
    }
}
