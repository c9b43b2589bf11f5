//! Methods that all objects and classes have.

use crate::method_cache;
use crate::method_names::HasMethodName;
use tancho_cruby::*;
use tancho_hir::dispatch::EntryTraits;
use tancho_hir::intrinsics::Intrinsic;
use tancho_hir::{Id, Object};

pub extern "C" fn get_class(object: Object) -> Object {
    if object.class().is_singleton_class() { rb_obj_class(object) } else { object.class() }
}

pub extern "C" fn try_dup(object: Object) -> Object {
    match object.heap_type() {
        _ if has_fields(object) || object.has_finalizer() => Object::UNDEF,
        T_ARRAY => rb_ary_resurrect(object),
        _ if RHash::cast(object).may_compare_keys_on_copy() => Object::UNDEF,
        _ => rb_hash_dup(object),
    }
}

pub extern "C" fn try_dup_object(context: Context, object: Object) -> Object {
    let is_builtin =
        |method: Intrinsic| method_cache::resolve(object.class(), method.id()).traits.contains(EntryTraits::IS_BUILTIN);
    let is_plain = object.heap_type() == T_OBJECT
        && !object.class().is_singleton_class()
        && is_builtin(Intrinsic::KernelInitializeDup)
        && is_builtin(Intrinsic::KernelInitializeCopy);
    is_plain.then(|| try_copy_object(context, object)).flatten().unwrap_or(Object::UNDEF)
}

pub extern "C" fn find_ivar_name(symbol: Object) -> u64 {
    find_name_id(symbol).filter(|name| rb_is_instance_id(*name) != 0).map_or(0, |name| name.0)
}

pub extern "C" fn has_builtin_new(receiver: Object, name: Id) -> Object {
    Object::boolean(has_inline_new(receiver, method_cache::find(receiver, name)))
}

pub extern "C" fn allocate(context: Context, call: CallData) -> Object {
    let (frame, argc) = (context.frame(), call.info().argc());
    let object = allocate_for_new(frame, call.info(), || method_cache::find(frame.peek(argc), call.info().name()));
    frame.set_operand(argc, object);
    frame.set_operand(argc + 1, object);
    object
}
