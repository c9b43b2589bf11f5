//! The interpreter, and the ways between it and compiled code.

use super::program::{Embedding, PLUS_ENTRY, Program};
use super::target::{Context, Frame, target};
use std::cell::Cell;
use std::rc::Rc;
use tancho_hir::bytecode::{ENV_HEADER_SLOTS, Insn};
use tancho_hir::host::Assumption;
use tancho_hir::object::{FIXNUM_MAX, FIXNUM_MIN};
use tancho_hir::{Host, Object};
use tancho_runtime::{ExitCall, Jit, Options, RactorState, Unit};

/// The stack holds the two locals, the environment's header, whose last word this is, and then the operands.
const ENV: usize = 2 + ENV_HEADER_SLOTS as usize - 1;
type Stack = [Cell<Object>; ENV + 3];

pub struct Machine {
    pub jit: Jit,
    /// How many instructions the interpreter has run.
    pub steps: Cell<u64>,
    program: Rc<Program>,
}

fn address<T>(value: &T) -> u64 {
    std::ptr::from_ref(value) as u64
}

impl Machine {
    pub fn new() -> anyhow::Result<Self> {
        let program = Rc::new(Program::new(no_calls));
        let options = Options { call_threshold: 10, sync: true, ..Options::default() };
        let jit = Jit::new(options, Box::new(Embedding(program.clone())), target(side_exit as _), no_calls)?;
        jit.start_counting(&program.payload);
        Ok(Self { jit, steps: Cell::new(0), program })
    }

    pub fn make_plus_subtract(&self) {
        self.jit.invalidate(Assumption::Method(PLUS_ENTRY));
        self.program.plus_subtracts.set(true);
    }

    pub fn add(&self, a: i64, b: i64) -> i64 {
        let (a, b, stack, frame) = (Object::fixnum(a), Object::fixnum(b), Stack::default(), Frame::default());
        stack[0].set(a);
        stack[1].set(b);
        frame.sp.set(address(&stack[ENV + 1]));
        let context =
            Context { frame: Cell::new(address(&frame)), interrupts: 0, jit: &self.jit, ractor: RactorState::new() };

        let payload = &self.program.payload;
        if payload.count_call() {
            self.jit.handle_threshold(payload, None);
        }
        // SAFETY: the context, frame and stack are laid out as the target says, and undef means a side exit.
        let compiled = payload.code().and_then(|code| unsafe {
            let result = code(address(&context), address(&frame), address(&stack) + 8 * ENV as u64, Object::NIL, a, b);
            if result == Object::UNDEF {
                self.jit.finish_exits(&context.ractor);
            }
            result.as_fixnum()
        });
        compiled.unwrap_or_else(|| self.interpret(&frame, &stack))
    }

    /// Runs a frame from its start, or from where a side exit left it.
    fn interpret(&self, frame: &Frame, stack: &Stack) -> i64 {
        let integer = |slot: usize| stack[slot].get().as_fixnum().expect("all values are integers");
        let mut top = (frame.sp.get() - address(stack)) as usize / 8;
        for (pc, insn) in &self.program.code.insns[frame.pc.get() as usize / 8..] {
            self.steps.set(self.steps.get() + 1);
            match insn {
                Insn::GetLocal(local) => {
                    stack[top].set(stack[ENV - local.offset as usize].get());
                    top += 1;
                }
                Insn::Send(_) => {
                    top -= 1;
                    let observed = [top - 1, top].map(|slot| self.program.observe(stack[slot].get()));
                    self.jit.record(&self.program.payload, *pc, &observed);
                    let term = if self.program.plus_subtracts.get() { -integer(top) } else { integer(top) };
                    stack[top - 1].set(Object::fixnum((integer(top - 1) + term).clamp(FIXNUM_MIN, FIXNUM_MAX)));
                }
                _ => break,
            }
        }
        integer(top - 1)
    }
}

extern "C" fn side_exit(context: u64, frame: u64, env: u64, unit: &Unit, exit: u32, saved: *const u64) -> Object {
    // SAFETY: only generated code calls this, with the context that it was given.
    unsafe {
        let Context { jit, ractor, .. } = &*(context as *const Context);
        (**jit).record_exit(ractor, ExitCall { context, frame, env, unit, exit, saved });
    }
    Object::UNDEF
}

/// What compiled code would call for a method that is not compiled yet.
extern "C" fn no_calls(_: u64, _: u64, _: u64, _: Object, _: Object, _: Object) -> Object {
    unreachable!("`add` calls no method")
}
