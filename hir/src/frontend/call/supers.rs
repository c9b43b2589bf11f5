//! `super`: a call of a known method where the current one is known, and else through the dispatch cache.

use crate::bytecode::{CallFlags, CallSite};
use crate::dispatch::Query;
use crate::frontend::call::Call;
use crate::frontend::graph::{AbstractState, ClassCandidate};
use crate::frontend::translate::{Env, Outer, Translator};
use crate::helper::Helper;
use crate::host::{Assumption, Method, MethodBody};
use crate::ir::{ExitReason, Field, Op, Value};
use crate::object::Object;
use crate::types::Kinds;

impl Translator<'_> {
    pub fn translate_super(&mut self, site: &CallSite) -> Vec<AbstractState> {
        let mut continuations = Vec::new();
        if let Some(arguments) = self.collect_arguments(site) {
            let names_block = site.block.is_some() || site.flags.contains(CallFlags::BLOCK_ARGUMENT);
            let block = if names_block { self.resolve_block(site) } else { self.get_method_block() };
            let receiver = self.graph.peek(site.operands());
            let class = self.graph.known_class(receiver).unwrap_or(ClassCandidate::UNKNOWN);
            // The helpers that take the call data would look the name up again.
            let call = Call {
                site: &CallSite { data: 0, ..site.clone() },
                receiver,
                class,
                arguments,
                block,
                first_operand: 1,
            };
            continuations = self.call_known_super(&call);
            continuations.extend(self.call_cached_super(&call).unwrap_or_default());
        }
        self.graph.jump_to_fallback();
        self.emit_fallback_send(Helper::Super, site, continuations)
    }

    /// The depth of the outermost inline frame that the current instruction is written in.
    fn find_home_depth(&self) -> usize {
        self.find_outer_frame(self.inline_stack.len() - 1, u32::MAX).0
    }

    /// Calls what `super` reaches from the expected method. The current state continues for any other.
    fn call_known_super(&mut self, call: &Call) -> Vec<AbstractState> {
        let depth = self.find_home_depth();
        let current = match &self.inline_stack[depth].method {
            // In a block that is not inlined, `self` may have been changed, and the method may be one made of a block.
            _ if self.inline_stack[depth].outer != Outer::None => None,
            Some(method) => Some(method.entry),
            None => self.request.method.filter(|_| depth == 0),
        };
        let find_target = |current| Some((current, self.host.find_super(current)?));
        let Some((current, method)) =
            current.and_then(find_target).filter(|(_, method)| !matches!(method.body, MethodBody::Missing))
        else {
            return Vec::new();
        };
        let others = if depth == 0 { self.narrow_to_current_method(current) } else { None };
        self.graph.assume(Assumption::Method(current));
        let call = Call { class: narrow_to_inherited_kinds(call.class, &method), ..call.clone() };
        let continuations = self.call_if_allowed(&call, Some(method), true);
        self.graph.join(others.into_iter().collect());
        continuations
    }

    /// Continues where the root frame is one of `expected`. Returns the other state, once the guard has failed.
    fn narrow_to_current_method(&mut self, expected: Object) -> Option<AbstractState> {
        let env = self.emit_env_address(Env::Inlined(0));
        // Aliases have entries of their own, and an svar replaces the entry, but only its class matters.
        let Some(class) = self.host.defining_class(expected).filter(|_| self.graph.has_failed(ExitReason::Uncommon))
        else {
            let actual = self.graph.emit_load(Field::EnvMethod, env);
            let is_expected = self.graph.emit_is_address(actual, expected);
            self.graph.guard_or_fallback(is_expected, ExitReason::Uncommon);
            return None;
        };
        let actual = self.graph.emit_helper(Helper::DefiningClass, &[env]);
        let is_expected = self.graph.emit_is_address(actual, class);
        Some(self.graph.fork(is_expected))
    }

    fn call_cached_super(&mut self, call: &Call) -> Option<Vec<AbstractState>> {
        let selector = call.arguments.to_selector(Query::Super).filter(|_| self.graph.state.is_reachable)?;
        let args = [self.emit_method_for_super(call)?, self.graph.const_selector(selector)];
        let entry = self.graph.emit(Op::Probe, &args);
        Some(self.call_cached_method(call, entry))
    }

    /// The method entry that the `super` of `call` starts from.
    fn emit_method_for_super(&mut self, call: &Call) -> Option<Value> {
        let (depth, is_implicit) = (self.find_home_depth(), call.site.flags.contains(CallFlags::IMPLICIT_ARGUMENTS));
        let env = match (depth, self.inline_stack[depth].method) {
            (0, _) => self.emit_env_address(Env::Inlined(0)),
            // An implicit `super` in a bmethod raises.
            (_, Some(method)) => {
                return (!is_implicit || self.inline_stack[depth].outer == Outer::None)
                    .then(|| self.graph.const_address(method.entry));
            }
            (_, None) => {
                let specval = self.emit_specval(depth);
                self.graph.emit_untag_pointer(specval)
            }
        };
        let is_implicit = self.graph.const_int(is_implicit.into());
        Some(self.graph.emit_helper(Helper::MethodForSuper, &[env, call.receiver, is_implicit]))
    }
}

/// Only an Array, Hash or String can inherit a `method` of that class, so its intrinsics serve every subclass.
fn narrow_to_inherited_kinds(class: ClassCandidate, method: &Method) -> ClassCandidate {
    let kinds = method.intrinsic().map(|intrinsic| intrinsic.row().receiver_kinds);
    let inherited = kinds.filter(|kinds| [Kinds::ARRAY, Kinds::HASH, Kinds::STRING].contains(kinds));
    ClassCandidate { kinds: inherited.unwrap_or(class.kinds), ..class }
}
