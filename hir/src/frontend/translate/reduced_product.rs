//! Products that would be Bignums only until they are reduced, as in `(seed * A + C) % M` or `(hash * PRIME) & MASK`.
//!
//! Such a product is reduced at once. The instructions that follow then give what they would have given, whether they
//! run in compiled code or, after a side exit, in the interpreter.

use crate::bytecode::{CallFlags, Insn};
use crate::frontend::call::Call;
use crate::frontend::translate::Translator;
use crate::helper::Helper;
use crate::intrinsics::Intrinsic;
use crate::ir::{ExitReason, IntOp, Op, Value};
use crate::object::{FIXNUM_MAX, Object};
use crate::types::Kinds;

impl Translator<'_> {
    /// A fixnum that can stand for the product of `call`, if that has overflowed before and is about to be reduced.
    pub fn emit_reduced_product(&mut self, call: &Call) -> Option<Value> {
        let likely = self.graph.predict_argument(call, 0);
        let are_fixnums =
            call.class.kinds == Kinds::FIXNUM && likely.contains(Kinds::FIXNUM) && !likely.intersects(Kinds::FLOAT);
        if !are_fixnums
            || !call.site.flags.contains(CallFlags::OPERATOR)
            || !self.graph.has_failed(ExitReason::Overflow)
        {
            return None;
        }
        let next = self.inline_frame().code.index_of(self.graph.site.next_pc);
        let (addend, (operand, operator)) = match self.find_operator(call, next)? {
            (addend, Intrinsic::IntegerAdd | Intrinsic::IntegerSubtract) => {
                (Some(addend), self.find_operator(call, next + 2)?)
            }
            reduction => (None, reduction),
        };
        let graph = &mut self.graph;
        let constant = graph.as_object(operand).and_then(Object::as_fixnum).filter(|it| *it > 0);
        let mask = match operator {
            Intrinsic::IntegerAnd => Some(constant.filter(|mask| mask & (mask + 1) == 0)?),
            Intrinsic::IntegerModulo => {
                constant.filter(|modulus| modulus & (modulus - 1) == 0).map(|modulus| modulus - 1)
            }
            _ => return None,
        };
        for value in [call.argument(0), operand].into_iter().chain(addend) {
            graph.guard_kind(value, Kinds::FIXNUM);
        }
        let (left, right) = (graph.unbox_int(call.receiver), graph.unbox_int(call.argument(0)));
        let reduced = match mask {
            Some(mask) => {
                let wrapped = graph.emit(Op::IntOp(IntOp::Mul), &[left, right]);
                graph.emit_int_op(IntOp::And, wrapped, mask)
            }
            None => {
                let modulus = graph.unbox_int(operand);
                graph.guard_within(modulus, 1, FIXNUM_MAX);
                graph.emit_helper(Helper::ProductModulo, &[left, right, modulus])
            }
        };
        Some(graph.box_int(reduced))
    }

    /// The argument and the builtin operator that the two instructions from `index` apply to an Integer.
    fn find_operator(&mut self, call: &Call, index: usize) -> Option<(Value, Intrinsic)> {
        let code = self.inline_frame().code.clone();
        let [(_, argument), (_, Insn::Send(site))] = code.insns.get(index..index + 2)? else { return None };
        let is_straight = (index..index + 2).all(|index| self.inline_frame().basic_blocks.block_at(index).is_none());
        if !is_straight || !site.flags.contains(CallFlags::OPERATOR) {
            return None;
        }
        let operator = self.graph.assume_public_intrinsic(call.class.class, site.name)?.intrinsic()?;
        let argument = self.evaluate_simple_instruction(argument)?;
        self.graph.type_of(argument).may_be(Kinds::FIXNUM).then_some((argument, operator))
    }
}
