//! Calls into the VM for a whole instruction, as its only implementation or as its fallback.

use crate::bytecode::{KnownBuiltin, RuntimeCall};
use crate::effects::{Effects, Heap};
use crate::frontend::translate::Translator;
use crate::ir::{Compare, ExitReason, IntOp, Op};
use crate::types::{Kinds, Type};

impl Translator<'_> {
    /// Has the VM run the current instruction through `runtime_call`.
    pub fn emit_runtime_call(&mut self, runtime_call: &RuntimeCall) {
        let operands = self.graph.frame().pc_address(self.graph.site.pc + 1);
        let args = [self.graph.constant(Op::Context), self.graph.const_int(operands as i64)];
        let effects = if runtime_call.sends { Effects::SEND } else { Effects::CALL };
        let op = Op::CallAddress(runtime_call.address, effects);
        let result = self.graph.emit_call(op, &args, runtime_call.pops, runtime_call.result.is_some(), None);
        self.graph.refine_type(result, Type::of(runtime_call.result.unwrap_or(Kinds::ANY)));
        self.graph.name_function(runtime_call.address, || runtime_call.name.into());
        if runtime_call.sends {
            self.reload_locals(runtime_call.block);
        }
    }

    /// Joins the current state with the fallback states, after those have made `runtime_call`.
    pub fn join_with_runtime_call(&mut self, runtime_call: &RuntimeCall) {
        self.join_with_fallback(|translator| translator.emit_runtime_call(runtime_call));
    }

    /// Joins the current state with the fallback states, after those have run `fallback`.
    pub fn join_with_fallback(&mut self, fallback: impl FnOnce(&mut Self)) {
        if self.graph.site.fallback_states.is_empty() {
            return;
        }
        let mut states = vec![self.graph.take_state()];
        if self.graph.enter_fallback() {
            fallback(self);
            states.push(self.graph.take_state());
        }
        self.graph.join(states);
    }

    pub fn emit_builtin_call(&mut self, address: u64, argc: usize, first_local: Option<usize>, is_leaf: bool) {
        let mut args = vec![self.graph.constant(Op::Context), self.graph.receiver()];
        match first_local {
            Some(first) => args.extend((first..first + argc).map(|index| self.get_own_local(index))),
            None => args.extend(self.graph.operands(argc)),
        }
        let operand_count = if first_local.is_some() { 0 } else { argc };
        if is_leaf {
            let result = self
                .graph
                .emit(Op::CallAddress(address, Effects::ALLOCATES.reading(Heap::all()).writing(Heap::all())), &args);
            return self.graph.replace_operands(operand_count, result);
        }
        self.graph.emit_call(Op::CallAddress(address, Effects::CALL), &args, operand_count, true, None);
        // It may yield.
        self.reload_locals(None);
    }

    /// Does the work of the builtin function `known`, whose argument is the local at `local_index` or an operand.
    pub fn translate_known_builtin(&mut self, known: KnownBuiltin, local_index: Option<usize>) {
        let index = match local_index {
            Some(local_index) => self.get_own_local(local_index),
            None => self.graph.peek(0),
        };
        let receiver = self.graph.receiver();
        for (value, kind) in [(receiver, Kinds::ARRAY), (index, Kinds::FIXNUM)] {
            let has_kind = self.graph.emit_has_kind(value, kind);
            self.graph.guard_or_exit(has_kind, ExitReason::Type);
        }
        let index = self.graph.unbox_int(index);
        let result = match known {
            KnownBuiltin::IsPastArrayEnd => {
                let length = self.graph.emit(Op::ArrayLength, &[receiver]);
                let is_inside = self.graph.emit_compare(Compare::Less, index, length);
                let is_past_end = self.graph.emit_not(is_inside);
                self.graph.box_bool(is_past_end)
            }
            KnownBuiltin::Increment => {
                // The index was inside the Array, so this cannot overflow.
                let next = self.graph.emit_int_op(IntOp::Add, index, 1);
                self.graph.box_int(next)
            }
        };
        self.graph.replace_operands(local_index.is_none().into(), result);
    }
}
