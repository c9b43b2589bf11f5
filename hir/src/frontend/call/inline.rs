//! Translates a callee in a new frame, and rolls that back if it exceeds its budget.

use super::inline_policy::{Decision, InlineBudget, InlinePolicy, MethodCandidate};
use crate::bytecode::{Code, CodeKind, Insn};
use crate::frontend::call::{Arguments, BlockSource, BoundArguments, Forwarded};
use crate::frontend::graph::{AbstractState, ClassCandidate, Work};
use crate::frontend::translate::uses_block;
use crate::frontend::translate::{Outer, Translator};
use crate::host::{CallFrequency, InlineCost, Method};
use crate::ir::{Frame, FrameKind, FrameState, Value};
use crate::object::Object;
use std::rc::Rc;

/// An attempt at inlining: its budget, and the graph's counts when it began.
#[derive(Clone, Copy)]
pub struct InlineAttempt {
    budget: InlineBudget,
    inst_count: usize,
    call_count: usize,
}

/// An iseq about to be run in a new frame.
#[derive(Clone)]
pub struct InlineTarget {
    pub code: Rc<Code>,
    pub kind: FrameKind,
    pub method: Option<Method>,
    pub receiver: Value,
    pub specval: Value,
    pub outer: Outer,
    pub block: BlockSource,
    /// The literal block of the call.
    pub literal: Option<Object>,
    pub forwarded: Option<Forwarded>,
    /// The arguments to guard if it is inlined, each with its class.
    pub argument_classes: Vec<(Value, ClassCandidate)>,
}

impl InlineTarget {
    pub fn block(code: Rc<Code>, kind: FrameKind, receiver: Value, specval: Value, outer: Outer) -> Self {
        Self {
            code,
            kind,
            method: None,
            receiver,
            specval,
            outer,
            block: BlockSource::None,
            literal: None,
            forwarded: None,
            argument_classes: Vec::new(),
        }
    }
}

