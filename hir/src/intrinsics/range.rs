//! Range.

use super::Intrinsic;
use super::numeric::emit_is_between;
use crate::frontend::MAX_NEW_ARRAY;
use crate::frontend::{Call, Graph};
use crate::helper::Helper;
use crate::host::Assumption;
use crate::ir::{ExitReason, Field, IntOp, Op, Value};
use crate::types::Kinds;

pub fn emit_member(graph: &mut Graph, call: &Call, index: u16) -> Option<Value> {
    Some(graph.emit_load(Field::Member(index), call.receiver))
}

pub fn emit_to_a(graph: &mut Graph, call: &Call) -> Option<Value> {
    // The method calls `super`, which calls `each`.
    let own = graph.assume_method(call.class.class, Intrinsic::RangeToA)?;
    let inherited = graph.host.find_super(own.entry).filter(|it| it.intrinsic() == Some(Intrinsic::EnumerableToA))?;
    graph.assume(Assumption::Method(inherited.found));
    let (first, limit) = guard_fixnum_ends(graph, call.receiver);
    let count = graph.emit(Op::IntOp(IntOp::Sub), &[limit, first]);
    graph.guard_within(count, 0, MAX_NEW_ARRAY);
    Some(graph.emit_array_helper(Helper::ArrayCounting, &[first, count]))
}

pub fn emit_cover(graph: &mut Graph, call: &Call) -> Option<Value> {
    if graph.predict_argument(call, 0) != Kinds::FIXNUM {
        return None;
    }
    let value = graph.guard_fixnum_argument(call, 0)?;
    let (first, limit) = guard_fixnum_ends(graph, call.receiver);
    let last = graph.emit_int_op(IntOp::Sub, limit, 1);
    Some(emit_is_between(graph, value, first, last))
}

/// Guards that `range` is of fixnums, and returns the first of them and the one after the last.
pub fn guard_fixnum_ends(graph: &mut Graph, range: Value) -> (Value, Value) {
    let ends = [0, 1].map(|part| graph.emit_load(Field::RangePart(part), range));
    for end in ends {
        let is_fixnum = graph.emit_has_kind(end, Kinds::FIXNUM);
        graph.guard_or_fallback(is_fixnum, ExitReason::Uncommon);
    }
    (graph.unbox_int(ends[0]), graph.emit_range_limit(range))
}
