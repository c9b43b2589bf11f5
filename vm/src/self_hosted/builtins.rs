//! The primitives of self-hosted builtins. The interpreter runs them after a side exit, and compiled code as fallbacks.

use super::calls::call_as_builtin;
use super::{cleanup, frames, locks};
use crate::method_names::HasMethodName;
use crate::summation::get_rounding_error;
use tancho_cruby::*;
use tancho_hir::bytecode::{Primitive, YieldKind};
use tancho_hir::intrinsics::Intrinsic;
use tancho_hir::ir::FrameKind;
use tancho_hir::types::Kinds;
use tancho_hir::{MAX_COUNTER, Object};

macro_rules! builtins {
    ($($name:literal, $($primitive:ident,)? |$context:pat_param, $($parameter:ident),*| $action:expr;)*) => {
        pub static BUILTINS: &[(&str, Option<Primitive>, BuiltinFunction)] = &[$({
            extern "C" fn run($context: Context, _: Object, $($parameter: Object),*) -> Object {
                $action
            }
            let argc = <[&str]>::len(&[$(stringify!($parameter)),*]);
            let primitive = [$(Some(Primitive::$primitive),)? None][0];
            ($name, primitive, BuiltinFunction::new(run as *const (), argc, c"self_hosted"))
        }),*];
    };
}

builtins! {
    "plus", Add, |_, left, right| Object::fixnum(untag(left) + untag(right));
    "minus", Subtract, |_, left, right| Object::fixnum(untag(left) - untag(right));
    "below?", Less, |_, left, right| Object::boolean(untag(left) < untag(right));
    "start", Start, |_, source, yield_kind| match get_yield_kind(yield_kind) {
        YieldKind::Window => get_limit(yield_kind),
        _ if source.heap_type() == T_STRUCT => RRange::cast(source).begin(),
        _ => seek(source, 0),
    };
    "after", After, |_, source, index, yield_kind| match get_yield_kind(yield_kind) {
        YieldKind::Character => {
            Object::fixnum(RString::cast(yield_kind).find_character_end(untag(index) as usize) as i64)
        }
        _ => seek(source, untag(index) + 1),
    };
    "limit", Limit, |_, source, yield_kind|
        get_limit(if get_yield_kind(yield_kind) == YieldKind::Character { yield_kind } else { source });
    "size_hint", SizeHint, |_, source|
        if source.heap_type() == T_ARRAY { get_limit(source) } else { Object::fixnum(0) };
    "at", At, |_, source, index, yield_kind| get_yielded_value(source, index, yield_kind);
    "empty_array", WithCapacity, |_, capacity| rb_ary_new_capa(untag(capacity));
    "push", Push, |_, array, value| rb_ary_push(array, value);
    "push_flattened", PushFlattened, |context, array, value|
        match call_as_builtin(context.frame(), || rb_check_array_type(value)) {
            Object::NIL => rb_ary_push(array, value),
            elements => rb_ary_concat(array, elements),
        };
    "store", Store, |_, array, index, value| {
        rb_ary_store(array, untag(index), value);
        array
    };
    "empty_hash", HashWithCapacity, |_, capacity| rb_hash_new_capa(untag(capacity));
    "copy_pairs", CopyPairs, |_, hash| RHash::cast(hash).copy_for_iteration().object();
    "store_value", StoreValue, |_, hash, index, value| {
        RHash::cast(hash).set_value_at(untag(index) as usize, value);
        hash
    };
    "delete_indices", |_, hash, indices| {
        RHash::cast(hash).delete_indices(RArray::cast(indices));
        hash
    };
    "release", |_, hash| {
        RHash::cast(hash).release_copy();
        hash
    };
    "group", Group, |context, hash, key, element| call_as_builtin(context.frame(), || match rb_hash_aref(hash, key) {
        group if group.heap_type() == T_ARRAY => rb_ary_push(group, element),
        _ => rb_hash_aset(hash, key, rb_ary_push(rb_ary_new_capa(1), element)),
    });
    "store_pair", StorePair, |context, hash, pair, index| call_as_builtin(context.frame(), || match index {
        Object::NIL => rb_hash_set_pair(hash, pair),
        _ => rb_hash_set_pair(hash, convert_to_pair(pair, untag(index))),
    });
    "sum_total", SumTotal, |context, total, term, error|
        call_as_builtin(context.frame(), || sum_total(total, term, error));
    "sum_error", SumError, |_, total, term, error| sum_error(total, term, error);
    "sum_result", SumResult, |_, total, error| match is_float(error) {
        true => rb_float_new(rb_num2dbl(total) + rb_num2dbl(error)),
        false => total,
    };
    "precedes?", Precedes, |context, left, right|
        call_as_builtin(context.frame(), || Object::boolean(compare(left, right) < 0));
    "follows?", Follows, |context, left, right|
        call_as_builtin(context.frame(), || Object::boolean(compare(left, right) > 0));
    "order", Order, |_, left, right| call_method(left, Intrinsic::IntegerCompare.id(), right);
    "sign", Sign, |_, order, left, right| Object::fixnum(rb_cmpint(order, left, right).into());
    "raise_misordered", RaiseMisordered, |_, _value|
        raise(rb_eArgError, c"min argument must be less than or equal to max argument");
    "early", Early, |context, result| {
        if frames::is_stub_frame(context.frame().caller()) {
            context.set_error(Object::NIL);
        }
        result
    };
    "yield 0", YieldNone, |_,| yield_values(&[]);
    "yield 1", YieldOne, |_, value| yield_values(&[value]);
    "yield 2", YieldTwo, |_, first, second| yield_values(&[first, second]);
    "unlock", |context, result| {
        locks::unlock(context);
        result
    };
    "finish", Finish, |context, result| finish(context, result);
    "abandon", |context, source| {
        cleanup::abandon(context);
        source
    };
}

