//! Tancho's high-level IR: decoded Ruby bytecode goes in, optimized SSA comes out.
//!
//! This crate never touches a VM. All that it knows of the running program it asks a [`Host`], and only during
//! [`build()`]. The resulting [`ir::Function`] is self-contained, so [`passes::optimize`] can run on any thread.
#![forbid(unsafe_code)]

pub mod analysis;
pub mod dispatch;
mod frontend;
pub mod helper;
pub mod intrinsics;
pub mod ir;
pub mod object;
pub mod passes;
mod simplify;

pub use frontend::host::Host;
pub use frontend::{
    LAMBDA_TRAIT, LOOP_PEELING_NAME, MAX_COUNTER, MAX_INLINED_SIZE, MAX_NEW_ARRAY, REGISTER_PARAMETERS, Request, build,
};
pub use frontend::{bytecode, host};
pub use ir::{effects, types, verify};
pub use object::{Id, Object};
