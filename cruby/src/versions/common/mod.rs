//! What CRuby 4.0 and 4.1 have in common.

mod flags;
mod functions;
mod hooks;
mod layout;

pub use flags::*;
pub use functions::*;
pub(crate) use hooks::*;
pub use layout::*;
