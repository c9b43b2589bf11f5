//! Blocks: what a call is given, block parameters, and `yield`.

use crate::bytecode::{CallFlags, CallSite, Local};
use crate::dispatch::Query;
use crate::frontend::call::cached::BlockParts;
use crate::frontend::call::{Arguments, InlineTarget};
use crate::frontend::graph::AbstractState;
use crate::frontend::translate::{Env, Outer, Translator};
use crate::helper::Helper;
use crate::host::{ProfiledType, WellKnown};
use crate::intrinsics::Intrinsic;
use crate::ir::{ExitReason, Field, FrameKind, FrameState, Op, Repr, Value};
use crate::object::Object;
use crate::types::Kinds;

/// What is known of the block that a method was given.
#[derive(Clone, Copy, PartialEq)]
pub enum BlockSource {
    None,
    /// A block written in the inline frame at depth `owner`.
    Literal {
        iseq: Object,
        owner: usize,
    },
    /// `&:name`, with the profiled type of the first receiver, if there is one.
    Symbol {
        symbol: Object,
        receiver: Option<ProfiledType>,
    },
    /// Only the block handler identifies it.
    Unknown,
}

/// A block, with the handler by which the VM knows it.
#[derive(Clone, Copy)]
pub struct GivenBlock {
    pub source: BlockSource,
    pub handler: Value,
}

/// The bit of [`Field::ProcTraits`] that marks a lambda. The others are clear for a Proc made from a Ruby block.
pub const LAMBDA_TRAIT: i64 = 2;

