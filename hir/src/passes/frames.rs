//! Makes Ruby frames explicit, as late and as rarely as possible.
//!
//! Until here a call only names the frames that it needs. This pass tracks which frames are on the VM stack and what
//! their slots hold, and puts just the missing writes before each call. Exits then leave out what is there already.
//! A pushed frame stays pushed until it ends, because the VM keeps `$~` in it.

use crate::analysis::Cfg;
use crate::analysis::uses::synced_state;
use crate::bytecode::Pc;
use crate::ir::{Block, FrameState, Function, Op, Properties, Slot, StateId, Terminator, Value};
use crate::object::Object;
use cranelift_entity::SecondaryMap;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Default, PartialEq)]
struct PushedFrame {
    pc_and_top: Option<(Pc, Slot)>,
    block: Option<Object>,
}

/// What the VM stack is known to hold.
#[derive(Clone, Default, PartialEq)]
struct StackState {
    /// The frames that are pushed on every path here.
    pushed: Vec<PushedFrame>,
    /// The number that are pushed on some path.
    maybe_pushed: usize,
    /// The number that the VM sees, if that is the same on every path.
    visible: Option<usize>,
    slots: BTreeMap<Slot, Value>,
}

pub fn run(function: &mut Function) {
    let cfg = Cfg::new(function);
    let mut at_start = SecondaryMap::<Block, Option<StackState>>::new();
    let running = usize::from(function.enters_loop);
    at_start[Function::ENTRY] = Some(StackState {
        pushed: vec![PushedFrame::default(); running],
        maybe_pushed: running,
        ..StackState::default()
    });

    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &cfg.order {
            let mut stack = at_start[block].clone().unwrap_or_default();
            for &value in &function.blocks[block].insts {
                stack.step(function, value, &mut |_, _| {});
            }
            let terminator = &function.blocks[block].terminator;
            for next in terminator.successors() {
                let merged =
                    stack.merged_into(at_start[next].as_ref(), &function.blocks[next].params, terminator.args());
                changed |= cfg.is_back_edge(block, next) && at_start[next].as_ref() != Some(&merged);
                at_start[next] = Some(merged);
            }
        }
    }
    for &block in &cfg.order {
        rewrite(function, block, at_start[block].take().unwrap_or_default());
    }
    function.frames_placed = true;
}

fn rewrite(function: &mut Function, block: Block, mut stack: StackState) {
    let mut insts = Vec::new();
    let mut origin = (crate::ir::FrameId::ROOT, 0);
    for value in std::mem::take(&mut function.blocks[block].insts) {
        origin = function.insts[value].origin;
        let exit_state = function.insts[value].state.filter(|_| synced_state(function, value).is_none());
        let exit_state = exit_state.and_then(|state| stack.omit_written(function, state, true));
        let mut writes = Vec::new();
        stack.step(function, value, &mut |op, args| writes.push((op, args.to_vec())));
        insts.extend(writes.into_iter().map(|(op, args)| function.make(op, &args, origin)));
        function.insts[value].state = exit_state;
        if !function.insts[value].op.is(Properties::FRAME_MARKER) {
            insts.push(value);
        }
    }
    match function.blocks[block].terminator {
        Terminator::Return(_) if stack.maybe_pushed > 0 => insts.push(function.make(Op::SetFrameCount(0), &[], origin)),
        Terminator::Exit(reason, state) => {
            let state = stack.omit_written(function, state, true).unwrap_or(state);
            function.blocks[block].terminator = Terminator::Exit(reason, state);
        }
        _ => {}
    }
    function.blocks[block].insts = insts;
}

impl StackState {
    /// Applies the effect of `value`, and calls `write` for each instruction that must precede it.
    fn step(&mut self, function: &Function, value: Value, write: &mut impl FnMut(Op, &[Value])) {
        match function.insts[value].op {
            Op::LeaveFrame(depth) => self.leave(function, value, depth as usize, write),
            Op::LoadSlot(slot) if !self.pushed.is_empty() => _ = self.slots.insert(slot, value),
            Op::StoreSlot(slot) => _ = self.slots.insert(slot, function.insts[value].args[0]),
            Op::CheckInvalidation(_, slot, _) => drop(self.slots.split_off(&slot)),
            _ => {
                if let Some(state) = synced_state(function, value) {
                    self.sync(function, state, write);
                }
            }
        }
    }

