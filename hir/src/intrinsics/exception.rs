//! `raise`.

use super::{Conversion, Intrinsic};
use crate::frontend::{Call, Graph};
use crate::helper::Helper;
use crate::host::{Stability, WellKnown};
use crate::ir::Value;
use crate::object::Object;
use crate::types::Kinds;

/// The helper that makes the exception for a `call` of `raise`, and its arguments after the context. Returns `None` if
/// `raise` could call a method that is written in Ruby.
pub fn choose_exception_helper(graph: &mut Graph, call: &Call) -> Option<(Helper, Vec<Value>)> {
    let [candidate] = graph.list_candidates(call.argument(0), call.first_operand)[..] else { return None };
    let message = call.arguments.positional.get(1).copied();
    // A single argument that converts to a String is a message.
    if message.is_none()
        && candidate.kinds != Kinds::STRING
        && !graph.lacks_conversion(candidate.class, Conversion::String)
    {
        return None;
    }
    let (class, message) = match (candidate.kinds, graph.host.class_stability(candidate.class), message) {
        (Kinds::STRING, _, None) => (graph.well_known(WellKnown::RuntimeError), call.argument(0)),
        (Kinds::OBJECT, _, None) if assume_plain_exception(graph, candidate.class) => {
            return Some((Helper::PrepareException, vec![graph.guard_class(call.argument(0), candidate)]));
        }
        (Kinds::MODULE, Stability::Singleton(class), _)
            if graph.assume_builtin(candidate.class, Intrinsic::ExceptionNew)
                && graph.has_builtin_hooks(candidate.class) =>
        {
            (class, message.unwrap_or_else(|| graph.const_object(Object::NIL)))
        }
        _ => return None,
    };
    (graph.assume_builtin(class, Intrinsic::ExceptionInitialize) && assume_plain_exception(graph, class)).then(|| {
        graph.guard_class(call.argument(0), candidate);
        (Helper::NewException, vec![graph.const_object(class), message])
    })
}

/// Whether `raise` calls only builtin methods of an instance of `class`.
fn assume_plain_exception(graph: &mut Graph, class: Object) -> bool {
    let methods = [Intrinsic::ExceptionItself, Intrinsic::ExceptionBacktrace, Intrinsic::ExceptionSetBacktrace];
    methods.into_iter().all(|method| graph.assume_builtin(class, method)) && graph.has_builtin_hooks(class)
}
