//! Replacements for functions of CRuby that are not JIT hooks. They also serve the interpreter and C extensions.

pub mod allocators;
mod calling;
pub mod compaction;
mod comparison;
pub mod method_name;
pub mod onigmo;
mod yielding;

use tancho_cruby::{Context, Replacement};
use tancho_runtime::Options;

/// The functions to redirect, unless this Ruby lacks one or has made it too short for that.
pub fn list_replacements(options: &Options) -> impl Iterator<Item = Replacement> {
    let optimizations = [
        Replacement::rb_yield(yielding::yield_one),
        Replacement::rb_ec_yield(yielding::yield_in_context),
        Replacement::rb_yield_values2(yielding::yield_many),
        Replacement::rb_funcallv(calling::call),
        Replacement::rb_funcallv_public(calling::call_public),
        Replacement::rb_check_funcall(calling::call_if_defined),
        Replacement::rb_obj_call_init_kw(calling::call_initialize),
        Replacement::rb_ec_backtrace_object(Context::create_backtrace),
        Replacement::rb_float_cmp(comparison::compare_floats),
    ];
    // If this one is too short, it is a jump to `rb_define_alloc_func`, which is a hook.
    let required = Replacement::rb_undef_alloc_func(allocators::undefine_allocator);
    optimizations.into_iter().filter(|replacement| options.is_override_enabled(replacement.symbol)).chain([required])
}

/// Replaces the C functions of methods.
pub fn replace_methods(options: &Options) {
    compaction::wrap_setter();
    if options.is_override_enabled("Array#<=>") {
        comparison::replace_array_comparison();
    }
}
