//! Typed access to the running CRuby. No other crate has one of its symbols, offsets or flag values.
//!
//! - A handle is a pointer that the VM gave out. It is only used while the VM keeps its target alive: during a hook or
//!   helper, or while the GC is disabled. Every `unsafe` block here relies on that.
//! - No reference into Ruby's heap leaves this crate, because any allocation can move or free the buffer of an Array,
//!   String or Hash. Accessors and iterators return copies, and find the buffer again for each one.
//! - [`resolve_symbols`] and [`check_layouts`] must succeed before anything else is used.
//! - Many functions raise by `longjmp`, so no value with a destructor may be alive across one that can run Ruby.
#![allow(clippy::bad_bit_mask, clippy::unnecessary_min_or_max, reason = "a constant that a version lacks is zero")]

mod detour;
mod errors;
mod handles;
mod hooks;
mod layout_check;
mod lock;
mod raw;
mod symbols;
pub mod templates;
mod variables;
mod versions;

pub use detour::{CodeWriter, Detour};
pub use errors::*;
pub use handles::*;
pub use hooks::*;
pub use layout_check::{ProbeObjects, check_layouts};
pub use lock::VmLocked;
pub use symbols::{Symbols, resolve_symbols};
pub use variables::*;
pub use versions::*;
