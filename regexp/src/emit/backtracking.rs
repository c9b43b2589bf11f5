//! The backtracking stack, which grows down in [`Scratch::stack`].
//!
//! A frame is a label and then some words. Failing pops a label and jumps to its block, which pops the rest.

use super::{Emitter, TRUSTED, WORD};
use crate::byte_set::ByteSet;
use crate::graph::{NodeId, RegionId, Slot};
use crate::interface::{Bailout, STACK_WORDS, Scratch};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, JumpTableData, Value, types};
use cranelift_frontend::{FunctionBuilder, Variable};
use indexmap::{IndexMap, IndexSet};
use std::mem::offset_of;

const STACK: i32 = offset_of!(Scratch, stack) as i32;
const EMPTY_DEPTH: i64 = 8 * STACK_WORDS as i64;

/// What backtracking into a frame does.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Label {
    /// Goes to the node, at the position in the frame.
    Resume(NodeId),
    /// Restores the slots from the frame, and fails again.
    Restore(Vec<Slot>),
    /// Shortens a run, whose current and least end are in the frame, and goes to the node.
    ShortenRun(NodeId),
}

pub struct Backtracking {
    pub fail: Block,
    /// The offset of the top frame in the stack.
    top: Variable,
    labels: IndexSet<Label>,
    bailouts: IndexMap<isize, (Bailout, Block)>,
}

impl Backtracking {
    pub fn new(b: &mut FunctionBuilder) -> Self {
        Self { fail: b.create_block(), top: b.declare_var(WORD), labels: IndexSet::new(), bailouts: IndexMap::new() }
    }
}

