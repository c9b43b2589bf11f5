//! Constants and global variables.

use tancho_cruby::*;
use tancho_hir::Object;

pub extern "C" fn get_constant(context: Context, cache: ConstantCache) -> Object {
    rb_vm_opt_getconstant_path(context, context.frame(), cache)
}

pub extern "C" fn get_cref(env: Env) -> u64 {
    env.cref()
}

pub extern "C" fn try_get_global(entry: GlobalEntry) -> Object {
    entry.unhooked_variable().map_or(Object::UNDEF, GlobalVariable::value)
}

pub extern "C" fn try_set_global(entry: GlobalEntry, value: Object) -> Object {
    let Some(variable) = entry.unhooked_variable() else { return Object::UNDEF };
    variable.set_value(value);
    value
}
