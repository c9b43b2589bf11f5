//! A panic in the compiler is counted, and leaves the method to the interpreter.

#![allow(dead_code, reason = "only part of the toy VM is needed")]

#[path = "../examples/toy/program.rs"]
mod program;
#[path = "../examples/toy/target.rs"]
mod target;

use program::{Embedding, Program};
use std::rc::Rc;
use tancho_hir::Object;
use tancho_hir::bytecode::Insn;
use tancho_runtime::{Jit, Options};

const CALL_THRESHOLD: u32 = 10;

extern "C" fn interpreter_stub(_: u64, _: u64, _: u64, _: Object, _: Object, _: Object) -> Object {
    unreachable!("no compiled code runs")
}

/// Counts calls of the toy VM's method, with `insns` for its bytecode, until far past the call threshold. Returns
/// whether it then has code, and the numbers of compiles and of compile errors.
fn warm_up(insns: Vec<Insn>) -> (bool, u64, u64) {
    let mut program = Program::new(interpreter_stub);
    let code = Rc::get_mut(&mut program.code).unwrap();
    // Without a profile, an instruction that never ran is compiled, and is not replaced by a side exit.
    code.profiled = false;
    code.insns = (0..).zip(insns).collect();
    let program = Rc::new(program);
    let mut target = target::target(std::ptr::null());
    target.services.helper = |helper| panic!("the target has no {helper:?}");
    let options = Options { call_threshold: CALL_THRESHOLD, sync: true, ..Options::default() };
    let jit = Jit::new(options, Box::new(Embedding(program.clone())), target, interpreter_stub).unwrap();
    jit.start_counting(&program.payload);
    for _ in 0..100 * CALL_THRESHOLD {
        if program.payload.count_call() {
            jit.handle_threshold(&program.payload, None);
        }
    }
    let stats = jit.stats.borrow();
    (program.payload.code().is_some(), stats.compiled_iseq_count, stats.compile_error_count)
}

#[test]
fn valid_bytecode_is_compiled() {
    assert_eq!(warm_up(vec![Insn::PutSelf, Insn::Leave]), (true, 1, 0));
}

#[test]
fn a_panic_in_the_front_end_leaves_the_method_interpreted_and_is_not_retried() {
    let stack_underflow = vec![Insn::Pop(100), Insn::Leave];
    assert_eq!(warm_up(stack_underflow), (false, 0, 1));
}

#[test]
fn a_panic_in_lowering_leaves_the_method_interpreted_and_is_not_retried() {
    let helper_call = vec![Insn::GetConstant { cache: 8 }, Insn::Leave];
    assert_eq!(warm_up(helper_call), (false, 0, 1));
}
