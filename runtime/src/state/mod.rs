//! All mutable state of the runtime, but for the compile queue.

pub mod memory;
pub mod ractor_local;
pub mod shared;
