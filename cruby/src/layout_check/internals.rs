//! The checks of the VM's own structures.

use super::{ProbeObjects, expect};
use crate::handles::backtrace::BacktraceData;
use crate::*;
use std::mem::MaybeUninit;
use tancho_hir::Object;
use tancho_hir::bytecode::KeywordDefault;
use tancho_hir::ir::FrameKind;
use tancho_lower::ProtectedCall;

pub fn check_contexts(_: &ProbeObjects) -> Option<()> {
    let context = Context::current();
    expect(context.frame() == rb_get_ec_cfp(context) && context.frames().count() >= 2)?;
    expect(context.native_stack_size() >= 1 << 16 && context.native_stack_left() > 0)?;
    expect(context.error() == rb_errinfo() || context.error() == Object::NIL)?;
    expect(context.passed_block() == BlockHandler::NONE)?;
    expect(context.missing_reason() == get_missing_reason(u32::MAX))
}

pub fn check_frames(_: &ProbeObjects) -> Option<()> {
    let frame = Context::current().frame();
    expect(frame.env() == rb_get_cfp_ep(frame) && frame.caller().env() == rb_get_cfp_ep(frame.caller()))?;
    expect(frame.env().flags() == get_frame_flags(FrameKind::C))
}

pub fn check_methods(_: &ProbeObjects) -> Option<()> {
    let frame = Context::current().frame();
    let (method, times) = (frame.method_entry()?, rb_callable_method_entry_or_negative(rb_cInteger, intern("times")));
    expect(method.object() == frame.env().method() && method.is_public() && !method.is_invalidated())?;
    expect([method, times].iter().all(|entry| entry.method_type() == rb_get_cme_def_type(*entry)))?;
    expect(times.iseq().is_none_or(|iseq| iseq == rb_get_def_iseq_ptr(times.definition())))?;
    let bound = BoundMethod::cast(rb_obj_method(frame.receiver(), rb_id2sym(method.called_name())));
    expect(bound.get_receiver() == frame.receiver() && bound.get_entry() == method.address())?;
    let (address, arity) = method.c_function()?;
    expect(method.has_c_function(address) && method.definition().c_arity() == arity)?;
    expect(method.owner() == frame.receiver().class() && method.called_name() == method.original_name())
}

pub fn check_procs(probes: &ProbeObjects) -> Option<()> {
    extern "C" fn c_block(first: Object, _: u64, _: i32, _: Argv, _: Object) -> Object {
        first
    }
    expect(probes.block().0 == rb_jit_get_proc_ptr(probes.lambda) + PROC_CAPTURED as u64)?;
    let (block, is_lambda) = CapturedBlock::from_proc(probes.lambda)?;
    expect(is_lambda && block.code().object().is_imemo(imemo::ISEQ) && block.env().has(frame_flag::ESCAPED))?;
    let (function, data) = (c_block as BlockFunction, Object::TRUE.0);
    let ifunc = CapturedBlock::in_any_proc(rb_proc_new(function, data)).ifunc();
    expect(std::ptr::fn_addr_eq(ifunc.function(), function) && ifunc.data() == data)
}

pub fn check_bytecode(probes: &ProbeObjects) -> Option<()> {
    const MARKER: u64 = 8;
    let iseq = probes.block().code();
    let body = iseq.body();
    expect(body.kind() == iseq_type::BLOCK && body.size() == rb_iseq_encoded_size(iseq))?;
    expect(body.lead_count() == rb_get_iseq_body_param_lead_num(iseq))?;
    expect(body.param_size() == rb_get_iseq_body_param_size(iseq) && body.has_param(param_flag::KEYWORDS))?;
    expect(iseq.local_iseq() == rb_get_iseq_body_local_iseq(iseq))?;
    expect(body.stack_max() == rb_get_iseq_body_stack_max(iseq))?;
    expect(body.local_count() == rb_get_iseq_body_local_table_size(iseq))?;
    expect(body.catch_entries().any(|entry| entry.kind == catch_type::RESCUE && entry.iseq.parent() == iseq))?;
    let keyword = body.list_keywords().pop()?;
    expect(keyword.name == rb_id2sym(intern("key")))?;
    expect(matches!(keyword.default, KeywordDefault::Constant(Object::NIL)))?;

    expect(iseq.payload_address() == 0)?;
    iseq.set_payload_address(MARKER);
    let payload = rb_iseq_get_jit_payload(iseq);
    iseq.set_payload_address(0);
    expect(payload == MARKER)
}

pub fn check_call_sites(probes: &ProbeObjects) -> Option<()> {
    let call = probes.find_operands("opt_send_without_block")?.call_data(0);
    expect(call.info().name() == intern("itself") && call.info().flags() == rb_vm_ci_flag(call.info().0))?;
    let method = rb_zjit_vm_search_method(probes.block().code(), call, Object::NIL);
    expect(method == call.cache().method() && call.cache().is_valid_for(rb_cNilClass))
}

