//! Pushes the frames of calls with positional arguments, which the VM's handlers do more slowly.

use crate::raw::write;
use crate::*;
use tancho_hir::ir::FrameKind;
use tancho_hir::{Object, REGISTER_PARAMETERS};
use tancho_lower::{ControlFrameWords, EnvHeaderWords};

/// A frame to push.
#[derive(Clone, Copy)]
pub struct NewFrame {
    /// Its type.
    pub kind: FrameKind,
    /// What it runs.
    pub iseq: Iseq,
    pub(crate) receiver: Object,
    pub(crate) method: Object,
    /// Its block handler or its previous EP.
    pub specval: u64,
}

impl NewFrame {
    /// The frame of a block of `iseq`, with no `self` or previous EP yet.
    #[inline]
    pub fn for_code(iseq: Iseq, is_lambda: bool) -> Self {
        let kind = if is_lambda { FrameKind::Lambda } else { FrameKind::Block };
        Self { kind, iseq, receiver: Object::NIL, method: Object::FALSE, specval: 0 }
    }

    /// The frame of a `block` that is written in Ruby.
    #[inline]
    pub fn for_block(block: CapturedBlock, is_lambda: bool) -> Self {
        Self { receiver: block.receiver(), specval: block.prev_ep(), ..Self::for_code(block.code(), is_lambda) }
    }

    /// The frame of the block or Proc behind `handler`, if that is written in Ruby.
    #[inline]
    pub fn for_handler(handler: BlockHandler) -> Option<Self> {
        let (block, is_lambda) = match handler.object() {
            procedure if procedure.is_heap() && procedure.heap_type() != T_SYMBOL => {
                CapturedBlock::from_proc(procedure)?
            }
            _ => (handler.iseq_block()?, false),
        };
        Some(Self::for_block(block, is_lambda))
    }

    /// The frame of a call of `method` with no block, if that is written in Ruby.
    #[inline]
    pub fn for_method(method: MethodEntry, receiver: Object) -> Option<Self> {
        let (kind, iseq, specval) = match method.iseq() {
            Some(iseq) => (FrameKind::Method, iseq, BlockHandler::NONE.0),
            None => method.block().map(|block| (FrameKind::BlockMethod, block.code(), block.prev_ep()))?,
        };
        Some(Self { kind, iseq, receiver, method: method.object(), specval })
    }

    /// Whether it is that of a method which may be given a block with no error or warning.
    #[inline]
    pub fn takes_block(self) -> bool {
        let flags = self.iseq.body().param_flags() & (param_flag::USES_BLOCK | param_flag::NO_BLOCK);
        self.kind == FrameKind::Method && flags == param_flag::USES_BLOCK
    }

    /// This frame of a method with `block`. Returns `None` if that is for the VM to pass.
    #[inline]
    pub fn with_block(self, block: BlockHandler) -> Option<Self> {
        if block == BlockHandler::NONE {
            Some(self)
        } else {
            self.takes_block().then_some(Self { specval: block.0, ..self })
        }
    }

    /// Whether it destructures the first of `argc` arguments.
    #[inline]
    pub(crate) fn spreads_array(self, argc: usize) -> bool {
        self.kind == FrameKind::Block && argc == 1 && self.iseq.body().spreads_array()
    }

    /// The cfunc frame of `method`, with the locals and pc of the self-hosted builtin `iseq`.
    pub fn for_self_hosted(method: MethodEntry, iseq: Iseq, receiver: Object, handler: BlockHandler) -> Self {
        Self { kind: FrameKind::C, iseq, receiver, method: method.object(), specval: handler.0 }
    }

