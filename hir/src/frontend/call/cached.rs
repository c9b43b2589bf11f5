//! Calls through the dispatch cache, of methods and blocks that are not known while compiling.

use crate::bytecode::{CallFlags, CallSite};
use crate::dispatch::{EntryTraits, Query, Selector};
use crate::frontend::call::{Arguments, BlockSource, Call};
use crate::frontend::graph::AbstractState;
use crate::frontend::translate::Translator;
use crate::host::Method;
use crate::ir::{ExitReason, Field, Op, Value};
use crate::types::Kinds;

/// The code of a block, and the `self` and previous EP for its frame.
#[derive(Clone, Copy)]
pub struct BlockParts {
    pub code: Value,
    pub receiver: Value,
    pub specval: Value,
}

impl Arguments {
    /// The selector of `query` for these arguments, if the cache can pass them.
    pub fn to_selector(&self, query: Query) -> Option<Selector> {
        let argc = self.as_positional()?.len();
        (argc <= Selector::MAX_ARGC).then(|| Selector::new(query, argc))
    }
}

impl Call<'_> {
    /// The selector of this call as it is written.
    pub fn to_selector(&self) -> Option<Selector> {
        let query = match self.site.flags {
            flags if flags.contains(CallFlags::OPERATOR) => Query::OperatorCall,
            flags if flags.contains(CallFlags::SELF_RECEIVER) => Query::Call,
            _ => Query::PublicCall,
        };
        self.arguments.to_selector(query).map(|selector| selector.with_name(self.site.name))
    }
}

impl Translator<'_> {
    /// Makes `call` through the cache `entry`. States in which that is not callable fall back.
    pub fn call_cached_method(&mut self, call: &Call, entry: Value) -> Vec<AbstractState> {
        let target = self.guard_callable(entry, call);
        self.emit_cached_method_call(call, entry, target)
    }

    /// Guards that `entry` can be called with the block of `call`, and returns its method entry.
    pub(super) fn guard_callable(&mut self, entry: Value, call: &Call) -> Value {
        // An allocation before the call could otherwise free the method entry of an alias.
        let target = self.graph.emit_load(Field::CalledMethod, entry);
        let is_callable = match call.block.source {
            BlockSource::None => self.graph.emit_has_traits(entry, EntryTraits::CALLABLE),
            BlockSource::Literal { .. } | BlockSource::Symbol { .. } => {
                self.graph.emit_has_traits(entry, EntryTraits::CALLABLE_WITH_BLOCK)
            }
            BlockSource::Unknown => {
                let lacks_block = self.graph.emit_equals(call.block.handler, 0);
                let is_callable = self.graph.emit_has_traits(entry, EntryTraits::CALLABLE);
                let needs_no_block = self.graph.emit_and(lacks_block, is_callable);
                let takes_block = self.graph.emit_has_traits(entry, EntryTraits::CALLABLE_WITH_BLOCK);
                self.graph.emit_or(takes_block, needs_no_block)
            }
        };
        // Most receivers of an operator are those that the cache leaves to its instruction.
        match call.site.flags.contains(CallFlags::OPERATOR) {
            true => self.graph.branch_to_fallback_unless(is_callable),
            false => self.graph.guard_or_fallback(is_callable, ExitReason::Uncommon),
        }
        target
    }

    pub(super) fn emit_cached_method_call(&mut self, call: &Call, entry: Value, target: Value) -> Vec<AbstractState> {
        self.keep_block_alive(call);
        let op = self.start_cached_call(&call.arguments, false);
        let args = [&[entry, target, call.block.handler, call.receiver], &call.arguments.positional[..]].concat();
        self.finish_call(call, op, &args);
        vec![self.graph.take_state()]
    }

    /// Pops the operands of a call with `arguments`, and returns the instruction that makes it.
    fn start_cached_call(&mut self, arguments: &Arguments, is_block: bool) -> Op {
        self.graph.pop_many(arguments.operand_count);
        Op::CallCached(self.inline_stack.len() as u32, self.graph.top().top(&self.graph.frame()), is_block)
    }

    /// `send` or `public_send`, for any name.
    pub fn call_cached_by_name(&mut self, call: &Call, public_send: Option<&Method>) -> Option<Vec<AbstractState>> {
        let (_, rest) = call.arguments.positional.split_first()?;
        let arguments = Arguments { positional: rest.to_vec(), ..call.arguments.clone() };
        let selector = arguments.to_selector(if public_send.is_some() { Query::PublicCall } else { Query::Call })?;
        let (stub_iseq, selector) = (self.host.stub_iseq()?, self.graph.emit_name_selector(selector, call)?);
        let entry = self.graph.emit_probe(call.receiver, selector);
        let Some(public_send) = public_send else {
            return Some(self.call_cached_method(&Call { arguments, ..call.clone() }, entry));
        };
        // Nothing can exit from the frame of `public_send`, or fall back in it.
        let target = self.guard_callable(entry, call);
        self.keep_block_alive(call);
        let inner =
            Call { site: &CallSite::default(), arguments: Arguments { operand_count: 0, ..arguments }, ..call.clone() };
        let run = |translator: &mut Self| translator.emit_cached_method_call(&inner, entry, target);
        Some(self.within_stub_frame(call, stub_iseq, *public_send, call.operand_count(), run))
    }

    /// Calls `block`. States in which the cache cannot pass it `arguments` fall back.
    pub fn call_cached_block(
        &mut self,
        block: BlockParts,
        selector: Value,
        arguments: &Arguments,
    ) -> Vec<AbstractState> {
        let (entry, no_cref) = (self.probe_block(block, selector, arguments), self.graph.const_int(0));
        self.emit_cached_block_call(entry, no_cref, block, arguments)
    }

    /// The cache entry for `block`, which is guarded to be callable with `arguments`.
    pub(super) fn probe_block(&mut self, block: BlockParts, selector: Value, arguments: &Arguments) -> Value {
        let entry = self.graph.emit(Op::Probe, &[block.code, selector]);
        let mut is_callable = self.graph.emit_has_traits(entry, EntryTraits::CALLABLE);
        if let [argument] = arguments.positional[..] {
            let spreads = self.graph.emit_has_traits(entry, EntryTraits::CALLABLE_WITH_ARRAY);
            let is_array = self.graph.emit_has_kind(argument, Kinds::ARRAY);
            let can_spread = self.graph.emit_and(spreads, is_array);
            is_callable = self.graph.emit_or(is_callable, can_spread);
        }
        self.graph.guard_or_fallback(is_callable, ExitReason::Uncommon);
        entry
    }

    pub(super) fn emit_cached_block_call(
        &mut self,
        entry: Value,
        cref: Value,
        block: BlockParts,
        arguments: &Arguments,
    ) -> Vec<AbstractState> {
        let op = self.start_cached_call(arguments, true);
        let args = [&[entry, cref, block.specval, block.receiver], &arguments.positional[..]].concat();
        self.graph.emit_call(op, &args, 0, true, None);
        self.reload_locals(None);
        vec![self.graph.take_state()]
    }
}
