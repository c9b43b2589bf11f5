//! What the `cargo xtask` commands and the tests share: building Tancho, finding a Ruby, and running programs in it.

mod build;
mod process;
mod ruby;
mod runner;

pub use build::{Profile, build, cargo, root, ruby_files};
pub use process::{Output, capture, run};
pub use ruby::{RUBY_VERSIONS, Ruby, get_cache_directory};
pub use runner::{Counters, Dump, Outcome, Probe, TestRunner, dumps, optional_passes};
