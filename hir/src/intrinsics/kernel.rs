//! Methods of every object, and of Module, Symbol, nil, true and false.

use super::Intrinsic;
use crate::dispatch::{EntryTraits, Query, Selector};
use crate::frontend::{Call, ClassCandidate, Graph};
use crate::helper::Helper;
use crate::host::{Assumption, MethodBody, Visibility, WellKnown};
use crate::ir::{ExitReason, Field, Op, Repr, Value};
use crate::object::Object;
use crate::types::{Kinds, Type};

/// The classes whose instances are exactly the values of some kinds.
const CLASSES_BY_KIND: [(WellKnown, Kinds); 7] = [
    (WellKnown::Integer, Kinds::INTEGER),
    (WellKnown::Float, Kinds::FLOAT),
    (WellKnown::Symbol, Kinds::SYMBOL),
    (WellKnown::String, Kinds::STRING),
    (WellKnown::Array, Kinds::ARRAY),
    (WellKnown::Hash, Kinds::HASH),
    (WellKnown::NilClass, Kinds::NIL),
];

fn emit_negation(graph: &mut Graph, value: Value) -> Value {
    let is_falsy = graph.emit_has_kind(value, Kinds::FALSY);
    graph.box_bool(is_falsy)
}

pub fn emit_not(graph: &mut Graph, call: &Call) -> Option<Value> {
    Some(emit_negation(graph, call.receiver))
}

pub fn emit_same(graph: &mut Graph, call: &Call) -> Option<Value> {
    let is_same = graph.emit(Op::Same, &[call.argument(0), call.receiver]);
    Some(graph.box_bool(is_same))
}

pub fn emit_not_equal(graph: &mut Graph, call: &Call) -> Option<Value> {
    use Intrinsic::*;
    let equal = graph.host.find_method(call.class.class, graph.host.intern(BasicObjectEqual.name()))?;
    // An alias could make `==` a method that returns early, whose result this would not negate.
    let known = [
        BasicObjectEqual,
        ModuleEqual,
        SymbolEqual,
        IntegerEqual,
        FloatEqual,
        StringEqual,
        ArrayEqual,
        StructEqual,
        DataEqual,
    ];
    equal.intrinsic().filter(|intrinsic| known.contains(intrinsic))?;
    let result = super::emit_frameless(graph, call, equal)?;
    graph.assume(Assumption::Method(equal.found));
    Some(emit_negation(graph, result))
}

pub fn emit_class(graph: &mut Graph, call: &Call) -> Option<Value> {
    let class = call.class.class;
    let is_real = class.is_heap() && !graph.host.is_singleton(class);
    Some(if is_real { graph.const_object(class) } else { graph.emit_helper(Helper::ClassOf, &[call.receiver]) })
}

pub fn emit_dup(graph: &mut Graph, call: &Call) -> Option<Value> {
    let class = call.class.class;
    let collections =
        [(WellKnown::Array, Intrinsic::ArrayInitializeCopy), (WellKnown::Hash, Intrinsic::HashInitializeCopy)];
    let (_, initialize_copy) = collections.into_iter().find(|(known, _)| graph.well_known(*known) == class)?;
    if !graph.assume_builtin(class, Intrinsic::KernelInitializeDup) || !graph.assume_builtin(class, initialize_copy) {
        return None;
    }
    let ty = graph.instance_type(call.class.kinds, class);
    graph.assume_allocator(class);
    let copy = graph.emit_try_helper(Helper::TryDup, &[call.receiver]);
    Some(graph.refine_type(copy, ty.union(Type::of(Kinds::UNDEF))))
}

pub fn emit_object_dup(graph: &mut Graph, call: &Call) -> Option<Value> {
    let is_likely = graph.predict_kinds(call.receiver, 0) == Kinds::OBJECT && !graph.has_failed(ExitReason::Uncommon);
    let context = graph.constant(Op::Context);
    is_likely.then(|| graph.emit_try_helper(Helper::TryDupObject, &[context, call.receiver]))
}

/// The ID that the first argument of `call` stands for. It guards that this names an instance variable.
fn guard_ivar_name(graph: &mut Graph, call: &Call) -> Option<Value> {
    let symbol = graph.guard_argument(call, 0, Kinds::SYMBOL)?;
    let name = graph.emit_helper(Helper::IvarName, &[symbol]);
    let is_invalid = graph.emit_equals(name, 0);
    let is_valid = graph.emit_not(is_invalid);
    graph.guard_or_fallback(is_valid, ExitReason::Uncommon);
    Some(name)
}

/// The instance variable that `call` names, and whether it is set.
fn emit_named_ivar(graph: &mut Graph, call: &Call) -> Option<(Value, Value)> {
    let name = guard_ivar_name(graph, call)?;
    let value = graph.emit_helper(Helper::GetIvar, &[call.receiver, name]);
    Some((value, graph.emit_has_kind(value, Kinds::ANY)))
}

pub fn emit_ivar_get(graph: &mut Graph, call: &Call) -> Option<Value> {
    let ((value, is_set), nil) = (emit_named_ivar(graph, call)?, graph.const_object(Object::NIL));
    Some(graph.emit(Op::Select(Repr::Object), &[is_set, value, nil]))
}

pub fn emit_has_ivar(graph: &mut Graph, call: &Call) -> Option<Value> {
    emit_named_ivar(graph, call).map(|(_, is_set)| graph.box_bool(is_set))
}

