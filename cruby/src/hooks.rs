//! What CRuby tells a JIT, and the functions of CRuby that Tancho replaces.

use crate::*;
use tancho_hir::{Id, Object};

/// The events that a JIT must handle. Each version's `hooks.rs` says which function reports which.
#[allow(missing_docs, reason = "each is named after its event")]
pub trait Hooks {
    /// The type of an iseq's payload.
    type Payload;

    fn on_first_call(iseq: Iseq);
    /// Returns the `jit_entry` of `iseq`, or its [`ExceptionEntry`].
    fn on_call_threshold(iseq: Iseq, is_for_exception: bool) -> u64;
    fn on_profiled_instruction(context: Context);
    /// `classes` and `index` are those of [`operator`].
    fn on_operator_redefined(classes: i32, index: i32);
    fn on_method_invalidated(entry: Object);
    fn on_constant_changed(name: Id);
    fn on_env_escaped(iseq: Iseq);
    /// An instance of `class` has gained a singleton class. See [`track_singleton_classes`].
    fn on_singleton_class_created(class: Object);
    fn on_tracing_enabled();
    fn on_allocation_tracing_enabled();
    fn on_ractor_spawn();
    fn on_payload_marked(payload: &Self::Payload);
    fn on_iseq_freed(iseq: Iseq);
    fn on_roots_marked();
    fn on_class_freed(class: Object);
    /// All live objects are marked, and none has been freed or moved.
    fn on_marking_finished();
    /// Must do [`set_allocator`].
    fn define_allocator(class: Object, allocator: u64);
    /// `Kernel#__method__`
    fn get_method_name() -> Object;
    /// `Kernel#__callee__`
    fn get_callee_name() -> Object;
}

/// A function of CRuby, and the address of the function that is to run instead.
#[derive(Clone, Copy)]
pub struct Replacement {
    /// The name of the function.
    pub symbol: &'static str,
    pub(crate) address: usize,
}

impl Replacement {
    pub(crate) fn new(symbol: &'static str, function: *const ()) -> Self {
        Self { symbol, address: function as usize }
    }
}

/// Declares `$symbols`, and a function `$list` that returns the replacement of each for the hooks `H`.
macro_rules! detours {
    ($symbols:ident, $list:ident; $($symbol:ident($($name:tt: $type:ty),*) $(-> $result:ty)? $body:block)*) => {
        pub(crate) const $symbols: &[&str] = &[$(stringify!($symbol)),*];

        #[allow(clippy::extra_unused_type_parameters, reason = "some replacements do nothing")]
        pub(crate) fn $list<H: Hooks>() -> Vec<Replacement> {
            $(extern "C" fn $symbol<H: Hooks>($($name: $type),*) $(-> $result)? $body)*
            vec![$(Replacement::new(stringify!($symbol), $symbol::<H> as *const ())),*]
        }
    };
}

pub(crate) use detours;

/// The replacements that must all be installed for `H` to be called.
pub fn list_hooks<H: Hooks>() -> impl Iterator<Item = Replacement> {
    list_common_hooks::<H>().into_iter().chain(list_version_hooks::<H>())
}

pub(crate) fn list_replaced_symbols() -> impl Iterator<Item = &'static str> {
    [COMMON_HOOK_SYMBOLS, VERSION_HOOK_SYMBOLS, OPTIONAL_SYMBOLS].into_iter().flatten().copied()
}
