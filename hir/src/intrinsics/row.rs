//! The columns of the registry.

use super::Intrinsic;
use crate::bytecode::YieldKind;
use crate::effects::Effects;
use crate::frontend::{Call, Graph};
use crate::helper::Helper;
use crate::host::WellKnown;
use crate::ir::Value;
use crate::types::Kinds;

/// Emits a call and returns its result, or returns `None` to have the method called as usual in the current state.
pub type EmitFunction = fn(&mut Graph, &Call) -> Option<Value>;
/// Guards what a self-hosted builtin needs of its operands, or returns `None` if they are unlikely to suit it.
pub type GuardFunction = fn(&mut Graph, &mut Call) -> Option<()>;

/// A method, or several that behave alike for all arguments.
pub struct Row {
    /// The classes or modules that define it, each followed by `#`, or by `.` for a singleton method.
    pub owners: &'static [&'static str],
    /// Its original names. An alias needs no entry.
    pub names: &'static [&'static str],
    /// Ways to compile a call, which are tried in order. With none, the row only describes the method.
    pub overloads: &'static [Overload],
    /// The receivers that its inline code, helpers and leaf functions accept.
    pub receiver_kinds: Kinds,
    /// What it returns when it is called as usual.
    pub returns: Kinds,
    /// What the interpreter records at its calls, besides classes.
    pub profile: Option<ValueProfile>,
    /// Whether its inline code is the same for receivers of every class.
    pub ignores_class: bool,
    /// If an operator instruction runs it with no frame, where a backtrace could tell: for which class of receiver, and
    /// for which class of argument if that matters.
    pub frameless_operator: Option<(WellKnown, Option<WellKnown>)>,
    /// The Ruby version from which its self-hosted builtin is unused, because CRuby's own Ruby source is inlined.
    pub written_in_ruby_since: Option<&'static str>,
    /// Ruby for a receiver, for the test that is generated from the row.
    pub example_receiver: &'static str,
}

impl Row {
    pub(super) const DEFAULT: Self = Self {
        owners: &[],
        names: &[],
        overloads: &[],
        receiver_kinds: Kinds::ANY,
        returns: Kinds::ANY,
        profile: None,
        ignores_class: false,
        frameless_operator: None,
        written_in_ruby_since: None,
        example_receiver: "",
    };
}

/// What [`ProfiledType::value_profile`](crate::host::ProfiledType::value_profile) holds at a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueProfile {
    /// The iseq of the receiver, if that is a Proc.
    ProcIseq,
    /// The first argument, if that is a Symbol.
    MethodName,
    /// The encoding index of the receiver, if that is a String.
    Encoding,
}

/// Whether a call has a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum BlockPolicy {
    Absent,
    Required,
    Any,
}

/// One way to compile a call.
#[derive(Clone, Copy)]
pub struct Overload {
    /// The number of positional arguments, or `None` for any arguments.
    pub arity: Option<usize>,
    /// Whether the call has a block.
    pub block: BlockPolicy,
    /// The other methods that must be builtin, each of a well-known class or else of the receiver's.
    pub assumes: &'static [(Option<WellKnown>, Intrinsic)],
    /// What a call becomes.
    pub implementation: Implementation,
    /// Ruby for the generated test: what follows the method's name, or a whole expression after `=> `.
    pub example: &'static str,
}

/// What a call becomes.
#[derive(Clone, Copy)]
pub enum Implementation {
    /// The instructions that a function emits.
    Inline(EmitFunction),
    /// A call of `helper` with the receiver and the arguments. The helper's row has the result type and the effects.
    /// It returns undef to fall back, and an Array or String that it always returns must have exactly that class.
    #[allow(missing_docs)]
    Helper { helper: Helper, parameters: &'static [Kinds], is_mutating: bool },
    /// A call of the method's own C function with no frame. It neither raises nor runs Ruby for such `parameters`.
    #[allow(missing_docs)]
    Leaf { parameters: &'static [Kinds], returns: Kinds, effects: Effects },
    /// A method of `vm/lib/tancho/self_hosted.rb`, inlined along with the block.
    SelfHosted(SelfHosted),
    /// An Enumerator that yields this, and that is inlined along with the call that follows.
    Enumerator(YieldKind),
    /// Code that depends on the frame or on the bytecode around the call, and so is the translator's.
    Special(SpecialForm),
}

impl Implementation {
    /// Whether it only computes a value from the operands of the call.
    pub(crate) fn is_frameless(self) -> bool {
        matches!(self, Self::Inline(_) | Self::Helper { .. } | Self::Leaf { .. })
    }
}

/// See [`Implementation::Special`].
#[derive(Clone, Copy)]
pub enum SpecialForm {
    /// `block_given?`
    BlockGiven,
    /// A product that the next instructions reduce.
    ReducedProduct,
    /// `public_send`
    PublicSend,
    /// `Method#call`
    CallBound,
    /// `instance_exec`
    InstanceExec,
    /// `instance_eval` with a block
    InstanceEval,
    /// `throw`
    Throw,
    /// `raise`
    Raise,
    /// A match whose `$~` nothing can read, and the code for that.
    UnobservedMatch(EmitFunction),
    /// `Hash#fetch` with a block, and the builtin that yields an absent key.
    FetchWithBlock(SelfHosted),
}

/// A Ruby version of a method that is written in C.
#[derive(Clone, Copy)]
pub struct SelfHosted {
    /// Its name in `vm/lib/tancho/self_hosted.rb`.
    pub name: &'static str,
    /// The builtin to use instead on the Enumerator of `Array#map`.
    pub name_after_map: Option<&'static str>,
    /// Which frames it stands for.
    pub role: SelfHostedRole,
    /// What it takes from each index of its receiver, if its first parameter is for that.
    pub yield_kind: Option<YieldKind>,
    /// Whether its arguments must be fixnums.
    pub counts_with_arguments: bool,
    /// What else it needs of its operands.
    pub guard: Option<GuardFunction>,
}

/// Which frames a self-hosted builtin stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SelfHostedRole {
    /// A method that steps through its receiver.
    Iterator,
    /// A method that steps through a copy of its receiver, which the program cannot reach.
    CopyIterator,
    /// A method of Enumerable, and the `each` that it calls.
    EnumerableMethod,
    /// A method of Enumerator, and the method that made the Enumerator.
    EnumeratorMethod,
    /// `Array.new`, and the `initialize` that it calls.
    ArrayConstructor,
    /// A method that only calls back into Ruby.
    NonIterating,
    /// A method that runs its block once, under an `ensure`.
    Protecting(Cleanup),
}

/// What the `ensure` of a self-hosted builtin does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cleanup {
    /// Lets the receiver, which is a Hash or Set, take new keys again.
    StopIterating,
    /// Unlocks the receiver, which may raise or run Ruby.
    Unlock,
    /// Ends a `catch`.
    ReleaseTag,
}

