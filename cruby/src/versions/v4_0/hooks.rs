//! The functions that Tancho replaces in CRuby 4.0 alone.

use crate::*;
use tancho_hir::Id;

detours! {
    VERSION_HOOK_SYMBOLS, list_version_hooks;
    rb_zjit_iseq_gen_entry_point(iseq: Iseq, is_for_exception: bool) -> u64 {
        H::on_call_threshold(iseq, is_for_exception)
    }
    rb_zjit_constant_state_changed(name: Id) { H::on_constant_changed(name) }
    rb_zjit_before_ractor_spawn() { H::on_ractor_spawn() }
    // The original only frees the deleted keys of Ractor-local storage, and nothing deletes one.
    rb_ractor_finish_marking() { H::on_marking_finished() }
    // The original only sets fields of the GC that are never read.
    rb_objspace_set_event_hook(events: u32) {
        if events & event::NEW_OBJECT != 0 {
            H::on_allocation_tracing_enabled();
        }
    }
}

/// The VM counts calls whenever there is an entry hook.
pub(crate) fn start_counting_calls() {}
