//! Calls that compiled code makes through the dispatch cache: how an entry describes the frame, and what an adapter gets.

use crate::raw::write;
use crate::*;
use tancho_hir::dispatch::{MAX_CACHED_FRAME_WORDS, Selector};
use tancho_hir::ir::FrameKind;
use tancho_hir::{Object, REGISTER_PARAMETERS};
use tancho_lower::DispatchEntry;

/// How compiled code can call a Ruby method or block.
#[derive(Clone, Copy)]
pub enum Linkage {
    /// It enters the callee's code, and this entry describes the frame.
    Direct(DispatchEntry),
    /// An adapter has to call [`PendingCall::push_frame`].
    Adapted,
    /// The same, but only for an argument that is an Array.
    Spread,
}

/// `entry` with what compiled code needs in order to call an adapter, for a callee whose frame is of `kind`.
pub fn describe_adapter_frame(entry: DispatchEntry, kind: FrameKind) -> DispatchEntry {
    // The header follows the arguments, and the pc holds the selector.
    let env_slot = kind.env_slot(0, Selector(entry.selector).argc() as u32);
    DispatchEntry {
        pc: entry.selector,
        frame_flags: get_frame_flags(kind) as u32,
        env_offset: 8 * env_slot as u16,
        ..entry
    }
}

impl NewFrame {
    /// How compiled code can push this frame for the selector of `entry`. Returns `None` if only the VM can.
    pub fn choose_linkage(&self, entry: DispatchEntry) -> Option<Linkage> {
        let (body, argc) = (self.iseq.body(), Selector(entry.selector).argc());
        let arity = body.match_arity(argc, self.kind == FrameKind::Block)?;
        let env_slot = self.kind.env_slot(0, body.local_count());
        if env_slot + 1 + body.stack_max() as i32 > MAX_CACHED_FRAME_WORDS {
            return None;
        }
        if self.spreads_array(argc) {
            return (!body.has_constructed_parameters()).then_some(Linkage::Spread);
        }
        // Compiled code passes nil after the last argument, and in the registers that are left.
        let filled_count =
            if argc == arity.given_count { REGISTER_PARAMETERS.max(argc + 1) } else { arity.given_count };
        if body.has_constructed_parameters() || body.param_size() as usize > filled_count {
            return Some(Linkage::Adapted);
        }
        let frame_flags = get_frame_flags(self.kind) as u32;
        Some(Linkage::Direct(DispatchEntry { pc: arity.pc, frame_flags, env_offset: 8 * env_slot as u16, ..entry }))
    }
}

/// The parameters of an adapter, whose entry came from [`describe_adapter_frame`].
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "they are those of compiled code")]
pub struct PendingCall {
    pub context: Context,
    pub frame: ControlFrame,
    pub env: Env,
    pub receiver: Object,
    pub params: [Object; REGISTER_PARAMETERS],
}

impl PendingCall {
    /// The selector of the call.
    #[inline(always)]
    pub fn selector(self) -> Selector {
        Selector(self.frame.pc())
    }

    /// The method that is called.
    #[inline(always)]
    pub fn method(self) -> MethodEntry {
        MethodEntry(self.env.method().0)
    }

    /// The block that a method is given.
    #[inline(always)]
    pub fn block(self) -> BlockHandler {
        self.env.own_block_handler()
    }

    /// Stores the arguments that came in registers with the others, and returns all.
    #[inline(always)]
    fn store_arguments<'a>(self) -> Values<'a> {
        let argc = self.selector().argc();
        for (offset, value) in (0..).step_by(8).zip(self.params).take(argc) {
            // SAFETY: the arguments have their slots below the header.
            unsafe { write(self.env.locals_address(argc), offset, value) };
        }
        Values::new(self.env.locals_address(argc), argc)
    }

    /// Makes the arguments operands of the caller, after the receiver of a method, and returns them.
    #[inline(always)]
    pub fn push_operands<'a>(self) -> Values<'a> {
        let arguments = self.store_arguments();
        self.context.frame().set_sp(self.env.locals_address(0));
        arguments
    }

    /// Runs a method for which [`MethodEntry::is_c_method_for`] holds.
    #[inline(always)]
    pub fn run_c_method(self) -> Object {
        self.context.run_c_method(self.env, self.receiver, self.store_arguments())
    }

    /// Pushes the frame of a Ruby method or block, for which [`NewFrame::choose_linkage`] has returned a linkage.
    #[inline(always)]
    pub fn push_frame(self) {
        let kind = self.env.frame_kind();
        let (method, specval) = (self.env.method(), self.env.specval());
        let frame =
            NewFrame { kind, iseq: self.frame.find_new_iseq(self.env), receiver: self.receiver, method, specval };
        let arguments = self.push_operands();
        let pushed = frame.push(self.context, arguments.len() + usize::from(kind.has_receiver_slot()), arguments);
        pushed.expect("the arguments fit, and the caller has checked that there is room for the frame");
    }
}

impl Env {
    /// The kind of a new frame of a Ruby method or block.
    #[inline(always)]
    fn frame_kind(self) -> FrameKind {
        match () {
            _ if self.has(frame_flag::LOCAL) => FrameKind::Method,
            _ if self.has(frame_flag::BMETHOD) => FrameKind::BlockMethod,
            _ if self.has(frame_flag::LAMBDA) => FrameKind::Lambda,
            _ => FrameKind::Block,
        }
    }
}