pub fn check_crefs(probes: &ProbeObjects) -> Option<()> {
    let env = CapturedBlock::in_any_proc(probes.evaluated).env();
    expect(Object(env.cref()).is_imemo(imemo::CREF))?;
    let (expected, actual) = (Cref(env.cref()), Cref::create_for_eval(Object::TRUE, env.chain().nth(1)?));
    let describe = |cref: Cref| {
        let flags = Object(cref.0).flags() >> IMEMO_USER_SHIFT & 0b1110;
        (flags, cref.refinements(), cref.receiver(), cref.outer(), cref.visibility() & 0b1111)
    };
    expect(describe(actual) == describe(expected))
}

pub fn check_inline_caches(probes: &ProbeObjects) -> Option<()> {
    // The VM leaves the cache empty if `const_missing` has run since it last filled one.
    let constant = probes.find_operands("opt_getconstant_path")?.constant_cache(0).get();
    expect(constant.is_none_or(|constant| constant.value.is_heap() && constant.names[..] == [intern("Object")]))?;
    expect(probes.find_operands("once")?.once_storage(1).get()?.heap_type() == T_REGEXP)
}

pub fn check_call_handlers(probes: &ProbeObjects) -> Option<()> {
    extern "C" fn check_calling(_: Context, frame: ControlFrame, calling: &mut Calling) -> Object {
        frame.pop();
        let has_arguments = calling.argc != 0 || calling.has_keyword_splat || calling.heap_arguments != Object::FALSE;
        let has_operands = calling.receiver == Object::NIL && calling.block_handler == BlockHandler::NONE;
        Object::boolean(has_operands && !has_arguments && calling.data.cache() == calling.cache)
    }
    let (context, call) = (Context::current(), probes.find_operands("opt_send_without_block")?.call_data(0));
    let (frame, handler) = (context.frame(), call.cache().handler());
    call.cache().set_handler(check_calling);
    frame.push(Object::NIL);
    let result = rb_vm_send(context, frame, call, Iseq::NONE);
    call.cache().set_handler(handler);
    expect(result == Object::TRUE)
}

pub fn check_svars(_: &ProbeObjects) -> Option<()> {
    let caller = Context::current().frame().caller();
    rb_lastline_set(rb_lastline_get());
    let env = caller.env().chain().last()?;
    expect(env.method().is_imemo(imemo::SVAR) && env.method_entry() == caller.method_entry())
}

pub fn check_throw_data(_: &ProbeObjects) -> Option<()> {
    // The VM records the throw in the innermost tag, so that must be one of its own.
    extern "C" fn start_throw(_: &ProtectedCall) -> u64 {
        let context = Context::current();
        rb_vm_throw(context, context.frame(), TAG_BREAK as u64 | THROW_WITHOUT_TARGET, Object::TRUE).0
    }
    let call = ProtectedCall { function: 0, args: [MaybeUninit::uninit(); _] };
    let data = ThrowData(rb_protect(start_throw, &call, &mut 0));
    expect(Object(data.0).is_imemo(imemo::THROW_DATA) && rb_gc_obj_slot_size(Object(data.0)) == THROW_DATA_SIZE)?;
    expect((data.value(), data.catch_frame().0, data.state()) == (Object::TRUE, 0, TAG_BREAK))
}

pub fn check_tags(_: &ProbeObjects) -> Option<()> {
    extern "C" fn check_label(label: Object, _: u64, _: i32, _: Argv, _: Object) -> Object {
        Object::boolean(Context::current().tag().label() == label)
    }
    expect(rb_catch_obj(Object::fixnum(7), check_label, 0) == Object::TRUE)
}

pub fn check_backtraces(_: &ProbeObjects) -> Option<()> {
    let list_locations = |backtrace| {
        let data = BacktraceData(locate_typed_data(backtrace));
        // SAFETY: it has this many, which are copied at once.
        unsafe { data.locations(data.length() as usize) }.to_vec()
    };
    let expected = list_locations(rb_ec_backtrace_object(Context::current()));
    expect(!expected.is_empty() && list_locations(Context::current().create_backtrace()) == expected)
}

pub fn check_trace_events(_: &ProbeObjects) -> Option<()> {
    let context = Context::current();
    let (frame, path) = (context.frame(), Object::FALSE);
    let method = frame.method_entry()?;
    let event = TraceEvent { is_owner_resolved: 1, line: 7, path, ..context.describe_c_return(frame, Object::TRUE) };
    expect(rb_tracearg_self(&event) == frame.receiver() && rb_tracearg_lineno(&event) == Object::fixnum(7))?;
    expect(rb_tracearg_defined_class(&event) == method.owner() && rb_tracearg_return_value(&event) == Object::TRUE)
}

pub fn check_builtin_functions(_: &ProbeObjects) -> Option<()> {
    // The program may have replaced the method with one that invokes no builtin function.
    let iseq = rb_callable_method_entry_or_negative(rb_cObject, intern("clone")).iseq();
    let mut instructions = iseq.into_iter().flat_map(|iseq| iseq.body().instructions());
    let invocation = instructions.find(|instruction| instruction.opcode.name.contains("invokebuiltin"));
    expect(invocation.is_none_or(|instruction| instruction.operands().builtin_function(0).argc() == 1))
}
