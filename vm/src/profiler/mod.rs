//! Profiling in the interpreter.

mod observe;
mod operands;
mod switching;

pub use observe::observe;
pub use operands::sample;
pub use switching::{restore_profiling, start_profiling, start_sampling};