fn yield_values(values: &[Object]) -> Object {
    rb_yield_values2(values.len() as i32, Values::of(values).argv())
}

fn get_yield_kind(operand: Object) -> YieldKind {
    YieldKind::of(Some(operand), operand.kind())
}

fn seek(source: Object, index: i64) -> Object {
    let is_table = matches!(source.heap_type(), T_HASH | T_DATA);
    Object::fixnum(if is_table { HashOrSet(source).seek(index as usize) } else { index })
}

fn get_yielded_value(source: Object, index: Object, yield_kind: Object) -> Object {
    let pair = || RHash::cast(source).pair_at(untag(index) as usize);
    let get_element = || RArray::cast(source).at(untag(index) as usize);
    let new_array = |pair: [Object; 2]| RArray::from_values(Values::of(&pair)).object();
    match (get_yield_kind(yield_kind), source.heap_type()) {
        (YieldKind::Key, _) => pair()[0],
        (YieldKind::Value, _) => pair()[1],
        (YieldKind::Indexed, _) => new_array([get_element(), index]),
        (YieldKind::Window, _) => {
            let window = rb_ary_push(rb_ary_resurrect(yield_kind), get_element());
            (0..untag(get_limit(yield_kind)))
                .for_each(|index| rb_ary_store(yield_kind, index, rb_ary_entry(window, index + 1)));
            window
        }
        (YieldKind::Character, _) => RString::cast(yield_kind).copy_character(untag(index) as usize),
        (YieldKind::Element, T_ARRAY) => get_element(),
        (YieldKind::Element, T_STRING) => Object::fixnum(
            RString::cast(source).get_byte(untag(index) as usize).expect("the index is in bounds").into(),
        ),
        (YieldKind::Element, T_HASH) => new_array(pair()),
        (YieldKind::Element, T_DATA) => HashOrSet(source).key_at(untag(index) as usize),
        _ => index,
    }
}

fn untag(fixnum: Object) -> i64 {
    fixnum.0 as i64 >> 1
}

fn is_float(value: Object) -> bool {
    Kinds::FLOAT.contains(value.kind())
}

fn is_exact(value: Object) -> bool {
    Kinds::INTEGER.contains(value.kind()) || value.heap_type() == T_RATIONAL
}

fn get_limit(source: Object) -> Object {
    Object::fixnum(match source.heap_type() {
        T_ARRAY => RArray::cast(source).len() as i64,
        T_STRING => RString::cast(source).len() as i64,
        T_HASH | T_DATA => MAX_COUNTER,
        T_STRUCT => untag(RRange::cast(source).end()) + i64::from(!RRange::cast(source).is_exclusive()),
        _ => untag(source),
    })
}

/// Whether a `sum` takes this term in floating point.
fn is_compensated(term: Object, error: Object) -> bool {
    error != Object::FALSE && is_float(term) || is_float(error) && is_exact(term)
}

fn sum_total(total: Object, term: Object, error: Object) -> Object {
    if is_compensated(term, error) {
        let (total, term) = (rb_num2dbl(total), rb_num2dbl(term));
        let sum = if total.is_nan() {
            total
        } else if term.is_nan() {
            term
        } else {
            total + term
        };
        return rb_float_new(if sum.is_nan() && total.is_infinite() && term.is_infinite() { f64::NAN } else { sum });
    }
    match (error == Object::NIL && is_exact(term), total.heap_type(), term.heap_type()) {
        (true, T_RATIONAL, _) => rb_rational_plus(total, term),
        (true, _, T_RATIONAL) => rb_rational_plus(term, total),
        (true, ..) => rb_int_plus(total, term),
        (false, ..) => call_method(total, Intrinsic::IntegerAdd.id(), term),
    }
}

fn sum_error(total: Object, term: Object, error: Object) -> Object {
    if !is_compensated(term, error) {
        return if error == Object::NIL && is_exact(term) { error } else { Object::FALSE };
    }
    let (total, term, error) =
        (rb_num2dbl(total), rb_num2dbl(term), if is_float(error) { rb_num2dbl(error) } else { 0.0 });
    let is_finite = total.is_finite() && term.is_finite();
    rb_float_new(if is_finite { error + get_rounding_error(total, term) } else { error })
}

fn compare(left: Object, right: Object) -> i32 {
    let is_builtin_for = |class| is_builtin(operator::of(operator::COMPARE, class));
    if is_float(left) && is_float(right) && is_builtin_for(operator::FLOAT) {
        return rb_float_cmp(left, right);
    }
    rb_cmpint(call_method(left, Intrinsic::IntegerCompare.id(), right), left, right)
}

/// Ends a self-hosted builtin in the interpreter, whose `leave` only takes the frame of a method written in Ruby.
fn finish(context: Context, result: Object) -> Object {
    let frame = context.frame();
    let self_hosted = frames::find_iseq_at(frame.pc());
    if cleanup::finish(frame) {
        context.fire_c_return_before_pop(result);
        frame.change_kind(FrameKind::Method, self_hosted);
        frame.env().set_method(frames::get_cref());
    }
    result
}
