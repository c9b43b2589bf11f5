//! The functions that Tancho replaces in CRuby 4.1 alone.

use crate::raw::write;
use crate::*;
use tancho_hir::{Id, Object};

detours! {
    VERSION_HOOK_SYMBOLS, list_version_hooks;
    rb_zjit_iseq_gen_entry_point(iseq: Iseq, _: Context, is_for_exception: bool) -> u64 {
        H::on_call_threshold(iseq, is_for_exception)
    }
    rb_zjit_constant_state_changed(name: Id, _: Object) { H::on_constant_changed(name) }
    rb_zjit_invalidate_single_ractor() { H::on_ractor_spawn() }
    rb_zjit_invalidate_newobj_hook() { H::on_allocation_tracing_enabled() }
    // With an entry hook, the originals would use the state of ZJIT, which was never set up.
    rb_zjit_invalidate_root_box() {}
    rb_zjit_iseq_cref_rebound() {}
    rb_zjit_mark_all_executable() {}
    rb_zjit_mark_all_writable() {}
}

pub(crate) fn start_counting_calls() {
    // SAFETY: the variable is a `bool`.
    unsafe { write(rb_zjit_compiling_p(), 0, true) }
}
