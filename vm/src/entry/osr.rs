//! Counts the iterations of loops in the interpreter, and enters compiled code in the middle of one.
#![expect(unsafe_code, reason = "it calls compiled code")]

use super::exception::{can_resume, finish_exits, resume_interpreter};
use crate::escape::record_escape;
use crate::payload::HasPayload;
use crate::self_hosted::counting;
use crate::state::jit;
use tancho_cruby::*;
use tancho_hir::Object;
use tancho_hir::bytecode::Pc;
use tancho_runtime::IseqPayload;

/// Makes a counter of an instruction or two in each loop of `iseq`. They stay in their profiling forms for good.
pub fn install_counters(iseq: Iseq) {
    let body = iseq.body();
    if matches!(body.kind(), iseq_type::CLASS | iseq_type::RESCUE | iseq_type::ENSURE) {
        return;
    }
    let (mut candidates, mut counters) = (Vec::<Instruction>::new(), Vec::new());
    for instruction in body.instructions() {
        if counting::find_call(instruction).is_some() {
            // It returns to its base form once it has made a call that is not a long count.
            instruction.use_profiling_form();
        }
        if instruction.has_profiling_form() {
            candidates.push(instruction);
        }
        let target = instruction.opcode.branches.then(|| instruction.jump_target(instruction.operands().word(0)));
        let Some(start) = target.filter(|start| *start <= instruction.pc) else { continue };
        let in_loop = &candidates[candidates.partition_point(|candidate| candidate.pc < start)..];
        // A loop's test runs in every iteration. Without one, either end of its body may be skipped.
        let has_test =
            in_loop.last().is_some_and(|last| last.next_pc() == instruction.pc && instruction.opcode.name != "jump");
        let chosen = in_loop.last().into_iter().chain(in_loop.first().filter(|_| !has_test));
        counters.extend(chosen.map(|counter| counter.pc));
    }
    if !counters.is_empty() {
        counters.sort_unstable();
        counters.iter().for_each(|pc| body.instruction_at(*pc).use_profiling_form());
        iseq.ensure_payload().loop_counters.replace(counters.into());
    }
}

/// If `instruction` begins a long count, this does not return, but has the interpreter run its self-hosted builtin.
pub fn start_long_count(context: Context, instruction: Instruction) {
    if can_resume(context) && counting::push_if_long(context, instruction).is_some() {
        resume_interpreter(context);
    }
}

/// Counts an iteration. If that enters the loop, this does not return, but resumes the interpreter after the exit.
pub fn count_iteration(context: Context, payload: &IseqPayload, pc: Pc) {
    let frame = context.frame();
    let (is_self_hosted, has_escaped) = (frame.iseq() == Iseq::NONE, frame.env().has(frame_flag::ESCAPED));
    if !can_resume(context) || is_self_hosted && has_escaped {
        return;
    }
    if has_escaped {
        record_escape(frame.iseq());
    }
    let (env_address, stack_depth) = frame.locate_operand_stack();
    let Some(code) = jit().count_loop_iteration(payload, pc, stack_depth) else { return };
    // SAFETY: the code was compiled for this pc of this iseq. It never returns a value: it exits at `leave`.
    unsafe {
        code(context.address(), frame.address(), env_address, frame.receiver(), Object::NIL, Object::NIL);
        finish_exits();
    }
    resume_interpreter(context);
}
