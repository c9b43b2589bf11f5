//! Inlines methods that are written in C, by way of Ruby versions in which a side exit can resume.

use crate::bytecode::YieldKind;
use crate::frontend::MAX_COUNTER;
use crate::frontend::call::{Arguments, BlockSource, BoundArguments, Call, InlineTarget};
use crate::frontend::graph::AbstractState;
use crate::frontend::translate::Translator;
use crate::frontend::translate::{SET, is_table};
use crate::helper::Helper;
use crate::host::{Method, Visibility, WellKnown};
use crate::intrinsics::Intrinsic;
use crate::intrinsics::{BlockPolicy, Cleanup, Implementation, SelfHosted, SelfHostedRole};
use crate::ir::{ExitReason, Field, FrameKind, FrameState, Op, Value};
use crate::object::Object;
use crate::types::Kinds;

/// The largest argument of `each_cons` that is inlined.
const MAX_WINDOW_SIZE: i64 = 4;

/// A self-hosted builtin that has been chosen for a call.
struct Expansion {
    builtin: SelfHosted,
    iseq: Object,
    /// The C methods that would call one another, outermost first. The builtin does the work of the last.
    methods: Vec<Method>,
    window_size: Option<usize>,
}

/// What the `ensure` of `builtin` has to do for `call`.
fn find_cleanup(call: &Call, builtin: SelfHosted) -> Option<Cleanup> {
    match builtin.role {
        SelfHostedRole::Protecting(cleanup) => Some(cleanup),
        SelfHostedRole::CopyIterator => None,
        _ => is_table(call.class.kinds).then_some(Cleanup::StopIterating),
    }
}

