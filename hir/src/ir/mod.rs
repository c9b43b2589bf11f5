//! The intermediate representation, its text form and its verifier.

mod attributes;
pub mod effects;
mod exit_reason;
mod field;
mod frame_state;
mod function;
mod op;
mod parse;
mod print;
mod references;
mod signature;
mod syntax;
#[allow(missing_docs, reason = "the kinds are named after their classes")]
pub mod types;
mod verify;

pub use attributes::{CMethod, Compare, FloatOp, FloatUnary, IntOp};
pub use exit_reason::ExitReason;
pub use field::Field;
pub use frame_state::{Callee, Frame, FrameId, FrameKind, FrameState, Slot, StateId};
pub use function::*;
pub use op::Op;
pub use parse::parse;
pub(crate) use references::{Reference, References};
pub use signature::Properties;
pub use verify::verify;
