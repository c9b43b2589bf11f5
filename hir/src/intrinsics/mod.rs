//! Code for CRuby's own methods. [`registry`] has a row for each, and the other files have the functions that rows
//! name.
//!
//! A method is identified by its owner and original name, so aliases and redefinitions need no thought here.

mod array;
mod enumerable;
mod exception;
mod hash;
mod kernel;
mod keys;
mod math;
mod numeric;
mod random;
mod range;
mod records;
mod regexp;
mod registry;
mod row;
mod set;
mod string;

use crate::host::{Method, MethodBody};
use crate::ir::{Op, Value};
use crate::types::{Kinds, Type};
use rustc_hash::FxHashMap;

use crate::frontend::{Call, Graph};
pub(crate) use exception::choose_exception_helper;
pub(crate) use hash::{emit_hash_lookup, return_if_key_exists};
pub use regexp::scan_mode;
pub use registry::Intrinsic;
pub use row::{
    BlockPolicy, Cleanup, Implementation, Overload, Row, SelfHosted, SelfHostedRole, SpecialForm, ValueProfile,
};
use std::sync::LazyLock;

/// The functions and methods of CRuby that are replaced only for speed, as `TANCHO_DISABLE` names them.
pub const OVERRIDE_NAMES: &[&str] = &[
    "rb_yield",
    "rb_ec_yield",
    "rb_yield_values2",
    "rb_funcallv",
    "rb_funcallv_public",
    "rb_ec_backtrace_object",
    "rb_check_funcall",
    "rb_obj_call_init_kw",
    "rb_float_cmp",
    "Array#<=>",
    "regexps",
];

/// One of CRuby's own methods.
#[derive(Clone, Copy, Debug)]
pub struct Builtin {
    /// Its row, if it has one.
    pub intrinsic: Option<Intrinsic>,
    /// Which of that row's names it has. Empty if it has no row.
    pub name: &'static str,
    /// Whether every object, or every module, has it.
    pub is_universal: bool,
    /// Whether `TANCHO_DISABLE` has it called as usual. Other rows may still rely on it.
    pub is_disabled: bool,
}

/// A method that CRuby calls to convert an argument implicitly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Conversion {
    Array,
    Hash,
    Integer,
    Regexp,
    String,
}

impl Conversion {
    /// The name of each, in the order of the variants.
    pub const NAMES: [&str; 5] = ["to_ary", "to_hash", "to_int", "to_regexp", "to_str"];
    /// The methods that `rb_check_funcall` consults when it finds no such method.
    pub const HOOKS: [Intrinsic; 3] =
        [Intrinsic::KernelRespondTo, Intrinsic::KernelRespondToMissing, Intrinsic::BasicObjectMethodMissing];
}

impl Builtin {
    /// The builtin whose owner and original name are `full_name`, such as `Integer#+` or `Math.sqrt`.
    pub fn resolve(full_name: &str) -> Self {
        static BY_NAME: LazyLock<FxHashMap<String, (Intrinsic, &str)>> = LazyLock::new(|| {
            let list_entries = |intrinsic: Intrinsic| {
                intrinsic.list_names().map(move |(owner, name)| ([owner, name].concat(), (intrinsic, name)))
            };
            Intrinsic::ALL.iter().copied().flat_map(list_entries).collect()
        });
        let (intrinsic, name) = BY_NAME.get(full_name).copied().unzip();
        let is_universal = registry::UNIVERSAL_OWNERS.iter().any(|owner| full_name.starts_with(owner));
        Self { intrinsic, name: name.unwrap_or_default(), is_universal, is_disabled: false }
    }

    /// Its row, unless it is disabled.
    pub fn enabled_intrinsic(self) -> Option<Intrinsic> {
        self.intrinsic.filter(|_| !self.is_disabled)
    }
}

impl Intrinsic {
    /// The first of its method names.
    pub fn name(self) -> &'static str {
        self.row().names[0]
    }

    /// The first of its full names, such as `Array#size`.
    pub fn full_name(self) -> String {
        [self.row().owners[0], self.name()].concat()
    }

    /// Each pair of an owner, with its `#` or `.`, and a method name.
    pub fn list_names(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.row().owners.iter().flat_map(move |owner| self.row().names.iter().map(|name| (*owner, *name)))
    }

    /// The overloads for a call, in order. `argument_count` is `None` if the call has a splat or keywords.
    pub fn list_overloads(
        self,
        argument_count: Option<usize>,
        block: BlockPolicy,
    ) -> impl Iterator<Item = &'static Overload> {
        self.row().overloads.iter().filter(move |overload| {
            (overload.arity.is_none() || overload.arity == argument_count)
                && [block, BlockPolicy::Any].contains(&overload.block)
        })
    }

    /// The self-hosted builtin for a call with `argument_count` arguments and a block.
    pub fn find_self_hosted(self, argument_count: usize) -> Option<SelfHosted> {
        self.list_overloads(Some(argument_count), BlockPolicy::Required).find_map(|overload| {
            match overload.implementation {
                Implementation::SelfHosted(builtin) => Some(builtin),
                _ => None,
            }
        })
    }
}

