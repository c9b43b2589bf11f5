//! Calls of helpers, C methods and compiled code, and the check that follows any that ran Ruby.

use crate::{Lowering, ProtectedCall, TRUSTED, WORD, machine_type};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, AbiParam, InstBuilder, Signature};
use cranelift_codegen::isa::CallConv;
use rustc_hash::FxHashMap;
use tancho_hir::bytecode::Pc;
use tancho_hir::effects::Behaviour;
use tancho_hir::ir::{CMethod, Callee, ExitReason, Frame, FrameId, FrameKind, Inst, Op, Slot, StateId, Value};
use tancho_hir::{Object, REGISTER_PARAMETERS};

/// The number of arguments that [`crate::preserving_call_stub`] passes on.
pub const PRESERVING_ARGS: usize = 4;

/// How the interpreter resumes if the code is invalid after a call.
#[derive(Clone, Copy, PartialEq)]
struct Resumption {
    depth: u32,
    slot: Slot,
    has_result: bool,
    replay: Option<u64>,
    /// The call may have enabled a trace hook for its `c_return` event.
    after_c_method: bool,
}

#[derive(Default)]
pub struct Calls {
    signatures: FxHashMap<Signature, ir::SigRef>,
    pub imports: crate::side_exits::IndexSet<u64>,
    scratch: Option<ir::StackSlot>,
    /// Returns undef, when the VM stack is all that the interpreter needs.
    unwind: Option<ir::Block>,
    resumptions: Vec<(Resumption, ir::Block)>,
}

