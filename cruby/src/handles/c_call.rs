//! Runs methods and blocks that are written in C, in frames of their own.

use crate::*;
use tancho_hir::Object;
use tancho_hir::bytecode::ENV_HEADER_SLOTS;
use tancho_hir::ir::FrameKind;

impl Context {
    /// Writes the header of an environment with no locals above the top frame's operands, if the VM stack has room.
    #[inline(always)]
    fn push_empty_env(self, method: Object, specval: u64, flags: u64) -> Option<Env> {
        let env = Env(self.frame().sp() + 8 * u64::from(ENV_HEADER_SLOTS - 1));
        // SAFETY: the stack has room for the header.
        self.frame().has_room_up_to(env.0).then(|| unsafe { env.write_header(method, specval, flags) }).map(|()| env)
    }

    /// Calls `run` in a new frame with no bytecode, for which `env` has been written.
    #[inline(always)]
    fn run_in_c_frame(self, env: Env, code: Iseq, receiver: Object, run: impl FnOnce() -> Object) -> Object {
        let caller = self.frame();
        caller.callee().set_pc(0);
        // SAFETY: whoever wrote `env` has checked that there is room for the frame.
        unsafe { caller.callee().fill(code, env, receiver) };
        self.set_frame(caller.callee());
        let result = run();
        // A loop in C that calls only C has no other point at which interrupts are served.
        if self.is_interrupted() {
            rb_vm_pop_frame(self)
        } else {
            self.set_frame(caller)
        }
        result
    }

    /// Runs the cfunc whose method entry is in the header of `env`, and which takes that many `arguments`.
    #[inline(always)]
    pub(crate) fn run_c_method(self, env: Env, receiver: Object, arguments: Values) -> Object {
        let definition = MethodEntry(env.method().0).definition();
        let invoke =
            || definition.c_invoker()(receiver, arguments.len() as i32, arguments.argv(), definition.c_function());
        let result = self.run_in_c_frame(env, Iseq::NONE, receiver, invoke);
        // It may have enabled a trace hook.
        self.fire_c_return(result);
        result
    }
}

impl MethodEntry {
    /// Calls it, if it is a cfunc that takes `arguments` and the VM stack has room. It then pops `operand_count`
    /// operands of the top frame, which may include `arguments`.
    #[inline(always)]
    pub fn try_call_c(
        self,
        context: Context,
        receiver: Object,
        arguments: Values,
        block: BlockHandler,
        operand_count: usize,
    ) -> Option<Object> {
        let push_env = || context.push_empty_env(self.object(), block.0, get_frame_flags(FrameKind::C));
        let env = self.is_c_method_for(arguments.len()).then(push_env)??;
        // A `break` from `block` pushes its value wherever the stack ends.
        context.frame().set_sp(context.frame().operands(operand_count).argv().0);
        Some(context.run_c_method(env, receiver, arguments))
    }
}

impl CapturedBlock {
    /// Runs a block from [`BlockHandler::c_block`]. Returns `None` if the VM stack is too full.
    #[inline(always)]
    pub fn run_c_block(self, context: Context, arguments: Values) -> Option<Object> {
        let env = context.push_empty_env(Object::FALSE, self.prev_ep(), frame_flag::C_BLOCK | frame_flag::C_FRAME)?;
        let (ifunc, first) = (self.ifunc(), arguments.get(0).unwrap_or(Object::NIL));
        let invoke = || ifunc.function()(first, ifunc.data(), arguments.len() as i32, arguments.argv(), Object::NIL);
        Some(context.run_in_c_frame(env, self.code(), self.receiver(), invoke))
    }
}