/// A set of intrinsics.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct IntrinsicSet([u64; Intrinsic::ALL.len().div_ceil(64)]);

impl IntrinsicSet {
    /// Whether `intrinsic` is in the set.
    pub fn contains(&self, intrinsic: Intrinsic) -> bool {
        self.0[intrinsic as usize / 64] >> (intrinsic as usize % 64) & 1 != 0
    }
}

impl FromIterator<Intrinsic> for IntrinsicSet {
    fn from_iter<T: IntoIterator<Item = Intrinsic>>(intrinsics: T) -> Self {
        let mut set = Self::default();
        for intrinsic in intrinsics {
            set.0[intrinsic as usize / 64] |= 1 << (intrinsic as usize % 64);
        }
        set
    }
}

/// The overloads of `method` that accept the arguments and block of `call`, in order.
pub(crate) fn list_overloads(call: &Call, method: Method) -> impl Iterator<Item = &'static Overload> + use<> {
    let argument_count = call.arguments.as_positional().map(<[_]>::len);
    let block = if call.has_block() { BlockPolicy::Required } else { BlockPolicy::Absent };
    method.enabled_intrinsic().into_iter().flat_map(move |intrinsic| intrinsic.list_overloads(argument_count, block))
}

/// Emits the first overload of `method` that suits `call` and does not depend on the frames around it.
pub(crate) fn emit_frameless(graph: &mut Graph, call: &Call, method: Method) -> Option<Value> {
    list_overloads(call, method).filter(|overload| overload.implementation.is_frameless()).find_map(|overload| {
        overload.assume_dependencies(graph, call).then(|| emit_overload(graph, call, method, overload))?
    })
}

/// Emits a frameless `overload` of `method`, whose dependencies the caller has assumed, and returns the result.
pub(crate) fn emit_overload(graph: &mut Graph, call: &Call, method: Method, overload: &Overload) -> Option<Value> {
    let intrinsic = method.intrinsic().filter(|intrinsic| intrinsic.row().receiver_kinds.contains(call.class.kinds))?;
    match (overload.implementation, method.body) {
        (Implementation::Inline(emit), _) => emit(graph, call),
        (Implementation::Helper { helper, parameters, is_mutating }, _) => {
            let args = guard_arguments(graph, call, parameters)?;
            if is_mutating {
                graph.guard_unfrozen(call.receiver);
            }
            Some(match helper.returns().1.kinds {
                Kinds::ARRAY => graph.emit_array_helper(helper, &args),
                Kinds::STRING => graph.emit_string_helper(helper, &args),
                kinds if kinds.contains(Kinds::UNDEF) => graph.emit_try_helper(helper, &args),
                _ => graph.emit_helper(helper, &args),
            })
        }
        (Implementation::Leaf { parameters, returns, effects }, MethodBody::C { address, arity })
            if usize::try_from(arity) == Ok(parameters.len()) =>
        {
            let args = guard_arguments(graph, call, parameters)?;
            let result = graph.emit(Op::CallAddress(address, effects), &args);
            graph.name_function(address, || intrinsic.full_name());
            Some(graph.refine_type(result, Type::of(returns)))
        }
        _ => None,
    }
}

/// The receiver of `call`, and then its arguments, which it guards to have the kinds in `parameters`.
fn guard_arguments(graph: &mut Graph, call: &Call, parameters: &[Kinds]) -> Option<Vec<Value>> {
    let arguments = parameters.iter().enumerate().map(|(index, kinds)| graph.guard_argument(call, index, *kinds));
    [Some(call.receiver)].into_iter().chain(arguments).collect()
}

/// A method whose result is its receiver.
fn return_receiver(_: &mut Graph, call: &Call) -> Option<Value> {
    Some(call.receiver)
}

/// `size`, from an unboxed `size`.
fn box_size(graph: &mut Graph, size: Value) -> Option<Value> {
    Some(graph.box_int(size))
}

/// `empty?`, from an unboxed `size`.
fn box_is_empty(graph: &mut Graph, size: Value) -> Option<Value> {
    let is_empty = graph.emit_equals(size, 0);
    Some(graph.box_bool(is_empty))
}
