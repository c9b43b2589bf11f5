//! Local variables: SSA values in the frames being translated, and memory in all others.

use crate::bytecode::{CallFlags, Code, Insn, Local, Pc};
use crate::frontend::graph::{AbstractState, Work};
use crate::frontend::translate::{MAX_DECODED_SIZE, Outer, Translator};
use crate::helper::Helper;
use crate::host::MethodBody;
use crate::ir::{Compare, ExitReason, Field, FrameState, IntOp, Op, Value};
use crate::object::Object;
use crate::types::Kinds;
use rustc_hash::FxHashSet;
use std::rc::Rc;

/// The locals, its own and outer ones, that an iseq and those inside it assign.
#[derive(Default)]
pub struct Assignments {
    locals: FxHashSet<Local>,
    /// Whether some of the bytecode has not been read, for its size or for lack of fuel, and so may assign any local.
    is_incomplete: bool,
    /// Whether some block parameter is assigned or made a Proc.
    pub touches_block_param: bool,
}

/// Where an environment is.
#[derive(Clone, Copy)]
pub enum Env {
    /// It belongs to the inline frame at this depth.
    Inlined(usize),
    /// At this address.
    Memory(Value),
}

impl Translator<'_> {
    /// The inline frame `level` environments out from the one at `depth`, or else the outermost one and the remaining
    /// levels.
    pub fn find_outer_frame(&self, mut depth: usize, mut level: u32) -> (usize, u32) {
        while let (Outer::Inlined(outer), 1..) = (self.inline_stack[depth].outer, level) {
            (depth, level) = (outer, level - 1);
        }
        (depth, level)
    }

    pub fn find_env(&mut self, level: u32) -> Env {
        let (depth, beyond) = self.find_outer_frame(self.inline_stack.len() - 1, level);
        if beyond == 0 {
            return Env::Inlined(depth);
        }
        let mut specval = self.emit_specval(depth);
        for _ in 1..beyond {
            let env = self.graph.emit_untag_pointer(specval);
            specval = self.graph.emit_load(Field::EnvSpecval, env);
        }
        Env::Memory(self.graph.emit_untag_pointer(specval))
    }

    /// The block handler or tagged previous EP of the frame at `depth`.
    pub fn emit_specval(&mut self, depth: usize) -> Value {
        // It changes when the environment moves to the heap.
        if depth > 0 && !self.inline_stack[depth].code.escapes {
            return self.graph.state.frames[depth].values[FrameState::SPECVAL];
        }
        let env = self.emit_env_address(Env::Inlined(depth));
        self.graph.emit_load(Field::EnvSpecval, env)
    }

    /// The address of `env`. That of an inlined frame holds nothing until the frame is pushed.
    pub fn emit_env_address(&mut self, env: Env) -> Value {
        match env {
            Env::Memory(address) => address,
            Env::Inlined(depth) if self.inline_stack[depth].code.escapes => {
                let frame = self.graph.constant(Op::FrameAddress(depth as u32));
                self.graph.emit_load(Field::FrameEnv, frame)
            }
            Env::Inlined(depth) => {
                self.graph.constant(Op::SlotAddress(self.graph.function.frames[self.inline_stack[depth].frame].env))
            }
        }
    }

    /// The tagged previous EP of a block that is written in the frame at `depth`.
    pub fn emit_prev_ep(&mut self, depth: usize) -> Value {
        if self.inline_stack[depth].code.escapes {
            let env = self.emit_env_address(Env::Inlined(depth));
            return self.graph.emit_int_op(IntOp::Or, env, 1);
        }
        self.graph.constant(Op::PrevEp(self.graph.function.frames[self.inline_stack[depth].frame].env))
    }

    /// The slot of `local` in the abstract state, seen from depth `from`: its depth, and its index in that frame's
    /// values.
    fn find_register(&self, from: usize, local: Local) -> Option<(usize, usize)> {
        let (depth, beyond) = self.find_outer_frame(from, local.level);
        let code = &self.inline_stack[depth].code;
        (beyond == 0 && !code.escapes).then(|| (depth, FrameState::LOCALS + code.local_index(local.offset)))
    }

    pub fn get_local(&mut self, local: Local) -> Value {
        if let Some((depth, index)) = self.find_register(self.inline_stack.len() - 1, local) {
            return self.graph.state.frames[depth].values[index];
        }
        let env = self.find_env(local.level);
        let env = self.emit_env_address(env);
        self.graph.emit_load(Field::Local(local.offset), env)
    }

    pub fn get_own_local(&mut self, index: usize) -> Value {
        self.get_local(Local { level: 0, offset: self.inline_frame().code.local_offset(index) })
    }

    pub fn set_local(&mut self, local: Local, value: Value) {
        if let Some((depth, index)) = self.find_register(self.inline_stack.len() - 1, local) {
            self.graph.state.frames[depth].values[index] = value;
            return;
        }
        let env = self.find_env(local.level);
        let env = self.emit_env_address(env);
        self.graph.emit(Op::Store(Field::Local(local.offset)), &[env, value]);
        self.graph.emit_write_barrier(Op::EnvBarrier, env, value);
    }

    /// Pushes the innermost frame at its first `pc`. Locals that a Proc or Binding may capture are then in memory.
    pub fn push_real_frame(&mut self, pc: Pc) {
        self.graph.emit_frame_sync(pc);
        if self.inline_frame().code.escapes {
            let frame = self.graph.top_mut();
            frame.values.truncate(FrameState::LOCALS);
            frame.locals = 0;
        }
    }

    pub fn find_assignments(&mut self, iseq: Object) -> Rc<Assignments> {
        if let Some(known) = self.assignments.get(&iseq) {
            return known.clone();
        }
        let code = self.decode_up_to(iseq, MAX_DECODED_SIZE);
        self.graph.fuel.spend(Work::Scan, code.insns.len());
        let is_incomplete = code.insns.is_empty();
        let mut assigned = Assignments { is_incomplete, touches_block_param: is_incomplete, ..Assignments::default() };
        for (_, insn) in &code.insns {
            assigned.locals.extend(find_assigned_local(insn));
            assigned.touches_block_param |= matches!(insn, Insn::GetBlockParam(_) | Insn::SetBlockParam(..));
        }
        for &child in &code.children {
            if assigned.is_incomplete {
                break;
            }
            let inner = self.find_assignments(child);
            assigned.is_incomplete |= inner.is_incomplete;
            assigned.locals.extend(list_outer_locals(&inner));
            assigned.touches_block_param |= inner.touches_block_param;
        }
        self.assignments.entry(iseq).or_insert(Rc::new(assigned)).clone()
    }

    /// The registers that `block`, which is written in the frame at `depth`, assigns.
    fn list_block_assignments(&mut self, depth: usize, block: Object) -> Vec<(usize, usize)> {
        let assigned = self.find_assignments(block);
        if assigned.is_incomplete {
            return self.list_visible_registers(depth);
        }
        self.graph.fuel.spend(Work::Value, assigned.locals.len());
        list_outer_locals(&assigned).filter_map(|local| self.find_register(depth, local)).collect()
    }

    /// The registers of the frame at `depth` and of the frames that it is written in.
    fn list_visible_registers(&self, depth: usize) -> Vec<(usize, usize)> {
        let get_outer = |depth: &usize| {
            if let Outer::Inlined(outer) = self.inline_stack[*depth].outer { Some(outer) } else { None }
        };
        let depths =
            std::iter::successors(Some(depth), get_outer).filter(|depth| !self.inline_stack[*depth].code.escapes);
        let list_registers = |depth: usize| {
            (0..self.inline_stack[depth].code.locals as usize).map(move |index| (depth, FrameState::LOCALS + index))
        };
        depths.flat_map(list_registers).collect()
    }

    /// The registers that the blocks of the calls in progress assign. Any call that is given a block may run those.
    fn list_caller_block_assignments(&mut self, frames: &[Option<Object>]) -> Vec<(usize, usize)> {
        let blocks = frames.iter().enumerate().filter_map(|(depth, block)| Some((depth, (*block)?)));
        blocks.flat_map(|(depth, block)| self.list_block_assignments(depth, block)).collect()
    }

    /// Reloads the locals that may have been assigned by a call that was given a block, such as `literal_block`.
    pub fn reload_locals(&mut self, literal_block: Option<Object>) {
        let mut blocks: Vec<_> = self.graph.state.frames.iter().map(|frame| frame.block).collect();
        blocks[self.inline_stack.len() - 1] = literal_block;
        let mut registers = self.list_caller_block_assignments(&blocks);
        registers.sort_unstable();
        registers.dedup();
        for (depth, index) in registers {
            let slot =
                self.graph.function.frames[self.inline_stack[depth].frame].local_slot(index - FrameState::LOCALS);
            self.graph.state.frames[depth].values[index] = self.graph.emit(Op::LoadSlot(slot), &[]);
        }
    }

    /// The registers that may change in these `blocks` of the innermost frame.
    pub fn list_loop_assignments(&mut self, state: &AbstractState, blocks: &[usize]) -> FxHashSet<(usize, usize)> {
        let depth = self.inline_stack.len() - 1;
        let (code, basic_blocks) = (self.inline_frame().code.clone(), self.inline_frame().basic_blocks.clone());
        let mut registers = FxHashSet::default();
        let mut passes_block = false;
        for (_, insn) in blocks.iter().flat_map(|block| &code.insns[basic_blocks.blocks[*block].clone()]) {
            self.graph.fuel.spend(Work::Scan, 1);
            registers.extend(find_assigned_local(insn).and_then(|local| self.find_register(depth, local)));
            let (literal, passes) = match insn {
                Insn::Send(call) => {
                    (call.block, call.block.is_some() || call.flags.contains(CallFlags::BLOCK_ARGUMENT))
                }
                Insn::Super(call) | Insn::Yield(call) => (call.block, true),
                Insn::RuntimeCall(runtime_call) | Insn::Forward(_, runtime_call) => {
                    (runtime_call.block, runtime_call.sends)
                }
                // `block.call` is a yield.
                Insn::Builtin { .. } | Insn::Primitive(..) | Insn::PeekBlockParam(_) => (None, true),
                _ => (None, false),
            };
            passes_block |= passes;
            registers.extend(literal.map(|block| self.list_block_assignments(depth, block)).unwrap_or_default());
        }
        let is_in_loop = |pc| basic_blocks.block_at(code.index_of(pc)).is_some_and(|block| blocks.contains(&block));
        if code.clauses.iter().any(|clause| clause.is_rescue && is_in_loop(clause.resume)) {
            registers.extend(code.clauses.iter().flat_map(|clause| self.list_block_assignments(depth, clause.iseq)));
            // A clause may yield.
            passes_block = true;
        }
        if passes_block {
            let blocks: Vec<_> = state.frames[..depth].iter().map(|frame| frame.block).collect();
            registers.extend(self.list_caller_block_assignments(&blocks));
        }
        registers
    }

    /// The cref that constants and refinements are looked up in.
    pub fn emit_cref(&mut self) -> Value {
        let (depth, _) = self.find_outer_frame(self.inline_stack.len() - 1, u32::MAX);
        if let Some(MethodBody::Ruby { cref, .. }) = self.inline_stack[depth].method.as_ref().map(|it| it.body) {
            return self.graph.const_address(Object(cref));
        }
        let env = if depth == 0 {
            self.emit_env_address(Env::Inlined(0))
        } else {
            let specval = self.emit_specval(depth);
            self.graph.emit_untag_pointer(specval)
        };
        self.graph.emit_helper(Helper::Cref, &[env])
    }

    pub fn guard_cref(&mut self, expected: u64) {
        let actual = self.emit_cref();
        let is_expected = self.graph.emit_is_address(actual, Object(expected));
        self.graph.guard_or_fallback(is_expected, ExitReason::Uncommon);
    }

    pub fn translate_check_keyword(&mut self, bits: Local, index: u32) {
        let bits = self.get_local(bits);
        // With very many keywords the VM keeps a Hash instead.
        let is_bits = self.graph.emit_has_kind(bits, Kinds::FIXNUM);
        self.graph.guard_or_exit(is_bits, ExitReason::Unsupported);
        let bits = self.graph.unbox_int(bits);
        let omitted = self.graph.emit_int_op(IntOp::And, bits, if index < 31 { 1 << index } else { 0 });
        let zero = self.graph.const_int(0);
        let given = self.graph.emit_compare(Compare::Equal, omitted, zero);
        let given = self.graph.box_bool(given);
        self.graph.push(given);
    }
}

fn find_assigned_local(insn: &Insn) -> Option<Local> {
    match insn {
        Insn::SetLocal(local)
        | Insn::GetBlockParam(local)
        | Insn::SetBlockParam(local, _)
        | Insn::PeekBlockParam(local) => Some(*local),
        _ => None,
    }
}

fn list_outer_locals(assigned: &Assignments) -> impl Iterator<Item = Local> {
    assigned.locals.iter().filter_map(|local| Some(Local { level: local.level.checked_sub(1)?, ..*local }))
}

/// Whether `code` can run its block.
pub fn uses_block(code: &Code) -> bool {
    code.params.block.is_some()
        || !code.children.is_empty()
        || code.insns.iter().any(|(_, insn)| matches!(insn, Insn::Yield(_) | Insn::Super(_) | Insn::Forward(..)))
}
