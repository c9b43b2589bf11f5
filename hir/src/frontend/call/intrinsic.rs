//! Translates a call of a library method as its row in the registry says.

use crate::bytecode::ThrowKind;
use crate::frontend::call::Call;
use crate::frontend::graph::AbstractState;
use crate::frontend::translate::Translator;
use crate::host::{Method, MethodBody};
use crate::intrinsics::{self, Implementation, SelfHosted, SelfHostedRole, SpecialForm};
use crate::ir::{Op, Value};
use crate::object::Object;

impl Translator<'_> {
    /// Returns `None` if the method must be called as usual in the current state.
    pub(super) fn call_intrinsic(&mut self, call: &Call, method: Method) -> Option<Vec<AbstractState>> {
        intrinsics::list_overloads(call, method).find_map(|overload| {
            if !overload.assume_dependencies(&mut self.graph, call) {
                return None;
            }
            match overload.implementation {
                Implementation::SelfHosted(builtin @ SelfHosted { role: SelfHostedRole::Protecting(_), .. }) => {
                    self.inline_self_hosted(call, method, builtin)
                }
                // Where CRuby has written the method in Ruby, that is inlined instead.
                Implementation::SelfHosted(_) if matches!(method.body, MethodBody::Ruby { .. }) => None,
                Implementation::SelfHosted(builtin) => self.inline_self_hosted(call, method, builtin),
                Implementation::Enumerator(yield_kind) => self.inline_enumerator(call, method, yield_kind),
                Implementation::Special(form) => self.translate_special_form(call, method, form),
                _ => intrinsics::emit_overload(&mut self.graph, call, method, overload)
                    .map(|result| self.finish_intrinsic(call, result)),
            }
        })
    }

    /// The same, but only for implementations that do not depend on the frames around them.
    pub(super) fn call_frameless_intrinsic(&mut self, call: &Call, method: Method) -> Option<Vec<AbstractState>> {
        intrinsics::emit_frameless(&mut self.graph, call, method).map(|result| self.finish_intrinsic(call, result))
    }

    fn finish_intrinsic(&mut self, call: &Call, result: Value) -> Vec<AbstractState> {
        // An intrinsic that has returned early in every state has popped the operands already.
        if !self.graph.state.is_reachable {
            return Vec::new();
        }
        self.graph.replace_operands(call.operand_count(), result);
        vec![self.graph.take_state()]
    }

    fn translate_special_form(&mut self, call: &Call, method: Method, form: SpecialForm) -> Option<Vec<AbstractState>> {
        let result = match form {
            SpecialForm::BlockGiven => {
                let has_block = self.emit_has_block();
                self.graph.box_bool(has_block)
            }
            SpecialForm::ReducedProduct => self.emit_reduced_product(call)?,
            SpecialForm::UnobservedMatch(emit) => self.is_last_match_dead().then(|| emit(&mut self.graph, call))??,
            SpecialForm::PublicSend => return self.call_by_name(call, Some(&method)),
            SpecialForm::CallBound => return self.call_bound_method(call, method),
            SpecialForm::InstanceExec => return self.call_block_on_receiver(call, method, false),
            SpecialForm::InstanceEval => return self.call_block_on_receiver(call, method, true),
            SpecialForm::Throw => {
                let value = call.arguments.positional.get(1).copied();
                let value = value.unwrap_or_else(|| self.graph.const_object(Object::NIL));
                return self.jump_to_catch(call.argument(0), value).map(|()| Vec::new());
            }
            SpecialForm::Raise => {
                let (helper, operands) = intrinsics::choose_exception_helper(&mut self.graph, call)?;
                let args = [vec![self.graph.constant(Op::Context)], operands].concat();
                let exception = self.graph.emit_helper_with_frames(helper, &args);
                self.graph.replace_operands(call.operand_count(), exception);
                self.translate_throw(ThrowKind::Raise);
                return Some(Vec::new());
            }
            SpecialForm::FetchWithBlock(yield_key) => {
                intrinsics::return_if_key_exists(&mut self.graph, call)?;
                return self.inline_self_hosted(call, method, yield_key);
            }
        };
        Some(self.finish_intrinsic(call, result))
    }
}