pub fn emit_ivar_set(graph: &mut Graph, call: &Call) -> Option<Value> {
    let name =
        graph.predict_kinds(call.receiver, 0).contains(Kinds::OBJECT).then(|| guard_ivar_name(graph, call))??;
    graph.emit_try_helper(Helper::TrySetIvar, &[call.receiver, name, call.argument(1)]);
    Some(call.argument(1))
}

pub fn emit_is_frozen(graph: &mut Graph, call: &Call) -> Option<Value> {
    if !Kinds::HEAP.contains(call.class.kinds) {
        return None;
    }
    let (flags, frozen) = (graph.emit_load(Field::Flags, call.receiver), graph.flags.frozen.into());
    let is_frozen = graph.emit_has_bits(flags, frozen, frozen);
    Some(graph.box_bool(is_frozen))
}

pub fn emit_instance_of(graph: &mut Graph, call: &Call) -> Option<Value> {
    let args = [graph.guard_argument(call, 0, Kinds::MODULE)?, emit_class(graph, call)?];
    let is_same = graph.emit(Op::Same, &args);
    Some(graph.box_bool(is_same))
}

pub fn emit_respond_to(graph: &mut Graph, call: &Call) -> Option<Value> {
    let includes_private =
        call.arguments.positional.get(1).map_or(Some(Object::FALSE), |flag| graph.as_object(*flag))?.is_truthy();
    let name = graph.as_object(call.argument(0)).filter(|name| name.is_static_symbol());
    let Some(method) = name.and_then(|name| graph.host.find_method(call.class.class, graph.host.symbol_name(name)))
    else {
        return emit_cached_respond_to(graph, call, includes_private);
    };
    let responds = match method.body {
        MethodBody::Other => return None,
        MethodBody::Missing => false,
        _ => includes_private || method.visibility == Visibility::Public,
    };
    if !responds && !graph.assume_builtin(call.class.class, Intrinsic::KernelRespondToMissing) {
        return None;
    }
    graph.assume(Assumption::Method(method.found));
    Some(graph.const_object(Object::boolean(responds)))
}

/// `respond_to?` of a class or a name that is not known.
fn emit_cached_respond_to(graph: &mut Graph, call: &Call, includes_private: bool) -> Option<Value> {
    let selector = graph.emit_name_selector(Selector::new(Query::Find, 0), call)?;
    let entry = graph.emit_probe(call.receiver, selector);
    let expected = if includes_private { EntryTraits::RESPONDS_PRIVATELY } else { EntryTraits::RESPONDS };
    let (responds, result) = (graph.emit_has_traits(entry, expected), graph.const_object(Object::TRUE));
    graph.return_if(responds, call.operand_count(), result);
    let mut is_decided = graph.emit_has_traits(entry, EntryTraits::IS_RESOLVED);
    if !graph.assume_builtin(call.class.class, Intrinsic::KernelRespondToMissing) {
        let hook = graph.emit_find_method(call.receiver, graph.host.intern(Intrinsic::KernelRespondToMissing.name()));
        let is_builtin = graph.emit_has_traits(hook, EntryTraits::IS_BUILTIN);
        is_decided = graph.emit_and(is_decided, is_builtin);
    }
    graph.guard_or_fallback(is_decided, ExitReason::Uncommon);
    Some(graph.const_object(Object::FALSE))
}

pub fn emit_is_a(graph: &mut Graph, call: &Call) -> Option<Value> {
    let module = graph.guard_argument(call, 0, Kinds::MODULE)?;
    let known = graph.as_object(module).and_then(|module| graph.host.is_kind_of(call.class.class, module));
    Some(match known {
        Some(is_instance) => graph.const_object(Object::boolean(is_instance)),
        None => emit_class_test(graph, call, call.receiver, module, Vec::new()),
    })
}

pub fn emit_module_case_equal(graph: &mut Graph, call: &Call) -> Option<Value> {
    let (value, module) = (call.argument(0), call.receiver);
    let candidates = graph.list_candidates(value, call.first_operand);
    Some(emit_class_test(graph, call, value, module, candidates))
}

/// Whether `value` is an instance of `module`. Each of `candidates` returns early, so that a branch on the result
/// folds.
fn emit_class_test(
    graph: &mut Graph,
    call: &Call,
    value: Value,
    module: Value,
    candidates: Vec<ClassCandidate>,
) -> Value {
    let Some(known_module) = graph.as_object(module) else {
        return graph.emit_helper(Helper::KindOf, &[value, module]);
    };
    if let Some((_, kinds)) = CLASSES_BY_KIND.into_iter().find(|(class, _)| graph.well_known(*class) == known_module) {
        let has_kind = graph.emit_has_kind(value, kinds);
        return graph.box_bool(has_kind);
    }
    let decide = |candidate: ClassCandidate| Some((candidate, graph.host.is_kind_of(candidate.class, known_module)?));
    let mut results: Vec<_> = candidates.into_iter().filter_map(decide).collect();
    results.sort_by_key(|(_, is_instance)| !is_instance);
    if results.is_empty()
        && let Some(template) = graph.host.instance_template(known_module)
    {
        results.push((ClassCandidate { class: template.class, kinds: template.kind }, true));
    }
    for (candidate, is_instance) in results {
        let result = graph.const_object(Object::boolean(is_instance));
        graph.return_if_class(value, candidate, call.operand_count(), result);
    }
    graph.emit_helper(Helper::KindOf, &[value, module])
}
