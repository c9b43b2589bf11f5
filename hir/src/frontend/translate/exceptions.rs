//! The ways of leaving frames: `leave`, `break`, `return` and `raise`, and the clauses that those run.

use crate::bytecode::{Clause, Code, CodeKind, ThrowKind};
use crate::frontend::call::{BoundArguments, InlineTarget};
use crate::frontend::translate::{Outer, Translator};
use crate::helper::Helper;
use crate::intrinsics::Cleanup;
use crate::ir::{ExitReason, Field, FrameKind, FrameState, Op, Terminator, Value};
use crate::object::Object;
use std::rc::Rc;

/// A `break` or `return` that only crosses frames being translated, or an exception.
#[derive(Clone, Copy)]
pub struct Jump {
    kind: ThrowKind,
    /// The depth at which it began.
    origin: usize,
    /// The depth of the last frame that it pops.
    target: usize,
    result: Value,
}

impl Translator<'_> {
    pub fn translate_throw(&mut self, kind: ThrowKind) {
        let jump = if kind == ThrowKind::Onward { self.inline_frame().pending_jump } else { self.start_jump(kind) };
        if jump.and_then(|jump| self.unwind(jump)).is_some() {
            return;
        }
        let (context, thrown) = (self.graph.constant(Op::Context), self.graph.peek(0));
        match kind {
            ThrowKind::Onward | ThrowKind::Raise => self.graph.emit_helper_call(Helper::Rethrow, &[context, thrown], 1),
            _ => {
                let state = self.graph.const_int(kind as i64);
                self.graph.emit_helper_call(Helper::Throw, &[context, state, thrown], 1)
            }
        };
        self.graph.end_block(Terminator::Unreachable);
    }

    /// Translates a `throw` of `label` with `result`, if it is known to end at an inlined `catch`.
    pub fn jump_to_catch(&mut self, label: Value, result: Value) -> Option<()> {
        let origin = self.inline_stack.len() - 1;
        let get_label = |depth: usize| self.graph.state.frames[depth].values[FrameState::LOCALS + Cleanup::LABEL_INDEX];
        let get_constants = |depth| self.graph.as_object(get_label(depth)).zip(self.graph.as_object(label));
        let catches = (0..origin).rev().filter(|depth| self.inline_stack[*depth].cleanup == Some(Cleanup::ReleaseTag));
        let depth = { catches }.find(|depth| get_constants(*depth).is_none_or(|(left, right)| left == right))?;
        let is_certain = get_label(depth) == label || get_constants(depth).is_some();
        is_certain.then(|| self.unwind(Jump { kind: ThrowKind::Break, origin, target: depth + 1, result }))?
    }

    fn start_jump(&self, kind: ThrowKind) -> Option<Jump> {
        let (origin, result) = (self.inline_stack.len() - 1, self.graph.peek(0));
        let mut depth = origin;
        let (kind, target) = loop {
            let inline_frame = &self.inline_stack[depth];
            match (kind, self.graph.function.frames[inline_frame.frame].kind, inline_frame.outer) {
                (ThrowKind::Raise, ..) => break (kind, 0),
                (_, FrameKind::Lambda | FrameKind::BlockMethod, _) => break (ThrowKind::Return, depth),
                (ThrowKind::Return, _, Outer::None) if inline_frame.code.kind == CodeKind::Method => {
                    break (kind, depth);
                }
                (ThrowKind::Return, _, Outer::Inlined(outer)) => depth = outer,
                (ThrowKind::Break, FrameKind::Block, Outer::Inlined(outer))
                    if self.inline_stack[outer].code.break_targets.contains(&self.graph.state.frames[outer].pc) =>
                {
                    break (kind, outer + 1);
                }
                _ => return None,
            }
        };
        Some(Jump { kind, origin, target, result })
    }

    /// Translates the rest of `jump`, unless its next clause has to be left to the VM.
    fn unwind(&mut self, jump: Jump) -> Option<()> {
        let mut depths = (jump.target..self.inline_stack.len()).rev();
        let next_clause = depths.find_map(|depth| Some((depth, self.find_pending_clause(depth, jump.kind)?)));
        let dropped = &self.inline_stack[next_clause.as_ref().map_or(jump.target, |(depth, _)| depth + 1)..];
        if dropped.iter().any(|frame| frame.cleanup == Some(Cleanup::Unlock)) {
            return None;
        }
        match next_clause {
            Some((depth, clause)) => {
                let code = self.find_inlinable_clause(clause.iseq)?;
                self.clear_errinfo();
                self.inline_clause(jump, depth, &clause, code);
            }
            None if jump.kind == ThrowKind::Raise => return None,
            None => {
                self.clear_errinfo();
                self.leave_with(jump.target, jump.result);
            }
        }
        Some(())
    }

    /// The VM stores a jump in `errinfo`, where it stores `$!`, and clears that when the jump ends.
    pub fn clear_errinfo(&mut self) {
        let args = [self.graph.constant(Op::Context), self.graph.const_object(Object::NIL)];
        self.graph.emit(Op::Store(Field::ContextError), &args);
    }

    /// The innermost clause for a jump of `kind` that covers the pc of the frame at `depth`.
    fn find_pending_clause(&self, depth: usize, kind: ThrowKind) -> Option<Clause> {
        let pc = if depth == self.inline_stack.len() - 1 {
            self.graph.site.next_pc
        } else {
            self.graph.state.frames[depth].pc
        };
        let applies =
            |clause: &&Clause| clause.protects.contains(&pc) && (!clause.is_rescue || kind == ThrowKind::Raise);
        self.inline_stack[depth].code.clauses.iter().find(applies).cloned()
    }

    /// Gives `clause` the frame that the VM would, so that the VM can finish `jump` after a side exit.
    fn inline_clause(&mut self, jump: Jump, depth: usize, clause: &Clause, code: Rc<Code>) {
        let mut unreachable_state = self.graph.state.clone();
        unreachable_state.is_reachable = false;
        let thrown = if jump.kind == ThrowKind::Raise { jump.result } else { self.emit_throw_data(jump, depth) };
        self.drop_frames_from(depth + 1);
        let inner_frames = self.inline_stack.split_off(depth + 1);
        let (nil, frame) = (self.graph.const_object(Object::NIL), self.graph.top_mut());
        frame.values.resize(FrameState::LOCALS + frame.locals + clause.stack_depth, nil);

        let site = (self.graph.site.pc, self.graph.site.next_pc);
        (self.graph.site.pc, self.graph.site.next_pc) = (clause.resume, clause.resume);
        let (receiver, specval) = (self.graph.receiver(), self.emit_prev_ep(depth));
        let target = InlineTarget::block(code, FrameKind::Clause, receiver, specval, Outer::Inlined(depth));
        let rescued = self.within_frame(target, BoundArguments { params: vec![thrown], start: 0 }, 0, |translator| {
            translator.inline_frame_mut().pending_jump = Some(jump);
            translator.go_to(0);
        });
        let frame = self.inline_frame().frame;
        self.graph.rescued_states.extend(rescued.into_iter().map(|state| (frame, clause.resume, state)));
        self.inline_stack.extend(inner_frames);
        (self.graph.state, (self.graph.site.pc, self.graph.site.next_pc)) = (unreachable_state, site);
    }

    /// Makes the states pending in which a `rescue` clause of the innermost frame has ended.
    pub fn resume_rescued_states(&mut self) {
        let frame = self.inline_frame().frame;
        let rescued: Vec<_> = self.graph.rescued_states.extract_if(.., |(owner, ..)| *owner == frame).collect();
        for (_, pc, state) in rescued {
            let current = std::mem::replace(&mut self.graph.state, state);
            self.go_to(pc);
            self.graph.state = current;
        }
    }

    /// The VM's throw data for a `jump` that has reached the frame at `depth`.
    fn emit_throw_data(&mut self, jump: Jump, depth: usize) -> Value {
        let is_break = jump.kind == ThrowKind::Break;
        let catcher = self.graph.constant(Op::FrameAddress((jump.target - usize::from(is_break)) as u32));
        let args = [
            jump.result,
            catcher,
            self.graph.const_int(jump.kind as i64),
            self.graph.const_int((is_break && depth < jump.origin).into()),
        ];
        self.graph.emit_helper(Helper::NewJump, &args)
    }

    /// Returns the top of the stack from the innermost frame.
    pub fn translate_leave(&mut self) {
        self.leave_with(self.inline_stack.len() - 1, self.graph.peek(0));
    }

    /// Returns `result` from the frame at `depth`, which pops those inside it too.
    fn leave_with(&mut self, depth: usize, result: Value) {
        if depth == 0 && self.graph.function.enters_loop && !self.request.returns {
            return self.graph.emit_exit(ExitReason::LoopDone);
        }
        if depth == 0 {
            self.clean_up_from(0);
            return self.graph.end_block(Terminator::Return(result));
        }
        self.drop_frames_from(depth);
        self.graph.push(result);
        let state = self.graph.take_state();
        self.graph.returned_states.push((self.inline_stack[depth].frame, state));
    }

    /// Does what the `ensure` of each self-hosted builtin from depth `outermost` inwards would.
    fn clean_up_from(&mut self, outermost: usize) {
        for depth in outermost..self.inline_stack.len() {
            let (helper, index) = match self.inline_stack[depth].cleanup {
                Some(Cleanup::StopIterating) => (Helper::TableStopIterating, FrameState::RECEIVER),
                Some(Cleanup::ReleaseTag) => (Helper::ReleaseTag, FrameState::LOCALS + Cleanup::CLAIM_INDEX),
                // Only its own `leave` drops that frame, once it has unlocked.
                Some(Cleanup::Unlock) | None => continue,
            };
            self.graph.emit_helper(helper, &[self.graph.state.frames[depth].values[index]]);
        }
    }

    fn drop_frames_from(&mut self, depth: usize) {
        let Some(outermost) = self.inline_stack.get(depth).map(|inline_frame| inline_frame.frame) else { return };
        self.clean_up_from(depth);
        let marker = self.graph.emit(Op::LeaveFrame(depth as u32), &[]);
        self.graph.function.insts[marker].origin = (outermost, 0);
        self.graph.state.frames.truncate(depth);
        self.graph.top_mut().block = None;
    }
}
