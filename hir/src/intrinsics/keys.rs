//! The keys that helpers can find in a Hash or Set without running Ruby.

use super::Intrinsic;
use crate::dispatch::EntryTraits;
use crate::frontend::{Call, Graph};
use crate::helper::{Helper, NO_CODE};
use crate::host::{MethodBody, WellKnown};
use crate::ir::{Field, IntOp, Value};
use crate::object::Object;
use crate::types::Kinds;

/// Keys that the VM hashes and compares without calling a method.
const PRIMITIVE_KEYS: Kinds = Kinds::IMMEDIATE.difference(Kinds::FLONUM).union(Kinds::SYMBOL).union(Kinds::STRING);

/// Keys that are most often hashed by `Kernel#hash`.
const IDENTITY_KEYS: Kinds = Kinds::OBJECT.union(Kinds::MODULE);

/// The hash code to pass to a helper with the first argument of `call`, if the helper is likely to accept that key.
pub fn emit_key_code(graph: &mut Graph, call: &Call) -> Option<Value> {
    if PRIMITIVE_KEYS.contains(graph.predict_argument(call, 0)) {
        return Some(graph.const_int(NO_CODE as i64));
    }
    if (PRIMITIVE_KEYS | IDENTITY_KEYS).contains(graph.predict_argument(call, 0)) {
        return Some(emit_identity_key_code(graph, call.argument(0)));
    }
    let [candidate] = graph.list_candidates(call.argument(0), call.first_operand)[..] else { return None };
    let class = Some(candidate.class).filter(|class| !graph.host.is_singleton(*class))?;
    let hash_function = match candidate.kinds {
        Kinds::ARRAY => assume_hashing(graph, class, Intrinsic::ArrayHash, Intrinsic::ArrayEql)?,
        Kinds::STRUCT => {
            // Their class goes into their hash code.
            assume_hash_function(graph, graph.host.observe(class).class, Intrinsic::KernelHash)?;
            assume_hashing(graph, class, Intrinsic::StructHash, Intrinsic::StructEql)
                .or_else(|| assume_hashing(graph, class, Intrinsic::DataHash, Intrinsic::DataEql))?
        }
        _ => return None,
    };
    if !graph.assume_builtin_of(WellKnown::String, Intrinsic::StringEql) {
        return None;
    }
    let args = [graph.guard_class(call.argument(0), candidate), graph.const_int(hash_function as i64)];
    Some(graph.emit_helper(Helper::CompoundKeyCode, &args))
}

fn emit_identity_key_code(graph: &mut Graph, key: Value) -> Value {
    let entry = graph.emit_find_method(key, graph.host.intern(Intrinsic::KernelHash.name()));
    let traits = graph.emit_load(Field::EntryTraits, entry);
    let has_identity_hash = graph.emit_int_op(IntOp::And, traits, EntryTraits::IS_IDENTITY_HASH.bits().into());
    graph.emit_helper(Helper::IdentityKeyCode, &[key, has_identity_hash])
}

/// The address of the `hash` of `class`, if that and its `eql?` are these builtins.
fn assume_hashing(graph: &mut Graph, class: Object, hash: Intrinsic, eql: Intrinsic) -> Option<u64> {
    assume_hash_function(graph, class, hash).filter(|_| graph.assume_builtin(class, eql))
}

fn assume_hash_function(graph: &mut Graph, class: Object, hash: Intrinsic) -> Option<u64> {
    let method = graph.assume_method(class, hash)?;
    let MethodBody::C { address, .. } = method.body else { return None };
    // The VM would call an alias in a frame.
    (method.found == method.entry).then_some(address)
}
