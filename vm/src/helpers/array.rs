//! Arrays. The `try_` functions return undef, having done nothing, where the VM might raise or run Ruby.

use crate::method_cache;
use crate::method_names::HasMethodName;
use crate::summation::get_rounding_error;
use tancho_cruby::*;
use tancho_hir::intrinsics::{Conversion, Intrinsic};
use tancho_hir::{MAX_NEW_ARRAY, Object};

pub extern "C" fn convert_or_wrap(object: Object) -> Object {
    match rb_check_array_type(object) {
        Object::NIL => RArray::from_values(Values::of(&[object])).object(),
        array => array,
    }
}

pub extern "C" fn with_capacity(capacity: usize) -> RArray {
    RArray::with_capacity(capacity)
}

pub extern "C" fn push(array: RArray, value: Object) -> RArray {
    array.push(value)
}

pub extern "C" fn push_in_place(array: RArray, value: Object) -> Object {
    if array.try_push(value) { array.object() } else { Object::UNDEF }
}

pub extern "C" fn create_sequence(first: i64, count: usize) -> RArray {
    (first..).take(count).map(Object::fixnum).fold(with_capacity(count), |result, number| push(result, number))
}

pub extern "C" fn copy_middle(array: RArray, before: usize, after: usize) -> RArray {
    let count = array.len().saturating_sub(before + after);
    (before..before + count).fold(with_capacity(count), |result, index| push(result, array.at(index)))
}

pub extern "C" fn zip(left: RArray, right: RArray) -> RArray {
    let get_element = |array: RArray, index: usize| array.get(index).unwrap_or(Object::NIL);
    let create_pair = |index| push(push(with_capacity(2), get_element(left, index)), get_element(right, index));
    (0..left.len()).fold(with_capacity(left.len()), |result, index| push(result, create_pair(index).object()))
}

pub extern "C" fn try_flatten(array: RArray) -> Object {
    /// An Array that contains itself reaches this depth, and the VM then raises.
    const MAX_DEPTH: usize = 16;
    fn append(result: RArray, array: RArray, depth: usize, leaf_class: &mut Object) -> Option<RArray> {
        if result.len() + array.len() > MAX_NEW_ARRAY as usize {
            return None;
        }
        array.iter().try_fold(result, |result, element| match RArray::of(element) {
            Some(inner) => append(result, inner, depth.checked_sub(1)?, leaf_class),
            None if element.class() == *leaf_class
                || method_cache::never_converts(element.class(), Conversion::Array) =>
            {
                *leaf_class = element.class();
                Some(push(result, element))
            }
            None => None,
        })
    }
    let result = with_capacity(array.len().min(MAX_NEW_ARRAY as usize));
    append(result, array, MAX_DEPTH, &mut { Object::UNDEF }).map_or(Object::UNDEF, RArray::object)
}

pub extern "C" fn try_sum(array: RArray) -> Object {
    if let Some(total) = array.iter().try_fold(0_i64, |total, term| total.checked_add(term.as_fixnum()?)) {
        return rb_int2inum(total);
    }
    // Flonums are too small for any number of them to add up to infinity.
    let add = |(total, error): (f64, f64), term: f64| (total + term, error + get_rounding_error(total, term));
    let sum = array.iter().try_fold((0.0, 0.0), |sum, term| Some(add(sum, term.as_flonum()?)));
    sum.map_or(Object::UNDEF, |(total, error)| rb_float_new(total + error))
}

/// `left == right`, if both are immediates other than flonums, or both exact Strings.
#[inline]
fn compare_primitives(left: Object, right: Object) -> Option<bool> {
    let has_identity = |value: Object| !value.is_heap() && value.as_flonum().is_none();
    match () {
        _ if left == right => Some(true),
        _ if has_identity(left) && has_identity(right) => Some(false),
        _ if left.is_exact_string() && right.is_exact_string() => {
            Some(RString::cast(left).equals(RString::cast(right)))
        }
        _ => None,
    }
}

/// The same for an Array, Struct or Data as `left`.
fn compare_parts(left: Object, right: Object) -> Option<bool> {
    if right.heap_type() != left.heap_type() {
        // An Array would ask `right` whether it converts to one.
        return (left.heap_type() == T_STRUCT).then_some(false);
    }
    if left.heap_type() != T_ARRAY && left.class() != right.class() {
        return None;
    }
    let (left, right) = (Compound(left), Compound(right));
    if left.part_count() != right.part_count() {
        return Some(false);
    }
    let mut results = left.parts().zip(right.parts()).map(|(left, right)| compare_primitives(left, right));
    results.find(|result| *result != Some(true)).unwrap_or(Some(true))
}

/// The same for an `element`, which may also be an exact Array, or an object that is equal to itself alone.
#[inline]
fn compare_element(element: Object, expected: Object) -> Option<bool> {
    compare_primitives(element, expected).or_else(|| match element.heap_type() {
        T_ARRAY if element.class() == rb_cArray => compare_parts(element, expected),
        T_OBJECT | T_CLASS | T_MODULE => method_cache::find(element, Intrinsic::BasicObjectEqual.id())
            .has_c_function(cfunc::object_equal())
            .then_some(false),
        _ => None,
    })
}

pub extern "C" fn try_equal_parts(left: Object, right: Object) -> Object {
    compare_parts(left, right).map_or(Object::UNDEF, Object::boolean)
}

pub extern "C" fn try_index(array: RArray, expected: Object) -> Object {
    let results = array.iter().map(|element| compare_element(element, expected));
    match (0..).zip(results).find(|(_, result)| *result != Some(false)) {
        Some((index, Some(_))) => Object::fixnum(index),
        Some((_, None)) => Object::UNDEF,
        None => Object::NIL,
    }
}

pub extern "C" fn try_count(array: RArray, expected: Object) -> Object {
    let count: Option<i64> = array.iter().map(|element| compare_element(element, expected).map(i64::from)).sum();
    count.map_or(Object::UNDEF, Object::fixnum)
}

pub extern "C" fn has_truthy_element(array: RArray) -> Object {
    Object::boolean(array.iter().any(Object::is_truthy))
}