impl Lowering<'_> {
    fn signature(&mut self, convention: CallConv, args: &[ir::Value], result: Option<ir::Type>) -> ir::SigRef {
        let mut signature = Signature::new(convention);
        signature.params.extend(args.iter().map(|arg| AbiParam::new(self.b.func.dfg.value_type(*arg))));
        signature.returns.extend(result.map(AbiParam::new));
        *self
            .calls
            .signatures
            .entry(signature)
            .or_insert_with_key(|signature| self.b.import_signature(signature.clone()))
    }

    pub fn call_indirect(&mut self, function: ir::Value, args: &[ir::Value], result: ir::Type) -> ir::Value {
        let signature = self.signature(self.b.func.signature.call_conv, args, Some(result));
        let call = self.b.ins().call_indirect(signature, function, args);
        self.b.inst_results(call)[0]
    }

    pub fn call_address(&mut self, function: u64, args: &[ir::Value], result: ir::Type) -> ir::Value {
        let signature = self.signature(self.b.func.signature.call_conv, args, Some(result));
        let call = self.call_fixed(function, signature, args);
        self.b.inst_results(call)[0]
    }

    /// A direct call is shorter, and cheaper when the branch predictor is cold.
    fn call_fixed(&mut self, function: u64, signature: ir::SigRef, args: &[ir::Value]) -> ir::Inst {
        if !self.services.within_reach.contains(&function) {
            let function = self.word(function);
            return self.b.ins().call_indirect(signature, function, args);
        }
        let number = 1 + crate::side_exits::intern(&mut self.calls.imports, function);
        self.call_user_function(number.into(), signature, args)
    }

    fn call_user_function(&mut self, number: u32, signature: ir::SigRef, args: &[ir::Value]) -> ir::Inst {
        let name =
            ir::ExternalName::user(self.b.func.declare_imported_user_function(ir::UserExternalName::new(0, number)));
        let function = self.b.import_function(ir::ExtFuncData { name, signature, colocated: true, patchable: false });
        self.b.ins().call(function, args)
    }

    /// Calls `function` through a stub that preserves every register.
    pub fn call_preserving(&mut self, function: u64, args: &[ir::Value]) -> ir::Value {
        let (scratch, request) = self.store_request(function, args);
        let signature = self.signature(CallConv::PreserveAll, &[request], None);
        self.call_fixed(self.services.preserving_call, signature, &[request]);
        self.b.ins().stack_load(WORD, WORD, scratch, 0)
    }

    /// Calls `function`, and exits to `state` if that raises.
    fn call_protected(&mut self, function: u64, args: &[ir::Value], state: Option<StateId>) -> ir::Value {
        let (scratch, request) = self.store_request(function, args);
        let has_raised = self.call_address(self.services.protected_call, &[request], WORD);
        let exit = self.exit_block(ExitReason::NoMemory, state);
        self.continue_unless(has_raised, exit);
        self.b.ins().stack_load(WORD, WORD, scratch, 0)
    }

    /// The same for the helper of `inst`, after its variant that cannot raise, which saves setting up the handler.
    fn call_in_place_or_protected(&mut self, function: u64, args: &[ir::Value], inst: &Inst) -> ir::Value {
        let variant = if let Op::Helper(helper) = inst.op { helper.in_place_variant() } else { None };
        let Some(variant) = variant else { return self.call_protected(function, args, inst.state) };
        let (needs_malloc, (done, result)) = (self.cold_block(), self.join_block(WORD));
        let attempt = self.call_address((self.services.helper)(variant), args, WORD);
        let has_failed = self.b.ins().icmp_imm_u(IntCC::Equal, attempt, Object::UNDEF.0 as i64);
        self.b.ins().brif(has_failed, needs_malloc, &[], done, &[attempt.into()]);
        self.b.switch_to_block(needs_malloc);
        let protected = self.call_protected(function, args, inst.state);
        self.jump_with(done, protected);
        self.b.switch_to_block(done);
        result
    }

    /// Stores `function` and then `args` in the scratch slot. Returns that slot and its address.
    fn store_request(&mut self, function: u64, args: &[ir::Value]) -> (ir::StackSlot, ir::Value) {
        let slot = ir::StackSlotData::new(ir::StackSlotKind::ExplicitSlot, size_of::<ProtectedCall>() as u32, 3);
        assert!(8 * args.len() < slot.size as usize, "a request cannot hold {} arguments", args.len());
        let scratch = *self.calls.scratch.get_or_insert_with(|| self.b.create_sized_stack_slot(slot));
        let function = self.word(function);
        for (offset, value) in (0..).step_by(8).zip([&[function], args].concat()) {
            self.b.ins().stack_store(WORD, value, scratch, offset);
        }
        (scratch, self.b.ins().stack_addr(WORD, scratch, 0))
    }

    /// Lowers a call of the C function at `address`, which gets no frame of its own.
    pub fn lower_function_call(&mut self, address: u64, inst: &Inst) -> ir::Value {
        let args = self.values(&inst.args);
        let result = if inst.op.may_fail_to_allocate() && inst.state.is_some() {
            self.call_in_place_or_protected(address, &args, inst)
        } else {
            self.call_address(address, &args, machine_type(inst.repr))
        };
        self.check_callee_exit(inst, result)
    }

    pub fn lower_iseq_call(&mut self, callee: &Callee, inst: &Inst) -> ir::Value {
        let args = self.values(&inst.args);
        let result = self.call_ruby(callee, &args);
        self.check_callee_exit(inst, result)
    }

    /// Leaves the function if `result` says that the callee of `inst` took a side exit. Returns `result`.
    pub fn check_callee_exit(&mut self, inst: &Inst, result: ir::Value) -> ir::Value {
        if inst.op.effects().has(Behaviour::UNWINDS) {
            let has_exited = self.b.ins().icmp_imm_u(IntCC::Equal, result, Object::UNDEF.0 as i64);
            let unwind = if inst.state.is_some() {
                self.exit_block(ExitReason::CalleeExited, inst.state)
            } else {
                self.unwind_block()
            };
            self.continue_unless(has_exited, unwind);
        }
        result
    }

    pub fn lower_cfunc_call(&mut self, method: CMethod, depth: u32, base: Slot, inst: &Inst) -> ir::Value {
        let args = self.values(&inst.args);
        let (block, receiver, arguments) = (args[0], args[1], &args[2..]);
        // The arguments lie where locals would, which keeps them alive.
        let locals = arguments.len() as u32;
        let env = FrameKind::C.env_slot(base, locals);
        let frame = Frame {
            kind: FrameKind::C,
            iseq: Object::FALSE,
            code_address: 0,
            method: method.entry,
            depth,
            env,
            locals,
            stack_max: 0,
            failure_site: None,
        };
        arguments.iter().enumerate().for_each(|(index, argument)| self.store_slot(*argument, frame.local_slot(index)));
        self.write_env_header(&frame, receiver, block);
        if method.has_keywords {
            let flags = self.word((self.layout.frame_flags)(FrameKind::C) | self.layout.env_has_keywords);
            self.store(flags, self.params[2], 8 * env + self.layout.env_flags);
        }
        self.write_control_frame(&frame, receiver);
        self.save_pc(depth, 0, env + 1);
        self.set_frame_count(depth + 1);
        let args = match method.variadic {
            true => vec![self.word(locals.into()), self.slot_address(frame.local_slot(0), 0), receiver],
            false => args[1..].to_vec(),
        };
        let result = self.call_address(method.address, &args, WORD);
        self.set_frame_count(depth);
        result
    }

    fn call_ruby(&mut self, callee: &Callee, args: &[ir::Value]) -> ir::Value {
        let (specval, receiver, params) = (args[0], args[1], &args[2..]);
        let frame = &callee.frame;
        for (index, param) in params.iter().enumerate().skip(REGISTER_PARAMETERS) {
            self.store_slot(*param, frame.local_slot(index));
        }
        self.write_env_header(frame, receiver, specval);
        if let Some(start) = callee.start {
            let pc = self.word(frame.pc_address(start));
            self.store_in_frame(pc, frame.depth, self.layout.frame_pc);
        }
        let mut args =
            vec![self.context(), self.frame_address(frame.depth, 0), self.slot_address(frame.env, 0), receiver];
        args.extend(params.iter().take(REGISTER_PARAMETERS));
        if !callee.frameless {
            // Registers for parameters that the callee lacks may hold anything.
            let cell = self.word(callee.entry_cell);
            let entry = self.load(cell, 0);
            return self.call_indirect(entry, &args, WORD);
        }
        let signature = self.signature(self.b.func.signature.call_conv, &args, Some(WORD));
        let call = self.call_user_function(0, signature, &args);
        self.b.inst_results(call)[0]
    }

    fn unwind_block(&mut self) -> ir::Block {
        let block = self.calls.unwind.unwrap_or_else(|| self.cold_block());
        *self.calls.unwind.insert(block)
    }

    pub fn check_invalidation(&mut self, frame: FrameId, slot: Slot, replay: Option<Pc>, result: Option<Value>) {
        let frame = &self.hir.frames[frame];
        let resumption = Resumption {
            depth: frame.depth,
            slot,
            has_result: result.is_some(),
            replay: replay.map(|pc| frame.pc_address(pc)),
            after_c_method: result.is_some_and(|result| matches!(self.hir.insts[result].op, Op::CallC(..))),
        };
        let known = self.calls.resumptions.iter().find(|(other, _)| *other == resumption).map(|(_, block)| *block);
        let invalid = known.unwrap_or_else(|| {
            let block = self.cold_block();
            if result.is_some() {
                self.b.append_block_param(block, WORD);
            }
            self.calls.resumptions.push((resumption, block));
            block
        });
        let args: Vec<ir::BlockArg> = result.map(|result| self.value(result).into()).into_iter().collect();
        if self.hir.checks_tracing {
            let (is_tracing, next) = (self.tracing_test(), self.b.create_block());
            self.b.ins().brif(is_tracing, invalid, &args, next, &[]);
            self.b.switch_to_block(next);
        }
        let (address, next) = (self.word(self.links.valid), self.b.create_block());
        let is_valid = self.b.ins().load(ir::types::I8, TRUSTED, address, 0);
        self.b.ins().brif(is_valid, next, &[], invalid, &args);
        self.b.switch_to_block(next);
    }

    /// Fills the blocks that calls share.
    pub fn finish_calls(&mut self) {
        for (Resumption { depth, slot, has_result, replay, after_c_method }, block) in
            std::mem::take(&mut self.calls.resumptions)
        {
            self.b.switch_to_block(block);
            if has_result {
                let mut result = self.b.block_params(block)[0];
                if after_c_method {
                    result = self.call_address(self.services.c_method_returned, &[self.context(), result], WORD);
                }
                self.store_slot(result, slot);
            }
            let top = self.slot_address(slot + Slot::from(has_result), 0);
            self.store_in_frame(top, depth, self.layout.frame_sp);
            if let Some(pc) = replay {
                let pc = self.word(pc);
                self.store_in_frame(pc, depth, self.layout.frame_pc);
            }
            let unwind = self.unwind_block();
            self.b.ins().jump(unwind, &[]);
        }
        if let Some(block) = self.calls.unwind {
            self.b.switch_to_block(block);
            let undef = self.object(Object::UNDEF);
            self.b.ins().return_(&[undef]);
        }
    }
}
