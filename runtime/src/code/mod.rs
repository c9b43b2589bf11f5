//! Machine code, the memory that holds it, and what the runtime keeps with each compiled function.

pub mod arena;
pub mod cells;
pub mod machine_code;
pub mod unit;
mod unwind;
