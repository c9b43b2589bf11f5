//! Procs, and blocks that are known only by their handlers. Those in the profile are inlined.

use super::cached::BlockParts;
use crate::dispatch::{Query, Selector};
use crate::frontend::call::{Arguments, InlineTarget, LAMBDA_TRAIT};
use crate::frontend::graph::AbstractState;
use crate::frontend::translate::{Outer, Translator};
use crate::ir::{ExitReason, Field, FrameKind, IntOp, Op, Value};
use crate::object::Object;
use crate::types::Kinds;

/// The address of a captured block, and its [`Field::ProcTraits`].
#[derive(Clone, Copy)]
pub struct CapturedBlock {
    address: Value,
    traits: Value,
}

impl Translator<'_> {
    /// Calls the block that `handler` stands for, if that is written in Ruby. Other states fall back.
    pub fn yield_to_handler(&mut self, handler: Value, arguments: &Arguments) -> Vec<AbstractState> {
        let running = self.request.running_block.filter(|_| self.inline_stack.len() == 1);
        let has_seen_proc = self.graph.site.profile.at(0).any(|observed| observed.kind != Kinds::NIL);
        if running.is_some() || !has_seen_proc && !self.graph.has_failed(ExitReason::Type) {
            let is_captured = self.emit_is_captured(handler);
            self.graph.guard_or_exit(is_captured, ExitReason::Type);
        }
        let block = self.find_captured_block(handler);
        block.map(|block| self.call_captured_block(block, running, arguments)).unwrap_or_default()
    }

    fn emit_is_captured(&mut self, handler: Value) -> Value {
        let flags = self.graph.flags;
        self.graph.emit_has_bits(handler, flags.pointer_tag_mask.into(), flags.iseq_block_tag.into())
    }

    /// The block behind `handler`, or behind the Proc that it is. Returns `None` if all states have fallen back.
    pub(super) fn find_captured_block(&mut self, handler: Value) -> Option<CapturedBlock> {
        let is_captured = self.emit_is_captured(handler);
        let other = self.graph.fork(is_captured);
        let block = CapturedBlock { address: self.graph.emit_untag_pointer(handler), traits: self.graph.const_int(0) };
        let mut states = vec![self.take_state_with(block)];

        self.graph.state = other;
        let procedure = self.graph.emit(Op::FromBits, &[handler]);
        // Any other handler is tagged, a Symbol, or zero.
        let is_proc = self.graph.emit_has_kind(procedure, Kinds::OTHER);
        self.graph.guard_or_fallback(is_proc, ExitReason::Uncommon);
        let block = self.load_proc_block(procedure);
        states.push(self.take_state_with(block));
        self.graph.join(states).then(|| CapturedBlock { traits: self.graph.pop(), address: self.graph.pop() })
    }

    /// The current state with `block` on its operand stack, so that a join merges it.
    fn take_state_with(&mut self, block: CapturedBlock) -> AbstractState {
        let mut state = self.graph.take_state();
        state.frames[self.inline_stack.len() - 1].values.extend([block.address, block.traits]);
        state
    }

    /// `Proc#call` with positional `arguments`.
    pub fn call_proc(&mut self, procedure: Value, arguments: &Arguments) -> Vec<AbstractState> {
        // Its environment must outlive the frame, which holds only an address into it.
        self.graph.emit(Op::KeepAlive, &[procedure]);
        let block = self.load_proc_block(procedure);
        self.call_captured_block(block, None, arguments)
    }

    fn load_proc_block(&mut self, procedure: Value) -> CapturedBlock {
        let address = self.graph.emit_load(Field::ProcBlock, procedure);
        CapturedBlock { address, traits: self.graph.emit_load(Field::ProcTraits, address) }
    }

    /// Inlines the profiled blocks, or else the `running` one, and calls any other through the dispatch cache.
    fn call_captured_block(
        &mut self,
        block: CapturedBlock,
        running: Option<Object>,
        arguments: &Arguments,
    ) -> Vec<AbstractState> {
        let candidates = running.map_or_else(|| self.list_profiled_blocks(), |iseq| vec![iseq]);
        // The interpreter runs a loop for any block but the running one.
        let is_exclusive = running.is_some() || candidates.len() == 1 && !self.graph.has_failed(ExitReason::Type);
        let inline = |candidate| self.inline_if_block(block, candidate, is_exclusive, arguments);
        let mut continuations: Vec<_> = candidates.into_iter().flat_map(inline).collect();
        if let Some(selector) = arguments.to_selector(Query::Block).filter(|_| self.graph.state.is_reachable) {
            let (parts, selector) = self.describe_captured(block, selector);
            continuations.extend(self.call_cached_block(parts, selector, arguments));
        }
        self.graph.jump_to_fallback();
        continuations
    }

    /// The parts of `block`, and `selector` with its traits. States in which it has no iseq fall back.
    pub(super) fn describe_captured(&mut self, block: CapturedBlock, selector: Selector) -> (BlockParts, Value) {
        let is_regular = self.graph.emit_has_bits(block.traits, !LAMBDA_TRAIT, 0);
        self.graph.guard_or_fallback(is_regular, ExitReason::Uncommon);
        (self.load_block_parts(block), self.graph.emit_selector(selector, block.traits))
    }

    /// The value profiles of the current site, if they are all Ruby blocks and few enough to inline.
    fn list_profiled_blocks(&mut self) -> Vec<Object> {
        let mut blocks: Vec<_> = self.graph.site.profile.at(0).map(|observed| observed.value_profile).collect();
        blocks.dedup();
        let is_iseq = |block: &Object| Object(block.0 & !(LAMBDA_TRAIT as u64)).is_heap();
        if self.graph.site.profile.megamorphic || !blocks.iter().all(is_iseq) {
            return Vec::new();
        }
        if blocks.len() > 1 && !self.request.is_hot {
            self.graph.function.could_inline_more = true;
            return Vec::new();
        }
        blocks
    }

    /// Inlines the block that `value_profile` names where `block` is that. The current state continues elsewhere,
    /// unless `is_exclusive` has that exit.
    fn inline_if_block(
        &mut self,
        block: CapturedBlock,
        value_profile: Object,
        is_exclusive: bool,
        arguments: &Arguments,
    ) -> Vec<AbstractState> {
        let traits = value_profile.0 as i64 & LAMBDA_TRAIT;
        let code = self.find_inlinable_block(Object(value_profile.0 - traits as u64), false);
        let Some(code) = code.filter(|code| traits == 0 || !self.needs_interpreter(code.iseq)) else {
            return Vec::new();
        };
        let parts = self.load_block_parts(block);
        let mut others = Vec::new();
        for is_expected in
            [self.graph.emit_equals(block.traits, traits), self.graph.emit_is_address(parts.code, code.iseq)]
        {
            if is_exclusive {
                self.graph.guard_or_exit(is_expected, ExitReason::Type);
            }
            others.push(self.graph.fork(is_expected));
        }
        let kind = if traits == 0 { FrameKind::Block } else { FrameKind::Lambda };
        let target = InlineTarget::block(code, kind, parts.receiver, parts.specval, Outer::Memory);
        let continuations = self.inline_block(target, arguments).unwrap_or_default();
        others.push(self.graph.take_state());
        self.graph.join(others);
        continuations
    }

    fn load_block_parts(&mut self, block: CapturedBlock) -> BlockParts {
        let env = self.graph.emit_load(Field::BlockEnv, block.address);
        BlockParts {
            code: self.graph.emit_load(Field::BlockCode, block.address),
            receiver: self.graph.emit_load(Field::BlockSelf, block.address),
            specval: self.graph.emit_int_op(IntOp::Or, env, self.graph.flags.prev_ep_tag.into()),
        }
    }
}
