//! Blocks that were not inlined: `yield`, block parameters, and jumps out of them.

use crate::dispatch::{self, Invocation};
use crate::entry::call::run_pushed_frame;
use crate::method_cache;
use crate::return_targets::{is_block_return_target, rewind_call};
use tancho_cruby::*;
use tancho_hir::Object;

pub extern "C" fn call_block(context: Context, call: CallData) -> Object {
    let (frame, info) = (context.frame(), call.info());
    let handler = frame.env().block_handler();
    let run_block = |arguments: Values, operand_count| {
        if let Some(block) = handler.c_block() {
            return block.run_c_block(context, arguments);
        }
        let (receiver, block) = (Object::NIL, BlockHandler::NONE);
        let invocation = Invocation { context, receiver, arguments, operand_count, block, run_frame: run_pushed_frame };
        invocation.try_run(NewFrame::for_handler(handler)?)
    };
    let send_symbol = || {
        let symbol = Some(handler.object()).filter(|handler| handler.is_static_symbol())?;
        let has_receiver = !info.has(call_flag::SPLAT | call_flag::KEYWORD_SPLAT) && info.argc() > 0;
        let call = CallInfo::pack(get_static_symbol_id(symbol), info.flags(), has_receiver.then(|| info.argc() - 1)?)?;
        let method = method_cache::find(frame.peek(call.argc()), call.name());
        (method.is_ordinary() && method.is_public())
            .then(|| dispatch::send_without_site(context, call, BlockHandler::NONE))
    };
    // An empty `**hash` keeps a block from destructuring its argument.
    let result = (!info.has(call_flag::KEYWORD_SPLAT)).then(|| frame.with_positional_arguments(info, run_block));
    result.flatten().or_else(send_symbol).unwrap_or_else(|| match is_block_return_target(handler.object()) {
        true => rewind_call(frame, 1),
        false => rb_vm_invokeblock(context, frame, call),
    })
}

pub extern "C" fn throw(context: Context, state: u64, value: Object) -> Object {
    context.throw(state, value)
}

pub extern "C" fn get_param(context: Context, env: Env, offset: i32) -> Object {
    env.get_block_param(offset).unwrap_or_else(|| {
        let procedure = rb_vm_bh_to_procval(context, env.own_block_handler());
        env.set_block_param(offset, procedure);
        procedure
    })
}

pub extern "C" fn peek_param(env: Env, offset: i32) -> Object {
    env.get_block_param(offset).unwrap_or_else(|| convert_handler(env.own_block_handler()))
}

pub extern "C" fn convert_handler(handler: BlockHandler) -> Object {
    match handler.object() {
        _ if handler == BlockHandler::NONE => Object::NIL,
        _ if handler.is_captured() => get_block_proxy(),
        symbol if symbol.is_symbol() => rb_sym_to_proc(symbol),
        procedure => procedure,
    }
}

pub extern "C" fn try_get_handler(value: Object, own_handler: BlockHandler) -> u64 {
    BlockHandler::for_block_argument(value, own_handler).map_or(Object::UNDEF.0, BlockHandler::address)
}
