//! Blocks, and how abstract states fork and join.

use crate::analysis::type_rules::Types;
use crate::frontend::graph::{AbstractState, Graph, Work};
use crate::ir::{Block, Repr, Terminator, Value};
use crate::types::Type;

impl Graph<'_> {
    pub(in crate::frontend) fn new_block(&mut self) -> Block {
        self.function.blocks.push(Default::default())
    }

    /// Ends the current block with `terminator`. Instructions are dropped until a reachable state becomes current.
    pub(in crate::frontend) fn end_block(&mut self, terminator: Terminator) {
        if self.state.is_reachable {
            self.function.blocks[self.state.block].terminator = terminator;
        }
        self.state.is_reachable = false;
    }

    /// Returns the current state, to be continued later, and leaves an unreachable one.
    pub(in crate::frontend) fn take_state(&mut self) -> AbstractState {
        self.spend_on_state();
        let state = self.state.clone();
        self.state.is_reachable = false;
        state
    }

    /// Branches on `condition`. The current state is the true edge, and the false edge is returned.
    pub(in crate::frontend) fn fork(&mut self, condition: Value) -> AbstractState {
        self.spend_on_state();
        let mut other = self.state.clone();
        match self.type_of(condition).known_condition().filter(|_| self.state.is_reachable) {
            Some(true) => other.is_reachable = false,
            Some(false) => self.state.is_reachable = false,
            None if !self.state.is_reachable => {}
            None => {
                let (then, otherwise) = (self.new_block(), self.new_block());
                let from = std::mem::replace(&mut self.state.block, then);
                self.function.blocks[from].terminator = Terminator::Branch { condition, then, otherwise };
                other.block = otherwise;
                other.learn(&self.function, condition, false);
                self.state.learn(&self.function, condition, true);
            }
        }
        other
    }

    /// Makes the join of `states` current. Returns whether any was reachable.
    pub(in crate::frontend) fn join(&mut self, states: Vec<AbstractState>) -> bool {
        self.join_with_params(states, None).is_some()
    }

    /// Joins `states`, with a block parameter for each slot in which they differ, and at a loop header for each slot
    /// that passes `changes_in_loop`. Returns the slots that got one, by depth and index.
    pub(in crate::frontend) fn join_with_params(
        &mut self,
        mut states: Vec<AbstractState>,
        changes_in_loop: Option<&dyn Fn(usize, usize) -> bool>,
    ) -> Option<Vec<(usize, usize)>> {
        states.retain(|state| state.is_reachable);
        if states.len() <= 1 && changes_in_loop.is_none() || states.is_empty() {
            self.state.is_reachable = false;
            self.state = states.pop()?;
            return Some(Vec::new());
        }
        states.iter().for_each(|_| self.spend_on_state());
        let mut joined = states[0].clone();
        joined.block = self.new_block();
        joined.has_side_effect = states.iter().any(|state| state.has_side_effect);
        joined.calls = states.iter().map(|state| state.calls).min().unwrap_or(0);
        for state in &states[1..] {
            joined.merge_facts(state);
            self.fuel.spend(Work::Value, state.facts.len());
        }
        let mut slots = Vec::new();
        for (depth, frame) in joined.frames.iter_mut().enumerate() {
            if changes_in_loop.is_none() && states.iter().all(|state| state.frames[depth].is_shared_with(frame)) {
                continue;
            }
            self.fuel.spend(Work::Value, states.len() * frame.values.len());
            for (index, value) in frame.values.iter_mut().enumerate() {
                let inputs = || states.iter().map(|state| (state, state.frames[depth].values[index]));
                let changes = changes_in_loop.is_some_and(|changes| changes(depth, index));
                if !changes && inputs().all(|(_, input)| input == *value) {
                    continue;
                }
                let repr = self.function.insts[*value].repr;
                *value = self.function.add_param(joined.block, repr);
                if repr == Repr::Object {
                    let incoming =
                        inputs().fold(Type::EMPTY, |all, (state, it)| all.union(state.type_of(&self.function, it)));
                    self.function.insts[*value].ty = if changes { Type::ANY } else { incoming };
                }
                slots.push((depth, index));
            }
        }
        self.function.blocks[joined.block].cold = states.iter().all(|state| self.function.blocks[state.block].cold);
        states.iter().for_each(|state| self.emit_jump(state, joined.block, &slots));
        self.state = joined;
        Some(slots)
    }

    /// Ends the block of `state` with a jump to `target` that passes `slots`.
    pub(in crate::frontend) fn emit_jump(&mut self, state: &AbstractState, target: Block, slots: &[(usize, usize)]) {
        let args: Vec<_> = slots.iter().map(|&(depth, index)| state.frames[depth].values[index]).collect();
        args.iter().for_each(|arg| _ = self.unescaped.remove(arg));
        self.function.blocks[state.block].terminator = Terminator::Jump(target, args);
    }

    /// The result of `then` where `condition` holds, and of `otherwise` elsewhere.
    pub fn emit_if_else(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> Value,
        otherwise: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let other = self.fork(condition);
        let value = then(self);
        self.push(value);
        let first = std::mem::replace(&mut self.state, other);
        let value = otherwise(self);
        self.push(value);
        let second = self.take_state();
        self.join(vec![first, second]);
        self.pop()
    }
}
