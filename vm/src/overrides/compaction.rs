//! Tracks `GC.auto_compact`, under which any allocation may move objects.

use crate::state::{SHARED, is_running, jit};
use std::sync::atomic::Ordering;
use tancho_cruby::*;
use tancho_hir::Object;

/// Wraps `GC.auto_compact=`. If the program has redefined that, any GC has to be expected to compact.
pub fn wrap_setter() {
    let setter = rb_callable_method_entry_or_negative(rb_mGC.class(), intern("auto_compact="));
    let is_wrapped = setter.replace_c_function(cfunc::set_auto_compact(), set_auto_compact);
    SHARED.compacts_automatically.store(!is_wrapped || gc_get_auto_compact(rb_mGC).is_truthy(), Ordering::Relaxed);
}

extern "C" fn set_auto_compact(module: Object, value: Object) -> Object {
    // The flag is never cleared, since a compacting GC may still be in progress when the setting is.
    if is_running() && value.is_truthy() && !SHARED.compacts_automatically.swap(true, Ordering::Relaxed) {
        jit().invalidate_all("automatic compaction was enabled");
    }
    gc_set_auto_compact(module, value)
}
