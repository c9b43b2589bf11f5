//! Functions and variables: the exported ones from the dynamic linker, and the hidden ones from the symbol table.
//!
//! They are declared safe because their parameters are handles. Those that take raw addresses are private.

use crate::raw::hidden;
use crate::*;
use std::ffi::{c_char, c_int, c_long};
use tancho_hir::{Id, Object};
use tancho_lower::ProtectedCall;

#[allow(improper_ctypes, reason = "C only hands an `Action` back")]
unsafe extern "C" {
    pub safe static rb_cArray: Object;
    pub safe static rb_cEnumerator: Object;
    pub safe static rb_cFalseClass: Object;
    pub safe static rb_cFloat: Object;
    pub safe static rb_cHash: Object;
    pub safe static rb_cIO: Object;
    pub safe static rb_cInteger: Object;
    pub safe static rb_cMatch: Object;
    pub safe static rb_cModule: Object;
    pub safe static rb_cNilClass: Object;
    pub safe static rb_cObject: Object;
    pub safe static rb_cProc: Object;
    pub safe static rb_cRandom: Object;
    pub safe static rb_cRange: Object;
    pub safe static rb_cRefinement: Object;
    pub safe static rb_cRegexp: Object;
    pub safe static rb_cString: Object;
    pub safe static rb_cSymbol: Object;
    pub safe static rb_cTrueClass: Object;
    pub safe static rb_eArgError: Object;
    pub safe static rb_eRuntimeError: Object;
    pub safe static rb_eTypeError: Object;
    pub safe static rb_mGC: Object;
    pub safe static ruby_api_version: [c_int; 2];

    pub safe fn rb_any_to_s(object: Object) -> Object;
    pub safe fn rb_ary_cat(array: Object, elements: Argv, count: c_long) -> Object;
    pub(crate) safe fn rb_ary_clear(array: Object) -> Object;
    pub safe fn rb_ary_cmp(array: Object, other: Object) -> Object;
    pub safe fn rb_ary_concat(array: Object, other: Object) -> Object;
    pub safe fn rb_ary_dup(array: Object) -> Object;
    pub safe fn rb_ary_entry(array: Object, index: c_long) -> Object;
    pub safe fn rb_ary_modify(array: Object);
    pub safe fn rb_ary_new_capa(capacity: c_long) -> Object;
    pub safe fn rb_ary_new_from_values(count: c_long, elements: Argv) -> Object;
    pub safe fn rb_ary_plus(left: Object, right: Object) -> Object;
    pub safe fn rb_ary_pop(array: Object) -> Object;
    pub safe fn rb_ary_push(array: Object, value: Object) -> Object;
    pub safe fn rb_ary_resurrect(array: Object) -> Object;
    pub safe fn rb_ary_shift(array: Object) -> Object;
    pub safe fn rb_ary_store(array: Object, index: c_long, value: Object);
    pub safe fn rb_backref_get() -> Object;
    pub safe fn rb_backref_set(found: Object);
    pub safe fn rb_block_given_p() -> c_int;
    pub safe fn rb_check_array_type(object: Object) -> Object;
    pub safe fn rb_check_funcall_kw(receiver: Object, name: Id, argc: c_int, argv: Argv, has_keywords: c_int)
    -> Object;
    pub(crate) safe fn rb_check_id(name: &mut Object) -> Id;
    pub(crate) safe fn rb_check_type(object: Object, expected_type: c_int);
    pub safe fn rb_class_attached_object(class: Object) -> Object;
    pub(crate) safe fn rb_class_get_superclass(class: Object) -> Object;
    pub safe fn rb_class_inherited_p(class: Object, ancestor: Object) -> Object;
    pub(crate) safe fn rb_class_new_instance_pass_kw(argc: c_int, argv: Argv, class: Object) -> Object;
    pub safe fn rb_class_superclass(class: Object) -> Object;
    pub safe fn rb_cmpint(order: Object, left: Object, right: Object) -> c_int;
    pub safe fn rb_define_module(name: *const c_char) -> Object;
    pub(crate) safe fn rb_define_module_under(outer: Object, name: *const c_char) -> Object;
    pub safe fn rb_define_singleton_method(object: Object, name: *const c_char, function: *const (), arity: c_int);
    pub safe fn rb_during_gc() -> c_int;
    pub(crate) safe fn rb_ensure(
        run: extern "C" fn(&mut Action) -> Object,
        action: &mut Action,
        finish: extern "C" fn(ControlFrame) -> Object,
        frame: ControlFrame,
    ) -> Object;
    pub(crate) safe fn rb_errinfo() -> Object;
    pub safe fn rb_exc_raise(exception: Object) -> !;
    pub safe fn rb_fix2str(fixnum: Object, base: c_int) -> Object;
    pub safe fn rb_float_new(value: f64) -> Object;
    pub safe fn rb_float_new_in_heap(value: f64) -> Object;
    pub(crate) safe fn rb_funcallv(receiver: Object, name: Id, argc: c_int, argv: Argv) -> Object;
    pub safe fn rb_funcallv_public_kw(
        receiver: Object,
        name: Id,
        argc: c_int,
        argv: Argv,
        has_keywords: c_int,
    ) -> Object;
    pub safe fn rb_funcallv_kw(receiver: Object, name: Id, argc: c_int, argv: Argv, has_keywords: c_int) -> Object;
    pub safe fn rb_gc();
    pub(crate) safe fn rb_gc_disable() -> Object;
    pub(crate) safe fn rb_gc_enable() -> Object;
    pub safe fn rb_gc_mark(object: Object);
    pub safe fn rb_gc_mark_maybe(word: Object);
    pub(crate) safe fn rb_gc_stat(key: Object) -> usize;
    pub safe fn rb_gc_register_mark_object(object: Object);
    pub(crate) safe fn rb_gc_writebarrier(object: Object, value: Object);
    pub(crate) safe fn rb_get_alloc_func(class: Object) -> Option<extern "C" fn(Object) -> Object>;
    pub safe fn rb_hash_aref(hash: Object, key: Object) -> Object;
    pub safe fn rb_hash_aset(hash: Object, key: Object, value: Object) -> Object;
    pub safe fn rb_hash_bulk_insert(count: c_long, pairs: Argv, hash: Object);
    pub(crate) safe fn rb_hash_clear(hash: Object) -> Object;
    pub safe fn rb_hash_dup(hash: Object) -> Object;
    pub safe fn rb_hash_new_capa(capacity: c_long) -> Object;
    pub safe fn rb_hash_size_num(hash: Object) -> usize;
    pub safe fn rb_id2str(name: Id) -> Object;
    pub safe fn rb_id2sym(name: Id) -> Object;
    pub safe fn rb_int2inum(number: i64) -> Object;
    pub(crate) safe fn rb_intern2(name: *const u8, length: c_long) -> Id;
    pub safe fn rb_is_instance_id(name: Id) -> c_int;
    pub safe fn rb_ivar_set(object: Object, name: Id, value: Object) -> Object;
    pub safe fn rb_jump_tag(state: c_int) -> !;
    pub safe fn rb_keyword_given_p() -> c_int;
    pub safe fn rb_lastline_get() -> Object;
    pub(crate) safe fn rb_lastline_set(line: Object);
    pub safe fn rb_mod_name(module: Object) -> Object;
    pub safe fn rb_mutex_trylock(mutex: Object) -> Object;
    pub safe fn rb_mutex_unlock(mutex: Object) -> Object;
    pub safe fn rb_num2dbl(number: Object) -> f64;
    pub safe fn rb_num2int(number: Object) -> c_long;
    pub safe fn rb_obj_alloc(class: Object) -> Object;
    pub safe fn rb_obj_class(object: Object) -> Object;
    pub(crate) safe fn rb_obj_hide(object: Object) -> Object;
    pub safe fn rb_obj_is_kind_of(object: Object, module: Object) -> Object;
    pub safe fn rb_obj_memsize_of(object: Object) -> usize;
    pub safe fn rb_obj_is_proc(object: Object) -> Object;
    pub(crate) safe fn rb_path2class(path: *const c_char) -> Object;
    pub(crate) safe fn rb_proc_new(function: BlockFunction, word: u64) -> Object;
    pub(crate) safe fn rb_protect(
        run: extern "C" fn(&ProtectedCall) -> u64,
        call: &ProtectedCall,
        state: &mut c_int,
    ) -> u64;
    pub safe fn rb_random_real(generator: Object) -> f64;
    pub safe fn rb_random_ulong_limited(generator: Object, largest: u64) -> u64;
    pub safe fn rb_range_new(low: Object, high: Object, exclusive: c_int) -> Object;
    pub safe fn rb_reg_alloc() -> Object;
    pub safe fn rb_reg_match(pattern: Object, string: Object) -> Object;
    pub safe fn rb_reg_match_last(found: Object) -> Object;
    pub safe fn rb_reg_match_post(found: Object) -> Object;
    pub safe fn rb_reg_match_pre(found: Object) -> Object;
    pub(crate) safe fn rb_reg_new(source: *const c_char, length: c_long, options: c_int) -> Object;
    pub safe fn rb_reg_nth_match(index: c_int, found: Object) -> Object;
    pub safe fn rb_reg_search(regexp: Object, subject: Object, offset: c_long, is_reverse: c_int) -> c_long;
    pub safe fn rb_reg_options(regexp: Object) -> c_int;
    pub(crate) safe fn rb_ruby_debug_ptr() -> u64;
    pub(crate) safe fn rb_ruby_verbose_ptr() -> u64;
    pub(crate) fn rb_raise(class: Object, format: *const c_char, ...) -> !;
    pub(crate) safe fn rb_set_add(set: Object, element: Object) -> bool;
    pub(crate) safe fn rb_set_new() -> Object;
    pub safe fn rb_str_buf_append(string: Object, suffix: Object) -> Object;
    pub(crate) safe fn rb_str_capacity(string: Object) -> usize;
    pub safe fn rb_str_cmp(left: Object, right: Object) -> c_int;
    pub safe fn rb_str_concat(string: Object, suffix: Object) -> Object;
    pub(crate) safe fn rb_str_hash_cmp(left: Object, right: Object) -> c_int;
    pub safe fn rb_str_intern(string: Object) -> Object;
    pub safe fn rb_str_resurrect(string: Object) -> Object;
    pub safe fn rb_str_shared_replace(string: Object, contents: Object);
    pub safe fn rb_str_sublen(string: Object, offset: c_long) -> c_long;
    pub safe fn rb_obj_as_string(object: Object) -> Object;
    pub(crate) safe fn rb_match_busy(found: Object);
    pub safe fn rb_memerror() -> !;
    pub(crate) safe fn rb_enc_str_buf_cat(string: Object, bytes: u64, length: c_long, encoding: u64) -> Object;
    pub safe fn rb_yield(value: Object) -> Object;
    pub safe fn rb_yield_values2(count: c_int, values: Argv) -> Object;
    pub safe fn rb_yield_values_kw(count: c_int, values: Argv, has_keywords: c_int) -> Object;
    pub(crate) safe fn rb_enc_associate_index(object: Object, encoding: c_int) -> Object;
    pub(crate) safe fn rb_enc_from_index(index: c_int) -> u64;
    pub(crate) safe fn rb_enc_str_new(bytes: u64, length: c_long, encoding: u64) -> Object;
    pub safe fn rb_enc_get_index(object: Object) -> c_int;
    pub(crate) safe fn rb_enc_mbclen(start: *const u8, end: *const u8, encoding: u64) -> c_int;
    pub safe fn rb_str_new_frozen(string: Object) -> Object;
    pub(crate) safe fn rb_str_subseq(string: Object, offset: c_long, length: c_long) -> Object;
    pub safe fn rb_str_substr(string: Object, start: c_long, length: c_long) -> Object;
    pub safe fn rb_str_succ(string: Object) -> Object;
    pub(crate) safe fn rb_enc_str_coderange(string: Object) -> c_int;
    pub safe fn rb_struct_s_members(class: Object) -> Object;
    pub safe fn rb_obj_freeze(object: Object) -> Object;
    pub safe fn rb_sym2str(symbol: Object) -> Object;
    pub(crate) safe fn rb_tracearg_defined_class(event: &TraceEvent) -> Object;
    pub(crate) safe fn rb_tracearg_lineno(event: &TraceEvent) -> Object;
    pub(crate) safe fn rb_tracearg_return_value(event: &TraceEvent) -> Object;
    pub(crate) safe fn rb_tracearg_self(event: &TraceEvent) -> Object;
    pub safe fn rb_ull2inum(number: u64) -> Object;
    pub(crate) safe fn rb_utf8_str_new(bytes: *const u8, length: c_long) -> Object;
    pub safe fn rb_sourceline() -> c_int;
    pub(crate) safe fn rb_utf8_encoding() -> u64;
    pub safe fn ruby_native_thread_p() -> c_int;
    pub(crate) safe fn ruby_xmalloc(bytes: usize) -> u64;
}

