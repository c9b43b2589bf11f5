//! Execution contexts, control frames and environments.

use crate::raw::{handles, read, slice, write};
use crate::*;
use std::sync::atomic::{AtomicU32, Ordering};
use tancho_hir::bytecode::{ENV_HEADER_SLOTS, Pc};
use tancho_hir::ir::FrameKind;
use tancho_hir::{Object, REGISTER_PARAMETERS};

handles! {
    /// The execution context of one thread or fiber.
    Context: Context;
    /// A frame on the VM stack.
    ControlFrame: Int;
    /// An EP: the locals of a frame, on the VM stack or the heap.
    Env: Env;
    /// What the VM passes from frame to frame during a `break` or `return`.
    ThrowData: Object;
}

impl Context {
    /// The context of the running thread.
    #[inline]
    pub fn current() -> Self {
        rb_current_ec_noinline()
    }

    /// Whether an interrupt is pending and not masked.
    #[inline]
    pub fn is_interrupted(self) -> bool {
        self.interrupt_flag() & !self.interrupt_mask() != 0
    }

    /// Whether a signal handler is running.
    #[inline]
    pub fn is_in_trap(self) -> bool {
        self.interrupt_mask() & TRAP_INTERRUPT != 0
    }

    /// The frames, innermost first.
    pub fn frames(self) -> impl Iterator<Item = ControlFrame> {
        let end = self.stack_start() + 8 * self.stack_words();
        std::iter::successors(Some(self.frame()), |frame| Some(frame.caller())).take_while(move |frame| frame.0 < end)
    }

    /// Has compiled code exit at its next poll. The VM then finds no postponed job to run.
    pub fn raise_empty_interrupt(self) {
        let flag = self.0.wrapping_add_signed(LAYOUT.context_interrupt_flag.into()) as *mut u32;
        // SAFETY: the flag is aligned, and other threads only access it atomically.
        unsafe { AtomicU32::from_ptr(flag) }.fetch_or(POSTPONED_JOB_INTERRUPT, Ordering::Relaxed);
    }

    /// The words of the native stack of the running context, from the caller's frame outwards.
    pub fn native_stack_words(self) -> impl Iterator<Item = u64> {
        let marker = 0_u64;
        let addresses = (&raw const marker as u64..self.native_stack_start()).step_by(8);
        // SAFETY: the stack is mapped from any local up to its start.
        addresses.map(|address| unsafe { (address as *const u64).read_volatile() })
    }

    /// The free bytes of the native stack of the running context.
    #[inline]
    pub fn native_stack_left(self) -> u64 {
        let marker = 0_u8;
        let used = self.native_stack_start().wrapping_sub(&raw const marker as u64);
        self.native_stack_size().saturating_sub(used)
    }

    /// Records that `call` has found no method, for the error that `super` in `method_missing` raises.
    #[inline]
    pub fn record_missing_method(self, call: CallInfo) {
        self.set_missing_reason(get_missing_reason(call.flags()));
    }

    /// Starts a `break` or `return` from the top frame.
    #[inline]
    pub fn throw(self, state: u64, value: Object) -> ! {
        // A `break` in a lambda becomes a `return`, so the state is read back.
        self.unwind(rb_vm_throw(self, self.frame(), state, value))
    }

    /// Has the interpreter unwind to the frame that catches `throw_data`.
    #[inline]
    pub fn unwind(self, throw_data: ThrowData) -> ! {
        self.set_error(Object(throw_data.0));
        rb_jump_tag(throw_data.state())
    }

    /// Has the interpreter go on unwinding for `thrown`, which is an exception or what a clause was given.
    pub fn rethrow(self, thrown: Object) -> ! {
        self.set_error(thrown);
        rb_jump_tag(match () {
            // A thread or fiber is being killed.
            _ if thrown.as_fixnum().is_some() => TAG_FATAL,
            _ if thrown.is_symbol() => TAG_THROW,
            _ if thrown.is_imemo(imemo::THROW_DATA) => ThrowData(thrown.0).state(),
            _ => TAG_RAISE,
        })
    }

    /// Whether `raise` would do no more than set the backtrace: no cause, no trace hook and no `$DEBUG`.
    #[inline]
    pub fn can_raise_plainly(self) -> bool {
        // SAFETY: the function returns the address of `$DEBUG`.
        let is_debugging = unsafe { read::<Object>(rb_ruby_debug_ptr(), 0) }.is_truthy();
        let is_observed = is_debugging || get_enabled_events() & event::RAISE != 0;
        !is_observed && self.raised_flags() == 0 && rb_ec_get_errinfo(self) == Object::NIL
    }

    /// Tells any trace hooks that the cfunc whose frame was just popped has returned `result`.
    #[inline]
    pub fn fire_c_return(self, result: Object) {
        if get_enabled_events() & event::C_RETURN != 0 && get_main_ractor() != 0 {
            self.run_c_return_hooks(result);
        }
    }

