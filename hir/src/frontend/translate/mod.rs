//! The bytecode translator. It runs bytecode abstractly, and has the [`Graph`] record what each instruction does.

mod basic_blocks;
mod constants;
mod control_flow;
mod entry;
mod exceptions;
mod instructions;
mod iteration;
mod ivars;
mod last_match;
mod literals;
mod locals;
mod lookahead;
mod objects;
mod primitives;
mod reduced_product;
mod runtime_calls;

use crate::bytecode::{Code, CodeKind};
use crate::frontend::Request;
use crate::frontend::call::{BlockSource, Forwarded, InlineAttempt, MixedClasses};
use crate::frontend::graph::{AbstractState, Graph, Work};
use crate::host::{Assumption, Failures, Host, Method};
use crate::intrinsics::Cleanup;
use crate::ir::{Frame, FrameId, FrameKind, FrameState, Function, Value};
use crate::object::Object;
use crate::types::Kinds;
use basic_blocks::BasicBlocks;
use exceptions::Jump;
pub use iteration::{SET, is_table};
use locals::Assignments;
pub use locals::{Env, uses_block};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// Only the root iseq is decoded if it has more words than this.
pub const MAX_DECODED_SIZE: u32 = 2000;

pub struct Translator<'a> {
    pub host: &'a dyn Host,
    pub request: Request,
    pub graph: Graph<'a>,
    /// The root frame, and then those that are being inlined into it.
    pub inline_stack: Vec<InlineFrame>,
    /// The innermost attempt at inlining.
    pub attempt: Option<InlineAttempt>,
    /// Whether some of that attempt has been skipped, so that it must be rolled back.
    pub has_attempt_failed: bool,
    /// The graph's call count at the header of the innermost loop.
    pub call_count_before_loop: Option<usize>,
    pub mixed_classes: FxHashMap<Object, MixedClasses>,
    /// The locals that each iseq assigns.
    assignments: FxHashMap<Object, Rc<Assignments>>,
    /// The iseqs whose instructions have been decoded.
    decoded: FxHashSet<Object>,
    basic_blocks: FxHashMap<Object, Rc<BasicBlocks>>,
}

/// A frame being translated.
pub struct InlineFrame {
    pub frame: FrameId,
    pub code: Rc<Code>,
    pub outer: Outer,
    /// The block that it was called with, if it is a method.
    pub block: BlockSource,
    pub method: Option<Method>,
    pub forwarded: Option<Forwarded>,
    /// For a self-hosted builtin: the kinds of its receiver.
    pub receiver_kinds: Kinds,
    /// For a self-hosted builtin: what its `ensure` does.
    pub cleanup: Option<Cleanup>,
    basic_blocks: Rc<BasicBlocks>,
    /// The states that have jumped to each basic block that is not translated yet.
    pending: FxHashMap<usize, Vec<AbstractState>>,
    /// The speculations that kept failing at the call of this frame.
    caller_failures: Failures,
    /// For a clause: the jump that it was run for.
    pending_jump: Option<Jump>,
}

/// Where the locals around a block are.
#[derive(Clone, Copy, PartialEq)]
pub enum Outer {
    /// There are none: it is a method.
    None,
    /// In the inline frame at this depth.
    Inlined(usize),
    /// In memory, behind the frame's previous EP.
    Memory,
}

pub fn translate(host: &dyn Host, request: Request) -> Function {
    let mut translator = Translator {
        host,
        request,
        graph: Graph::new(host, &request),
        inline_stack: Vec::new(),
        attempt: None,
        has_attempt_failed: false,
        call_count_before_loop: None,
        mixed_classes: FxHashMap::default(),
        assignments: FxHashMap::default(),
        decoded: FxHashSet::default(),
        basic_blocks: FxHashMap::default(),
    };
    translator.translate_root();
    translator.graph.function
}

impl Translator<'_> {
    pub fn inline_frame(&self) -> &InlineFrame {
        &self.inline_stack[self.inline_stack.len() - 1]
    }

    pub fn inline_frame_mut(&mut self) -> &mut InlineFrame {
        let innermost = self.inline_stack.len() - 1;
        &mut self.inline_stack[innermost]
    }

    /// The code of `iseq`. It has no instructions if it is longer than `max_size` words, or fuel is short.
    pub fn decode_up_to(&mut self, iseq: Object, max_size: u32) -> Rc<Code> {
        if self.decoded.contains(&iseq) {
            return self.host.code(iseq);
        }
        let header = self.host.code_header(iseq);
        if header.size <= max_size && self.graph.fuel.allows_optional_work() { self.decode(iseq) } else { header }
    }

    fn decode(&mut self, iseq: Object) -> Rc<Code> {
        let code = self.host.code(iseq);
        if self.decoded.insert(iseq) {
            self.graph.fuel.spend(Work::Decode, code.insns.len());
        }
        code
    }

    /// Makes `frame`, which runs `code`, the innermost. `values` are its `self`, its specval and its locals.
    pub fn push_inline_frame(
        &mut self,
        code: Rc<Code>,
        frame: Frame,
        values: Vec<Value>,
        outer: Outer,
        block: BlockSource,
    ) {
        let is_self_hosted = code.kind == CodeKind::SelfHosted;
        // A builtin has the frame of a Ruby method only for the sake of its `ensure`.
        let has_cleanup = is_self_hosted && frame.kind == FrameKind::Method;
        if !code.escapes && (!is_self_hosted || has_cleanup) {
            self.graph.assume(Assumption::NoEscape(code.iseq));
        }
        let local_count = values.len() - FrameState::LOCALS;
        let id = self.graph.push_frame(frame, values, local_count, code.has_handlers || has_cleanup);
        self.graph.function.checks_tracing |= code.traceable;
        let loop_entry = self.request.loop_entry.filter(|_| id == FrameId::ROOT).map(|(pc, _)| pc);
        let mut analyze = || {
            self.graph.fuel.spend(Work::Scan, 2 * code.insns.len());
            Rc::new(BasicBlocks::new(&code, loop_entry))
        };
        let basic_blocks = match loop_entry {
            Some(_) => analyze(),
            None => self.basic_blocks.entry(code.iseq).or_insert_with(analyze).clone(),
        };
        self.inline_stack.push(InlineFrame {
            frame: id,
            code,
            outer,
            block,
            method: None,
            forwarded: None,
            receiver_kinds: Kinds::empty(),
            cleanup: None,
            basic_blocks,
            pending: FxHashMap::default(),
            caller_failures: self.graph.site.profile.failures,
            pending_jump: None,
        });
    }
}
