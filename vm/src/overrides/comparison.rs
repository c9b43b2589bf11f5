//! Faster comparisons for `sort_by`, `min` and the other methods that compare from C.

use crate::helpers::comparison::try_compare;
use crate::method_names::HasMethodName;
use crate::state::is_running;
use tancho_cruby::*;
use tancho_hir::Object;
use tancho_hir::intrinsics::Intrinsic;

/// Gives `Array#<=>` a fast path that skips its check for recursion.
pub fn replace_array_comparison() {
    extern "C" fn compare(left: Object, right: Object) -> Object {
        let array = if is_running() && !is_tracing() { RArray::of(right) } else { None };
        let order = array.map(|right| try_compare(RArray::cast(left), right));
        order.filter(|order| *order != Object::UNDEF).unwrap_or_else(|| rb_ary_cmp(left, right))
    }
    let method = rb_callable_method_entry_or_negative(rb_cArray, Intrinsic::ArrayCompare.id());
    method.replace_c_function(rb_ary_cmp as *const () as u64, compare);
}

/// Replaces `rb_float_cmp`, which orders Floats through a chain of calls.
pub extern "C" fn compare_floats(left: Object, right: Object) -> i32 {
    match left.as_flonum().zip(right.as_flonum()) {
        Some((left, right)) => i32::from(left > right) - i32::from(left < right),
        None => match flo_cmp(left, right) {
            Object::NIL => rb_cmpint(Object::NIL, left, right),
            order => rb_num2int(order) as i32,
        },
    }
}
