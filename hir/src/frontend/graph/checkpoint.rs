//! Undoes all that has been added to the graph since some point.

use crate::frontend::graph::{AbstractState, Graph, Work};
use crate::ir::{Terminator, Value};
use rustc_hash::FxHashSet;

/// The size of each part of the graph that only grows, and a copy of each part that changes.
pub struct Checkpoint {
    state: AbstractState,
    unescaped: FxHashSet<Value>,
    block_length: usize,
    is_block_cold: bool,
    inst_count: usize,
    block_count: usize,
    frame_count: usize,
    callee_count: usize,
    reference_count: usize,
    assumption_count: usize,
    return_count: usize,
    rescue_count: usize,
    call_count: usize,
    loop_count: usize,
}

impl Graph<'_> {
    pub(in crate::frontend) fn checkpoint(&mut self) -> Checkpoint {
        self.spend_on_state();
        let block = &self.function.blocks[self.state.block];
        Checkpoint {
            state: self.state.clone(),
            unescaped: self.unescaped.clone(),
            block_length: block.insts.len(),
            is_block_cold: block.cold,
            inst_count: self.inst_count(),
            block_count: self.function.blocks.len(),
            frame_count: self.function.frames.len(),
            callee_count: self.function.callees.len(),
            reference_count: self.function.references.len(),
            assumption_count: self.assumptions.len(),
            return_count: self.returned_states.len(),
            rescue_count: self.rescued_states.len(),
            call_count: self.call_count,
            loop_count: self.loop_count,
        }
    }

    /// Returns to `checkpoint`. Values keep their numbers, so what is recorded about a value needs no undoing, and
    /// spent fuel stays spent.
    pub(in crate::frontend) fn rollback(&mut self, checkpoint: Checkpoint) {
        let function = &mut self.function;
        self.fuel
            .spend(Work::Value, 4 * (checkpoint.frame_count + checkpoint.callee_count) + checkpoint.unescaped.len());
        self.discarded_inst_count = function.insts.len() - checkpoint.inst_count;
        let block = &mut function.blocks[checkpoint.state.block];
        block.insts.truncate(checkpoint.block_length);
        (block.terminator, block.cold) = (Terminator::Unreachable, checkpoint.is_block_cold);
        function.blocks.values_mut().skip(checkpoint.block_count).for_each(|block| block.insts.clear());
        function.frames = function.frames.values().take(checkpoint.frame_count).copied().collect();
        function.callees = function.callees.values().take(checkpoint.callee_count).copied().collect();
        function.references.truncate(checkpoint.reference_count);
        self.assumptions.truncate(checkpoint.assumption_count);
        self.returned_states.truncate(checkpoint.return_count);
        self.rescued_states.truncate(checkpoint.rescue_count);
        (self.call_count, self.loop_count) = (checkpoint.call_count, checkpoint.loop_count);
        (self.state, self.unescaped) = (checkpoint.state, checkpoint.unescaped);
    }
}
