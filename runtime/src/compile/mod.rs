//! A compile: `build` on Ruby's thread, `compiler` on the thread of `queue`, and `install` on Ruby's thread again.

mod build;
pub mod compiler;
mod install;
mod queue;