    fn leave(&mut self, function: &Function, marker: Value, depth: usize, write: &mut impl FnMut(Op, &[Value])) {
        if self.maybe_pushed > depth {
            let callers_pushed = self.pushed.len() >= depth;
            write(
                if callers_pushed { Op::SetFrameCount(depth as u32) } else { Op::LimitFrameCount(depth as u32) },
                &[],
            );
            self.visible = callers_pushed.then_some(depth);
            self.maybe_pushed = depth;
        }
        self.pushed.truncate(depth);
        self.slots.split_off(&function.frames[function.insts[marker].origin.0].base());
    }

    fn sync(&mut self, function: &Function, state: StateId, write: &mut impl FnMut(Op, &[Value])) {
        let mut chain: Vec<_> = function.chain(state).collect();
        chain.reverse();
        let mut top = 0;
        for (depth, state) in chain.iter().enumerate() {
            let frame = &function.frames[state.frame];
            if depth == self.pushed.len() {
                write(Op::PushFrame(state.frame, depth < self.maybe_pushed), &state.values[..FrameState::LOCALS]);
                self.pushed.push(PushedFrame::default());
            }
            for (slot, value) in state.slots(frame) {
                if self.slots.insert(slot, value) != Some(value) {
                    write(Op::StoreSlot(slot), &[value]);
                }
            }
            top = state.top(frame);
            if self.pushed[depth].pc_and_top.replace((state.pc, top)) != Some((state.pc, top)) {
                write(Op::SavePc(state.frame, state.pc, top), &[]);
            }
            if let Some(block) = state.block
                && self.pushed[depth].block.replace(block) != Some(block)
            {
                write(Op::SaveBlock(depth as u32, block), &[]);
            }
            // What lies above belongs to the next frame, which may not have been pushed when it was last written.
            if depth + 1 == self.pushed.len() {
                self.slots.split_off(&top);
            }
        }
        if self.visible.replace(chain.len()) != Some(chain.len()) {
            write(Op::SetFrameCount(chain.len() as u32), &[]);
        }
        self.maybe_pushed = chain.len();
        self.slots.split_off(&top);
        // The VM moves the calling frame's stack pointer, and may set its block.
        self.pushed[chain.len() - 1] = PushedFrame::default();
    }

    /// State `id` with `InPlace` for each value on the VM stack, and without the callers that are there complete.
    fn omit_written(&self, function: &mut Function, id: StateId, innermost: bool) -> Option<StateId> {
        let mut state = function.states[id].clone();
        let frame = function.frames[state.frame];
        state.caller = state.caller.and_then(|caller| self.omit_written(function, caller, false));
        if let Some(pushed) = self.pushed.get(frame.depth as usize) {
            let in_place = function.constant(Op::InPlace);
            let slots = state
                .slots(&frame)
                .map(|(slot, value)| if self.slots.get(&slot) == Some(&value) { in_place } else { value });
            state.values = [in_place; FrameState::LOCALS].into_iter().chain(slots).collect();
            let is_saved = pushed.pc_and_top == Some((state.pc, state.top(&frame)))
                && state.block.is_none_or(|it| pushed.block == Some(it));
            if !innermost && is_saved && state.caller.is_none() && state.values.iter().all(|value| *value == in_place) {
                return None;
            }
        }
        Some(function.intern_state(state))
    }

    /// Merges this state, on an edge that passes `args` for `params`, into `known`, the state at the edge's target.
    fn merged_into(&self, known: Option<&Self>, params: &[Value], args: &[Value]) -> Self {
        let passed = || params.iter().copied().zip(args.iter().copied());
        let Some(known) = known else {
            let mut first = self.clone();
            for value in first.slots.values_mut() {
                *value = passed().find(|(_, arg)| arg == value).map_or(*value, |(param, _)| param);
            }
            return first;
        };
        let mut merged = known.clone();
        merged.slots.retain(|slot, value| {
            let incoming = passed().find(|(param, _)| param == value).map_or(*value, |(_, arg)| arg);
            self.slots.get(slot) == Some(&incoming)
        });
        merged.pushed.truncate(self.pushed.len());
        for (merged, ours) in merged.pushed.iter_mut().zip(&self.pushed) {
            merged.pc_and_top = merged.pc_and_top.filter(|_| merged.pc_and_top == ours.pc_and_top);
            merged.block = merged.block.filter(|_| merged.block == ours.block);
        }
        merged.maybe_pushed = merged.maybe_pushed.max(self.maybe_pushed);
        merged.visible = merged.visible.filter(|_| merged.visible == self.visible);
        merged
    }
}
