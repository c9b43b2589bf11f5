//! Ruby frames on the VM stack, and the checks that a function makes on entry and in loops.

use crate::{ControlFrameWords, EnvHeaderWords, Layout, Lowering, TRUSTED, WORD};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, types};
use tancho_hir::Object;
use tancho_hir::dispatch::MAX_CACHED_FRAME_WORDS;
use tancho_hir::effects::Behaviour;
use tancho_hir::ir::{ExitReason, Frame, FrameKind, Inst, Op, Slot, StateId};

impl Lowering<'_> {
    /// The offset from the root frame of a field of the frame at a depth.
    fn frame_offset(&self, depth: u32, field: i32) -> i32 {
        field - depth as i32 * self.layout.frame_size
    }

    fn offset_from(&mut self, base: ir::Value, offset: i32) -> ir::Value {
        if offset == 0 { base } else { self.b.ins().iadd_imm_s(base, i64::from(offset)) }
    }

    pub fn frame_address(&mut self, depth: u32, offset: i32) -> ir::Value {
        self.offset_from(self.params[1], self.frame_offset(depth, offset))
    }

    pub fn slot_address(&mut self, slot: Slot, tag: i32) -> ir::Value {
        self.offset_from(self.params[2], 8 * slot + tag)
    }

    pub fn store_in_frame(&mut self, value: ir::Value, depth: u32, field: i32) {
        self.store(value, self.params[1], self.frame_offset(depth, field));
    }

    pub fn store_slot(&mut self, value: ir::Value, slot: Slot) {
        self.store(value, self.params[2], 8 * slot);
    }

    pub fn load_slot(&mut self, slot: Slot) -> ir::Value {
        self.load(self.params[2], 8 * slot)
    }

    pub fn save_block(&mut self, depth: u32, block: Object) {
        let block = self.object(block);
        self.store_in_frame(block, depth, self.layout.frame_block);
    }

    pub fn limit_frame_count(&mut self, count: u32) {
        let (limit, current) = (self.frame_address(count, self.layout.frame_size), self.current_frame());
        let outer = self.b.ins().umax(limit, current);
        self.store(outer, self.context(), self.layout.context_frame);
    }

    pub fn lower_poll(&mut self, state: Option<StateId>) {
        if self.hir.could_inline_more && self.makes_calls_in_loop() {
            self.count_down_to_hot(state);
        }
        self.poll(state);
    }

    fn current_frame(&mut self) -> ir::Value {
        self.load(self.context(), self.layout.context_frame)
    }

    pub fn set_frame_count(&mut self, count: u32) {
        let innermost = self.frame_address(count, self.layout.frame_size);
        self.store(innermost, self.context(), self.layout.context_frame);
    }

    pub fn save_pc(&mut self, depth: u32, pc_address: u64, top: Slot) {
        let (pc, sp) = (self.word(pc_address), self.slot_address(top, 0));
        self.store_in_frame(pc, depth, self.layout.frame_pc);
        self.store_in_frame(sp, depth, self.layout.frame_sp);
    }

    pub fn push_frame(&mut self, frame: &Frame, inst: &Inst, maybe_pushed: bool) {
        let receiver = self.value(inst.args[0]);
        if frame.kind != FrameKind::Root {
            let specval = self.value(inst.args[1]);
            let done = maybe_pushed.then(|| self.b.create_block());
            if let Some(done) = done {
                let (own, current) = (self.frame_address(frame.depth, 0), self.current_frame());
                let is_pushed = self.b.ins().icmp(IntCC::UnsignedLessThanOrEqual, current, own);
                self.continue_unless(is_pushed, done);
            }
            self.write_env_header(frame, receiver, specval);
            if let Some(done) = done {
                self.b.ins().jump(done, &[]);
                self.b.switch_to_block(done);
            }
        }
        self.write_control_frame(frame, receiver);
    }

    /// Writes what a caller owes to any frame: the receiver's slot, the method entry, the specval and the flags.
    pub fn write_env_header(&mut self, frame: &Frame, receiver: ir::Value, specval: ir::Value) {
        if frame.kind.has_receiver_slot() {
            self.store_slot(receiver, frame.base());
        }
        let (method, flags) = (self.object(frame.method), self.word((self.layout.frame_flags)(frame.kind)));
        for (offset, value) in self.layout.describe_env_header(EnvHeaderWords { method, specval, flags }) {
            self.store(value, self.params[2], 8 * frame.env + offset);
        }
    }

    /// Writes all of a control frame but its pc and sp.
    pub fn write_control_frame(&mut self, frame: &Frame, receiver: ir::Value) {
        let iseq = self.object(Layout::frame_iseq_word(frame));
        let (env, zero) = (self.slot_address(frame.env, 0), self.word(0));
        let words = ControlFrameWords { iseq, receiver, env, block: zero, jit_return: zero };
        self.layout.describe_control_frame(words, |offset, value| self.store_in_frame(value, frame.depth, offset));
    }

    fn poll(&mut self, state: Option<StateId>) {
        // Other threads set the flag, so the load must not be merged with an earlier one.
        let address = self.offset_from(self.context(), self.layout.context_interrupt_flag);
        let pending = self.b.ins().atomic_load(types::I32, TRUSTED, address);
        let (check_mask, next) = (self.cold_block(), self.b.create_block());
        self.b.ins().brif(pending, check_mask, &[], next, &[]);
        self.b.switch_to_block(check_mask);
        let masked = self.b.ins().load(types::I32, TRUSTED, self.params[0], self.layout.context_interrupt_mask);
        let allowed = self.b.ins().bnot(masked);
        let due = self.b.ins().band(pending, allowed);
        let exit = self.exit_block(ExitReason::Interrupt, state);
        self.b.ins().brif(due, exit, &[], next, &[]);
        self.b.switch_to_block(next);
    }

    /// Not zero if a trace hook listens to events that compiled code does not fire.
    pub fn tracing_test(&mut self) -> ir::Value {
        let address = self.word(self.services.trace_events);
        let events = self.b.ins().uload32(TRUSTED, address, 0);
        self.b.ins().band_imm_u(events, i64::from(self.services.unfired_events))
    }

    /// Whether the loop that starts at the current block has a call of Ruby code that inlining might remove.
    fn makes_calls_in_loop(&self) -> bool {
        let mut insts = self.cfg.loop_at(self.current).into_iter().flat_map(|block| &self.hir.blocks[block].insts);
        insts.any(|value| self.hir.effects(*value).has(Behaviour::UNWINDS))
    }

    fn count_down_to_hot(&mut self, state: Option<StateId>) {
        let countdown = self.word(self.links.calls_until_hot);
        let left = self.b.ins().load(types::I32, TRUSTED, countdown, 0);
        let left = self.b.ins().iadd_imm_s(left, -1);
        self.b.ins().store(TRUSTED, left, countdown, 0);
        let exit = self.exit_block(ExitReason::Hot, state);
        self.continue_if(left, exit);
    }

    pub fn check_entry(&mut self, state: Option<StateId>) {
        if self.hir.could_inline_more {
            self.count_down_to_hot(state);
        }
        if self.hir.checks_tracing {
            let (is_tracing, exit) = (self.tracing_test(), self.exit_block(ExitReason::Tracing, state));
            self.continue_unless(is_tracing, exit);
        }
        let ops =
            || self.cfg.order.iter().flat_map(|block| &self.hir.blocks[*block].insts).map(|it| &self.hir.insts[*it]);
        let may_recurse = ops().any(|inst| inst.op.effects().has(Behaviour::UNWINDS));
        let other_frames = ops().filter_map(|inst| match inst.op {
            Op::CallC(_, depth, base) => Some((depth, base + inst.args.len() as Slot + 3)),
            Op::CallCached(depth, base, _) => Some((depth, base + MAX_CACHED_FRAME_WORDS)),
            _ => None,
        });
        // The caller has made sure of room for the root frame.
        let frames = self.hir.frames.values().skip(1).chain(self.hir.callees.values().map(|callee| &callee.frame));
        let extents = frames.map(|frame| (frame.depth, frame.env + 1 + frame.stack_max as Slot)).chain(other_frames);
        let Some((depth, top)) = extents.reduce(|a, b| (a.0.max(b.0), a.1.max(b.1))).or(may_recurse.then_some((0, 0)))
        else {
            return;
        };

        let exit = self.exit_block(ExitReason::StackDepth, state);
        let highest = self.slot_address(top, (depth as i32 + 2) * self.layout.frame_size);
        let has_room = self.b.ins().icmp(IntCC::UnsignedLessThan, highest, self.params[1]);
        self.continue_if(has_room, exit);
        if may_recurse {
            // Past half of the native stack, the interpreter, which needs none, carries the recursion on.
            let (start, now) = (
                self.load(self.context(), self.layout.context_native_stack_start),
                self.b.ins().get_stack_pointer(WORD),
            );
            let used = self.b.ins().isub(start, now);
            let (doubled, size) =
                (self.b.ins().iadd(used, used), self.load(self.context(), self.layout.context_native_stack_size));
            let has_room = self.b.ins().icmp(IntCC::SignedLessThan, doubled, size);
            self.continue_if(has_room, exit);
            self.poll(state);
        }
    }
}
