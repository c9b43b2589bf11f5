//! The functions of CRuby that Tancho replaces in every version.

use crate::*;
use tancho_hir::{Id, Object};

detours! {
    COMMON_HOOK_SYMBOLS, list_common_hooks;
    rb_zjit_profile_enable(iseq: Iseq) { H::on_first_call(iseq) }
    rb_zjit_profile_insn(_: u32, context: Context) { H::on_profiled_instruction(context) }
    rb_zjit_bop_redefined(classes: i32, index: i32) { H::on_operator_redefined(classes, index) }
    rb_zjit_cme_invalidate(entry: Object) { H::on_method_invalidated(entry) }
    rb_zjit_invalidate_no_ep_escape(iseq: Iseq) { H::on_env_escaped(iseq) }
    rb_zjit_invalidate_no_singleton_class(class: Object) { H::on_singleton_class_created(class) }
    rb_zjit_tracing_invalidate_all() { H::on_tracing_enabled() }
    rb_zjit_iseq_mark(payload: Option<&H::Payload>) { payload.into_iter().for_each(H::on_payload_marked) }
    rb_zjit_iseq_free(iseq: Iseq) { H::on_iseq_freed(iseq) }
    rb_zjit_root_mark() { H::on_roots_marked() }
    rb_zjit_klass_free(class: Object) { H::on_class_freed(class) }
    rb_define_alloc_func(class: Object, allocator: u64) { H::define_allocator(class, allocator) }
    rb_f_method_name(_: Object) -> Object { H::get_method_name() }
    rb_f_callee_name(_: Object) -> Object { H::get_callee_name() }
    // When marking ends, each object that Tancho refers to is either pinned or forgotten.
    rb_zjit_iseq_update_references() {}
    rb_zjit_root_update_references() {}
    rb_zjit_cme_free() {}
}

macro_rules! optional_replacements {
    ($($symbol:ident: fn($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        pub(crate) const OPTIONAL_SYMBOLS: &[&str] = &[$(stringify!($symbol)),*];

        impl Replacement {
            $(pub fn $symbol(function: extern "C" fn($($parameter),*) $(-> $result)?) -> Self {
                Self::new(stringify!($symbol), function as _)
            })*
        }
    };
}

// In some builds these are a bare jump, which is too short for a detour. CRuby 4.0 has no `rb_ec_yield`.
optional_replacements! {
    rb_yield: fn(Object) -> Object;
    rb_ec_yield: fn(Context, Object) -> Object;
    rb_yield_values2: fn(i32, Argv) -> Object;
    rb_funcallv: fn(Object, Id, i32, Argv) -> Object;
    rb_funcallv_public: fn(Object, Id, i32, Argv) -> Object;
    rb_check_funcall: fn(Object, Id, i32, Argv) -> Object;
    rb_obj_call_init_kw: fn(Object, i32, Argv, i32);
    rb_ec_backtrace_object: fn(Context) -> Object;
    rb_float_cmp: fn(Object, Object) -> i32;
    rb_undef_alloc_func: fn(Object);
    onig_search: fn(Pattern, TextPosition, TextPosition, TextPosition, TextPosition, Region, u32) -> isize;
    onig_match: fn(Pattern, TextPosition, TextPosition, TextPosition, Region, u32) -> isize;
    onig_free: fn(Pattern);
    onig_free_body: fn(Pattern);
    onig_region_free: fn(Region, i32);
}
