//! What each bytecode instruction becomes.

use crate::bytecode::{Code, CodeKind, Insn};
use crate::frontend::graph::AbstractState;
use crate::frontend::translate::Translator;
use crate::helper::Helper;
use crate::host::{Assumption, Profile};
use crate::ir::{ExitReason, Op};
use crate::object::Object;
use crate::types::Kinds;

impl Translator<'_> {
    /// Translates the instruction at `index`. Execution continues in the current state and in those returned.
    pub fn translate_instruction(&mut self, code: &Code, index: usize) -> Vec<AbstractState> {
        let (pc, insn) = &code.insns[index];
        // A self-hosted builtin is shared by all its callers, so the failures of an inlined one are recorded at the
        // call.
        let profile = match code.kind {
            CodeKind::SelfHosted if self.inline_stack.len() > 1 => {
                Profile { failures: self.inline_frame().caller_failures, ..Profile::default() }
            }
            _ => self.host.profile(code.iseq, *pc),
        };
        let is_unreached = profile.is_profiled && profile.samples.is_empty();
        self.graph.start_site(*pc, code.pc_of(index + 1), profile);
        if is_unreached && self.skip_unreached() {
            return Vec::new();
        }
        // The interpreter can only leave a self-hosted builtin whose `finish` it has run itself.
        if self.request.random_exits && !(code.kind == CodeKind::SelfHosted && matches!(insn, Insn::Leave)) {
            self.graph.emit_exiting(Op::MaybeExit, &[]);
        }
        let mut continuations = self.translate_operation(insn);
        continuations.append(&mut self.graph.site.continuations);
        continuations
    }

    fn translate_operation(&mut self, insn: &Insn) -> Vec<AbstractState> {
        match insn {
            Insn::Send(call) => return self.translate_send(call),
            Insn::Forward(call, runtime_call) => return self.translate_forward(call, runtime_call),
            Insn::Super(call) => return self.translate_super(call),
            Insn::Yield(call) => return self.translate_yield(call),
            Insn::ToString(call) => return self.translate_to_string(call),
            Insn::GetIvar(name) => self.get_own_ivar(*name),
            Insn::SetIvar(name) => self.set_own_ivar(*name),
            Insn::DefinedIvar { name, result } => self.translate_defined_ivar(*name, *result),
            Insn::GetLocal(local) => {
                let value = self.get_local(*local);
                self.graph.push(value);
            }
            Insn::SetLocal(local) => {
                let value = self.graph.pop();
                self.set_local(*local, value);
            }
            Insn::GetBlockParam(local) => self.get_block_param(*local),
            Insn::SetBlockParam(local, runtime_call) => {
                let value = self.graph.peek(0);
                self.emit_runtime_call(runtime_call);
                self.set_local(*local, value);
            }
            Insn::PeekBlockParam(local) => self.peek_block_param(*local),
            Insn::DefinedMethod { name, result, otherwise } => {
                self.graph.guard_public_method(self.graph.peek(0), *name);
                let result = self.graph.const_object(*result);
                self.graph.replace_operands(1, result);
                self.join_with_runtime_call(otherwise);
            }
            Insn::DefinedYield { result } => self.translate_defined_yield(*result),
            Insn::CheckKeyword { bits, index } => self.translate_check_keyword(*bits, *index),
            Insn::GetConstant { cache } => self.translate_constant(*cache),
            Insn::GetGlobal(entry, runtime_call) => {
                let entry = self.graph.const_int(*entry as i64);
                let value = self.graph.emit_try_helper(Helper::TryGetGlobal, &[entry]);
                self.graph.push(value);
                self.join_with_runtime_call(runtime_call);
            }
            Insn::SetGlobal(entry, runtime_call) => {
                let args = [self.graph.const_int(*entry as i64), self.graph.peek(0)];
                self.graph.emit_try_helper(Helper::TrySetGlobal, &args);
                self.graph.pop();
                self.join_with_runtime_call(runtime_call);
            }
            Insn::GetClassVariable { name, cache, otherwise } => self.get_class_variable(*name, *cache, otherwise),
            Insn::Match { is_rescue, otherwise } => return self.translate_check_match(*is_rescue, otherwise),
            Insn::PutSelf => self.graph.push(self.graph.receiver()),
            Insn::Put(object) => self.push_object(*object),
            Insn::PutUnlessRedefined(object, operator) if self.host.is_builtin(*operator) => {
                self.graph.assume(Assumption::Operator(*operator));
                self.push_object(*object);
            }
            Insn::PutString { literal, chilled } => {
                let string = self.graph.new_string(*literal, *chilled);
                self.graph.push(string);
            }
            Insn::Concatenate(count, runtime_call) => self.translate_concatenate(*count, runtime_call),
            Insn::EnsureString => self.translate_ensure_string(),
            Insn::NewArray(count) => {
                let array = self.graph.new_array(&self.graph.operands(*count));
                self.graph.replace_operands(*count, array);
            }
            Insn::CopyArray(literal) => {
                let array = self.graph.copy_array_literal(*literal);
                self.graph.push(array);
            }
            Insn::CopyHash(literal, runtime_call) => self.copy_hash_literal(*literal, runtime_call),
            Insn::NewHash(count, runtime_call) => self.new_hash(*count, runtime_call),
            Insn::NewRange { exclusive, otherwise } => self.new_range(*exclusive, otherwise),
            Insn::Extreme { count, largest, operator, otherwise } => {
                self.translate_min_max(*count, *largest, *operator, otherwise)
            }
            Insn::ExpandArray { count, splat, from_end } => self.expand_array(*count, *splat, *from_end),
            Insn::SplatArray { copy, otherwise } => self.splat_array(*copy, otherwise),
            Insn::CheckKinds(kinds) => {
                let has_kind = self.graph.emit_has_kind(self.graph.peek(0), *kinds);
                let result = self.graph.box_bool(has_kind);
                self.graph.replace_operands(1, result);
            }
            Insn::Nop => {}
            Insn::Pop(count) => drop(self.graph.pop_many(*count)),
            Insn::Dup(count) => self.graph.operands(*count).into_iter().for_each(|value| self.graph.push(value)),
            Insn::Reverse(count) => {
                self.graph.pop_many(*count).into_iter().rev().for_each(|value| self.graph.push(value))
            }
            Insn::Pick(depth) => self.graph.push(self.graph.peek(*depth)),
            Insn::Place(depth) => {
                let values = &mut self.graph.top_mut().values;
                let top = values.len() - 1;
                values[top - depth] = values[top];
            }
            Insn::New { call, otherwise } => self.translate_new(call, *otherwise),
            Insn::Builtin { known: Some(known), first_local, .. } => self.translate_known_builtin(*known, *first_local),
            Insn::Builtin { address, argc, first_local, is_leaf, known: None } => {
                self.emit_builtin_call(*address, *argc, *first_local, *is_leaf)
            }
            Insn::SplatKeywords => {
                let is_hash = self.graph.emit_has_kind(self.graph.peek(1), Kinds::HASH | Kinds::NIL);
                self.graph.guard_or_exit(is_hash, ExitReason::Unsupported);
            }
            Insn::NotRunYet => self.graph.emit_exit(ExitReason::Unreached),
            Insn::Primitive(primitive, address) => return self.translate_primitive(*primitive, *address),
            Insn::RuntimeCall(runtime_call) => self.emit_runtime_call(runtime_call),
            Insn::Jump(target) => self.go_to(*target),
            Insn::Branch { when, target } => self.translate_branch(*when, *target),
            Insn::Case { table, targets, otherwise, operator } => {
                self.translate_case(*table, targets, *otherwise, *operator)
            }
            Insn::Leave => self.translate_leave(),
            Insn::Throw(kind) => self.translate_throw(*kind),
            Insn::PutUnlessRedefined(..) | Insn::Unsupported => self.graph.emit_exit(ExitReason::Unsupported),
        }
        Vec::new()
    }

    /// Exits at an instruction that has never run, unless that exit is known to be taken. Returns whether it did.
    pub fn skip_unreached(&mut self) -> bool {
        let skips = self.inline_frame().code.profiled && !self.graph.has_failed(ExitReason::Unreached);
        if skips {
            self.graph.emit_exit(ExitReason::Unreached);
        }
        skips
    }

    pub fn push_object(&mut self, object: Object) {
        let value = self.graph.const_object(object);
        self.graph.push(value);
    }
}