pub type Action<'a> = &'a mut dyn FnMut() -> Object;

/// What an iteration over a Hash does with the current pair.
#[repr(C)]
pub enum Visit {
    Keep = 0,
    Delete = 2,
}

pub type PairAction<'a> = &'a mut dyn FnMut(Object, Object) -> Visit;
pub(crate) type HashVisitor = extern "C" fn(Object, Object, &mut PairAction) -> Visit;

// A `static` function can only be listed if CRuby takes its address. Any other is inlined away in some builds.
hidden! {
    COMMON_SYMBOLS;
    pub(crate) fn hash_foreach_ensure(hash: Object) -> Object;
    pub fn flo_cmp(left: Object, right: Object) -> Object;
    pub fn gc_get_auto_compact(module: Object) -> Object;
    pub fn gc_set_auto_compact(module: Object, value: Object) -> Object;
    pub fn gc_verify_internal_consistency_m(module: Object) -> Object;
    pub(crate) fn onig_name_to_group_numbers(pattern: Pattern, name: *const u8, end: *const u8, indexes: &mut u64) -> c_int;
    pub(crate) fn onig_names_free(pattern: Pattern) -> c_int;
    pub(crate) fn onig_region_resize(region: Region, group_count: c_int) -> c_int;
    pub(crate) fn onig_search_gpos(
        pattern: Pattern, start: TextPosition, end: TextPosition, anchor: TextPosition, first_start: TextPosition,
        last_start: TextPosition, region: Region, options: u32
    ) -> isize;
    pub(crate) fn set_foreach_ensure(set: Object) -> Object;
    pub(crate) fn rb_RCLASS_ORIGIN(class: Object) -> Object;
    pub(crate) fn rb_RSTRUCT_LEN(object: Object) -> c_long;
    pub fn rb_aliased_callable_method_entry(alias: MethodEntry) -> MethodEntry;
    pub fn rb_ary_aref1(array: Object, index: Object) -> Object;
    pub(crate) fn rb_bug_reporter_add(report: extern "C" fn(*mut libc::FILE, u64), data: u64) -> c_int;
    pub fn rb_callable_method_entry_or_negative(class: Object, name: Id) -> MethodEntry;
    pub(crate) fn rb_check_overloaded_cme(entry: MethodEntry, call: CallInfo) -> MethodEntry;
    pub(crate) fn rb_current_ec_noinline() -> Context;
    pub(crate) fn rb_data_typed_object_zalloc(class: Object, size: usize, data_type: u64) -> Object;
    pub fn rb_ec_backtrace_object(context: Context) -> Object;
    pub(crate) fn rb_ec_get_errinfo(context: Context) -> Object;
    pub fn rb_ec_str_resurrect(context: Context, literal: Object, chilled: bool) -> Object;
    pub(crate) fn rb_exec_event_hooks(event: *const TraceEvent, hooks: u64, pop: c_int);
    pub fn rb_fix_to_s(fixnum: Object) -> Object;
    pub fn rb_float_cmp(left: Object, right: Object) -> c_int;
    pub(crate) fn rb_gc_disable_no_rest() -> Object;
    pub(crate) fn rb_gc_obj_slot_size(object: Object) -> usize;
    pub fn rb_gc_writebarrier_remember(object: Object);
    pub fn rb_get_cme_def_body_attr_id(entry: MethodEntry) -> Id;
    pub(crate) fn rb_get_cme_def_body_cfunc(entry: MethodEntry) -> u64;
    pub fn rb_get_cme_def_body_optimized_index(entry: MethodEntry) -> u32;
    pub fn rb_get_cme_def_body_optimized_type(entry: MethodEntry) -> c_int;
    pub(crate) fn rb_get_cme_def_type(entry: MethodEntry) -> u32;
    pub(crate) fn rb_get_def_bmethod_proc(definition: MethodDefinition) -> Object;
    pub(crate) fn rb_get_def_iseq_ptr(definition: MethodDefinition) -> Iseq;
    pub(crate) fn rb_get_def_original_id(definition: MethodDefinition) -> Id;
    pub(crate) fn rb_get_iseq_body_local_iseq(iseq: Iseq) -> Iseq;
    pub(crate) fn rb_get_iseq_body_local_table_size(iseq: Iseq) -> u32;
    pub(crate) fn rb_get_iseq_body_param_lead_num(iseq: Iseq) -> u32;
    pub(crate) fn rb_get_iseq_body_param_size(iseq: Iseq) -> u32;
    pub(crate) fn rb_get_iseq_body_stack_max(iseq: Iseq) -> u32;
    pub(crate) fn rb_get_ec_cfp(context: Context) -> ControlFrame;
    pub(crate) fn rb_get_cfp_ep(frame: ControlFrame) -> Env;
    pub(crate) fn rb_get_mct_argc(function: u64) -> c_int;
    pub(crate) fn rb_get_mct_func(function: u64) -> u64;
    pub fn rb_gvar_get(name: Id) -> Object;
    pub fn rb_gvar_set(name: Id, value: Object) -> Object;
    pub fn rb_hash_delete_entry(hash: Object, key: Object) -> Object;
    pub(crate) fn rb_hash_replace(hash: Object, source: Object) -> Object;
    pub fn rb_hash_resurrect(hash: Object) -> Object;
    pub fn rb_hash_set_pair(hash: Object, pair: Object) -> Object;
    pub(crate) fn rb_hash_stlike_foreach(hash: Object, visit: HashVisitor, action: &mut PairAction) -> c_int;
    pub(crate) fn rb_id_table_lookup(table: u64, name: Id, value: &mut u64) -> c_int;
    pub(crate) fn rb_id_table_size(table: u64) -> usize;
    pub fn rb_obj_is_mutex(object: Object) -> Object;
    pub(crate) fn rb_catch_obj(label: Object, body: BlockFunction, data: u64) -> Object;
    pub(crate) fn rb_obj_method(receiver: Object, name: Object) -> Object;
    pub(crate) fn rb_imemo_new(kind: c_int, first: u64, size: usize, shareable: bool) -> Object;
    pub(crate) fn rb_insn_name(opcode: u64) -> *const c_char;
    pub fn rb_int_plus(left: Object, right: Object) -> Object;
    pub fn rb_iseq_clear_event_flags(iseq: Iseq, pc: usize, events: u32);
    pub(crate) fn rb_iseq_encoded_size(iseq: Iseq) -> u32;
    pub fn rb_iseq_label(iseq: Iseq) -> Object;
    pub fn rb_iseq_line_no(iseq: Iseq, pc: usize) -> u32;
    pub fn rb_iseq_path(iseq: Iseq) -> Object;
    pub fn rb_iseqw_to_iseq(wrapper: Object) -> Iseq;
    pub(crate) fn rb_ivar_get_at(object: Object, index: FieldIndex, name: Id) -> Object;
    pub fn rb_ivar_lookup(object: Object, name: Id, missing: Object) -> Object;
    pub fn rb_jit_for_each_iseq(visit: extern "C" fn(Iseq, u64), data: u64);
    pub(crate) fn rb_jit_get_proc_ptr(procedure: Object) -> u64;
    pub(crate) fn rb_jit_iseq_builtin_attrs(iseq: Iseq) -> u32;
    pub fn rb_jit_multi_ractor_p() -> bool;
    pub(crate) fn rb_jit_shape_capacity(shape: u32) -> FieldIndex;
    pub fn rb_jit_str_concat_codepoint(string: Object, code: Object);
    pub(crate) fn rb_managed_id_table_lookup(table: Object, name: Id, value: &mut u64) -> c_int;
    pub(crate) fn rb_method_entry_create(
        name: Id, owner: Object, visibility: c_int, definition: MethodDefinition
    ) -> MethodEntry;
    pub fn rb_nil_to_s(nil: Object) -> Object;
    pub(crate) fn rb_obj_hash(object: Object) -> Object;
    pub fn rb_objspace_garbage_object_p(object: Object) -> c_int;
    pub fn rb_rational_plus(left: Object, right: Object) -> Object;
    pub fn rb_reg_eqq(regexp: Object, subject: Object) -> Object;
    pub fn rb_reg_match_m(argc: c_int, argv: Argv, receiver: Object) -> Object;
    pub fn rb_reg_s_last_match(argc: c_int, argv: Argv, receiver: Object) -> Object;
    pub fn rb_reg_init_copy(template: Object, original: Object) -> Object;
    pub fn rb_reg_initialize_m(argc: c_int, argv: Argv, template: Object) -> Object;
    pub fn rb_reg_s_union_m(class: Object, arguments: Object) -> Object;
    pub(crate) fn rb_shape_get_iv_index(shape: u32, name: Id, index: &mut FieldIndex) -> bool;
    pub(crate) fn rb_st_compact_table(table: u64);
    pub fn rb_str_concat_literals(count: usize, parts: Argv) -> Object;
    pub fn rb_str_aref_m(argc: c_int, argv: Argv, receiver: Object) -> Object;
    pub fn rb_str_gsub(argc: c_int, argv: Argv, receiver: Object) -> Object;
    pub fn rb_str_gsub_bang(argc: c_int, argv: Argv, receiver: Object) -> Object;
    pub fn rb_str_match_m(argc: c_int, argv: Argv, receiver: Object) -> Object;
    pub fn rb_str_split_m(argc: c_int, argv: Argv, receiver: Object) -> Object;
    pub fn rb_str_sub(argc: c_int, argv: Argv, receiver: Object) -> Object;
    pub fn rb_str_sub_bang(argc: c_int, argv: Argv, receiver: Object) -> Object;
    pub fn rb_str_match(string: Object, pattern: Object) -> Object;
    pub fn rb_str_scan(string: Object, pattern: Object) -> Object;
    pub fn rb_str_opt_plus(left: Object, right: Object) -> Object;
    pub fn rb_str_setbyte(string: Object, index: Object, byte: Object) -> Object;
    pub fn rb_struct_s_keyword_init(class: Object) -> Object;
    pub fn rb_sym_to_proc(symbol: Object) -> Object;
    pub(crate) fn rb_vm_base_ptr(frame: ControlFrame) -> u64;
    pub fn rb_vm_bh_to_procval(context: Context, handler: BlockHandler) -> Object;
    pub fn rb_vm_check_match(context: Context, target: Object, pattern: Object, flags: u64) -> Object;
    pub(crate) fn rb_vm_ci_flag(info: u64) -> u32;
    pub(crate) fn rb_vm_ci_kwarg(info: u64) -> u64;
    pub fn rb_vm_concat_array(left: Object, right: Object) -> Object;
    pub fn rb_vm_concat_to_array(left: Object, right: Object) -> Object;
    pub fn rb_vm_cref_new_toplevel() -> Object;
    pub fn rb_vm_defined(context: Context, frame: ControlFrame, kind: u64, subject: Object, value: Object) -> bool;
    pub(crate) fn rb_vm_env_write(env: Env, index: c_int, value: Object);
    pub fn rb_vm_exec(context: Context) -> Object;
    pub(crate) fn rb_vm_pop_frame(context: Context);
    pub fn rb_vm_call0(
        context: Context, receiver: Object, name: Id, argc: c_int, argv: Argv, method: MethodEntry, has_keywords: c_int
    ) -> Object;
    pub(crate) fn rb_vm_frame_method_entry(frame: ControlFrame) -> MethodEntry;
    pub fn rb_vm_get_ev_const(context: Context, scope: Object, name: Id, allow_nil: Object) -> Object;
    pub(crate) fn rb_vm_get_insns_address_table() -> u64;
    pub fn rb_vm_get_special_object(env: Env, kind: u64) -> Object;
    pub fn rb_vm_getclassvariable(iseq: Iseq, frame: ControlFrame, name: Id, cache: ClassVariableCache) -> Object;
    pub(crate) fn rb_vm_instruction_size() -> u32;
    pub fn rb_vm_invokeblock(context: Context, frame: ControlFrame, call: CallData) -> Object;
    pub fn rb_vm_invokesuper(context: Context, frame: ControlFrame, call: CallData, block: Iseq) -> Object;
    pub fn rb_vm_invokesuperforward(context: Context, frame: ControlFrame, call: CallData, block: Iseq) -> Object;
    pub fn rb_vm_opt_duparray_include_p(context: Context, array: Object, value: Object) -> Object;
    pub fn rb_vm_opt_getconstant_path(context: Context, frame: ControlFrame, cache: ConstantCache) -> Object;
    pub fn rb_vm_opt_newarray_hash(context: Context, count: u64, elements: Argv) -> Object;
    pub fn rb_vm_opt_newarray_include_p(context: Context, count: u64, elements: Argv, value: Object) -> Object;
    pub fn rb_vm_opt_newarray_max(context: Context, count: u64, elements: Argv) -> Object;
    pub fn rb_vm_opt_newarray_min(context: Context, count: u64, elements: Argv) -> Object;
    pub fn rb_vm_opt_newarray_pack_buffer(
        context: Context, count: u64, elements: Argv, format: Object, buffer: Object
    ) -> Object;
    pub fn rb_vm_send(context: Context, frame: ControlFrame, call: CallData, block: Iseq) -> Object;
    pub fn rb_vm_sendforward(context: Context, frame: ControlFrame, call: CallData, block: Iseq) -> Object;
    pub fn rb_vm_setclassvariable(iseq: Iseq, frame: ControlFrame, name: Id, value: Object, cache: ClassVariableCache);
    pub fn rb_vm_splat_array(copy: Object, value: Object) -> Object;
    pub(crate) fn rb_vm_throw(context: Context, frame: ControlFrame, state: u64, value: Object) -> ThrowData;
    pub(crate) fn rb_zjit_class_has_default_allocator(class: Object) -> bool;
    pub fn rb_zjit_vm_search_method(iseq: Iseq, call: CallData, receiver: Object) -> MethodEntry;
    pub(crate) fn ruby_mimfree(address: u64);
    pub fn ruby_float_mod(dividend: f64, divisor: f64) -> f64;
    ;
    rb_any_hash,
    rb_block_param_proxy,
    rb_data_s_new,
    rb_mod_eqq,
    rb_obj_equal,
    backtrace_data_type,
    rb_cArray_empty_frozen,
    rb_cBacktrace,
    rb_global_tbl,
    rb_gvar_val_getter,
    rb_gvar_val_setter,
    rb_mRubyVMFrozenCore,
    rb_reg_match_time_limit,
    rb_shape_tree,
    rb_vm_insn_len_info,
    rb_yjit_enabled_p,
    rb_zjit_call_threshold,
    rb_fs,
    rb_output_fs,
    rb_zjit_entry,
    rb_zjit_profile_threshold,
    ruby_single_main_ractor,
    ruby_vm_event_flags,
    ruby_vm_global_cvar_state,
    ruby_vm_redefined_flag,
}

/// The address of the function behind `GC.auto_compact=`.
pub(crate) fn get_auto_compact_setter() -> u64 {
    addresses::gc_set_auto_compact.load(std::sync::atomic::Ordering::Relaxed) as u64
}

/// The address of the function behind `Kernel#hash`.
pub(crate) fn get_identity_hash_function() -> u64 {
    addresses::rb_obj_hash.load(std::sync::atomic::Ordering::Relaxed) as u64
}
