//! The services that generated code calls.

use crate::state::{jit, ractor};
use crate::{dispatch_cache, helpers, ivar_cache, linking};
use tancho_cruby::*;
use tancho_hir::Object;
use tancho_lower::{Services, Target};
use tancho_runtime::{ExitCall, Unit};

pub fn create_target(counts_fallbacks: bool) -> Target {
    let services = Services {
        helper: if counts_fallbacks { helpers::fallbacks::get_address } else { helpers::get_address },
        within_reach: 0..0,
        preserving_call: 0,
        side_exit: side_exit as *const () as u64,
        allocate: allocate_object as *const () as u64,
        protected_call: call_protected as *const () as u64,
        box_float: box_float as *const () as u64,
        write_barrier: run_write_barrier as *const () as u64,
        env_barrier: run_env_barrier as *const () as u64,
        c_method_returned: c_method_returned as *const () as u64,
        dispatch_cache: dispatch_cache::get_address(),
        fill_dispatch_cache: linking::fill_entry as *const () as u64,
        ivar_cache: ivar_cache::get_address(),
        is_stress_exit_due: is_stress_exit_due as *const () as u64,
        is_marking: get_marking_flag_address(),
        size_pools: find_size_pools(),
        trace_events: get_enabled_events_address(),
        unfired_events: event::UNFIRED,
    };
    Target { layout: LAYOUT, services }
}

#[expect(unsafe_code, reason = "it passes a side exit on to the runtime")]
extern "C" fn side_exit(context: u64, frame: u64, env: u64, unit: &Unit, exit: u32, saved: *const u64) -> Object {
    // SAFETY: only generated code has this function's address.
    unsafe { jit().record_exit(&ractor().runtime, ExitCall { context, frame, env, unit, exit, saved }) };
    Object::UNDEF
}

extern "C" fn box_float(bits: u64) -> Object {
    rb_float_new_in_heap(f64::from_bits(bits))
}

extern "C" fn c_method_returned(context: Context, result: Object) -> Object {
    context.fire_c_return(result);
    result
}

extern "C" fn is_stress_exit_due() -> u64 {
    jit().random().is_multiple_of(200).into()
}
