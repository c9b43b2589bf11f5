//! The nodes that keep state in slots: groups, counted repeats, and loops whose body can be empty.

use super::{Emitter, TRUSTED, WORD};
use crate::graph::{Assertion, EmptyIteration, Node, NodeId, Op, Slot, UNBOUNDED};
use crate::helpers::{self, Comparison};
use crate::interface::Scratch;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use std::mem::offset_of;
use std::ops::RangeInclusive;

impl Emitter<'_> {
    fn get_slot_offset(&mut self, slot: Slot) -> i32 {
        (offset_of!(Scratch, slots) + 8 * self.slots.insert_full(slot).0) as i32
    }

    pub(super) fn load_slot(&mut self, slot: Slot) -> Value {
        let offset = self.get_slot_offset(slot);
        self.b.ins().load(WORD, TRUSTED, self.scratch, offset)
    }

    pub(super) fn store_slot(&mut self, slot: Slot, value: Value) {
        let offset = self.get_slot_offset(slot);
        self.b.ins().store(TRUSTED, value, self.scratch, offset);
    }

    pub(super) fn store_constant(&mut self, slot: Slot, value: i64) {
        let value = self.constant(value);
        self.store_slot(slot, value);
    }

    pub(super) fn store_position(&mut self, slot: Slot) {
        let position = self.get_position();
        self.store_slot(slot, position);
    }

    pub(super) fn clear_groups(&mut self) {
        (1..=self.graph.group_count as u16).for_each(|group| self.store_constant(Slot::GroupEnd(group), 0));
    }

    pub(super) fn require_group(&mut self, group: u16, otherwise: Block) {
        let end = self.load_slot(Slot::GroupEnd(group));
        self.require_constant(IntCC::NotEqual, end, 0, otherwise);
    }

    pub(super) fn emit_group_start(&mut self, group: u16, is_undoable: bool, loops: &[u16]) {
        if is_undoable {
            let kinds = loops.iter().map(|id| Slot::IterationKind(*id));
            self.save_slots(&kinds.chain([Slot::GroupStart(group), Slot::GroupEnd(group)]).collect::<Vec<_>>());
        }
        loops.iter().for_each(|id| self.update_iteration_kind(*id, group));
        self.store_position(Slot::GroupStart(group));
        if self.graph.reads_groups {
            self.store_constant(Slot::GroupEnd(group), 0);
        }
    }

    /// Accounts for the previous match of `group`, which is about to match again in an iteration of the loop `id`.
    fn update_iteration_kind(&mut self, id: u16, group: u16) {
        let [has_changed, done] = [(); 2].map(|()| self.b.create_block());
        let kind = self.load_slot(Slot::IterationKind(id));
        self.require_constant(IntCC::NotEqual, kind, EmptyIteration::Repeat as i64, done);
        self.require_group(group, has_changed);
        let [start, end, iteration_start] =
            [Slot::GroupStart(group), Slot::GroupEnd(group), Slot::IterationStart(id)].map(|slot| self.load_slot(slot));
        self.require(IntCC::Equal, start, end, has_changed);
        self.require(IntCC::NotEqual, end, iteration_start, done);
        self.store_constant(Slot::IterationKind(id), EmptyIteration::Fail as i64);
        self.jump(done);
        self.b.switch_to_block(has_changed);
        self.store_constant(Slot::IterationKind(id), EmptyIteration::Repeat as i64);
        self.jump(done);
        self.b.switch_to_block(done);
    }

    pub(super) fn emit_iteration_start(&mut self, id: u16, has_groups: bool) {
        self.save_slots(&[Slot::IterationStart(id), Slot::IterationKind(id)][..1 + usize::from(has_groups)]);
        self.store_position(Slot::IterationStart(id));
        if has_groups {
            self.store_constant(Slot::IterationKind(id), EmptyIteration::Exit as i64);
        }
    }

    pub(super) fn emit_iteration_end(&mut self, id: u16, has_groups: bool, repeat: Block, exit: Block) {
        let (start, position) = (self.load_slot(Slot::IterationStart(id)), self.get_position());
        self.require(IntCC::Equal, start, position, repeat);
        if has_groups {
            let kind = self.load_slot(Slot::IterationKind(id));
            self.require_constant(IntCC::NotEqual, kind, EmptyIteration::Repeat as i64, repeat);
            self.require_constant(IntCC::NotEqual, kind, EmptyIteration::Fail as i64, self.backtracking.fail);
        }
        self.jump(exit);
    }

    pub(super) fn emit_count(
        &mut self,
        id: u16,
        counts: RangeInclusive<u32>,
        is_greedy: bool,
        body: NodeId,
        exit: NodeId,
    ) {
        let (body_block, exit_block) = (self.get_block(body), self.get_block(exit));
        self.save_slots(&[Slot::Count(id)]);
        let count = self.load_slot(Slot::Count(id));
        let count = self.b.ins().iadd_imm_u(count, 1);
        self.store_slot(Slot::Count(id), count);
        if *counts.end() != UNBOUNDED {
            self.require_constant(IntCC::UnsignedLessThan, count, (*counts.end()).into(), exit_block);
        }
        self.require_constant(IntCC::UnsignedGreaterThanOrEqual, count, (*counts.start()).into(), body_block);
        if is_greedy { self.emit_split(body, exit) } else { self.emit_split(exit, body) }
    }

    pub(super) fn emit_backreference(&mut self, group: u16, ignores_case: bool, next: Block, mismatch: Block) {
        self.require_group(group, mismatch);
        let [start, end] = [Slot::GroupStart(group), Slot::GroupEnd(group)].map(|slot| self.load_slot(slot));
        let length = self.b.ins().isub(end, start);
        self.charge(length);
        let reads_previous =
            |node: &Node| matches!(node.op, Op::Assert(Assertion::LineStart | Assertion::WordBoundary { .. }));
        let has_dependent_assertion = self.graph.nodes.values().any(reads_previous);
        let comparison = Comparison { ignores_case, is_utf8: self.is_utf8(), has_dependent_assertion };
        let offset = self.get_slot_offset(Slot::GroupStart(group));
        let operands = [self.add_constant(comparison, 0), self.b.ins().iadd_imm_u(self.scratch, i64::from(offset))];
        self.call_helper(helpers::skip_group as _, &operands, next, mismatch);
    }
}
