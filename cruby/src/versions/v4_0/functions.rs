//! The functions and variables that CRuby 4.1 lacks, or declares differently.

use crate::raw::hidden;
use crate::*;
use std::ffi::{c_int, c_long};
use tancho_hir::Object;

unsafe extern "C" {
    pub(crate) safe fn rb_gc_latest_gc_info(key: Object) -> Object;
    pub(crate) safe fn rb_gc_object_metadata(object: Object) -> u64;
}

hidden! {
    VERSION_SYMBOLS;
    pub(crate) fn rb_ary_tmp_new_from_values(class: Object, count: c_long, elements: Argv) -> Object;
    pub(crate) fn rb_hash_stlike_lookup(hash: Object, key: Object, value: &mut Object) -> c_int;
    pub(crate) fn rb_iseq_get_zjit_payload(iseq: Iseq) -> u64;
    pub(crate) fn rb_reg_new_ary(parts: Object, options: c_int) -> Object;
    pub(crate) fn rb_vm_empty_cc() -> CallCache;
    pub(crate) fn rb_vm_objtostring(iseq: Iseq, value: Object, call: CallData) -> Object;
    pub(crate) fn rb_wb_protected_newobj_of(
        context: Context, class: Object, flags: u64, shape: u32, size: usize
    ) -> Object;
    pub(crate) fn rb_zjit_class_initialized_p(class: Object) -> bool;
    ;
}

pub(crate) use self::rb_iseq_get_zjit_payload as rb_iseq_get_jit_payload;
