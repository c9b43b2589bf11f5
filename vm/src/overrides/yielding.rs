//! Replaces the functions by which cfuncs yield, for the iterators that have no self-hosted builtin.
//!
//! The VM's own take far longer to push a frame than most blocks take to run.

use crate::dispatch::Invocation;
use crate::entry::call::{can_run_for_c, run_for_c};
use crate::method_cache;
use tancho_cruby::*;
use tancho_hir::Object;

pub extern "C" fn yield_one(value: Object) -> Object {
    yield_in_context(Context::current(), value)
}

pub extern "C" fn yield_in_context(context: Context, value: Object) -> Object {
    if value == Object::UNDEF {
        return yield_many(0, Values::of(&[]).argv());
    }
    yield_values(context, Values::of(&[value]))
}

pub extern "C" fn yield_many(argc: i32, argv: Argv) -> Object {
    yield_values(Context::current(), argv.with_argc(argc))
}

#[inline(always)]
fn yield_values(context: Context, values: Values) -> Object {
    try_yield(context, values).unwrap_or_else(|| rb_yield_values_kw(values.len() as i32, values.argv(), 0))
}

#[inline(always)]
fn try_yield(context: Context, values: Values) -> Option<Object> {
    if !can_run_for_c(context) {
        return None;
    }
    let handler = context.frame().env().block_handler();
    if let Some(block) = handler.c_block() {
        return block.run_c_block(context, values);
    }
    if handler.object().is_static_symbol() {
        return send_symbol(context, handler.object(), values);
    }
    NewFrame::for_handler(handler)?.push(context, 0, values)?;
    Some(run_for_c(context))
}

fn send_symbol(context: Context, symbol: Object, values: Values) -> Option<Object> {
    let ((receiver, arguments), name) = (values.split_first()?, get_static_symbol_id(symbol));
    let method =
        Some(method_cache::find(receiver, name)).filter(|method| method.is_ordinary() && method.is_public())?;
    let invocation =
        Invocation { context, receiver, arguments, operand_count: 0, block: BlockHandler::NONE, run_frame: run_for_c };
    let result = (!is_tracing()).then(|| invocation.try_call(method)).flatten();
    Some(
        result.unwrap_or_else(|| {
            rb_vm_call0(context, receiver, name, arguments.len() as i32, arguments.argv(), method, 0)
        }),
    )
}
