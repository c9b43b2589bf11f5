//! Runs one suite once.

use super::installation::{Installation, copy_directory, find_lib_directories};
use super::report::Report;
use anyhow::Result;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use tempfile::TempDir;
use xtask::{Counters, Outcome, TestRunner, root};

/// Variables that make the suites load coverage tools or reporters, or change their options.
const REMOVED_VARIABLES: &[&str] = &["CI", "BUILDKITE", "COVERAGE", "SPEC_OPTS", "DATABASE_URL"];
const VARIABLES: &[(&str, &str)] = &[
    ("LC_ALL", "C.UTF-8"),
    ("TZ", "UTC"),
    // Tancho compiles nothing while coverage is on.
    ("NO_COVERAGE", "1"),
    // Parallel tests have no repeatable order, and Rails would run them in child processes, over a socket.
    ("MT_CPU", "1"),
    ("PARALLEL_WORKERS", "1"),
];

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub seed: u16,
    /// `None` for the interpreter.
    pub threshold: Option<u32>,
    pub stress: &'a str,
}

pub struct Run<'a> {
    pub settings: Settings<'a>,
    pub report: Report,
    pub outcome: Outcome,
    pub duration: Duration,
}

pub fn run_suite<'a>(installation: &Installation, runner: &TestRunner, settings: Settings<'a>) -> Result<Run<'a>> {
    // Suites write to their source tree, and do not clean up after a crash.
    // The prefix has no dot, which kramdown would replace in the test names that contain a path.
    let temporary_directory = TempDir::with_prefix("tancho")?;
    let directory = temporary_directory.path();
    copy_directory(&installation.source_directory, &directory.join("source"))?;
    fs::create_dir(directory.join("home"))?;
    fs::create_dir(directory.join("tmp"))?;

    let start = Instant::now();
    let outcome = match settings.threshold {
        None => Outcome {
            output: runner.interpret(|command| configure_command(command, installation, directory, settings.seed))?,
            counters: Counters::new(),
            compile_errors: None,
        },
        Some(threshold) => runner.compile(|command| {
            configure_command(command, installation, directory, settings.seed)
                .env("TANCHO", "1")
                .env("TANCHO_CALL_THRESHOLD", threshold.to_string())
                .env("TANCHO_STRESS", settings.stress)
                .env("TANCHO_SEED", settings.seed.to_string())
        })?,
    };
    let duration = start.elapsed();
    // There is no report if Ruby ends before the runner starts.
    let report = Report::parse(&String::from_utf8_lossy(&fs::read(directory.join("report")).unwrap_or_default()));
    Ok(Run { settings, report, outcome, duration })
}

fn configure_command<'a>(
    command: &'a mut Command,
    installation: &Installation,
    directory: &Path,
    seed: u16,
) -> &'a mut Command {
    let library = installation.library;
    let source_directory = directory.join("source");
    let working_directory = source_directory.join(library.directory);
    let mut load_path = Vec::from(["lib", "test", "spec"].map(|name| working_directory.join(name)));
    if !library.directory.is_empty() {
        load_path.extend(find_lib_directories(&source_directory));
    }
    for path in load_path.iter().chain(&installation.load_path) {
        command.arg("-I").arg(path);
    }

    command.arg(root().join("xtask/libraries/run_suite.rb")).args(library.files);
    command.args(["--framework", library.framework.get_name(), "--seed", &seed.to_string()]);
    command.arg("--report").arg(directory.join("report"));
    command.args(library.excluded_files.iter().map(|(glob, _)| format!("--exclude-files={glob}")));
    command.args(library.excluded_tests.iter().map(|(regexp, _)| format!("--exclude-tests={regexp}")));

    for name in REMOVED_VARIABLES {
        command.env_remove(name);
    }
    command.envs(VARIABLES.iter().chain(library.environment).copied());
    command.env("HOME", directory.join("home")).env("TMPDIR", directory.join("tmp")).current_dir(working_directory)
}
