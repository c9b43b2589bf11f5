//! Turns bytecode into HIR, specializing it from profiles and inlining in the same walk, so that each call sees the
//! types, constants and blocks that reach it.
//!
//! | Layer | Job | May use |
//! |---|---|---|
//! | `graph` | SSA construction, guards, virtual objects, checkpoint and rollback | The [`Host`](host::Host) |
//! | `translate`, `call` | Runs bytecode abstractly | All of `graph`, the policy and the intrinsics |
//! | `call::inline_policy` | Decides what is worth inlining | Only the numbers that it is given |
//! | [`crate::intrinsics`] | Code for library methods | The methods of `graph` that compute values |

pub mod bytecode;
mod call;
mod graph;
pub mod host;
mod names;
mod translate;

use crate::ir::Function;
use crate::object::Object;
use bytecode::Pc;
pub use call::{Call, LAMBDA_TRAIT, MAX_INLINED_SIZE};
pub use graph::{ClassCandidate, Graph};
use host::Host;

/// Self-hosted builtins count in fixnums of at most this size, which leaves room to step past the last one.
pub const MAX_COUNTER: i64 = 1 << 59;

/// A longer Array is left to the VM, which can raise if there is no room for it.
pub const MAX_NEW_ARRAY: i64 = 1 << 24;

/// What to compile.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    /// The method or block.
    pub iseq: Object,
    /// To enter a frame that is already running: the pc, and the depth of the operand stack there.
    pub loop_entry: Option<(Pc, usize)>,
    /// Whether such code returns the frame's result, and does not leave its last instruction to the interpreter.
    pub returns: bool,
    /// The block that the running frame was given, if the code is to serve that one alone.
    pub running_block: Option<Object>,
    /// The method entry that it was last called through, which says what `super` is likely to reach.
    pub method: Option<Object>,
    /// Whether to take the fallback, rather than a side exit, for all that the profile does not cover.
    pub no_speculation: bool,
    /// Whether an earlier version has run so often that more inlining is worth its cost.
    pub is_hot: bool,
    /// Whether to inline without regard to size.
    pub inline_everything: bool,
    /// Whether to build each loop only once, for `TANCHO_DISABLE`.
    pub no_loop_peeling: bool,
    /// For testing: whether to put an exit that is taken at random before each instruction.
    pub random_exits: bool,
    /// Whether to gather the names that dumps show.
    pub with_names: bool,
}

/// The number of parameters that compiled code takes in registers. The others arrive in their slots.
pub const REGISTER_PARAMETERS: usize = 2;

/// The name of [`Request::no_loop_peeling`] in `TANCHO_DISABLE`.
pub const LOOP_PEELING_NAME: &str = "peel_loops";

/// Builds the HIR for a method or block.
pub fn build(host: &dyn Host, request: Request) -> Function {
    let mut function = translate::translate(host, request);
    function.could_inline_more &= !function.enters_loop;
    function.references = names::references(&function);
    if request.with_names {
        function.names = names::gather(host, &function);
    }
    function
}
