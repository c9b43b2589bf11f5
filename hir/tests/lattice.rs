//! The laws that type inference relies on.

use proptest::prelude::*;
use tancho_hir::Object;
use tancho_hir::object::{FIXNUM_MAX, FIXNUM_MIN};
use tancho_hir::types::{Kinds, Range, Type};

/// Mostly small, so that ranges meet, and otherwise at the limits.
fn integer() -> impl Strategy<Value = i64> {
    prop_oneof![4 => -4..=4_i64, 1 => FIXNUM_MIN..=FIXNUM_MIN + 1, 1 => FIXNUM_MAX - 1..=FIXNUM_MAX]
}

fn range() -> impl Strategy<Value = Range> {
    prop_oneof![1 => Just(Range::EMPTY), 8 => (integer(), integer()).prop_map(|(a, b)| Range::new(a.min(b), a.max(b)))]
}

/// The type of exactly one value, or one class of heap object.
fn atom() -> impl Strategy<Value = Type> {
    let heap = prop::sample::select(&[Kinds::ARRAY, Kinds::OBJECT][..]);
    prop_oneof![
        integer().prop_map(|value| Type::fixnum(Range::new(value, value))),
        prop::sample::select(&[Kinds::NIL, Kinds::TRUE, Kinds::FLONUM][..]).prop_map(Type::of),
        (heap, 1..=2_u64).prop_map(|(kinds, class)| Type::instance(kinds, Object(8 * class))),
    ]
}

fn kinds() -> impl Strategy<Value = Kinds> {
    any::<u32>().prop_map(|bits| Kinds::from_bits_truncate(bits) & Kinds::ANY)
}

fn any_type() -> impl Strategy<Value = Type> {
    let part = prop_oneof![3 => atom(), 1 => kinds().prop_map(Type::of), 1 => range().prop_map(Type::fixnum)];
    prop::collection::vec(part, 0..4).prop_map(|parts| parts.into_iter().fold(Type::EMPTY, Type::union))
}

/// Whether `atom` is in `ty`, decided without the operations under test.
fn admits(ty: Type, atom: Type) -> bool {
    let has_value = atom.kinds != Kinds::FIXNUM || (ty.range.min..=ty.range.max).contains(&atom.range.min);
    let has_class = atom.class.is_none() || ty.class.is_none() || ty.class == atom.class;
    ty.kinds.contains(atom.kinds) && has_value && has_class
}

fn is_in_range(range: Range, value: i64) -> bool {
    (range.min..=range.max).contains(&value)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_union_admits_what_either_side_does(a in any_type(), b in any_type(), value in atom()) {
        prop_assert!(admits(a.union(b), value) || !(admits(a, value) || admits(b, value)));
    }

    #[test]
    fn an_intersection_admits_just_what_both_sides_do(a in any_type(), b in any_type(), value in atom()) {
        prop_assert_eq!(admits(a.intersect(b), value), admits(a, value) && admits(b, value));
    }

    #[test]
    fn without_removes_just_those_kinds(a in any_type(), kinds in kinds(), value in atom()) {
        prop_assert_eq!(admits(a.without(kinds), value), admits(a, value) && !value.is(kinds));
    }

    #[test]
    fn order_and_grouping_do_not_matter(a in any_type(), b in any_type(), c in any_type()) {
        for combine in [Type::union, Type::intersect] {
            prop_assert_eq!(combine(a, a), a);
            prop_assert_eq!(combine(a, b), combine(b, a));
            prop_assert_eq!(combine(combine(a, b), c), combine(a, combine(b, c)));
        }
    }

    #[test]
    fn empty_and_any_are_the_bounds(a in any_type()) {
        prop_assert_eq!((a.union(Type::EMPTY), a.intersect(Type::ANY)), (a, a));
        prop_assert_eq!((a.union(Type::ANY), a.intersect(Type::EMPTY)), (Type::ANY, Type::EMPTY));
    }

    #[test]
    fn a_type_lies_within_its_union(a in any_type(), b in any_type()) {
        prop_assert_eq!(a.union(b).intersect(a), a);
    }

    #[test]
    fn a_fixnum_is_the_single_object_of_its_type(value in integer()) {
        let object = Object::fixnum(value);
        prop_assert_eq!(Type::of_immediate(object).and_then(Type::single_object), Some(object));
    }

    #[test]
    fn ranges_combine_as_sets_do(a in range(), b in range(), value in integer()) {
        prop_assert_eq!(is_in_range(a.intersect(b), value), is_in_range(a, value) && is_in_range(b, value));
        prop_assert!(a.union(b).contains(a) && a.union(b).contains(b));
        prop_assert_eq!(a.contains(b), a.intersect(b) == b);
    }

    #[test]
    fn a_range_that_may_have_wrapped_still_holds_the_result(a: i64, b: i64, step: i64) {
        let bound = |bound: i64| i128::from(bound) + i128::from(step);
        let sums = Range::unless_wrapped(bound(a.min(b)), bound(a.max(b)));
        prop_assert!([a, b, a.midpoint(b)].into_iter().all(|value| is_in_range(sums, value.wrapping_add(step))));
    }

    #[test]
    fn a_flonum_holds_its_double_exactly(bits: u64) {
        let unboxed = Object::flonum(f64::from_bits(bits)).map(|flonum| flonum.as_flonum().map(f64::to_bits));
        prop_assert!(unboxed.is_none_or(|unboxed| unboxed == Some(bits)));
    }
}
