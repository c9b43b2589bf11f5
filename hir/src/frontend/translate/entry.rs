//! The start of the root frame: after a call, or in the middle of a loop.

use crate::bytecode::{Code, CodeKind, Pc};
use crate::frontend::REGISTER_PARAMETERS;
use crate::frontend::call::BlockSource;
use crate::frontend::translate::{Outer, Translator};
use crate::ir::{Compare, Field, Frame, FrameKind, FrameState, Op};
use crate::object::Object;

impl Translator<'_> {
    pub(super) fn translate_root(&mut self) {
        let code = self.decode(self.request.iseq);
        self.graph.fuel.reserve_for_root(&code);
        let frame = Frame::new(FrameKind::Root, &code, Object::FALSE, 0, 0);
        let outer = if code.nesting == 0 { Outer::None } else { Outer::Memory };
        let values = vec![self.graph.emit(Op::Receiver, &[]), self.graph.constant(Op::InPlace)];
        self.push_inline_frame(code.clone(), frame, values, outer, BlockSource::Unknown);
        match self.request.loop_entry {
            Some((pc, stack_depth)) => {
                self.load_running_frame(&code, &frame, stack_depth);
                self.clear_assigned_slots(&frame, pc);
                self.start_at(pc);
            }
            None => self.start_call(&code, &frame),
        }
        self.translate_frame();
    }

    fn load_running_frame(&mut self, code: &Code, frame: &Frame, stack_depth: usize) {
        let locals = if code.escapes { 0 } else { code.locals as usize };
        self.graph.top_mut().locals = locals;
        for slot in (frame.local_slot(0)..).take(locals).chain((frame.env + 1..).take(stack_depth)) {
            let value = self.graph.emit(Op::LoadSlot(slot), &[]);
            self.graph.push(value);
        }
    }

    /// Stores nil for the locals that the loops around `pc` assign, whose first values the GC would otherwise keep.
    fn clear_assigned_slots(&mut self, frame: &Frame, pc: Pc) {
        let basic_blocks = self.inline_frame().basic_blocks.clone();
        let entry_block = basic_blocks.block_at(self.inline_frame().code.index_of(pc));
        let Some(body) = basic_blocks.loops.iter().find(|body| entry_block.is_some_and(|it| body.contains(&it))) else {
            return;
        };
        let mut registers: Vec<_> = self.list_loop_assignments(&self.graph.state.clone(), body).into_iter().collect();
        registers.sort_unstable();
        let nil = self.graph.const_object(Object::NIL);
        for (_, index) in registers {
            self.graph.emit(Op::StoreSlot(frame.local_slot(index - FrameState::LOCALS)), &[nil]);
        }
    }

    fn start_call(&mut self, code: &Code, frame: &Frame) {
        self.graph.top_mut().locals = code.locals as usize;
        for index in 0..code.locals as usize {
            let value = match index {
                _ if index >= code.params.size => self.graph.const_object(Object::NIL),
                ..REGISTER_PARAMETERS => self.graph.emit(Op::Argument(index as u8), &[]),
                _ => self.graph.emit(Op::LoadSlot(frame.local_slot(index)), &[]),
            };
            self.graph.push(value);
        }
        let (last, others) = code.params.optional_starts.split_last().unwrap_or((&0, &[]));
        for &start in others {
            let own_frame = self.graph.constant(Op::FrameAddress(0));
            let pc = self.graph.emit_load(Field::FramePc, own_frame);
            let expected = self.graph.const_int(frame.pc_address(start) as i64);
            let starts_here = self.graph.emit(Op::IntCompare(Compare::Equal), &[pc, expected]);
            let rest = self.graph.fork(starts_here);
            self.start_at(start);
            self.graph.state = rest;
        }
        self.start_at(*last);
    }

    fn start_at(&mut self, pc: Pc) {
        self.graph.site.pc = pc;
        self.graph.emit_exiting(Op::CheckEntry, &[]);
        if self.inline_frame().code.kind == CodeKind::SelfHosted {
            self.enter_running_self_hosted();
        }
        if self.inline_frame().code.escapes && !self.graph.function.enters_loop {
            self.push_real_frame(pc);
        }
        self.go_to(pc);
    }
}