impl Emitter<'_> {
    pub(super) fn get_bailout_block(&mut self, bailout: Bailout) -> Block {
        self.backtracking.bailouts.entry(bailout as isize).or_insert_with(|| (bailout, self.b.create_block())).1
    }

    pub(super) fn reset_stack(&mut self) {
        let top = self.constant(EMPTY_DEPTH);
        self.b.def_var(self.backtracking.top, top);
    }

    /// Adds `word_count` words to the offset of the top frame, and returns the result.
    fn move_top(&mut self, word_count: i64) -> Value {
        let top = self.b.use_var(self.backtracking.top);
        let top = self.b.ins().iadd_imm_s(top, 8 * word_count);
        self.b.def_var(self.backtracking.top, top);
        top
    }

    fn get_frame_address(&mut self) -> Value {
        let top = self.b.use_var(self.backtracking.top);
        self.b.ins().iadd(self.scratch, top)
    }

    fn load_frame_word(&mut self, index: usize) -> Value {
        let frame = self.get_frame_address();
        self.b.ins().load(WORD, TRUSTED, frame, STACK + 8 * index as i32)
    }

    fn store_frame_word(&mut self, index: usize, word: Value) {
        let frame = self.get_frame_address();
        self.b.ins().store(TRUSTED, word, frame, STACK + 8 * index as i32);
    }

    pub(super) fn push_frame(&mut self, label: Label, words: &[Value]) {
        let (top, overflow) = (self.move_top(-1 - words.len() as i64), self.get_bailout_block(Bailout::StackOverflow));
        self.require_constant(IntCC::SignedGreaterThanOrEqual, top, 0, overflow);
        let label_index = self.backtracking.labels.insert_full(label).0;
        let label = self.constant(label_index as i64);
        [label].iter().chain(words).enumerate().for_each(|(index, word)| self.store_frame_word(index, *word));
    }

    /// Has backtracking past this point restore `slots`.
    pub(super) fn save_slots(&mut self, slots: &[Slot]) {
        if !slots.is_empty() {
            let words: Vec<_> = slots.iter().map(|slot| self.load_slot(*slot)).collect();
            self.push_frame(Label::Restore(slots.into()), &words);
        }
    }

    /// Tries `first` and then `second`, but only leaves a choice point if the next byte suits both.
    pub(super) fn emit_split(&mut self, first: NodeId, second: NodeId) {
        let (first_block, second_block) = (self.get_block(first), self.get_block(second));
        let (first_bytes, second_bytes) = (self.first_bytes[first], self.first_bytes[second]);
        if first_bytes.is_disjoint(second_bytes) {
            return self.branch_on_first_bytes(first_bytes, first_block, second_block);
        }
        let (suits_first, suits_both) = (self.b.create_block(), self.b.create_block());
        self.branch_on_first_bytes(first_bytes, suits_first, second_block);
        self.b.switch_to_block(suits_first);
        self.branch_on_first_bytes(second_bytes.widen_outside(first_bytes), suits_both, first_block);
        self.b.switch_to_block(suits_both);
        let position = self.get_position();
        self.push_frame(Label::Resume(second), &[position]);
        self.jump(first_block);
    }

    /// The frames of a region are discarded when it ends, so what they would restore is saved below them.
    pub(super) fn enter_region(&mut self, region: RegionId, is_lookahead: bool) {
        self.save_slots(&self.graph.regions[region]);
        let top = self.b.use_var(self.backtracking.top);
        self.store_slot(Slot::RegionDepth(region), top);
        if is_lookahead {
            self.store_position(Slot::RegionPosition(region));
        }
    }

    pub(super) fn leave_region(&mut self, region: RegionId, is_lookahead: bool) {
        let top = self.load_slot(Slot::RegionDepth(region));
        self.b.def_var(self.backtracking.top, top);
        if is_lookahead {
            let position = self.load_slot(Slot::RegionPosition(region));
            self.b.def_var(self.position, position);
        }
    }

    /// Emits what failing does. It ends in the block for an empty stack.
    pub(super) fn emit_backtracking(&mut self) {
        self.b.switch_to_block(self.backtracking.fail);
        self.charge_step();
        let (labels, is_empty) = (std::mem::take(&mut self.backtracking.labels), self.b.create_block());
        let blocks: Vec<_> = labels.iter().map(|_| self.b.create_block()).collect();
        if let Some((last, others)) = blocks.split_last() {
            let top = self.b.use_var(self.backtracking.top);
            self.require_constant(IntCC::NotEqual, top, EMPTY_DEPTH, is_empty);
            self.emit_dispatch(others, *last);
        } else {
            self.jump(is_empty);
        }
        for (label, block) in labels.into_iter().zip(blocks) {
            self.b.switch_to_block(block);
            self.emit_label(label);
        }
        for (bailout, block) in std::mem::take(&mut self.backtracking.bailouts).into_values() {
            self.b.switch_to_block(block);
            self.b.set_cold_block(block);
            self.return_status(bailout.into());
        }
        self.b.switch_to_block(is_empty);
    }

    fn emit_dispatch(&mut self, blocks: &[Block], last: Block) {
        const MAX_COMPARISONS: usize = 3;
        let label = self.load_frame_word(0);
        if blocks.len() <= MAX_COMPARISONS {
            (0..).zip(blocks).for_each(|(index, block)| self.require_constant(IntCC::NotEqual, label, index, *block));
            self.jump(last);
        } else {
            let calls: Vec<_> =
                [last].iter().chain(blocks).map(|block| self.b.func.dfg.block_call(*block, &[])).collect();
            let table = self.b.create_jump_table(JumpTableData::new(calls[0], &calls[1..]));
            let label = self.b.ins().ireduce(types::I32, label);
            self.b.ins().br_table(label, table);
        }
    }

    fn emit_label(&mut self, label: Label) {
        let target = match label {
            Label::Resume(node) => {
                let position = self.load_frame_word(1);
                self.b.def_var(self.position, position);
                self.move_top(2);
                self.get_block(node)
            }
            Label::Restore(slots) => {
                for (index, slot) in slots.iter().enumerate() {
                    let word = self.load_frame_word(1 + index);
                    self.store_slot(*slot, word);
                }
                self.move_top(1 + slots.len() as i64);
                self.backtracking.fail
            }
            Label::ShortenRun(node) => {
                self.shorten_run(node);
                self.get_block(node)
            }
        };
        self.jump(target);
    }

    /// Moves the end of the run back to the last position that suits `next`. The run has paid for these steps.
    fn shorten_run(&mut self, next: NodeId) {
        let [step, is_exhausted, is_suitable] = [(); 3].map(|()| self.b.create_block());
        let (end, min_end) = (self.load_frame_word(1), self.load_frame_word(2));
        self.b.def_var(self.position, end);
        self.jump(step);

        self.b.switch_to_block(step);
        let position = self.get_position();
        self.require(IntCC::UnsignedGreaterThan, position, min_end, is_exhausted);
        let position = self.advance(-1);
        let byte = self.load_byte(position, 0);
        let character_starts = if self.is_utf8() { !ByteSet::CONTINUATION } else { ByteSet::ALL };
        self.branch_on_set(byte, self.first_bytes[next].bytes & character_starts, is_suitable, step);

        self.b.switch_to_block(is_exhausted);
        self.move_top(3);
        self.jump(self.backtracking.fail);

        self.b.switch_to_block(is_suitable);
        self.store_frame_word(1, position);
    }
}