impl Translator<'_> {
    pub(super) fn inline_self_hosted(
        &mut self,
        call: &Call,
        method: Method,
        builtin: SelfHosted,
    ) -> Option<Vec<AbstractState>> {
        let mut call = call.clone();
        let mut expansion = self.start_expansion(&call, builtin)?;
        expansion.methods.push(method);
        // Backtraces would omit the frame of a C method that a Symbol names.
        if find_cleanup(&call, builtin).is_some() && matches!(call.block.source, BlockSource::Symbol { .. }) {
            return None;
        }
        match builtin.role {
            SelfHostedRole::Protecting(cleanup) => {
                expansion.methods[0].entry = self.host.entry_for_cleanup(&method)?;
                let context = self.graph.constant(Op::Context);
                if cleanup == Cleanup::Unlock {
                    self.graph.emit_try_helper(Helper::TryLock, &[context, call.receiver]);
                } else {
                    let claim = self.graph.emit_try_helper(Helper::TryClaimTag, &[context, call.argument(0)]);
                    call.arguments.positional.push(claim);
                }
                return Some(self.run_self_hosted(&call, &expansion, 0));
            }
            SelfHostedRole::Iterator | SelfHostedRole::CopyIterator => {}
            SelfHostedRole::EnumeratorMethod => return None,
            SelfHostedRole::NonIterating => {
                builtin.guard_operands(&mut self.graph, &mut call)?;
                call.class.kinds = Kinds::ANY;
                return Some(self.run_self_hosted(&call, &expansion, 0));
            }
            SelfHostedRole::ArrayConstructor => {
                let class = self.graph.well_known(WellKnown::Array);
                if self.graph.as_object(call.receiver) != Some(class) {
                    return None;
                }
                self.graph.assume_allocator(class);
                expansion.methods.push(self.graph.assume_method(class, Intrinsic::ArrayInitialize)?);
            }
            SelfHostedRole::EnumerableMethod => {
                let each = self.assume_builtin_each(&call)?;
                // This one does the work of a Hash's own `each` without calling it.
                if method.intrinsic() != Some(Intrinsic::EnumerableSum) || call.class.kinds != Kinds::HASH {
                    expansion.methods.push(each);
                }
            }
        }
        if builtin.yield_kind == Some(YieldKind::Window) {
            expansion.window_size = Some(self.find_window_size(&call)?);
            call.arguments.positional.clear();
        }
        self.prepare_iterator(&mut call, &mut expansion)?;
        Some(self.run_self_hosted(&call, &expansion, 0))
    }

    /// Returns `None` unless `builtin` and the block of `call` can both be inlined.
    fn start_expansion(&mut self, call: &Call, builtin: SelfHosted) -> Option<Expansion> {
        let iseq = self.host.self_hosted_iseq(builtin.name)?;
        if !self.inline_policy().has_room_for_self_hosted() {
            // The method around an iterator is better compiled alone, with room for it.
            self.has_attempt_failed |= self.attempt.is_some() && call.block.source != BlockSource::None;
            return None;
        }
        let can_inline_block = match call.block.source {
            BlockSource::Literal { iseq, .. } => {
                self.find_inlinable_block(iseq, true).is_some_and(|it| it.params.is_simple())
            }
            // A builtin that counts has the VM's `yield`, which gives a method no interpreter of its own.
            BlockSource::Symbol { .. } => !builtin.counts_with_arguments,
            BlockSource::None => true,
            BlockSource::Unknown => false,
        };
        can_inline_block.then_some(Expansion { builtin, iseq, methods: Vec::new(), window_size: None })
    }

    /// The argument of `each_cons` on an Array, if it is a small constant.
    fn find_window_size(&mut self, call: &Call) -> Option<usize> {
        let size = self.graph.as_object(call.argument(0))?.as_fixnum()?;
        let has_builtin_size = call.class.kinds == Kinds::ARRAY
            && self.graph.assume_builtin(call.class.class, Intrinsic::ArraySize)
            && self.graph.has_builtin_hooks(call.class.class);
        (has_builtin_size && (2..=MAX_WINDOW_SIZE).contains(&size)).then_some(size as usize)
    }

    /// Inlines `first`, which makes an Enumerator, together with the one call that uses it, as in `times.map { }`.
    pub(super) fn inline_enumerator(
        &mut self,
        first: &Call,
        source: Method,
        yield_kind: YieldKind,
    ) -> Option<Vec<AbstractState>> {
        // A `super`, a `send` or an alias would not be what the Enumerator calls again.
        let is_direct = first.site.data != 0 && first.site.name == self.host.intern(source.builtin?.name);
        if !is_direct || first.site.operands() != first.site.argc {
            return None;
        }
        let (argument, second, next_pc) = self.find_following_call()?;
        let enumerator = self.graph.well_known(WellKnown::Enumerator);
        let consumer = self.graph.assume_public_intrinsic(enumerator, second.name)?;
        let builtin = Self::find_consumer(source.intrinsic()?, consumer.enabled_intrinsic()?, second.argc)?;
        let builtin = SelfHosted { yield_kind: Some(yield_kind), ..builtin };
        let mut arguments = Arguments { operand_count: first.operand_count(), ..Arguments::default() };
        if let Some(insn) = argument {
            arguments.positional.push(self.evaluate_simple_instruction(&insn)?);
        }
        let mut call = Call { site: &second, arguments, block: self.resolve_block(&second), ..first.clone() };
        let mut expansion = self.start_expansion(&call, builtin)?;
        if yield_kind == YieldKind::Window {
            expansion.window_size = Some(self.find_window_size(first)?);
        }

        expansion.methods.push(consumer);
        if builtin.role == SelfHostedRole::EnumerableMethod {
            let each = self.graph.assume_method(enumerator, Intrinsic::EnumeratorEach);
            expansion.methods.push(each.filter(|each| each.visibility == Visibility::Public)?);
        }
        expansion.methods.push(source);
        // Only the methods of Enumerable yield these, and they do so through `each`.
        if matches!(yield_kind, YieldKind::Indexed | YieldKind::Window) {
            // With one parameter, some blocks would get the element alone, and some its index too.
            let takes_all = yield_kind == YieldKind::Window || self.host.code_header(second.block?).params.lead >= 2;
            if !takes_all || first.class.kinds != Kinds::ARRAY {
                return None;
            }
            expansion.methods.push(self.assume_builtin_each(first)?);
        }
        self.prepare_iterator(&mut call, &mut expansion)?;
        let first_next_pc = std::mem::replace(&mut self.graph.site.next_pc, next_pc);
        let continuations = self.run_self_hosted(&call, &expansion, 0);
        self.graph.site.next_pc = first_next_pc;
        for state in continuations {
            self.graph.state = state;
            self.go_to(next_pc);
        }
        Some(Vec::new())
    }

    /// The builtin for a call of `consumer` with `argument_count` arguments on the Enumerator that `source` makes.
    fn find_consumer(source: Intrinsic, consumer: Intrinsic, argument_count: usize) -> Option<SelfHosted> {
        // `map` uses what its block returns, so it has builtins of its own.
        let is_map = source == Intrinsic::ArrayMap;
        consumer.list_overloads(Some(argument_count), BlockPolicy::Required).find_map(|overload| {
            match overload.implementation {
                Implementation::SelfHosted(builtin) if builtin.yield_kind == Some(YieldKind::Element) => {
                    let is_consumer =
                        matches!(builtin.role, SelfHostedRole::EnumerableMethod | SelfHostedRole::EnumeratorMethod);
                    let name = if is_map { builtin.name_after_map? } else { builtin.name };
                    (is_consumer && overload.assumes.is_empty()).then_some(SelfHosted { name, ..builtin })
                }
                _ => None,
            }
        })
    }

    /// Opens a frame for each method of `expansion` from `index` on, and runs the builtin in the last.
    fn run_self_hosted(&mut self, call: &Call, expansion: &Expansion, index: usize) -> Vec<AbstractState> {
        let (method, operand_count) = (expansion.methods[index], call.operand_count());
        if index + 1 < expansion.methods.len()
            && let Some(stub_iseq) = self.host.stub_iseq()
        {
            let inner = Call { arguments: Arguments { operand_count: 0, ..call.arguments.clone() }, ..call.clone() };
            let run = |translator: &mut Self| translator.run_self_hosted(&inner, expansion, index + 1);
            return self.within_stub_frame(call, stub_iseq, method, operand_count, run);
        }
        let cleanup = find_cleanup(call, expansion.builtin);
        let kind = if cleanup.is_some() { FrameKind::Method } else { FrameKind::C };
        let target = self.make_self_hosted_target(call, expansion.iseq, kind, method, operand_count);
        let yield_kind =
            expansion.builtin.yield_kind.map(|kind| self.start_yield_kind(kind, call.receiver, expansion.window_size));
        let params = yield_kind.into_iter().chain(call.arguments.positional.iter().copied()).collect();
        self.within_frame(target, BoundArguments { params, start: 0 }, operand_count, |translator| {
            translator.inline_frame_mut().receiver_kinds = call.class.kinds;
            translator.inline_frame_mut().cleanup = cleanup;
            translator.go_to(0);
        })
    }

    fn make_self_hosted_target(
        &self,
        call: &Call,
        iseq: Object,
        kind: FrameKind,
        method: Method,
        operand_count: usize,
    ) -> InlineTarget {
        let literal = call.site.block.filter(|_| operand_count > 0);
        InlineTarget { literal, ..self.make_method_target(call, self.host.code(iseq), kind, method) }
    }

    /// Runs `run` inside a stub frame for `method`, a C method that only makes one call.
    pub fn within_stub_frame(
        &mut self,
        call: &Call,
        stub_iseq: Object,
        method: Method,
        operand_count: usize,
        run: impl FnOnce(&mut Self) -> Vec<AbstractState>,
    ) -> Vec<AbstractState> {
        let target = self.make_self_hosted_target(call, stub_iseq, FrameKind::C, method, operand_count);
        self.within_frame(target, BoundArguments { params: Vec::new(), start: 0 }, operand_count, |translator| {
            // A stub frame's first instruction stands for its call.
            translator.graph.site.next_pc = translator.inline_frame().code.pc_of(1);
            for state in run(translator) {
                translator.graph.state = state;
                translator.translate_leave();
            }
        })
    }

    /// The only self-hosted builtins that are entered at a loop count over a Range or from an Integer.
    pub fn enter_running_self_hosted(&mut self) {
        self.inline_frame_mut().receiver_kinds = Kinds::STRUCT;
        for index in FrameState::LOCALS..self.graph.top_mut().values.len() {
            let counter = self.graph.top_mut().values[index];
            self.graph.top_mut().values[index] = self.guard_counter(counter);
        }
    }

    fn guard_counter(&mut self, counter: Value) -> Value {
        let is_fixnum = self.graph.emit_has_kind(counter, Kinds::FIXNUM);
        self.graph.guard_or_fallback(is_fixnum, ExitReason::Uncommon);
        let counter = self.graph.unbox_int(counter);
        self.graph.guard_within(counter, -MAX_COUNTER, MAX_COUNTER);
        self.graph.box_int(counter)
    }

    /// The receiver's `each`, if it is one that self-hosted builtins can stand in for.
    fn assume_builtin_each(&mut self, call: &Call) -> Option<Method> {
        let each =
            self.graph.assume_public_intrinsic(call.class.class, self.host.intern(Intrinsic::ArrayEach.name()))?;
        let known = [Intrinsic::ArrayEach, Intrinsic::HashEach, Intrinsic::RangeEach, Intrinsic::SetEach];
        known.contains(&each.intrinsic()?).then_some(each)
    }

    /// Guards the operands of `call`, and locks its receiver if that is a Hash or Set.
    fn prepare_iterator(&mut self, call: &mut Call, expansion: &mut Expansion) -> Option<()> {
        let iterator = expansion.methods.last_mut()?;
        if call.class.kinds == SET && iterator.intrinsic() != Some(Intrinsic::SetEach) {
            return None;
        }
        for counter in self.list_counters(call, expansion.builtin)? {
            self.guard_counter(counter);
        }
        expansion.builtin.guard_operands(&mut self.graph, call)?;
        if find_cleanup(call, expansion.builtin).is_some() {
            iterator.entry = self.host.entry_for_cleanup(iterator)?;
            self.graph.emit_try_helper(Helper::TableTryStartIterating, &[call.receiver]);
        }
        Some(())
    }

    /// The operands of `call` that `builtin` counts with. Returns `None` if it cannot iterate over the receiver.
    fn list_counters(&mut self, call: &Call, builtin: SelfHosted) -> Option<Vec<Value>> {
        let mut counters = if builtin.counts_with_arguments { call.arguments.positional.clone() } else { Vec::new() };
        if !(0..counters.len()).all(|index| self.graph.predict_argument(call, index).contains(Kinds::FIXNUM)) {
            return None;
        }
        match call.class.kinds {
            Kinds::FIXNUM => counters.push(call.receiver),
            Kinds::STRUCT => {
                counters.extend([0, 1].map(|part| self.graph.emit_load(Field::RangePart(part), call.receiver)))
            }
            Kinds::ARRAY | Kinds::HASH | SET | Kinds::STRING | Kinds::MODULE => {}
            _ => return None,
        }
        Some(counters)
    }
}