    #[cold]
    fn run_c_return_hooks(self, result: Object) {
        let event = self.describe_c_return(self.frame().callee(), result);
        rb_exec_event_hooks(&raw const event, get_main_ractor() + RACTOR_EVENT_HOOKS, 0);
    }

    pub(crate) fn describe_c_return(self, callee: ControlFrame, result: Object) -> TraceEvent {
        let method = MethodEntry(callee.env().method().0);
        TraceEvent {
            event: event::C_RETURN,
            context: self,
            frame: callee.caller(),
            receiver: callee.receiver(),
            name: method.original_name(),
            called_name: method.called_name(),
            owner: method.owner(),
            data: result,
            is_owner_resolved: 0,
            line: 0,
            path: Object::UNDEF,
        }
    }

    /// The same for the top frame, which is saved and restored, because the hooks run where it was.
    pub fn fire_c_return_before_pop(self, result: Object) {
        const MAX_STACK_WORDS: usize = 32;
        if get_enabled_events() & event::C_RETURN == 0 {
            return;
        }
        let (frame, base) = (self.frame(), self.frame().caller().sp());
        let mut buffer = [0_u64; MAX_STACK_WORDS];
        let saved_stack = &mut buffer[..(frame.sp() - base) as usize / 8];
        // SAFETY: these are the frame's own words of the VM stack, which does not move.
        unsafe {
            let saved_frame: [u64; LAYOUT.frame_size as usize / 8] = read(frame.0, 0);
            saved_stack.copy_from_slice(slice(base, saved_stack.len()));
            self.set_frame(frame.caller());
            self.fire_c_return(result);
            (0..).zip(saved_stack).for_each(|(index, word)| write(base, 8 * index, *word));
            write(frame.0, 0, saved_frame);
        }
        self.set_frame(frame);
    }
}

/// The VM's `method_missing_reason` has the same bits as these two `call_flags`.
#[inline]
pub(crate) fn get_missing_reason(call_flags: u32) -> u8 {
    (call_flags & (call_flag::SELF_RECEIVER | call_flag::BARE_NAME)) as u8
}

impl ThrowData {
    /// A `break` or `return` of `value` that ends at `catch_frame`. `is_consumed` says that it has left a frame.
    pub extern "C" fn new(value: Object, catch_frame: ControlFrame, state: i32, is_consumed: bool) -> Self {
        let object = rb_imemo_new(imemo::THROW_DATA as i32, 0, THROW_DATA_SIZE, false);
        object.set_flags(object.flags() | if is_consumed { THROW_DATA_CONSUMED } else { 0 });
        let throw_data = Self(object.0);
        throw_data.set_value(value);
        throw_data.set_catch_frame(catch_frame);
        throw_data.set_state(state);
        throw_data
    }
}

impl ControlFrame {
    /// The frame that called this one.
    #[inline]
    pub fn caller(self) -> Self {
        Self(self.0 + LAYOUT.frame_size as u64)
    }

    /// Where a frame that this one calls goes.
    #[inline]
    pub fn callee(self) -> Self {
        Self(self.0 - LAYOUT.frame_size as u64)
    }

    /// Its method entry, or that of the method around its block.
    #[inline]
    pub fn method_entry(self) -> Option<MethodEntry> {
        rb_vm_frame_method_entry(self).present()
    }

    /// The top `count` values of the operand stack.
    #[inline]
    pub fn operands<'a>(self, count: usize) -> Values<'a> {
        Values::new(self.sp() - 8 * count as u64, count)
    }

    /// The operand that has `depth` others above it.
    #[inline]
    pub fn peek(self, depth: usize) -> Object {
        // SAFETY: callers take `depth` from the instruction that the frame is running.
        unsafe { read(self.sp() - 8 * depth as u64, -8) }
    }

    /// Replaces the operand that has `depth` others above it.
    #[inline]
    pub fn set_operand(self, depth: usize, value: Object) {
        // SAFETY: as for `peek`.
        unsafe { write(self.sp() - 8 * depth as u64, -8, value) }
    }

    /// Adds an operand, for which its iseq has room.
    #[inline]
    pub fn push(self, value: Object) {
        self.set_sp(self.sp() + 8);
        self.set_operand(0, value);
    }

    /// Removes the top operand.
    #[inline]
    pub fn pop(self) {
        self.set_sp(self.sp() - 8);
    }

    /// Where its EP is or was on the VM stack, and the depth of its operand stack.
    pub fn locate_operand_stack(self) -> (u64, usize) {
        let base = if self.iseq() == Iseq::NONE { self.env().0 + 8 } else { rb_vm_base_ptr(self) };
        (base - 8, ((self.sp() - base) / 8) as usize)
    }

    /// Moves its pc by `word_count` words of bytecode.
    #[inline]
    pub fn move_pc(self, word_count: i64) {
        self.set_pc(self.pc().wrapping_add_signed(8 * word_count));
    }

