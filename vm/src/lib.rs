//! Embeds Tancho in a stock CRuby, through the hooks that CRuby has for ZJIT.
//!
//! - CRuby's memory is only accessed through the handles of `tancho_cruby`.
//! - All mutable state is in [`state`], and belongs to the thread that holds the VM lock of the one Ractor. Tancho
//!   stops when a second starts.
//! - CRuby raises by `longjmp`, so no value with a destructor is alive across a call that may run Ruby.
//! - The modules form no import cycle, which `tests/layering.rs` checks.
// Given a filter, `cargo test` builds this crate as an executable, which cannot link without Ruby.
#![cfg(not(test))]
#![deny(unsafe_code)]

mod allocator;
mod api;
mod attach;
mod builtin;
mod decode;
mod describe;
mod dispatch;
mod dispatch_cache;
mod embedding;
mod entry;
mod escape;
mod gc;
mod helpers;
mod hooks;
mod host;
mod ivar_cache;
mod linking;
mod method_cache;
mod method_names;
mod overrides;
mod payload;
mod profiler;
mod return_targets;
mod self_hosted;
mod state;
mod summation;
mod target;