impl Translator<'_> {
    pub(super) fn inline_policy(&self) -> InlinePolicy {
        InlinePolicy {
            inst_count: self.graph.inst_count(),
            call_count: self.graph.call_count,
            depth: self.inline_stack.len(),
            has_fuel: self.graph.fuel.allows_optional_work(),
            is_in_attempt: self.attempt.is_some(),
            is_in_tight_loop: self.call_count_before_loop == Some(self.graph.call_count),
            is_hot: self.request.is_hot,
            enters_loop: self.graph.function.enters_loop,
            inlines_everything: self.request.inline_everything,
        }
    }

    /// Whether `code` can be inlined here, whatever that is worth.
    fn can_inline(&mut self, code: &Code) -> bool {
        self.graph.fuel.spend(Work::Scan, code.insns.len() / 8);
        self.graph.state.is_reachable
            && !self.has_attempt_failed
            && self.inline_policy().has_room()
            && !code.insns.is_empty()
            && !(code.params.forwards_all && self.needs_real_frame(code))
            && code.insns.iter().all(|(_, insn)| !matches!(insn, Insn::Unsupported))
    }

    /// Whether the frame of `code` must be on the VM stack from its start, because its environment is read there.
    pub fn needs_real_frame(&mut self, code: &Code) -> bool {
        code.escapes || code.params.block.is_some() && self.find_assignments(code.iseq).touches_block_param
    }

    fn count_frames_of(&self, iseq: Object) -> usize {
        self.inline_stack.iter().filter(|frame| frame.code.iseq == iseq).count()
    }

    /// The budget for inlining the method `code` with `block`, if that is worth an attempt.
    pub(super) fn choose_budget(&mut self, code: &Code, block: BlockSource) -> Option<InlineBudget> {
        let candidate = MethodCandidate {
            code,
            recursion_count: self.count_frames_of(code.iseq),
            runs_block: matches!(block, BlockSource::Literal { .. }) && uses_block(code),
            known_cost: self.host.inline_cost(code.iseq),
        };
        match self.inline_policy().decide_method(&candidate) {
            Decision::Attempt(budget) => self.can_inline(code).then_some(budget),
            Decision::WhenHot => {
                self.graph.function.could_inline_more |= self.can_inline(code);
                None
            }
            Decision::Never => None,
        }
    }

    fn measure_cost(&self, attempt: InlineAttempt) -> InlineCost {
        let calls =
            if self.graph.call_count > attempt.call_count { CallFrequency::Sometimes } else { CallFrequency::Never };
        InlineCost { size: (self.graph.inst_count() - attempt.inst_count).try_into().unwrap_or(u16::MAX), calls }
    }

    /// Whether the innermost attempt has exceeded its budget already.
    pub fn is_over_budget(&self) -> bool {
        self.attempt.is_some_and(|attempt| !attempt.budget.covers(self.measure_cost(attempt)))
    }

    /// Like [`Self::inline`], but returns `None` and leaves the graph as it was if the cost exceeds `budget`.
    pub(super) fn try_inline(
        &mut self,
        target: InlineTarget,
        mut bound: BoundArguments,
        operand_count: usize,
        budget: InlineBudget,
    ) -> Option<Vec<AbstractState>> {
        let (iseq, has_block) = (target.code.iseq, target.block != BlockSource::None);
        let (checkpoint, earlier_calls) = (self.graph.checkpoint(), self.graph.state.calls);
        for &(argument, class) in &target.argument_classes {
            let guarded = self.graph.guard_class(argument, class);
            bound.params.iter_mut().filter(|param| **param == argument).for_each(|param| *param = guarded);
        }
        let attempt = InlineAttempt { budget, inst_count: self.graph.inst_count(), call_count: self.graph.call_count };
        let outer_attempt = self.attempt.replace(attempt);
        let continuations = self.inline(target, bound, operand_count);
        self.attempt = outer_attempt;

        let has_failed = std::mem::take(&mut self.has_attempt_failed);
        let mut cost = self.measure_cost(attempt);
        let has_called = |state: &AbstractState| !state.is_reachable || state.calls > earlier_calls;
        if !has_failed && cost.calls != CallFrequency::Never && continuations.iter().all(has_called) {
            cost.calls = CallFrequency::Always;
        }
        if !has_failed && budget.covers(cost) {
            return Some(continuations);
        }
        if !has_block && !budget.covers(cost) {
            self.host.note_inline_cost(iseq, cost);
        }
        self.graph.function.could_inline_more |= !self.request.is_hot && InlineBudget::HOT.covers(cost);
        self.graph.rollback(checkpoint);
        None
    }

    /// The code of the block `iseq`, if it is to be inlined.
    pub fn find_inlinable_block(&mut self, iseq: Object, is_literal: bool) -> Option<Rc<Code>> {
        let code = self.decode_up_to(iseq, InlinePolicy::max_block_size(is_literal));
        let is_accepted = match is_literal {
            true => self.inline_policy().accepts_literal_block(&code),
            false => self.inline_policy().accepts_profiled_block(&code) && self.count_frames_of(iseq) == 0,
        };
        (is_accepted && self.can_inline(&code)).then_some(code)
    }

    /// The code of the `rescue` or `ensure` clause `iseq`, if it is to be inlined for a jump.
    pub fn find_inlinable_clause(&mut self, iseq: Object) -> Option<Rc<Code>> {
        let code = self.decode_up_to(iseq, InlinePolicy::max_block_size(false));
        (self.inline_policy().accepts_clause(&code) && self.can_inline(&code)).then_some(code)
    }

    pub fn inline_block(&mut self, target: InlineTarget, arguments: &Arguments) -> Option<Vec<AbstractState>> {
        let bound = match target.kind {
            FrameKind::Block => self.bind_block_arguments(&target.code, &arguments.positional)?,
            _ => self.bind_arguments(&target.code, arguments)?,
        };
        Some(self.inline(target, bound, arguments.operand_count))
    }

    /// The frame that `target` would get once the call's operands are off the stack.
    pub fn make_frame(&self, target: &InlineTarget) -> Frame {
        let env = target.kind.env_slot(self.graph.top().top(&self.graph.frame()), target.code.locals);
        let entry = target.method.as_ref().map_or(Object::FALSE, |method| method.entry);
        Frame::new(target.kind, &target.code, entry, self.inline_stack.len() as u32, env)
    }

    /// Translates `target` in place of a call, and returns the states in which it has returned.
    pub fn inline(&mut self, target: InlineTarget, bound: BoundArguments, operand_count: usize) -> Vec<AbstractState> {
        let start = bound.start;
        self.within_frame(target, bound, operand_count, |translator| translator.go_to(start))
    }

    /// Pushes a frame for `target` over `operand_count` operands, lets `begin` make states pending in it, and
    /// translates those.
    pub fn within_frame(
        &mut self,
        target: InlineTarget,
        bound: BoundArguments,
        operand_count: usize,
        begin: impl FnOnce(&mut Self),
    ) -> Vec<AbstractState> {
        if !self.graph.state.is_reachable {
            return Vec::new();
        }
        // What is emitted after the call, until another state becomes current, must still find the caller's frame.
        self.graph.spend_on_state();
        let mut unreachable_state = self.graph.state.clone();
        unreachable_state.is_reachable = false;
        self.graph.pop_many(operand_count);
        let is_self_hosted = target.code.kind == CodeKind::SelfHosted;
        let failure_site = is_self_hosted
            .then(|| self.graph.frame().failure_site.unwrap_or((self.inline_frame().frame, self.graph.site.pc)));
        let frame = Frame { failure_site, ..self.make_frame(&target) };
        let next_pc = self.graph.site.next_pc;
        let caller = self.graph.top_mut();
        (caller.pc, caller.block) = (next_pc, target.literal);

        let (locals, needs_real_frame) = (target.code.locals as usize, self.needs_real_frame(&target.code));
        let mut values = [vec![target.receiver, target.specval], bound.params].concat();
        values.resize(FrameState::LOCALS + locals, self.graph.const_object(Object::NIL));
        self.push_inline_frame(target.code, frame, values, target.outer, target.block);
        self.inline_frame_mut().forwarded = target.forwarded;
        self.inline_frame_mut().method = target.method.filter(|_| !is_self_hosted);
        let (id, return_count) = (self.inline_frame().frame, self.graph.returned_states.len());

        let site = std::mem::take(&mut self.graph.site);
        self.graph.site.profile.failures = site.profile.failures;
        if needs_real_frame {
            self.push_real_frame(bound.start);
        }
        begin(self);
        self.translate_frame();
        (self.graph.site, self.graph.state) = (site, unreachable_state);
        self.inline_stack.pop();
        self.graph
            .returned_states
            .extract_if(return_count.., |(frame, _)| *frame == id)
            .map(|(_, state)| state)
            .collect()
    }
}
