//! CRuby's symbols, hooks, flag values and field offsets.
//!
//! `common` has what all supported versions share. The other modules each export the same names, and define the same
//! methods on the handles. An extension is built for one Ruby ABI, so the choice is made at compile time.
#![allow(missing_docs, reason = "items are named after the C declarations that they mirror")]

mod common;
#[cfg(not(feature = "ruby-4-1"))]
mod v4_0;
#[cfg(feature = "ruby-4-1")]
mod v4_1;

pub use common::*;
#[cfg(not(feature = "ruby-4-1"))]
pub use v4_0::*;
#[cfg(feature = "ruby-4-1")]
pub use v4_1::*;