    /// Pushes the frame over the caller's top `operand_count` operands, which may include `arguments`. Returns `None`
    /// if the arguments need the VM's setup.
    #[inline(always)]
    pub fn push(self, context: Context, operand_count: usize, mut arguments: Values) -> Option<()> {
        let (caller, body) = (context.frame(), self.iseq.body());
        if self.spreads_array(arguments.len()) {
            // An allocation could move the elements.
            arguments = RArray::of(arguments.get(0)?).filter(|_| !body.has_constructed_parameters())?.elements();
        }
        let arity = body.match_arity(arguments.len(), self.kind == FrameKind::Block)?;
        let base = caller.operands(operand_count).argv().0;
        let env = Env(base + 8 * self.kind.env_slot(0, body.local_count()) as u64);
        if !caller.has_room_up_to(env.0 + 8 * u64::from(body.stack_max())) {
            return None;
        }
        let locals = env.locals_address(body.local_count() as usize);
        let rest = body.has_constructed_parameters().then(|| body.allocate_rest(arguments, arity.given_count));
        // SAFETY: the stack has room for the frame. Arguments only move down it, so they can be copied in order.
        unsafe {
            for (offset, argument) in (0..).step_by(8).zip(arguments.take(arity.given_count).iter()) {
                write(locals, offset, argument);
            }
            if self.kind.has_receiver_slot() {
                write(base, 0, self.receiver);
            }
            caller.set_sp(base);
            env.write_header(self.method, self.specval, get_frame_flags(self.kind));
            caller.callee().set_pc(arity.pc);
            caller.callee().start(self.iseq, env, self.receiver, arity.given_count);
            if let Some(rest) = rest {
                body.construct_parameters(locals, rest);
            }
        }
        context.set_frame(caller.callee());
        Some(())
    }
}

impl Env {
    /// # Safety
    /// The header must lie in unused words of the VM stack.
    #[inline(always)]
    pub(crate) unsafe fn write_header(self, method: Object, specval: u64, flags: u64) {
        for (offset, word) in LAYOUT.describe_env_header(EnvHeaderWords { method: method.0, specval, flags }) {
            // SAFETY: passed on from the caller.
            unsafe { write(self.0, offset, word) };
        }
    }
}

impl ControlFrame {
    /// Whether a frame that this one calls can use the VM stack up to `address`.
    #[inline]
    pub(crate) fn has_room_up_to(self, address: u64) -> bool {
        address + 3 * (LAYOUT.frame_size as u64) < self.0
    }

    /// Clears the locals after the first `param_count`, and does [`Self::fill`].
    ///
    /// # Safety
    /// The VM stack must have room for the frame and its locals.
    #[inline(always)]
    unsafe fn start(self, iseq: Iseq, env: Env, receiver: Object, param_count: usize) {
        let local_count = iseq.body().local_count() as usize;
        // SAFETY: passed on from the caller.
        unsafe {
            (param_count..local_count)
                .for_each(|index| write(env.locals_address(local_count), 8 * index as i32, Object::NIL));
            self.fill(iseq, env, receiver);
        }
    }

    /// Writes all of the frame but its pc.
    ///
    /// # Safety
    /// The VM stack must have room for the frame.
    #[inline(always)]
    pub(crate) unsafe fn fill(self, iseq: Iseq, env: Env, receiver: Object) {
        self.set_sp(env.0 + 8);
        let words =
            ControlFrameWords { iseq: iseq.0, receiver: receiver.0, env: env.0, block: Iseq::NONE.0, jit_return: 0 };
        // SAFETY: passed on from the caller.
        LAYOUT.describe_control_frame(words, |offset, word| unsafe { write(self.0, offset, word) });
    }

    /// The iseq that compiled code is calling in this frame, whose environment is `env`.
    #[inline(always)]
    pub(crate) fn find_new_iseq(self, env: Env) -> Iseq {
        MethodEntry::of(env.method()).and_then(MethodEntry::ruby_iseq).unwrap_or_else(|| self.iseq())
    }

    /// Does the callee's part of the calling convention of compiled code, and pushes the frame.
    ///
    /// # Safety
    /// A compiled caller must have passed this frame and the other arguments, for a method or block written in Ruby.
    #[inline(always)]
    pub unsafe fn complete_call(
        self,
        context: Context,
        env: Env,
        receiver: Object,
        params: [Object; REGISTER_PARAMETERS],
    ) {
        let iseq = self.find_new_iseq(env);
        let body = iseq.body();
        let param_count = body.param_size() as usize;
        // The caller has written the pc at which a method with optional parameters starts.
        if !body.has_param(param_flag::OPTIONAL) {
            self.set_pc(body.code());
        }
        // SAFETY: the caller has checked that there is room for the frame.
        unsafe {
            for (index, value) in params.into_iter().enumerate().take(param_count) {
                write(env.locals_address(body.local_count() as usize), 8 * index as i32, value);
            }
            self.start(iseq, env, receiver, param_count);
        }
        context.set_frame(self);
    }
}
