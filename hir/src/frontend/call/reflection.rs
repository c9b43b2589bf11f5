//! `Method#call` and `instance_exec`, which make one call through the dispatch cache from a stub frame.

use crate::bytecode::{CallFlags, CallSite};
use crate::dispatch::Query;
use crate::frontend::call::cached::BlockParts;
use crate::frontend::call::{Arguments, BlockSource, Call};
use crate::frontend::graph::AbstractState;
use crate::frontend::translate::Translator;
use crate::helper::Helper;
use crate::host::Method;
use crate::ir::Op;

impl Translator<'_> {
    /// Makes `call` of `method`, which is `Method#call`.
    pub(super) fn call_bound_method(&mut self, call: &Call, method: Method) -> Option<Vec<AbstractState>> {
        let (selector, stub_iseq) = (call.arguments.to_selector(Query::Bound)?, self.host.stub_iseq()?);
        let args = [self.graph.emit_helper(Helper::BoundEntry, &[call.receiver]), self.graph.const_selector(selector)];
        let entry = self.graph.emit(Op::Probe, &args);
        let target = self.guard_callable(entry, call);
        let inner = Call {
            site: &CallSite::default(),
            receiver: self.graph.emit_helper(Helper::BoundReceiver, &[call.receiver]),
            arguments: Arguments { operand_count: 0, ..call.arguments.clone() },
            ..call.clone()
        };
        let run = |translator: &mut Self| translator.emit_cached_method_call(&inner, entry, target);
        Some(self.within_stub_frame(call, stub_iseq, method, call.operand_count(), run))
    }

    /// Runs the block of `call` with the receiver as its `self`. `method` is `instance_exec`, or else `instance_eval`,
    /// which `passes_receiver`.
    pub(super) fn call_block_on_receiver(
        &mut self,
        call: &Call,
        method: Method,
        passes_receiver: bool,
    ) -> Option<Vec<AbstractState>> {
        let mut arguments = Arguments { operand_count: 0, ..call.arguments.clone() };
        arguments.positional.extend(passes_receiver.then_some(call.receiver));
        let (selector, stub_iseq) = (arguments.to_selector(Query::Block)?, self.host.stub_iseq()?);
        let (block, selector) = match call.block.source {
            // An empty `**hash` keeps a block from destructuring its argument.
            _ if call.site.flags.contains(CallFlags::KEYWORD_SPLAT) => return None,
            BlockSource::Literal { iseq, owner } => {
                (self.describe_literal(iseq, owner), self.graph.const_selector(selector))
            }
            BlockSource::Unknown => {
                let block = self.find_captured_block(call.block.handler)?;
                self.describe_captured(block, selector)
            }
            BlockSource::None | BlockSource::Symbol { .. } => return None,
        };
        let entry = self.probe_block(block, selector, &arguments);
        self.keep_block_alive(call);
        let run = |translator: &mut Self| {
            let outer_env = translator.graph.emit_untag_pointer(block.specval);
            let cref = translator.graph.emit_helper_with_frames(Helper::NewEvalCref, &[call.receiver, outer_env]);
            translator.emit_cached_block_call(entry, cref, BlockParts { receiver: call.receiver, ..block }, &arguments)
        };
        Some(self.within_stub_frame(call, stub_iseq, method, call.operand_count(), run))
    }
}
