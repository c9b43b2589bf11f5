//! Finds the method that a call reaches: tests of the receiver's class, lookups, and the fallback to the VM's dispatch.

use crate::bytecode::{CallFlags, CallSite, RuntimeCall};
use crate::dispatch::{Query, Selector};
use crate::frontend::call::{Arguments, Call};
use crate::frontend::graph::{AbstractState, ClassCandidate};
use crate::frontend::translate::Translator;
use crate::helper::Helper;
use crate::host::{Assumption, Method, MethodBody, ProfiledType, Visibility};
use crate::intrinsics::Intrinsic;
use crate::ir::{ExitReason, Field, Op, Value};
use crate::object::{Id, Object};
use crate::types::Kinds;

const MAX_TESTS_WHEN_MEGAMORPHIC: usize = 2;

/// Whether a call of `method` compiles well without knowing the receiver's class.
fn suits_any_class(method: &Method) -> bool {
    method.builtin.map_or_else(|| is_class_independent(method.body), |builtin| builtin.is_universal)
}

fn is_class_independent(body: MethodBody) -> bool {
    matches!(body, MethodBody::Ruby { .. } | MethodBody::Reader(_) | MethodBody::Writer(_))
}

impl Translator<'_> {
    /// Runs `compile` for each method `name` that the receiver `value` is likely to have. For other receivers it makes
    /// `cached_call` through the dispatch cache, or else falls back.
    pub fn for_each_class(
        &mut self,
        value: Value,
        name: Id,
        cached_call: Option<&Call>,
        mut compile: impl FnMut(&mut Self, Value, ClassCandidate, Option<Method>) -> Vec<AbstractState>,
    ) -> Vec<AbstractState> {
        let mut candidates = self.graph.list_candidates(value, 0);
        let mut by_entry: Vec<Method> = Vec::new();
        if self.graph.site.profile.megamorphic && candidates.len() > 1 {
            // A method that needs no knowledge of the class is identified by its entry, which covers unprofiled classes
            // too.
            candidates.retain(|candidate| {
                let method = self.host.find_method(candidate.class, name).filter(suits_any_class);
                by_entry.extend(method.filter(|method| by_entry.iter().all(|it| it.found != method.found)));
                method.is_none()
            });
            candidates.truncate(MAX_TESTS_WHEN_MEGAMORPHIC);
            by_entry.truncate(MAX_TESTS_WHEN_MEGAMORPHIC);
        }
        let is_open = self.graph.site.profile.megamorphic
            || self.graph.site.profile.at(0).any(|observed| !observed.class.is_heap());
        let groups = self.group_by_method(candidates, name);
        let mut continuations = Vec::new();
        for (group_index, group) in groups.iter().enumerate() {
            let (mut narrowed, mut matched, mut others) = (value, Vec::new(), Vec::new());
            for (index, &candidate) in group.iter().enumerate() {
                if index > 0 && !self.graph.join(std::mem::take(&mut others)) {
                    break;
                }
                narrowed = value;
                let is_last = !is_open && group_index + 1 == groups.len() && index + 1 == group.len();
                others = self.graph.narrow_to_class(&mut narrowed, candidate, is_last);
                matched.push(self.graph.take_state());
            }
            if self.graph.join(matched) {
                let method = self.host.find_method(group[0].class, name);
                continuations.extend(compile(self, narrowed, group[0], method));
            }
            if !self.graph.join(others) {
                return continuations;
            }
        }
        let cached_call = cached_call.and_then(|call| Some((call, call.to_selector()?)));
        if cached_call.is_some() || !by_entry.is_empty() {
            let selector = cached_call.map_or(Selector::new(Query::Find, 0).with_name(name), |(_, selector)| selector);
            let selector = self.graph.const_selector(selector);
            let entry = self.graph.emit_probe(value, selector);
            for method in by_entry {
                let actual = self.graph.emit_load(Field::FoundMethod, entry);
                let matches = self.graph.emit_is_address(actual, method.found);
                let rest = self.graph.fork(matches);
                continuations.extend(compile(self, value, ClassCandidate::UNKNOWN, Some(method)));
                self.graph.state = rest;
            }
            continuations.extend(cached_call.into_iter().flat_map(|(call, _)| self.call_cached_method(call, entry)));
        }
        self.graph.jump_to_fallback();
        continuations
    }

    /// Makes `call`, whose class is not known yet, to whichever method its receiver has.
    pub fn dispatch(&mut self, call: &Call) -> Vec<AbstractState> {
        let private_allowed = call.site.flags.contains(CallFlags::SELF_RECEIVER);
        self.for_each_class(call.receiver, call.site.name, Some(call), |translator, receiver, class, method| {
            translator.call_if_allowed(&Call { receiver, class, ..call.clone() }, method, private_allowed)
        })
    }

    /// Groups `candidates` whose method `name` is compiled the same way for all.
    fn group_by_method(&mut self, candidates: Vec<ClassCandidate>, name: Id) -> Vec<Vec<ClassCandidate>> {
        let mut groups: Vec<(Option<Object>, Vec<ClassCandidate>)> = Vec::new();
        let is_polymorphic = candidates.len() > 1;
        for candidate in candidates {
            let is_shared = |method: &Method| match method.builtin {
                _ if self.host.is_singleton(candidate.class) => false,
                Some(builtin) => builtin.intrinsic.is_some_and(|intrinsic| intrinsic.row().ignores_class),
                None => is_class_independent(method.body),
            };
            let method = is_polymorphic.then(|| self.host.find_method(candidate.class, name)).flatten();
            let entry = method.filter(is_shared).map(|method| method.found);
            match groups.iter_mut().find(|(shared, _)| entry.is_some() && *shared == entry) {
                Some((_, group)) => group.push(candidate),
                None => groups.push((entry, vec![candidate])),
            }
        }
        groups.into_iter().map(|(_, group)| group).collect()
    }

    pub fn translate_send(&mut self, site: &CallSite) -> Vec<AbstractState> {
        let mut continuations = Vec::new();
        match self.collect_arguments(site) {
            Some(arguments) => {
                let (receiver, block) = (self.graph.peek(site.operands()), self.resolve_block(site));
                let class = ClassCandidate::UNKNOWN;
                continuations = self.dispatch(&Call { site, receiver, class, arguments, block, first_operand: 1 });
            }
            None => self.graph.jump_to_fallback(),
        }
        let helper = if site.flags.contains(CallFlags::OPERATOR) { Helper::SendOperator } else { Helper::Send };
        self.emit_fallback_send(helper, site, continuations)
    }

    /// Sends the fallback states through the VM's dispatch with `helper`, and adds the result to `continuations`.
    pub fn emit_fallback_send(
        &mut self,
        helper: Helper,
        site: &CallSite,
        mut continuations: Vec<AbstractState>,
    ) -> Vec<AbstractState> {
        if self.graph.enter_fallback() {
            let block = site.block.unwrap_or(Object::FALSE);
            let args = [
                self.graph.constant(Op::Context),
                self.graph.const_int(site.data as i64),
                self.graph.const_address(block),
            ];
            self.graph.emit_helper_call(helper, &args[..helper.arity()], site.operands() + 1);
            // The receiver may be the block parameter proxy.
            let may_yield = self.inline_frame().code.peeks_block_param
                && Intrinsic::ProcCall.row().names.iter().any(|name| site.name == self.host.intern(name));
            if site.block.is_some()
                || site.flags.contains(CallFlags::BLOCK_ARGUMENT)
                || helper == Helper::Super
                || may_yield
            {
                self.reload_locals(site.block);
            }
            continuations.push(self.graph.take_state());
        }
        continuations
    }

    /// Calls the `method` that a lookup found, or jumps to the fallback.
    pub fn call_if_allowed(
        &mut self,
        call: &Call,
        method: Option<Method>,
        private_allowed: bool,
    ) -> Vec<AbstractState> {
        let continuations = method
            .filter(|method| private_allowed || matches!(method.body, MethodBody::Missing) || self.may_call(method))
            .and_then(|it| self.call_method(call, it));
        continuations.unwrap_or_else(|| {
            self.graph.jump_to_fallback();
            Vec::new()
        })
    }

    fn may_call(&mut self, method: &Method) -> bool {
        match method.visibility {
            Visibility::Public => true,
            Visibility::Private => false,
            Visibility::Protected(module) => {
                let is_allowed = self.graph.emit_kind_of(self.graph.receiver(), module);
                self.graph.guard_or_fallback(is_allowed, ExitReason::Uncommon);
                true
            }
        }
    }

    /// The `===` of pattern matching or of a `rescue`, which has no profile.
    pub fn translate_check_match(&mut self, is_rescue: bool, fallback: &RuntimeCall) -> Vec<AbstractState> {
        let (target, receiver) = (self.graph.peek(1), self.graph.peek(0));
        let mut inline = || {
            let class = self.graph.known_class(receiver).filter(|class| !is_rescue || class.kinds == Kinds::MODULE)?;
            let method = self.host.find_method(class.class, self.host.intern(Intrinsic::KernelCaseEqual.name()))?;
            let arguments = Arguments { positional: vec![target], operand_count: 2, ..Arguments::default() };
            let call = Call {
                site: &CallSite::default(),
                receiver,
                class,
                arguments,
                block: self.no_block(),
                first_operand: 1,
            };
            self.graph.assume(Assumption::Method(method.found));
            self.call_frameless_intrinsic(&call, method)
        };
        let mut continuations = inline().unwrap_or_default();
        self.graph.jump_to_fallback();
        if self.graph.enter_fallback() {
            self.emit_runtime_call(fallback);
            continuations.push(self.graph.take_state());
        }
        continuations
    }

    /// Calls the method that the block `&symbol` names.
    pub fn yield_to_symbol(
        &mut self,
        symbol: Object,
        observed: Option<ProfiledType>,
        arguments: &Arguments,
    ) -> Option<Vec<AbstractState>> {
        let (&(mut receiver), positional) = arguments.positional.split_first()?;
        let class =
            self.graph.known_class(receiver).or(observed.map(ClassCandidate::from).filter(|it| it.class.is_heap()))?;
        let name = self.host.symbol_name(symbol);
        let method =
            self.host.find_method(class.class, name).filter(|method| method.visibility == Visibility::Public)?;
        self.graph.narrow_to_class(&mut receiver, class, true);
        self.graph.site.profile.samples.extend(observed.map(|observed| crate::host::Sample {
            observed,
            operand: 0,
            count: 1,
        }));
        let site = CallSite { name, argc: positional.len(), ..CallSite::default() };
        let arguments =
            Arguments { positional: positional.to_vec(), callinfo: None, written_splat: None, ..arguments.clone() };
        let block = self.no_block();
        self.call_method(&Call { site: &site, receiver, class, arguments, block, first_operand: 1 }, method)
    }
}
