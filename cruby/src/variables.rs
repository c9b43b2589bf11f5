//! The VM's global variables.

use crate::raw::{read, write};
use crate::*;
use tancho_hir::Object;
use tancho_hir::bytecode::Operator;

macro_rules! variables {
    ($($(#[$doc:meta])* $visibility:vis $name:ident: $type:ty = $address:ident;)*) => {$(
        $(#[$doc])*
        #[inline]
        $visibility fn $name() -> $type {
            // SAFETY: the variable has this type.
            unsafe { read($address(), 0) }
        }
    )*};
}

variables! {
    /// Whether YJIT is on.
    pub is_yjit_enabled: bool = rb_yjit_enabled_p;
    /// The trace events that some hook listens to.
    pub get_enabled_events: u32 = ruby_vm_event_flags;
    /// `$VERBOSE`
    pub get_verbosity: Object = rb_ruby_verbose_ptr;
    /// `$;`
    pub get_field_separator: Object = rb_fs;
    /// `$,`
    pub get_output_field_separator: Object = rb_output_fs;
    /// The object that stands for a block parameter which is not a Proc yet.
    pub get_block_proxy: Object = rb_block_param_proxy;
    /// The frozen Array that an anonymous rest parameter gets for no arguments.
    pub get_empty_array: Object = rb_cArray_empty_frozen;
    /// `RubyVM::FrozenCore`
    pub get_frozen_core: Object = rb_mRubyVMFrozenCore;
    pub(crate) get_backtrace_class: Object = rb_cBacktrace;
    pub(crate) get_default_regexp_timeout_ns: Option<std::num::NonZeroU64> = rb_reg_match_time_limit;
    pub(crate) get_main_ractor: u64 = ruby_single_main_ractor;
    pub(crate) get_shape_list: u64 = rb_shape_tree;
    pub(crate) get_global_table: u64 = rb_global_tbl;
    pub(crate) get_class_variable_version: u64 = ruby_vm_global_cvar_state;
    get_entry_hook: u64 = rb_zjit_entry;
}

/// The address of the word that [`get_enabled_events`] reads.
pub fn get_enabled_events_address() -> u64 {
    ruby_vm_event_flags()
}

/// Whether a hook listens to events that compiled code and self-hosted builtins do not fire.
#[inline]
pub fn is_tracing() -> bool {
    get_enabled_events() & event::UNFIRED != 0
}

/// Whether `operator` has not been redefined for any of its classes.
#[inline]
pub fn is_builtin(operator: Operator) -> bool {
    // SAFETY: the variable is an array with an element for each operator.
    unsafe { read::<u16>(ruby_vm_redefined_flag(), 2 * i32::from(operator.index)) & operator.classes == 0 }
}

/// Whether ZJIT, or anything else that uses its hooks, is on.
pub fn has_entry_hook() -> bool {
    get_entry_hook() != 0
}

impl<P> PayloadSlot<P> {
    /// Sets the function that the interpreter calls for a new frame of an iseq, after [`Self::enable_entry`].
    #[inline]
    pub fn set_entry_hook(self, hook: Option<extern "C" fn(Context, ControlFrame, &P) -> Object>) {
        // SAFETY: the variable is a function pointer, to which the VM passes the `jit_entry` that `enable_entry` set.
        unsafe { write(rb_zjit_entry(), 0, hook) }
    }
}

/// Has [`Hooks::on_first_call`] run on the first call of an iseq, and [`Hooks::on_call_threshold`] on call `count`.
pub fn set_call_threshold(count: u32) {
    // SAFETY: both variables have this type.
    unsafe {
        write(rb_zjit_profile_threshold(), 0, CallCount::from(1_u32));
        write(rb_zjit_call_threshold(), 0, CallCount::from(count));
    }
    start_counting_calls();
}

/// The addresses of the C functions by which methods are recognized.
pub mod cfunc {
    use super::*;

    /// `BasicObject#==`
    #[inline]
    pub fn object_equal() -> u64 {
        rb_obj_equal()
    }

    /// `Module#===`
    #[inline]
    pub fn module_case_equal() -> u64 {
        rb_mod_eqq()
    }

    /// `Kernel#hash`
    pub fn identity_hash() -> u64 {
        get_identity_hash_function()
    }

    /// The `new` of a Data class.
    pub fn data_new() -> u64 {
        rb_data_s_new()
    }

    /// `GC.auto_compact=`
    pub fn set_auto_compact() -> u64 {
        get_auto_compact_setter()
    }
}
