//! What the self-hosted builtins of Comparable and the `step` methods need of their operands.

use super::Conversion;
use crate::frontend::MAX_COUNTER;
use crate::frontend::{Call, Graph};
use crate::host::WellKnown;
use crate::types::Kinds;

/// The limits of `between?` and `clamp` are compared with each other too, and the builtin has no profile of its own to
/// find their `<=>` by.
pub fn guard_limit_classes(graph: &mut Graph, call: &mut Call) -> Option<()> {
    for (operand, limit) in (call.first_operand..).zip(&mut call.arguments.positional) {
        let [class] = graph.list_candidates(*limit, operand)[..] else { return None };
        if class.kinds == Kinds::NIL {
            return None;
        }
        *limit = graph.guard_class(*limit, class);
    }
    Some(())
}

/// Guards that the last argument of `step` is positive.
pub fn guard_stride(graph: &mut Graph, call: &mut Call) -> Option<()> {
    let stride = graph.unbox_int(*call.arguments.positional.last()?);
    graph.guard_within(stride, 1, MAX_COUNTER);
    Some(())
}

/// `Range#step` also tests whether the first value converts to a String.
pub fn guard_range_stride(graph: &mut Graph, call: &mut Call) -> Option<()> {
    graph
        .lacks_conversion(graph.well_known(WellKnown::Integer), Conversion::String)
        .then(|| guard_stride(graph, call))?
}
