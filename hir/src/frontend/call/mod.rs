//! Calls: finding the method, binding the arguments, and then inlining it or calling it.

mod arguments;
mod blocks;
mod cached;
mod caller_profiles;
mod dispatch;
mod forwarding;
mod inline;
mod inline_policy;
mod intrinsic;
mod keywords;
mod method;
mod procs;
mod reflection;
mod self_hosted;
mod supers;

use crate::bytecode::CallSite;
use crate::frontend::graph::{ClassCandidate, Graph};
use crate::ir::Value;
use crate::types::Kinds;
pub use arguments::{Arguments, BoundArguments};
pub use blocks::{BlockSource, GivenBlock, LAMBDA_TRAIT};
pub use caller_profiles::MixedClasses;
pub use forwarding::Forwarded;
pub use inline::{InlineAttempt, InlineTarget};
pub use inline_policy::MAX_INLINED_SIZE;

/// A call whose receiver's class is known. Its operands are still on the stack.
#[derive(Clone)]
pub struct Call<'a> {
    pub site: &'a CallSite,
    pub receiver: Value,
    pub class: ClassCandidate,
    pub arguments: Arguments,
    pub block: GivenBlock,
    /// The operand number under which the profile has the first argument.
    pub first_operand: usize,
}

impl Call<'_> {
    /// The positional argument at `index`.
    pub fn argument(&self, index: usize) -> Value {
        self.arguments.positional[index]
    }

    /// Whether it passes a block, or may do so.
    pub fn has_block(&self) -> bool {
        self.block.source != BlockSource::None
    }

    /// The number of values that the call takes off the operand stack.
    pub fn operand_count(&self) -> usize {
        self.arguments.operand_count
    }
}

impl Graph<'_> {
    /// The kinds that the argument of `call` at `index` is known to have, or has been observed to.
    pub fn predict_argument(&self, call: &Call, index: usize) -> Kinds {
        self.predict_kinds(call.argument(index), call.first_operand + index)
    }

    /// Guards that the argument at `index` has one of `kinds`, and returns it. Returns `None` if it is unlikely to.
    #[track_caller]
    pub fn guard_argument(&mut self, call: &Call, index: usize, kinds: Kinds) -> Option<Value> {
        if !self.predict_argument(call, index).intersects(kinds) {
            return None;
        }
        self.guard_kind(call.argument(index), kinds);
        Some(call.argument(index))
    }

    /// The same for a fixnum, which it unboxes.
    #[track_caller]
    pub fn guard_fixnum_argument(&mut self, call: &Call, index: usize) -> Option<Value> {
        let fixnum = self.guard_argument(call, index, Kinds::FIXNUM)?;
        Some(self.unbox_int(fixnum))
    }
}
