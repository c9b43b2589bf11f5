//! Finds the row of the registry for a method entry.

use crate::describe::describe_method;
use crate::method_cache;
use crate::method_names::HasMethodName;
use crate::state::{MonitorFunctions, SHARED, jit};
use tancho_cruby::*;
use tancho_hir::intrinsics::{Builtin, Intrinsic};

/// Returns `None` unless `method` is one of CRuby's own.
pub fn identify(method: MethodEntry) -> Option<Builtin> {
    let is_internal = || method.iseq().is_some_and(Iseq::is_internal);
    let is_matcher = || method.method_type() == method_type::C && is_known_matcher(method);
    // Each Data class gets a `new` of its own.
    let full_name = if method.has_c_function(cfunc::data_new()) {
        Intrinsic::DataNew.full_name()
    } else if !method.is_negative() && is_monitor_method(method) {
        Intrinsic::MonitorSynchronize.full_name()
    } else if !method.is_negative() && (method.is_basic() || is_internal() || is_matcher()) {
        describe_method(method)
    } else {
        return None;
    };
    let builtin = Builtin::resolve(&full_name);
    let is_disabled = builtin.intrinsic.is_some_and(|intrinsic| jit().options.disabled_intrinsics.contains(intrinsic));
    Some(Builtin { is_disabled, ..builtin })
}

/// Whether `method` is one of StringScanner's that take a pattern, in a version that behaves as expected.
fn is_known_matcher(method: MethodEntry) -> bool {
    let mut matchers = Intrinsic::ALL.iter().filter(|intrinsic| intrinsic.row().owners == ["StringScanner#"]);
    matchers.any(|matcher| matcher.id() == method.original_name())
        && method.owner().heap_type() == T_CLASS
        && rb_mod_name(method.owner()).text() == "StringScanner"
        && Scanner::check_layout(method, method_cache::find_in) == Some(true)
}

/// Whether `synchronize` is the method of Monitor that comes with Ruby, and its other functions have been found.
fn is_monitor_method(synchronize: MethodEntry) -> bool {
    let class = synchronize.owner();
    let find_function = |name| {
        let method = method_cache::find_in(class, name);
        method.find_native_function().filter(|_| method.owner() == class && method.original_name() == name)
    };
    let find_functions =
        || Some(MonitorFunctions { try_enter: find_function(id!("try_enter"))?, exit: find_function(id!("exit"))? });
    synchronize.original_name() == id!("synchronize")
        && synchronize.find_native_function().is_some()
        && class.heap_type() == T_CLASS
        && ["Monitor", "Thread::Monitor"].contains(&rb_mod_name(class).text().as_str())
        && find_functions().map(|functions| SHARED.monitor_functions.get_or_init(|| functions)).is_some()
}
