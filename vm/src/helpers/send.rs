//! The fallbacks of method calls and `super`.

use super::regexp::matching::find_in_string;
use crate::dispatch;
use crate::method_cache;
use crate::method_names::HasMethodName;
use crate::return_targets::{is_call_return_target, is_super_return_target, rewind_call};
use tancho_cruby::operator::{ARRAY, HASH, REGEXP, STRING};
use tancho_cruby::*;
use tancho_hir::Object;
use tancho_hir::intrinsics::Intrinsic;

/// The handler for the block that `call` passes, unless that takes `to_proc`.
#[inline]
fn find_block(frame: ControlFrame, call: CallInfo, literal: Iseq) -> Option<BlockHandler> {
    if call.has(call_flag::BLOCK_ARGUMENT) {
        return BlockHandler::for_block_argument(frame.peek(0), frame.env().block_handler());
    }
    Some(literal.present().map_or(BlockHandler::NONE, |block| frame.capture_block(block)))
}

pub extern "C" fn send(context: Context, call: CallData, block: Iseq) -> Object {
    let (frame, info) = (context.frame(), call.info());
    match find_block(frame, info, block) {
        Some(handler) => dispatch::send(context, call, handler),
        None if is_call_return_target(frame.peek(info.operand_count()), info.name()) => rewind_call(frame, 2),
        None => rb_vm_send(context, frame, call, block),
    }
}

pub extern "C" fn find_symbol(name: Object) -> Object {
    find_name_id(name).map_or(Object::UNDEF, |name| rb_id2sym(name))
}

pub extern "C" fn record_missing_method(context: Context, call: CallData) {
    context.record_missing_method(call.info());
}

pub extern "C" fn get_defining_class(env: Env) -> u64 {
    env.method_entry().map_or(Object::FALSE, MethodEntry::defined_class).0
}

pub extern "C" fn get_method_for_super(env: Env, receiver: Object, is_implicit: u64) -> MethodEntry {
    method_cache::find_method_for_super(env, receiver, is_implicit != 0).unwrap_or(MethodEntry::NONE)
}

pub extern "C" fn send_to_string(context: Context, call: CallData) -> Object {
    match try_convert_to_string(context.frame(), context.frame().peek(0), call) {
        Object::UNDEF => send(context, call, Iseq::NONE),
        string => string,
    }
}

pub extern "C" fn send_operator(context: Context, call: CallData) -> Object {
    try_operator_fast_path(context.frame(), call.info()).unwrap_or_else(|| send(context, call, Iseq::NONE))
}

/// The interpreter's fast paths that can raise or run Ruby, and so would show in a backtrace if they had a frame.
fn try_operator_fast_path(frame: ControlFrame, call: CallInfo) -> Option<Object> {
    let (receiver, last) = (frame.peek(call.argc()), frame.peek(0));
    // Both flonums or both on the heap.
    let are_floats = [receiver, last].iter().all(|it| it.class() == rb_cFloat) && receiver.is_heap() == last.is_heap();
    if are_floats
        && call.name() == Intrinsic::FloatModulo.id()
        && is_builtin(operator::of(operator::MODULO, operator::FLOAT))
    {
        return Some(rb_float_new(ruby_float_mod(rb_num2dbl(receiver), rb_num2dbl(last))));
    }
    let classes = [(rb_cHash, HASH), (rb_cArray, ARRAY), (rb_cString, STRING), (rb_cRegexp, REGEXP)];
    let (class, flag) = classes.into_iter().find(|(class, _)| *class == receiver.class())?;
    let is = |intrinsic: Intrinsic, index| call.name() == intrinsic.id() && is_builtin(operator::of(index, flag));
    Some(match flag {
        HASH if is(Intrinsic::HashGet, operator::INDEX) => rb_hash_aref(receiver, last),
        HASH if is(Intrinsic::HashSet, operator::INDEX_ASSIGN) => rb_hash_aset(receiver, frame.peek(1), last),
        ARRAY if is(Intrinsic::ArrayGet, operator::INDEX) => rb_ary_aref1(receiver, last),
        ARRAY if is(Intrinsic::ArraySet, operator::INDEX_ASSIGN) => {
            rb_ary_store(receiver, frame.peek(1).as_fixnum()?, last);
            last
        }
        ARRAY if is(Intrinsic::ArrayAppend, operator::APPEND) => rb_ary_push(receiver, last),
        ARRAY if is(Intrinsic::ArrayAdd, operator::PLUS) && last.class() == class => rb_ary_plus(receiver, last),
        STRING if is(Intrinsic::StringAppend, operator::APPEND) => rb_str_concat(receiver, last),
        STRING if is(Intrinsic::StringSucc, operator::SUCC) => rb_str_succ(receiver),
        STRING if is(Intrinsic::StringMatchOperator, operator::MATCH) && last.class() == rb_cRegexp => {
            find_in_string(last, receiver)
        }
        REGEXP if is(Intrinsic::RegexpMatchOperator, operator::MATCH) => find_in_string(receiver, last),
        _ => return None,
    })
}

