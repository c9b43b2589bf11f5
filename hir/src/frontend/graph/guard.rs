//! Speculation. A failed guard runs its bytecode instruction again: in the interpreter at first, and in the
//! instruction's fallback once that guard is known to fail. So a guard must precede the instruction's side effects.

use crate::frontend::graph::Graph;
use crate::helper::Helper;
use crate::ir::{ExitReason, Field, GuardSource, Op, Terminator, Value};
use crate::types::Kinds;
use std::panic::Location;

impl Graph<'_> {
    /// Whether any speculation is known to fail for `reason` at the current site.
    pub fn has_failed(&self, reason: ExitReason) -> bool {
        self.no_speculation || self.site.profile.failures.has_reason(reason)
    }

    /// Continues only where `condition` holds. Elsewhere the bytecode instruction runs again: in the interpreter or,
    /// once the caller's guard is known to fail, in its fallback.
    #[track_caller]
    pub fn guard_or_fallback(&mut self, condition: Value, reason: ExitReason) {
        self.assert_no_side_effect();
        if self.no_speculation || self.site.profile.failures.has_guard(reason, GuardSource(Location::caller())) {
            self.branch_to_fallback_unless(condition);
        } else {
            self.guard_or_exit(condition, reason);
        }
    }

    /// Like [`Self::guard_or_fallback`], but never exits.
    pub fn branch_to_fallback_unless(&mut self, condition: Value) {
        let failed = self.fork(condition);
        self.site.fallback_states.push(failed);
    }

    /// Like [`Self::guard_or_fallback`], but always exits where `condition` does not hold.
    #[track_caller]
    pub fn guard_or_exit(&mut self, condition: Value, reason: ExitReason) {
        self.assert_no_side_effect();
        match self.type_of(condition).known_condition() {
            Some(true) => {}
            Some(false) => self.emit_exit(reason),
            None => {
                let guard = self.emit_exiting(Op::Guard(reason), &[condition]);
                self.function.insts[guard].guard_source = Some(GuardSource(Location::caller()));
                self.state.learn(&self.function, condition, true);
            }
        }
    }

    #[track_caller]
    pub fn guard_kind(&mut self, value: Value, kinds: Kinds) {
        let has_kind = self.emit_has_kind(value, kinds);
        self.guard_or_fallback(has_kind, ExitReason::Type);
    }

    /// Ends the current block with a side exit for `reason`.
    pub(in crate::frontend) fn emit_exit(&mut self, reason: ExitReason) {
        let state = self.snapshot(self.site.pc);
        self.function.blocks[self.state.block].cold |= self.state.is_reachable && reason != ExitReason::LoopDone;
        self.end_block(Terminator::Exit(reason, state));
    }

    /// Sends the current state to the instruction's fallback.
    #[track_caller]
    pub(in crate::frontend) fn jump_to_fallback(&mut self) {
        self.assert_no_side_effect();
        let state = self.take_state();
        self.site.fallback_states.push(state);
    }

    /// Makes the join of the fallback states current. Returns whether any was reachable.
    pub(in crate::frontend) fn enter_fallback(&mut self) -> bool {
        let failed = std::mem::take(&mut self.site.fallback_states);
        self.join(failed)
    }

    /// Guards that `object` is not frozen.
    #[track_caller]
    pub fn guard_unfrozen(&mut self, object: Value) {
        let flags = self.emit_load(Field::Flags, object);
        let is_unfrozen = self.emit_has_bits(flags, self.flags.frozen.into(), 0);
        self.guard_or_fallback(is_unfrozen, ExitReason::Uncommon);
    }

    /// Where `condition` holds, finishes the instruction by replacing `operand_count` operands with `result`.
    pub fn return_if(&mut self, condition: Value, operand_count: usize, result: Value) {
        let other = self.fork(condition);
        self.return_value(operand_count, result);
        self.state = other;
    }

    /// Finishes the instruction with the result of `helper`, which may run Ruby and finds `operand_count` operands on
    /// the VM stack. The current state is unreachable afterwards.
    pub fn return_helper_call(&mut self, helper: Helper, operand_count: usize) -> Value {
        let context = self.constant(Op::Context);
        let result = self.emit_helper_call(helper, &[context], operand_count);
        let state = self.take_state();
        self.site.continuations.push(state);
        result
    }

    pub(super) fn return_value(&mut self, operand_count: usize, result: Value) {
        // An unreachable state may have returned already.
        if !self.state.is_reachable {
            return;
        }
        self.replace_operands(operand_count, result);
        let state = self.take_state();
        self.site.continuations.push(state);
    }

    #[track_caller]
    fn assert_no_side_effect(&self) {
        debug_assert!(
            !(self.state.is_reachable && self.state.has_side_effect),
            "the guard or fallback at {} follows a side effect",
            Location::caller()
        );
    }
}