impl Translator<'_> {
    pub fn no_block(&mut self) -> GivenBlock {
        GivenBlock { source: BlockSource::None, handler: self.graph.const_int(0) }
    }

    /// The block of the method around the current instruction.
    pub fn get_method_block(&mut self) -> GivenBlock {
        if !self.inline_frame().code.in_method {
            return self.no_block();
        }
        match self.find_env(self.inline_frame().code.nesting) {
            Env::Inlined(depth) if self.inline_stack[depth].block == BlockSource::None => self.no_block(),
            Env::Inlined(depth) => {
                GivenBlock { source: self.inline_stack[depth].block, handler: self.emit_specval(depth) }
            }
            Env::Memory(env) => {
                GivenBlock { source: BlockSource::Unknown, handler: self.graph.emit_load(Field::EnvSpecval, env) }
            }
        }
    }

    /// The block that `call` passes. States in which converting it would run Ruby fall back.
    pub fn resolve_block(&mut self, call: &CallSite) -> GivenBlock {
        let owner = self.inline_stack.len() - 1;
        if let Some(iseq) = call.block {
            let handler = self.graph.constant(Op::BlockHandler(owner as u32));
            return GivenBlock { source: BlockSource::Literal { iseq, owner }, handler };
        }
        if !call.flags.contains(CallFlags::BLOCK_ARGUMENT) {
            return self.no_block();
        }
        let value = self.graph.peek(0);
        match self.graph.function.as_object(value) {
            Some(Object::NIL) => self.no_block(),
            Some(proxy) if proxy == self.graph.well_known(WellKnown::BlockProxy) => self.get_method_block(),
            Some(symbol) if symbol.is_static_symbol() => self.resolve_symbol_block(symbol, call),
            _ => {
                // Compiled code reads through an unknown handler, and an inlined frame may not be on the VM stack.
                let own = match self.get_method_block() {
                    GivenBlock { source: BlockSource::Literal { .. }, .. } => {
                        self.graph.const_int(Object::UNDEF.0 as i64)
                    }
                    block => block.handler,
                };
                let handler = self.graph.emit_helper(Helper::BlockHandlerFor, &[value, own]);
                let unknown = self.graph.emit_equals(handler, Object::UNDEF.0 as i64);
                let known = self.graph.emit_not(unknown);
                self.graph.guard_or_fallback(known, ExitReason::Uncommon);
                GivenBlock { source: BlockSource::Unknown, handler }
            }
        }
    }

    fn resolve_symbol_block(&mut self, symbol: Object, call: &CallSite) -> GivenBlock {
        if !self.graph.assume_builtin_of(WellKnown::Symbol, Intrinsic::SymbolToProc) {
            self.graph.jump_to_fallback();
        }
        let cref = self.emit_cref();
        let refinements = self.graph.emit_load(Field::Refinements, cref);
        let unrefined = self.graph.emit_has_kind(refinements, Kinds::NIL);
        self.graph.guard_or_fallback(unrefined, ExitReason::Uncommon);
        let receiver = self.graph.site.profile.at(call.operands()).next();
        GivenBlock { source: BlockSource::Symbol { symbol, receiver }, handler: self.graph.const_int(symbol.0 as i64) }
    }

    /// Whether the method around the current instruction has a block.
    pub fn emit_has_block(&mut self) -> Value {
        let block = self.get_method_block();
        if let BlockSource::Literal { .. } = block.source {
            return self.graph.constant(Op::Bool(true));
        }
        let lacks_block = self.graph.emit_equals(block.handler, 0);
        self.graph.emit_not(lacks_block)
    }

    pub fn translate_defined_yield(&mut self, result: Object) {
        let args = [self.emit_has_block(), self.graph.const_object(result), self.graph.const_object(Object::NIL)];
        let value = self.graph.emit(Op::Select(Repr::Object), &args);
        self.graph.replace_operands(1, value);
    }

    pub fn get_block_param(&mut self, local: Local) {
        let env = self.find_env(local.level);
        let args =
            [self.graph.constant(Op::Context), self.emit_env_address(env), self.graph.const_int(local.offset.into())];
        let block = self.graph.emit_helper_call(Helper::GetBlockParam, &args, 0);
        self.set_local(local, block);
    }

    pub fn peek_block_param(&mut self, local: Local) {
        let value = match self.find_env(local.level) {
            Env::Inlined(depth @ 1..) if !self.needs_real_frame(&self.inline_stack[depth].code.clone()) => match self
                .inline_stack[depth]
                .block
            {
                BlockSource::None => self.graph.const_object(Object::NIL),
                BlockSource::Literal { .. } => self.graph.const_object(self.graph.well_known(WellKnown::BlockProxy)),
                BlockSource::Symbol { .. } | BlockSource::Unknown => {
                    let handler = self.emit_specval(depth);
                    self.graph.emit_helper(Helper::BlockFromHandler, &[handler])
                }
            },
            env => {
                let args = [self.emit_env_address(env), self.graph.const_int(local.offset.into())];
                let value = self.graph.emit_helper(Helper::PeekBlockParam, &args);
                self.speculate_on_proxy(value, env)
            }
        };
        self.graph.push(value);
    }

    /// Returns `value`, the block parameter in `env`. That is a constant while it stands for an inlinable block.
    fn speculate_on_proxy(&mut self, value: Value, env: Env) -> Value {
        let is_literal = |depth: usize| matches!(self.inline_stack[depth].block, BlockSource::Literal { .. });
        if !matches!(env, Env::Inlined(depth) if is_literal(depth)) || self.graph.has_failed(ExitReason::Uncommon) {
            return value;
        }
        let proxy = self.graph.well_known(WellKnown::BlockProxy);
        let is_proxy = self.graph.emit_is_object(value, proxy);
        self.graph.guard_or_exit(is_proxy, ExitReason::Uncommon);
        self.graph.const_object(proxy)
    }

    pub fn translate_yield(&mut self, call: &CallSite) -> Vec<AbstractState> {
        let mut continuations = self.yield_to_own_block(call, call.argc);
        if self.graph.enter_fallback() {
            let args = [self.graph.constant(Op::Context), self.graph.const_int(call.data as i64)];
            self.graph.emit_helper_call(Helper::Yield, &args, call.argc);
            self.reload_locals(None);
            continuations.push(self.graph.take_state());
        }
        continuations
    }

    /// Inlines the method's block for a `call` with `operand_count` operands, or jumps to the fallback.
    pub fn yield_to_own_block(&mut self, call: &CallSite, operand_count: usize) -> Vec<AbstractState> {
        // An empty `**hash` keeps a block from destructuring its argument.
        let is_plain =
            call.block.is_none() && !call.flags.intersects(CallFlags::BLOCK_ARGUMENT | CallFlags::KEYWORD_SPLAT);
        let arguments = is_plain.then(|| self.collect_arguments(call)).flatten();
        let Some(arguments) = arguments.filter(|arguments| arguments.as_positional().is_some()) else {
            self.graph.jump_to_fallback();
            return Vec::new();
        };
        let (arguments, block) = (Arguments { operand_count, callinfo: None, ..arguments }, self.get_method_block());
        let continuations = match block.source {
            BlockSource::Literal { iseq, owner } => self.yield_to_literal(iseq, owner, &arguments),
            BlockSource::Symbol { symbol, receiver } => self.yield_to_symbol(symbol, receiver, &arguments),
            BlockSource::Unknown => Some(self.yield_to_handler(block.handler, &arguments)),
            BlockSource::None => None,
        };
        continuations.unwrap_or_else(|| {
            self.graph.jump_to_fallback();
            Vec::new()
        })
    }

    /// The block `iseq`, which is written in the inline frame at depth `owner`.
    pub(super) fn describe_literal(&mut self, iseq: Object, owner: usize) -> BlockParts {
        let receiver = self.graph.state.frames[owner].values[FrameState::RECEIVER];
        BlockParts { code: self.graph.const_address(iseq), receiver, specval: self.emit_prev_ep(owner) }
    }

    fn yield_to_literal(&mut self, iseq: Object, owner: usize, arguments: &Arguments) -> Option<Vec<AbstractState>> {
        let block = self.describe_literal(iseq, owner);
        let inlined = self.find_inlinable_block(iseq, true).and_then(|code| {
            let outer = Outer::Inlined(owner);
            self.inline_block(
                InlineTarget::block(code, FrameKind::Block, block.receiver, block.specval, outer),
                arguments,
            )
        });
        inlined.or_else(|| {
            let selector = self.graph.const_selector(arguments.to_selector(Query::Block)?);
            Some(self.call_cached_block(block, selector, arguments))
        })
    }
}
