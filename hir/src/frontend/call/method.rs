//! Calls a method that is known: inline, directly, or as the load or store that it stands for.

use super::inline_policy::MAX_INLINED_SIZE;
use crate::bytecode::{CallFlags, CallSite, Code, CodeKind};
use crate::effects::Effects;
use crate::frontend::call::{Arguments, BlockSource, Call, GivenBlock, InlineTarget};
use crate::frontend::graph::AbstractState;
use crate::frontend::translate::{MAX_DECODED_SIZE, Outer, Translator};
use crate::helper::Helper;
use crate::host::{Assumption, Method, MethodBody, Visibility, WellKnown};
use crate::intrinsics::Intrinsic;
use crate::ir::{CMethod, Callee, ExitReason, Field, FrameKind, Op, Value};
use crate::object::Object;
use crate::types::{Kinds, Type};
use std::rc::Rc;

/// The most arguments that a cfunc can take as separate parameters.
const MAX_C_ARITY: usize = 15;

const MAX_NAMES_UNLESS_HOT: usize = 5;

impl Translator<'_> {
    /// Translates `call` of `method`, or returns `None`, with no side effect, if only the VM can make it.
    pub fn call_method(&mut self, call: &Call, method: Method) -> Option<Vec<AbstractState>> {
        if matches!(method.body, MethodBody::Other) {
            return None;
        }
        self.graph.assume(Assumption::Method(method.found));
        if matches!(method.body, MethodBody::Missing) {
            return self.call_method_missing(call);
        }
        self.call_intrinsic(call, method).or_else(|| self.call_definition(call, method))
    }

    fn call_definition(&mut self, call: &Call, method: Method) -> Option<Vec<AbstractState>> {
        let operand_count = call.arguments.operand_count;
        let callinfo = call.arguments.callinfo.filter(|callinfo| call.site.callinfo == Some(*callinfo));
        let method = callinfo.map_or(method, |callinfo| self.host.select_overload(method, callinfo));
        match (method.body, call.arguments.as_positional()) {
            (MethodBody::Ruby { iseq, .. }, _) => return self.call_ruby(call, method, iseq, None),
            (MethodBody::Block { iseq, env }, _) if call.block.source == BlockSource::None => {
                return self.call_ruby(call, method, iseq, Some(env));
            }
            (MethodBody::C { address, arity }, _) => self.call_c(call, &method, address, arity)?,
            (MethodBody::Reader(name), Some([])) => {
                let value = self.get_ivar(call.receiver, name);
                self.graph.replace_operands(operand_count, value);
            }
            (MethodBody::Writer(name), Some(&[value])) => {
                self.set_ivar(call.receiver, name, value, |translator| {
                    translator.graph.replace_operands(operand_count, value)
                });
            }
            (MethodBody::StructReader(index), Some([])) => {
                let field = self.find_member_field(call, index)?;
                let value = self.graph.emit_load(field, call.receiver);
                self.graph.replace_operands(operand_count, value);
            }
            (MethodBody::StructWriter(index), Some(&[value])) => {
                let field = self.find_member_field(call, index)?;
                self.graph.guard_unfrozen(call.receiver);
                self.graph.emit(Op::Store(field), &[call.receiver, value]);
                self.graph.emit_write_barrier(Op::WriteBarrier, call.receiver, value);
                self.graph.replace_operands(operand_count, value);
            }
            (MethodBody::Send, _) => {
                return self.call_by_name(call, None);
            }
            (MethodBody::CallProc, Some(_))
                if !call.has_block() && !call.site.flags.contains(CallFlags::KEYWORD_SPLAT) =>
            {
                return Some(self.call_proc(call.receiver, &call.arguments));
            }
            (MethodBody::CallBlock, _) if call.first_operand == 1 => {
                let method =
                    self.graph.assume_public_intrinsic(self.graph.well_known(WellKnown::Proc), call.site.name)?;
                return (method.intrinsic() == Some(Intrinsic::ProcCall))
                    .then(|| self.yield_to_own_block(call.site, operand_count));
            }
            _ => return None,
        }
        Some(vec![self.graph.take_state()])
    }

    fn call_method_missing(&mut self, call: &Call) -> Option<Vec<AbstractState>> {
        let name = self.host.intern(Intrinsic::BasicObjectMethodMissing.name());
        let is_as_written = call.site.data != 0 && call.first_operand == 1 && call.site.name != name;
        let is_own = |method: &Method| method.builtin.is_none() && matches!(method.body, MethodBody::Ruby { .. });
        let method = self.host.find_method(call.class.class, name).filter(|method| is_as_written && is_own(method))?;
        let mut arguments = Arguments { callinfo: None, ..call.arguments.clone() };
        arguments.positional.insert(0, self.graph.const_object(self.host.symbol_for(call.site.name)?));
        let operands = [self.graph.constant(Op::Context), self.graph.const_int(call.site.data as i64)];
        self.graph.emit_helper(Helper::NoteMissingMethod, &operands);
        self.call_method(&Call { arguments, ..call.clone() }, method)
    }

    fn find_member_field(&self, call: &Call, index: u16) -> Option<Field> {
        let class = Some(call.class.class).filter(|class| class.is_heap())?;
        self.host.instance_template(class)?;
        Some(Field::Member(index))
    }

    /// `send` or `public_send`.
    pub fn call_by_name(&mut self, call: &Call, public_send: Option<&Method>) -> Option<Vec<AbstractState>> {
        let mut continuations = self.call_profiled_names(call, public_send).unwrap_or_default();
        if self.graph.state.is_reachable {
            match self.call_cached_by_name(call, public_send) {
                Some(called) => continuations.extend(called),
                None if continuations.is_empty() => return None,
                None => self.graph.jump_to_fallback(),
            }
        }
        Some(continuations)
    }

    /// The same for the profiled method names. The current state continues for those that it leaves to the cache.
    fn call_profiled_names(&mut self, call: &Call, public_send: Option<&Method>) -> Option<Vec<AbstractState>> {
        let (&name, rest) = call.arguments.positional.split_first()?;
        let observed = self.graph.site.profile.at(call.first_operand).map(|observed| observed.value_profile);
        let names: Vec<_> = self.graph.function.as_object(name).map_or_else(|| observed.collect(), |name| vec![name]);
        // Each name is a call of its own, which is only worth its size where the code runs very often.
        if names.len() > MAX_NAMES_UNLESS_HOT && !self.request.is_hot {
            self.graph.function.could_inline_more = true;
            return None;
        }
        if names.is_empty() || !names.iter().all(|name| name.is_static_symbol()) || !call.class.class.is_heap() {
            return None;
        }
        let arguments = Arguments { positional: rest.to_vec(), callinfo: None, ..call.arguments.clone() };
        let site = CallSite { flags: call.site.flags - CallFlags::OPERATOR, ..call.site.clone() };
        let inner = Call { site: &site, arguments, first_operand: call.first_operand + 1, ..call.clone() };
        let (mut continuations, mut others) = (Vec::new(), Vec::new());
        for (index, &symbol) in names.iter().enumerate() {
            let matches = self.graph.emit_is_object(name, symbol);
            if index + 1 == names.len() && !self.graph.has_failed(ExitReason::Type) {
                self.graph.guard_or_exit(matches, ExitReason::Type);
            }
            let rest = self.graph.fork(matches);
            if self.graph.state.is_reachable {
                let method = self.host.find_method(call.class.class, self.host.symbol_name(symbol));
                continuations.extend(match public_send {
                    Some(public_send) => self.send_publicly(&inner, public_send, method).unwrap_or_default(),
                    None => self.call_if_allowed(&inner, method, true),
                });
                others.push(self.graph.take_state());
            }
            self.graph.state = rest;
        }
        others.push(self.graph.take_state());
        self.graph.join(others);
        Some(continuations)
    }

    /// `public_send` has a frame of its own, which can only be omitted if `method` has none.
    fn send_publicly(
        &mut self,
        call: &Call,
        public_send: &Method,
        method: Option<Method>,
    ) -> Option<Vec<AbstractState>> {
        let method = method.filter(|method| method.visibility == Visibility::Public)?;
        match (method.builtin, method.body) {
            (_, MethodBody::Reader(_) | MethodBody::StructReader(_)) => self.call_method(call, method),
            (Some(builtin), _) if !builtin.is_universal => {
                self.graph.assume(Assumption::Method(method.found));
                self.call_frameless_intrinsic(call, method)
            }
            (None, MethodBody::Ruby { iseq, .. }) => {
                // Nothing can exit from the frame of `public_send`, or fall back in it.
                let params = &self.host.code_header(iseq).params;
                let fits = params.is_simple() && call.arguments.as_positional()?.len() == params.lead;
                let fits = fits && !self.host.is_return_target(iseq);
                let stub_iseq = self.host.stub_iseq().filter(|_| fits && call.block.source == BlockSource::None)?;
                let inner =
                    Call { arguments: Arguments { operand_count: 0, ..call.arguments.clone() }, ..call.clone() };
                let run = |translator: &mut Self| translator.call_method(&inner, method).expect("the arguments fit");
                Some(self.within_stub_frame(call, stub_iseq, *public_send, call.arguments.operand_count, run))
            }
            _ => None,
        }
    }

    /// Calls a method written in Ruby, or a bmethod, which closes over `env`.
    fn call_ruby(&mut self, call: &Call, method: Method, iseq: Object, env: Option<u64>) -> Option<Vec<AbstractState>> {
        let code =
            self.decode_up_to(iseq, if self.request.inline_everything { MAX_DECODED_SIZE } else { MAX_INLINED_SIZE });
        let has_run_here = self.graph.site.profile.at(0).any(|observed| observed.class == call.class.class);
        // A `super`, which has no call data here, never warns of an unused block.
        let may_warn =
            code.params.ignores_block && call.site.data != 0 && call.block.source != BlockSource::None && !has_run_here;
        if may_warn || code.params.refuses_block && call.has_block() || self.needs_interpreter(iseq) {
            return None;
        }
        if code.params.forwards_all && env.is_none() {
            let (code, bound, forwarded) = self.bind_forwarded(&code, &call.arguments)?;
            let cost_limit = self.choose_budget(&code, call.block.source)?;
            let target = InlineTarget {
                forwarded: Some(forwarded),
                ..self.make_method_target(call, code, FrameKind::Method, method)
            };
            return self.try_inline(target, bound, call.arguments.operand_count, cost_limit);
        }
        let bound = self.bind_arguments(&code, &call.arguments)?;
        let cost_limit = self.choose_budget(&code, call.block.source);
        let mut target = self.make_method_target(call, code, FrameKind::Method, method);
        if let Some(env) = env {
            (target.kind, target.outer, target.specval) = (
                FrameKind::BlockMethod,
                Outer::Memory,
                self.graph.const_int(env as i64 | i64::from(self.graph.flags.prev_ep_tag)),
            );
        }
        if cost_limit.is_some() {
            target.argument_classes = self.list_argument_classes(call, &target.code);
        }
        let operand_count = call.arguments.operand_count;
        if let Some(continuations) =
            cost_limit.and_then(|it| self.try_inline(target.clone(), bound.clone(), operand_count, it))
        {
            return Some(continuations);
        }
        self.keep_block_alive(call);
        self.graph.pop_many(call.arguments.operand_count);
        let callee = Callee {
            frame: self.make_frame(&target),
            entry_cell: self.host.entry_cell(iseq),
            start: (target.code.params.optional() > 0).then_some(bound.start),
            frameless: false,
        };
        let op = Op::CallRuby(self.graph.function.callees.push(callee));
        self.finish_call(call, op, &[vec![target.specval, call.receiver], bound.params].concat());
        Some(vec![self.graph.take_state()])
    }

    /// Whether the innermost frame is that of a cfunc, and so cannot catch a `return` from the method or lambda `iseq`.
    pub(super) fn needs_interpreter(&self, iseq: Object) -> bool {
        let frame = self.inline_frame();
        frame.code.kind == CodeKind::SelfHosted && frame.cleanup.is_none() && self.host.is_return_target(iseq)
    }

    /// A Proc passed as a block is known to the callee only by a word that the GC may not see yet.
    pub(super) fn keep_block_alive(&mut self, call: &Call) {
        if call.block.source == BlockSource::Unknown && call.site.operands() > call.site.argc {
            self.graph.emit(Op::KeepAlive, &[self.graph.peek(0)]);
        }
    }

    pub fn make_method_target(&self, call: &Call, code: Rc<Code>, kind: FrameKind, method: Method) -> InlineTarget {
        let GivenBlock { source: block, handler: specval } = call.block;
        InlineTarget {
            code,
            kind,
            method: Some(method),
            receiver: call.receiver,
            specval,
            outer: Outer::None,
            block,
            literal: call.site.block,
            forwarded: None,
            argument_classes: Vec::new(),
        }
    }

    pub(super) fn finish_call(&mut self, call: &Call, op: Op, args: &[Value]) {
        self.graph.top_mut().block = call.site.block;
        self.graph.emit_call(op, args, 0, true, None);
        if call.block.source != BlockSource::None {
            self.reload_locals(call.site.block);
        }
    }

    /// Calls an operator's C function with no frame, as the interpreter does if the argument has `argument_class`.
    fn call_operator(&mut self, call: &Call, address: u64, argument_class: Option<WellKnown>) -> Option<()> {
        let mut args = [&[call.receiver], call.arguments.as_positional()?].concat();
        if let Some(class) = argument_class.map(|class| self.graph.well_known(class)) {
            let expected =
                self.graph.list_candidates(args[1], call.first_operand).into_iter().find(|it| it.class == class)?;
            self.graph.narrow_to_class(&mut args[1], expected, true);
        }
        self.graph.emit_call(Op::CallAddress(address, Effects::CALL), &args, call.arguments.operand_count, true, None);
        Some(())
    }

    fn call_c(&mut self, call: &Call, method: &Method, address: u64, arity: i32) -> Option<()> {
        let fixed = usize::try_from(arity).ok();
        if arity < -1 {
            return None;
        }
        let row = method.intrinsic().map(Intrinsic::row);
        let shortcut = row.and_then(|row| row.frameless_operator);
        if let Some((class, argument)) = shortcut.filter(|_| call.site.flags.contains(CallFlags::OPERATOR))
            && [Object::FALSE, self.graph.well_known(class)].contains(&call.class.class)
        {
            return self.call_operator(call, fixed.filter(|_| call.class.class.is_heap()).map(|_| address)?, argument);
        }
        let has_keywords = call.arguments.has_keywords();
        let expected = fixed.map(|arity| arity.saturating_sub(has_keywords.into()));
        let mut arguments = self.expand_splat(&call.arguments, expected)?;
        if fixed.is_some_and(|arity| arity != arguments.len() + usize::from(has_keywords) || arity > MAX_C_ARITY) {
            return None;
        }
        arguments.extend(has_keywords.then(|| self.emit_keyword_hash(&call.arguments)));
        self.graph.pop_many(call.arguments.operand_count);
        let base = self.graph.top().top(&self.graph.frame());
        let op = Op::CallC(
            CMethod { address, entry: method.entry, variadic: fixed.is_none(), has_keywords },
            self.inline_stack.len() as u32,
            base,
        );
        self.finish_call(call, op, &[vec![call.block.handler, call.receiver], arguments].concat());
        self.graph.refine_type(self.graph.peek(0), Type::of(row.map_or(Kinds::ANY, |row| row.returns)));
        Some(())
    }
}
