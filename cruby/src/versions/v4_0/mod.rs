//! What is particular to CRuby 4.0.

mod functions;
mod gc;
mod hooks;
mod iseq;
mod layout;
mod objects;

pub(crate) use functions::*;
pub use gc::*;
pub(crate) use hooks::*;
pub use iseq::*;
pub(crate) use layout::*;
pub use objects::*;

/// The major and minor version.
pub const RUBY_VERSION: [i32; 2] = [4, 0];
