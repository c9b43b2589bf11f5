//! The exceptions of `raise`, for classes whose methods compiled code has found to be builtin.

use crate::ivar_cache;
use tancho_cruby::*;
use tancho_hir::{Id, Object};

pub extern "C" fn rethrow(context: Context, thrown: Object) -> Object {
    context.rethrow(thrown)
}

fn store_field(exception: Object, name: Id, value: Object) {
    if ivar_cache::try_set(exception, name, value) == Object::UNDEF {
        rb_ivar_set(exception, name, value);
    }
}

pub extern "C" fn create(context: Context, class: Object, message: Object) -> Object {
    // Another allocator could run Ruby, after which compiled code must not go on.
    let has_own_allocator = !has_allocator_of(class, rb_eRuntimeError);
    let exception = rb_obj_alloc(class);
    store_field(exception, id!("mesg"), message);
    store_field(exception, id!("bt"), Object::NIL);
    if has_own_allocator { rb_exc_raise(exception) } else { set_backtrace(context, exception) }
}

pub extern "C" fn prepare(context: Context, exception: Object) -> Object {
    let has_backtrace = ![Object::NIL, Object::UNDEF].contains(&ivar_cache::get(exception, id!("bt")));
    if has_backtrace || exception.is_frozen() || ivar_cache::get(exception, id!("cause")) != Object::UNDEF {
        rb_exc_raise(exception);
    }
    set_backtrace(context, exception)
}

fn set_backtrace(context: Context, exception: Object) -> Object {
    if !context.can_raise_plainly() {
        rb_exc_raise(exception);
    }
    let backtrace = rb_ec_backtrace_object(context);
    store_field(exception, id!("bt_locations"), backtrace);
    store_field(exception, id!("bt"), backtrace);
    exception
}