impl Cleanup {
    /// The index of the local of a `catch` that holds its argument.
    pub const LABEL_INDEX: usize = 0;
    /// The index of that which holds the result of [`Helper::TryClaimTag`].
    pub const CLAIM_INDEX: usize = 1;
}

impl SelfHosted {
    pub(super) const fn new(name: &'static str, role: SelfHostedRole, yield_kind: Option<YieldKind>) -> Self {
        Self { name, name_after_map: None, role, yield_kind, counts_with_arguments: false, guard: None }
    }

    pub(super) const fn counting(self) -> Self {
        Self { counts_with_arguments: true, ..self }
    }

    pub(super) const fn guarded_by(self, guard: GuardFunction) -> Self {
        Self { guard: Some(guard), ..self }
    }

    pub(super) const fn after_map(self, name: &'static str) -> Self {
        Self { name_after_map: Some(name), ..self }
    }

    pub(crate) fn guard_operands(self, graph: &mut Graph, call: &mut Call) -> Option<()> {
        self.guard.map_or(Some(()), |guard| guard(graph, call))
    }
}

impl Overload {
    pub(super) const fn new(arity: usize, example: &'static str, implementation: Implementation) -> Self {
        Self { arity: Some(arity), block: BlockPolicy::Absent, assumes: &[], implementation, example }
    }

    pub(super) const fn with_any_arguments(self) -> Self {
        Self { arity: None, ..self }
    }

    pub(super) const fn with_block(self, block: BlockPolicy) -> Self {
        Self { block, ..self }
    }

    pub(super) const fn assuming(self, assumes: &'static [(Option<WellKnown>, Intrinsic)]) -> Self {
        Self { assumes, ..self }
    }

    /// Whether all of [`Self::assumes`] hold for `call`. The code then relies on them.
    pub(crate) fn assume_dependencies(&self, graph: &mut Graph, call: &Call) -> bool {
        self.assumes.iter().all(|(class, expected)| {
            let class = class.map_or(call.class.class, |class| graph.well_known(class));
            graph.assume_builtin(class, *expected)
        })
    }
}

pub(super) const fn inline(arity: usize, example: &'static str, emit: EmitFunction) -> Overload {
    Overload::new(arity, example, Implementation::Inline(emit))
}

pub(super) const fn helper(parameters: &'static [Kinds], example: &'static str, helper: Helper) -> Overload {
    Overload::new(parameters.len(), example, Implementation::Helper { helper, parameters, is_mutating: false })
}

/// A helper that takes no arguments and changes the receiver, which is first guarded not to be frozen.
pub(super) const fn mutating_helper(helper: Helper) -> Overload {
    Overload::new(0, "", Implementation::Helper { helper, parameters: &[], is_mutating: true })
}

pub(super) const fn leaf(
    parameters: &'static [Kinds],
    example: &'static str,
    returns: Kinds,
    effects: Effects,
) -> Overload {
    Overload::new(parameters.len(), example, Implementation::Leaf { parameters, returns, effects })
}

pub(super) const fn special(arity: usize, example: &'static str, form: SpecialForm) -> Overload {
    Overload::new(arity, example, Implementation::Special(form))
}

pub(super) const fn self_hosted(arity: usize, example: &'static str, builtin: SelfHosted) -> Overload {
    Overload::new(arity, example, Implementation::SelfHosted(builtin)).with_block(BlockPolicy::Required)
}

pub(super) const fn enumerator(arity: usize, example: &'static str, yield_kind: YieldKind) -> Overload {
    Overload::new(arity, example, Implementation::Enumerator(yield_kind))
}
