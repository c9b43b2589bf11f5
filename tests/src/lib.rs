//! Runs Ruby under the `checked` build of Tancho, with the interpreter as the oracle.

mod case;
mod clif;
mod hir;

pub use case::{Case, TestResult, ruby};
pub use clif::compile_for_every_target;
pub use hir::{assert_round_trip, parse_hir};

use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;
use xtask::{Outcome, Output, Profile, TestRunner, capture};

/// Only ends a hang: no test depends on its value.
const TIMEOUT: Duration = Duration::from_secs(120);

/// The Ruby and the build under test.
pub static RUNNER: LazyLock<TestRunner> = LazyLock::new(|| {
    TestRunner::prepare(Profile::Checked, TIMEOUT).expect("Tancho builds, and there is a Ruby for it")
});

/// Asserts that a program which works in the interpreter did the same under Tancho, and that no compile failed.
#[track_caller]
pub fn assert_agreement(interpreter: &Output, tancho: &Outcome) {
    assert!(interpreter.succeeded() && !interpreter.stdout.is_empty(), "the test itself is broken:\n{interpreter}");
    similar_asserts::assert_eq!(interpreter: interpreter.to_string(), tancho: tancho.output.to_string());
    let report = tancho.compile_errors.as_deref().unwrap_or("the process left no counters");
    assert_eq!(tancho.counters.get("compile_error_count"), Some(&0), "{report}");
}

/// Defines `hot(number)`, and calls it well past the default threshold.
pub const HEAT: &str = "def hot(number) = number + 1; (1..999).each(&method(:hot))";

/// Runs `source` in `ruby`, and asserts that it succeeds.
#[track_caller]
pub fn script(ruby: &mut Command, source: &str) -> Output {
    let output = capture(ruby.args(["-e", source]), TIMEOUT).unwrap();
    assert!(output.succeeded(), "{output}");
    output
}

/// A Ruby expression that compiles and requires the C extension `tests/src/NAME.c`.
pub fn load_extension(name: &str) -> String {
    let source = xtask::root().join(format!("tests/src/{name}.c"));
    format!("system('cc', '-shared', '-fPIC', '-o', '{name}.so', {source:?}) && require('./{name}')")
}
