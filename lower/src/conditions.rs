//! Conditions that are best lowered as branches, where they are used.

use crate::{Lowering, WORD};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, types};
use tancho_hir::Object;
use tancho_hir::ir::{Op, Repr, Value};
use tancho_hir::types::{Kinds, Range};

/// A machine value, and whether the condition holds when it is not zero or when it is.
type Test = (ir::Value, bool);

impl Lowering<'_> {
    /// Ends the current block with a branch on `condition`.
    pub fn branch(&mut self, condition: Value, then: ir::Block, otherwise: ir::Block) {
        let inst = &self.hir.insts[condition];
        match inst.op {
            Op::Not => self.branch(inst.args[0], otherwise, then),
            Op::HasKind(kinds) => {
                let value = self.value(inst.args[0]);
                self.branch_on_kind(value, self.hir.insts[inst.args[0]].ty.kinds, kinds, then, otherwise);
            }
            Op::Select(Repr::Bool) => {
                let arms = [self.b.create_block(), self.b.create_block()];
                self.branch(inst.args[0], arms[0], arms[1]);
                for (arm, condition) in arms.into_iter().zip(&inst.args[1..]) {
                    self.b.switch_to_block(arm);
                    self.branch(*condition, then, otherwise);
                }
            }
            Op::Bool(holds) => _ = self.b.ins().jump(if holds { then } else { otherwise }, &[]),
            _ => {
                let test = self.value(condition);
                self.branch_on((test, true), then, otherwise);
            }
        }
    }

    fn branch_on(&mut self, (test, when_nonzero): Test, then: ir::Block, otherwise: ir::Block) {
        let (then, otherwise) = if when_nonzero { (then, otherwise) } else { (otherwise, then) };
        self.b.ins().brif(test, then, &[], otherwise, &[]);
    }

    /// The value of a `condition` that [`Self::branch`] lowers as control flow.
    pub fn materialize_condition(&mut self, condition: Value) -> ir::Value {
        let arms = [self.b.create_block(), self.b.create_block()];
        let (join, result) = self.join_block(types::I8);
        self.branch(condition, arms[1], arms[0]);
        for (outcome, arm) in (0..).zip(arms) {
            self.b.switch_to_block(arm);
            let outcome = self.b.ins().iconst(types::I8, outcome);
            self.jump_with(join, outcome);
        }
        self.b.switch_to_block(join);
        result
    }

    pub fn lower_within(&mut self, integer: Value, range: Range) -> ir::Value {
        let known = self.hir.range(integer);
        let value = self.value(integer);
        if known.min >= range.min {
            self.b.ins().icmp_imm_s(IntCC::SignedLessThanOrEqual, value, range.max)
        } else if known.max <= range.max {
            self.b.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, value, range.min)
        } else if range == Range::FIXNUM {
            let doubled = self.b.ins().iadd(value, value);
            let sign_change = self.b.ins().bxor(doubled, value);
            self.b.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, sign_change, 0)
        } else {
            let offset = if range.min == 0 { value } else { self.b.ins().iadd_imm_s(value, range.min.wrapping_neg()) };
            self.b.ins().icmp_imm_s(IntCC::UnsignedLessThanOrEqual, offset, range.max.wrapping_sub(range.min))
        }
    }

    /// Branches on whether `value`, which has one of the `possible` kinds, has one of `kinds`.
    pub fn branch_on_kind(
        &mut self,
        value: ir::Value,
        possible: Kinds,
        kinds: Kinds,
        then: ir::Block,
        otherwise: ir::Block,
    ) {
        let (mut expected, rejected) = (possible & kinds, possible - kinds);
        let is_heap_test = Kinds::HEAP.contains(expected) && rejected.bits().count_ones() > 2;
        if expected.intersects(Kinds::HEAP) && !rejected.intersects(Kinds::HEAP) && !is_heap_test {
            return self.branch_on_kind(value, possible, rejected, otherwise, then);
        }
        while let Some((covered, test)) = self.test_immediate(value, expected) {
            expected -= covered;
            if expected.is_empty() {
                return self.branch_on(test, then, otherwise);
            }
            // A flonum is by far the likeliest Float.
            let next = if expected == Kinds::HEAP_FLOAT { self.cold_block() } else { self.b.create_block() };
            self.branch_on(test, then, next);
            self.b.switch_to_block(next);
        }
        if expected.is_empty() {
            self.b.ins().jump(otherwise, &[]);
            return;
        }
        if !rejected.intersects(Kinds::HEAP) {
            let test = self.heap_mismatch(value);
            return self.branch_on((test, false), then, otherwise);
        }
        if !Kinds::HEAP.contains(possible) {
            self.continue_if_heap(value, otherwise, expected == Kinds::HEAP_FLOAT);
        }
        let flags = self.load(value, 0);
        let type_number = self.b.ins().band_imm_u(flags, self.layout.object_type_mask as i64);
        let test = match (self.layout.object_types)(expected) {
            one if one.count_ones() == 1 => {
                self.b.ins().icmp_imm_u(IntCC::Equal, type_number, i64::from(one.trailing_zeros()))
            }
            several => {
                let several = self.b.ins().iconst(WORD, several as i64);
                let shifted = self.b.ins().ushr(several, type_number);
                self.b.ins().band_imm_u(shifted, 1)
            }
        };
        self.branch_on((test, true), then, otherwise);
    }

    /// Continues in a new block if `value` is on the heap, and else jumps to `otherwise`.
    pub fn continue_if_heap(&mut self, value: ir::Value, otherwise: ir::Block, cold: bool) {
        let (test, next) = (self.heap_mismatch(value), if cold { self.cold_block() } else { self.b.create_block() });
        self.branch_on((test, false), next, otherwise);
        self.b.switch_to_block(next);
    }

    /// Zero if `value` is on the heap. The subtraction makes `false` negative, so one test covers it and the tags.
    fn heap_mismatch(&mut self, value: ir::Value) -> ir::Value {
        let lowered = self.b.ins().iadd_imm_s(value, -8);
        let sign_last = self.b.ins().rotl_imm_u(lowered, 1);
        self.b.ins().band_imm_u(sign_last, 0xf)
    }

    /// Tests `value` for some of the immediates among `kinds`. Returns the kinds that the test covers, and the test.
    fn test_immediate(&mut self, value: ir::Value, kinds: Kinds) -> Option<(Kinds, Test)> {
        const SINGLETONS: [(Kinds, Object); 4] = [
            (Kinds::NIL, Object::NIL),
            (Kinds::FALSE, Object::FALSE),
            (Kinds::TRUE, Object::TRUE),
            (Kinds::UNDEF, Object::UNDEF),
        ];
        Some(if kinds.contains(Kinds::FIXNUM) {
            (Kinds::FIXNUM, (self.b.ins().band_imm_u(value, 1), true))
        } else if kinds.contains(Kinds::FLONUM) {
            (Kinds::FLONUM, (self.flonum_mismatch(value), false))
        } else if kinds.contains(Kinds::STATIC_SYMBOL) {
            let tag = self.b.ins().ireduce(types::I8, value);
            (Kinds::STATIC_SYMBOL, (self.b.ins().icmp_imm_u(IntCC::Equal, tag, Object::SYMBOL_TAG as i64), true))
        } else if kinds.contains(Kinds::FALSY) {
            (Kinds::FALSY, (self.b.ins().band_imm_s(value, !Object::NIL.0 as i64), false))
        } else {
            let (kind, object) = SINGLETONS.into_iter().find(|(kind, _)| kinds.contains(*kind))?;
            (kind, (self.b.ins().icmp_imm_u(IntCC::Equal, value, object.0 as i64), true))
        })
    }

    /// Zero if `value` is a flonum.
    pub fn flonum_mismatch(&mut self, value: ir::Value) -> ir::Value {
        let untagged = self.b.ins().iadd_imm_s(value, -2);
        self.b.ins().band_imm_u(untagged, 3)
    }
}
