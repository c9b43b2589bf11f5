//! Orders and sorts Arrays whose elements can be compared without calling a method.

use super::array;
use crate::method_cache;
use std::cmp::Ordering;
use tancho_cruby::*;
use tancho_hir::Object;
use tancho_hir::intrinsics::Intrinsic;

#[inline]
fn order_primitives(left: Object, right: Object) -> Option<Ordering> {
    let order = match (left.as_fixnum().zip(right.as_fixnum()), left.as_flonum().zip(right.as_flonum())) {
        (Some((left, right)), _) => left.cmp(&right),
        (_, Some((left, right))) => left.partial_cmp(&right)?,
        _ => (left.is_exact_string() && right.is_exact_string()).then(|| rb_str_cmp(left, right).cmp(&0))?,
    };
    // CRuby's flags for redefined operators miss a method that comes from a module inside a prepended one.
    method_cache::has_own_builtin(left.class(), Intrinsic::IntegerCompare).then_some(order)
}

pub extern "C" fn try_compare(left: RArray, right: RArray) -> Object {
    let mut orders = left.iter().zip(right.iter()).map(|(left, right)| order_primitives(left, right));
    let order =
        orders.find(|order| *order != Some(Ordering::Equal)).unwrap_or_else(|| Some(left.len().cmp(&right.len())));
    order.map_or(Object::UNDEF, |order| Object::fixnum(order as i64))
}

/// Equal fixnums or flonums are one object, so any algorithm gives CRuby's result.
fn can_sort(array: RArray) -> bool {
    let is_builtin_for = |class| is_builtin(operator::of(operator::COMPARE, class));
    array.iter().all(|element| element.as_fixnum().is_some()) && is_builtin_for(operator::INTEGER)
        || array.iter().all(|element| element.as_flonum().is_some()) && is_builtin_for(operator::FLOAT)
}

fn sort(array: RArray) -> Object {
    array.sort_numbers();
    array.object()
}

pub extern "C" fn try_sort(array: RArray) -> Object {
    if can_sort(array) { sort(array) } else { Object::UNDEF }
}

pub extern "C" fn try_sort_copy(array: RArray) -> Object {
    if can_sort(array) { sort(array::copy_middle(array, 0, 0)) } else { Object::UNDEF }
}
