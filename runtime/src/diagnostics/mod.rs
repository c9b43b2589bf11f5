//! What Tancho tells its user: counters, dumps and warnings.

pub mod dump;
pub mod stats;

use std::io::Write;

/// Prints one line about a problem that the user can fix. A closed standard error is no reason to stop.
pub fn warn(message: &str) {
    _ = std::io::stderr().write_all(format!("tancho: {message}\n").as_bytes());
}
