//! Replaces the functions by which C code calls methods, so that they use the dispatch cache.

use crate::dispatch::Invocation;
use crate::entry::call::{can_run_for_c, run_for_c};
use crate::method_cache;
use crate::method_names::HasMethodName;
use tancho_cruby::*;
use tancho_hir::intrinsics::Intrinsic;
use tancho_hir::{Id, Object};

/// Replaces `rb_funcallv`.
pub extern "C" fn call(receiver: Object, name: Id, argc: i32, argv: Argv) -> Object {
    try_call(Context::current(), receiver, name, argv.with_argc(argc), BlockHandler::NONE)
        .unwrap_or_else(|| rb_funcallv_kw(receiver, name, argc, argv, 0))
}

/// Replaces `rb_funcallv_public`.
pub extern "C" fn call_public(receiver: Object, name: Id, argc: i32, argv: Argv) -> Object {
    let (context, class) = (Context::current(), receiver.class());
    let is_public = can_call(context) && class.is_heap() && method_cache::find_in(class, name).is_public();
    let result = is_public.then(|| try_call(context, receiver, name, argv.with_argc(argc), BlockHandler::NONE));
    result.flatten().unwrap_or_else(|| rb_funcallv_public_kw(receiver, name, argc, argv, 0))
}

/// Replaces `rb_check_funcall`, which conversions use. It returns undef if there is no such method.
pub extern "C" fn call_if_defined(receiver: Object, name: Id, argc: i32, argv: Argv) -> Object {
    let (context, class) = (Context::current(), receiver.class());
    let result = match can_call(context) && class.is_heap() && method_cache::has_builtin_hooks(class) {
        true if method_cache::find_in(class, name).is_negative() => Some(Object::UNDEF),
        true => try_call(context, receiver, name, argv.with_argc(argc), BlockHandler::NONE),
        false => None,
    };
    result.unwrap_or_else(|| rb_check_funcall_kw(receiver, name, argc, argv, 0))
}

/// Replaces `rb_obj_call_init_kw`, which passes the block of the current cfunc on.
pub extern "C" fn call_initialize(object: Object, argc: i32, argv: Argv, keyword_mode: i32) {
    let (context, name) = (Context::current(), Intrinsic::BasicObjectInitialize.id());
    let env = context.frame().env();
    env.add_flags(frame_flag::PASSED_BLOCK);
    let has_keywords = keyword_mode != 0 && (keyword_mode != PASS_CALLED_KEYWORDS || rb_keyword_given_p() != 0);
    if has_keywords || try_call(context, object, name, argv.with_argc(argc), env.block_handler()).is_none() {
        context.set_passed_block(env.block_handler());
        rb_funcallv_kw(object, name, argc, argv, keyword_mode);
    }
}

#[inline(always)]
fn try_call(context: Context, receiver: Object, name: Id, arguments: Values, block: BlockHandler) -> Option<Object> {
    // An internal object has no class.
    if !can_call(context) || context.passed_block() != BlockHandler::NONE || !receiver.class().is_heap() {
        return None;
    }
    let invocation = Invocation { context, receiver, arguments, operand_count: 0, block, run_frame: run_for_c };
    invocation.try_call(method_cache::resolve(receiver.class(), name).method)
}

#[inline(always)]
fn can_call(context: Context) -> bool {
    can_run_for_c(context) && !is_tracing()
}
