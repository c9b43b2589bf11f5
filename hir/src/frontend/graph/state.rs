//! The abstract state on one edge: an SSA value for each slot of each frame, and what guards have proved.

use super::shared_frame::SharedFrame;
use crate::analysis::type_rules::{Types, implications};
use crate::bytecode::Pc;
use crate::frontend::graph::{Graph, Work};
use crate::ir::{Block, Frame, FrameId, FrameState, Function, StateId, Value};
use crate::object::Object;
use crate::types::Type;
use std::rc::Rc;

/// More facts than this are seldom of use, and every fork copies them.
const MAX_FACTS: usize = 48;

#[derive(Clone)]
pub struct AbstractState {
    pub block: Block,
    /// Outermost first. A caller's pc is just past its call, and its stack excludes the call's operands.
    pub frames: Vec<SharedFrame>,
    /// The types that guards and branches have proved, oldest first. States share these until one adds a fact.
    pub(super) facts: Rc<Vec<(Value, Type)>>,
    /// The fewest calls on any path to this state.
    pub calls: usize,
    /// False once its block has ended, or if its edge can never be taken.
    pub is_reachable: bool,
    /// Whether the current bytecode instruction has done something that running it again would repeat.
    pub has_side_effect: bool,
}

impl AbstractState {
    pub fn new(block: Block) -> Self {
        Self { block, frames: Vec::new(), facts: Rc::default(), calls: 0, is_reachable: true, has_side_effect: false }
    }

    pub(super) fn learn(&mut self, function: &Function, condition: Value, outcome: bool) {
        let mut learned = Vec::new();
        implications(function, self, condition, outcome, &mut learned);
        for (value, ty) in learned {
            let narrower = self.type_of(function, value).intersect(ty);
            self.is_reachable &= !narrower.is_empty();
            let facts = Rc::make_mut(&mut self.facts);
            facts.retain(|(known, _)| *known != value);
            facts.push((value, narrower));
        }
        if self.facts.len() > MAX_FACTS {
            let facts = Rc::make_mut(&mut self.facts);
            facts.drain(..facts.len() - MAX_FACTS);
        }
    }

    /// Widens each fact by that of `other`, or drops it: a value that `other` has no fact about may not exist on it.
    pub(super) fn merge_facts(&mut self, other: &Self) {
        // Facts from before the fork are in the same order, so each search starts after the last match.
        let mut start = 0;
        Rc::make_mut(&mut self.facts).retain_mut(|(value, ty)| {
            let mut indices = (start..other.facts.len()).chain(0..start);
            let Some(index) = indices.find(|index| other.facts[*index].0 == *value) else { return false };
            (*ty, start) = (ty.union(other.facts[index].1), index + 1);
            true
        });
    }

    /// Replaces `old` with `new` in every slot.
    pub fn substitute(&mut self, old: Value, new: Value) {
        let slots =
            self.frames.iter_mut().filter(|frame| frame.values.contains(&old)).flat_map(|frame| &mut frame.values);
        slots.filter(|value| **value == old).for_each(|value| *value = new);
    }
}

impl Types for AbstractState {
    fn type_of(&self, function: &Function, value: Value) -> Type {
        let fact = self.facts.iter().rev().find(|(known, _)| *known == value);
        fact.map_or(function.insts[value].ty, |(_, ty)| *ty)
    }
}

impl Graph<'_> {
    pub(in crate::frontend) fn top(&self) -> &FrameState {
        &self.state.frames[self.state.frames.len() - 1]
    }

    pub(in crate::frontend) fn top_mut(&mut self) -> &mut FrameState {
        let innermost = self.state.frames.len() - 1;
        &mut self.state.frames[innermost]
    }

    pub(in crate::frontend) fn push(&mut self, value: Value) {
        self.top_mut().values.push(value);
    }

    /// The value `depth` slots below the top of the operand stack.
    pub(in crate::frontend) fn peek(&self, depth: usize) -> Value {
        let stack = self.top().stack();
        stack[stack.len() - 1 - depth]
    }

    /// The top `count` values of the operand stack, deepest first.
    pub(in crate::frontend) fn operands(&self, count: usize) -> Vec<Value> {
        let stack = self.top().stack();
        stack[stack.len() - count..].to_vec()
    }

    pub(in crate::frontend) fn pop_many(&mut self, count: usize) -> Vec<Value> {
        let values = &mut self.top_mut().values;
        values.split_off(values.len() - count)
    }

    pub(in crate::frontend) fn pop(&mut self) -> Value {
        self.pop_many(1)[0]
    }

    /// Replaces the top `operand_count` operands with `result`.
    pub(in crate::frontend) fn replace_operands(&mut self, operand_count: usize, result: Value) {
        self.pop_many(operand_count);
        self.push(result);
    }

    pub(in crate::frontend) fn receiver(&self) -> Value {
        self.top().values[FrameState::RECEIVER]
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.state.type_of(&self.function, value)
    }

    /// The frames as they are now, with the innermost about to run the instruction at `pc`.
    pub(in crate::frontend) fn snapshot(&mut self, pc: Pc) -> StateId {
        if self.top().pc != pc {
            self.top_mut().pc = pc;
        }
        let mut caller = None;
        for frame in &self.state.frames {
            caller = Some(frame.get_interned(&self.function, caller).unwrap_or_else(|| {
                self.fuel.spend(Work::Frame, 4);
                self.fuel.spend(Work::Value, frame.values.len());
                frame.intern(&mut self.function, caller)
            }));
        }
        caller.expect("a path has a frame")
    }

    /// The innermost frame.
    pub(in crate::frontend) fn frame(&self) -> Frame {
        self.function.frames[self.top().frame]
    }

    /// Makes `frame` the innermost. `values` are its `self`, its specval and then `local_count` locals.
    pub(in crate::frontend) fn push_frame(
        &mut self,
        frame: Frame,
        values: Vec<Value>,
        local_count: usize,
        has_handlers: bool,
    ) -> FrameId {
        let id = self.function.frames.push(frame);
        let caller = self.state.frames.last().map(|caller| caller.frame);
        self.function.inlines_handlers |= has_handlers && caller.is_some();
        self.is_protected[id] = has_handlers || caller.is_some_and(|caller| self.is_protected[caller]);
        let state = FrameState { frame: id, pc: 0, block: None, caller: None, locals: local_count, values };
        self.state.frames.push(SharedFrame::new(state));
        id
    }

    /// The Ruby value that `value` is a constant for.
    pub fn as_object(&self, value: Value) -> Option<Object> {
        self.function.as_object(value)
    }
}