    /// Has it run the final `leave` of `iseq`, which has as many locals as its own.
    pub fn move_to_end_of(self, iseq: Iseq) {
        self.set_iseq(iseq);
        self.set_pc(iseq.body().code() + 8 * u64::from(iseq.body().size() - 1));
    }

    /// The local of a Ruby frame at `index`.
    pub fn get_local(self, index: usize) -> Object {
        let count = self.iseq().body().local_count() as usize;
        Values::new(self.env().locals_address(count), count).get(index).expect("the frame has a local at `index`")
    }

    /// The offset of its pc in `iseq`.
    #[inline]
    pub fn pc_in(self, iseq: Iseq) -> Pc {
        ((self.pc() - iseq.body().code()) / 8) as Pc
    }

    /// The first locals of a Ruby frame, which compiled code takes in registers.
    #[inline(always)]
    pub fn register_parameters(self) -> [Object; REGISTER_PARAMETERS] {
        // SAFETY: with fewer locals, this reads the environment's header.
        unsafe { read(self.env().locals_address(self.iseq().body().local_count() as usize), 0) }
    }

    /// Gives the frame a literal `block`, and returns its handler.
    #[inline]
    pub fn capture_block(self, block: Iseq) -> BlockHandler {
        self.set_block(block);
        BlockHandler(LAYOUT.block_handler(self.0))
    }

    /// Turns the frame of a self-hosted builtin from a cfunc frame into a method frame with `iseq`, or back.
    pub fn change_kind(self, kind: FrameKind, iseq: Iseq) {
        // A sampling profiler may look at any moment, and assumes that a Ruby frame has an iseq.
        if iseq != Iseq::NONE {
            self.set_iseq(iseq);
        }
        let kept_flags = self.env().flags() & !(frame_flag::KIND_MASK | frame_flag::C_FRAME);
        self.env().set_flags(kept_flags | get_frame_flags(kind));
        self.set_iseq(iseq);
    }
}

impl Env {
    /// Whether it has any of `flags`.
    #[inline]
    pub fn has(self, flags: u64) -> bool {
        self.flags() & flags != 0
    }

    /// Sets `flags`.
    #[inline]
    pub fn add_flags(self, flags: u64) {
        self.set_flags(self.flags() | flags);
    }

    /// The address of the first of `local_count` locals.
    #[inline]
    pub(crate) fn locals_address(self, local_count: usize) -> u64 {
        self.0 - 8 * (local_count as u64 + u64::from(ENV_HEADER_SLOTS) - 1)
    }

    /// This environment and the outer ones, up to that of the method or script.
    #[inline]
    pub fn chain(self) -> impl Iterator<Item = Self> {
        let get_outer = |env: &Self| (!env.has(frame_flag::LOCAL)).then(|| Self(env.specval() & !pointer_tag::MASK));
        std::iter::successors(Some(self), get_outer)
    }

    /// The block handler of the method that this environment is in.
    #[inline]
    pub fn block_handler(self) -> BlockHandler {
        let local = self.chain().last().unwrap_or(self);
        let is_method = matches!(local.flags() & frame_flag::KIND_MASK, frame_flag::METHOD | frame_flag::C_METHOD);
        if is_method { local.own_block_handler() } else { BlockHandler::NONE }
    }

    /// The block handler of a method's own environment.
    #[inline]
    pub fn own_block_handler(self) -> BlockHandler {
        BlockHandler(self.specval())
    }

    /// The block parameter at `offset`, if it has been assigned or made a Proc.
    #[inline]
    pub fn get_block_param(self, offset: i32) -> Option<Object> {
        // SAFETY: `offset` is the operand of an instruction that names a local of this environment.
        self.has(frame_flag::BLOCK_PARAM_SET).then(|| unsafe { read(self.0, -8 * offset) })
    }

    /// Assigns the block parameter at `offset`.
    #[inline]
    pub fn set_block_param(self, offset: i32, value: Object) {
        rb_vm_env_write(self, -offset, value);
        self.add_flags(frame_flag::BLOCK_PARAM_SET);
    }

    /// What its method slot held before an svar for `$~` or `$_` replaced that.
    #[inline]
    fn method_or_cref(self) -> Object {
        let held = self.method();
        // SAFETY: an svar has this field.
        if held.is_imemo(imemo::SVAR) { unsafe { read(held.0, SVAR_CREF_OR_METHOD) } } else { held }
    }

    /// Its own method entry.
    #[inline]
    pub fn method_entry(self) -> Option<MethodEntry> {
        MethodEntry::of(self.method_or_cref())
    }

    /// The address of the cref that constants and refinements are looked up in, or zero.
    #[inline]
    pub fn cref(self) -> u64 {
        let find_cref = |env: Self| {
            let held = env.method_or_cref();
            MethodEntry::of(held).map_or_else(|| held.is_imemo(imemo::CREF).then_some(held.0), MethodEntry::cref)
        };
        self.chain().find_map(find_cref).unwrap_or(0)
    }
}
