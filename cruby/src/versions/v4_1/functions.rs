//! The functions and variables that CRuby 4.0 lacks, or declares differently.

use super::gc::{AllocationFastPath, DataType};
use super::iseq::{KeywordParameters, Parameters};
use crate::raw::hidden;
use crate::*;
use std::ffi::{c_int, c_long};
use tancho_hir::{Id, Object};

unsafe extern "C" {
    pub(crate) safe fn rb_data_typed_object_wrap(class: Object, data: u64, data_type: &'static DataType) -> Object;
    pub(crate) safe fn rb_gc_declare_weak_references(object: Object);
    pub(crate) safe fn rb_gc_register_address(variable: &'static Object);
    pub(crate) safe fn rb_hash_lookup2(hash: Object, key: Object, default: Object) -> Object;
    pub(crate) safe fn rb_st_lookup(table: u64, key: Object, value: &mut Object) -> c_int;
}

hidden! {
    VERSION_SYMBOLS;
    pub(crate) fn rb_class_foreach_subclass(class: Object, function: u64, argument: u64);
    pub(crate) fn rb_gc_get_objspace() -> u64;
    pub(crate) fn rb_gc_handle_weak_references_alive_p(objspace: u64, object: Object) -> bool;
    pub(crate) fn rb_gc_zjit_new_obj_fastpath(
        size: usize, flags: u64, class: Object, result: &mut AllocationFastPath
    ) -> bool;
    pub(crate) fn rb_gc_zjit_writebarrier_required_offset() -> i32;
    pub(crate) fn rb_hash_alloc_with_capacity_estimate(class: Object, capacity: Object) -> Object;
    pub(crate) fn rb_iseq_get_jit_payload(iseq: Iseq) -> u64;
    pub(crate) fn rb_iseq_jit_data_alloc(iseq: Iseq) -> u64;
    pub(crate) fn rb_iseq_param_get(body: IseqBody, result: &mut Parameters);
    pub(crate) fn rb_iseq_param_get_keyword(body: IseqBody, result: &mut KeywordParameters);
    pub(crate) fn rb_jit_class_set_singleton_class_tracked(class: Object, is_tracked: bool);
    pub(crate) fn rb_jit_const_path_aref(path: u64, index: usize) -> Id;
    pub(crate) fn rb_newobj(
        context: Context, class: Object, flags: u64, shape: u32, is_barrier_protected: bool, size: usize
    ) -> Object;
    pub(crate) fn rb_reg_new_from_values(count: c_long, parts: Argv, options: c_int) -> Object;
    pub(crate) fn rb_str_alloc_enc_capa(class: Object, encoding: Object, capacity: Object) -> Object;
    pub(crate) fn rb_vm_objtostring(frame: ControlFrame, value: Object, call: CallData) -> Object;
    ;
    propagate_alloc_func,
    rb_builtin_ary_at_end,
    rb_builtin_fixnum_inc,
    rb_builtin_unset,
    rb_hash_s_new,
    rb_str_s_new,
    rb_vm_empty_cc,
    rb_zjit_compiling_p,
}
