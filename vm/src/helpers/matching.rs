//! The `===` of `when *patterns`, of pattern matching and of `rescue`.

use crate::method_cache;
use crate::method_names::HasMethodName;
use tancho_cruby::*;
use tancho_hir::Object;
use tancho_hir::intrinsics::Intrinsic;

/// What `checkmatch` does for its operand `flags`.
pub fn check_match(context: Context, target: Object, pattern: Object, flags: u64) -> Object {
    let kind = flags & !operand::CHECKMATCH_ARRAY;
    match RArray::of(pattern).filter(|_| kind != flags) {
        Some(patterns) => {
            let mut results =
                patterns.iter().take(patterns.len()).map(|pattern| match_pattern(context, target, pattern, kind));
            results.find(|result| result.is_truthy()).unwrap_or(Object::FALSE)
        }
        None => match_pattern(context, target, pattern, flags),
    }
}

#[inline]
fn match_pattern(context: Context, target: Object, pattern: Object, kind: u64) -> Object {
    // An earlier pattern may have enabled a trace hook.
    if matches!(kind, operand::CHECKMATCH_CASE | operand::CHECKMATCH_RESCUE) && !is_tracing() {
        let method = method_cache::find(pattern, Intrinsic::KernelCaseEqual.id());
        if method.has_c_function(cfunc::module_case_equal()) {
            return rb_obj_is_kind_of(target, pattern);
        }
        if kind == operand::CHECKMATCH_CASE && method.has_c_function(cfunc::object_equal()) {
            return Object::boolean(target == pattern);
        }
    }
    rb_vm_check_match(context, target, pattern, kind)
}