pub extern "C" fn call_super(context: Context, call: CallData, block: Iseq) -> Object {
    let (frame, info) = (context.frame(), call.info());
    let names_block = block.present().is_some() || info.has(call_flag::BLOCK_ARGUMENT);
    let handler = if names_block { find_block(frame, info, block) } else { Some(frame.env().block_handler()) };
    let result = handler.and_then(|handler| {
        try_super(context, info, info.has(call_flag::IMPLICIT_ARGUMENTS), handler).or_else(|| {
            let (info, cache) = find_cached_super(frame, call)?;
            Some(CallData::with_temporary(info, |site| dispatch::run_call_handler(context, site, cache, handler)))
        })
    });
    result.unwrap_or_else(|| match is_super_return_target(frame) {
        true => rewind_call(frame, 2),
        false => rb_vm_invokesuper(context, frame, call, block),
    })
}

/// Makes a `super` with the operands of `call`, unless that needs the VM's setup.
pub fn try_super(context: Context, call: CallInfo, is_implicit: bool, block: BlockHandler) -> Option<Object> {
    dispatch::with_invocation(context, call, block, |invocation| {
        let current = method_cache::find_method_for_super(context.frame().env(), invocation.receiver, is_implicit)?;
        let method = method_cache::resolve(current.class_for_super()?, current.original_name()).method;
        (method.method_type() != method_type::OPTIMIZED).then(|| invocation.try_call(method))?
    })
}

/// The callinfo and cache for a `super` in the body of an ordinary method, which needs none of the VM's checks. The
/// callinfo of `call` itself has no name.
fn find_cached_super(frame: ControlFrame, call: CallData) -> Option<(CallInfo, CallCache)> {
    let method = frame.method_entry().filter(|method| method.iseq() == Some(frame.iseq()))?;
    let (class, name) = (method.class_for_super()?, method.original_name());
    let info = CallInfo::pack(name, call.info().flags(), call.info().argc())?;
    // The VM resets the handler of other types of method at each call. It shares the cache, and its own callinfo is on
    // the native stack, which the handler that `info` would select for a callee that takes `...` must not be given.
    let is_usable = |callee: MethodEntry| {
        callee.called_name() == name
            && matches!(callee.method_type(), method_type::RUBY | method_type::C)
            && callee.iseq().is_none_or(|iseq| !iseq.body().has_param(param_flag::FORWARDS_ALL))
    };
    let last = call.cache();
    if last.is_valid_for(class) {
        return is_usable(last.method()).then_some((info, last));
    }
    let found = dispatch::find_stored_call_cache(info, class);
    if found.is_none() && last.class().is_heap() && last.method() != MethodEntry::NONE && is_usable(last.method()) {
        // The VM is about to replace the site's own cache.
        dispatch::store_call_cache(info, last);
    }
    Some((info, found?))
}
