//! Runs the suites in CRuby's source tree with Tancho off and on, and compares them test by test.

mod exclusions;

use crate::jobs::JobArguments;
use crate::results::{self, Results};
use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};
use xtask::{Outcome, Probe, Profile, TestRunner, capture, ruby_files};

#[derive(clap::Args)]
pub struct Arguments {
    /// The source tree of the Ruby under test
    dir: PathBuf,
    /// The files or directories in it to run
    #[arg(default_values = ["spec/ruby/language", "spec/ruby/core", "bootstraptest", "test/ruby"])]
    paths: Vec<PathBuf>,
    /// The call on which a method is compiled, or several with commas between them
    #[arg(long, default_value = "2", value_delimiter = ',')]
    threshold: Vec<u32>,
    /// A value for TANCHO_STRESS
    #[arg(long, default_value = "")]
    stress: String,
    /// How many seconds one file or directory of specs may take
    #[arg(long, default_value_t = 900)]
    timeout: u64,
    #[command(flatten)]
    jobs: JobArguments,
}

#[derive(Clone, Copy, PartialEq)]
enum Runner {
    Mspec,
    Bootstrap,
    TestUnit,
}

/// Files that run in one process.
struct Batch {
    name: String,
    runner: Runner,
    files: Vec<PathBuf>,
    filters: Vec<String>,
}

pub fn run(profile: Profile, mut arguments: Arguments) -> Result<()> {
    ensure!(arguments.dir.join("bootstraptest").is_dir(), "{} is not CRuby's source tree", arguments.dir.display());
    arguments.dir = arguments.dir.canonicalize()?;
    let mut batches = Vec::new();
    for path in &arguments.paths {
        collect_batches(&arguments.dir, &arguments.dir.join(path), &mut batches)?;
    }
    ensure!(!batches.is_empty(), "there are no tests to run there");
    let runner = arguments.jobs.prepare_runner(profile, arguments.timeout)?;
    let compiled_total = AtomicU64::new(0);
    let difference_count = arguments.jobs.sum_in_parallel(batches.iter(), |batch| {
        let baseline = execute(batch, &runner, &arguments, None)?;
        let mut difference_count = 0;
        for &threshold in &arguments.threshold {
            let (results, outcome) = execute(batch, &runner, &arguments, Some(threshold))?;
            let count = outcome.counters.get("compiled_iseq_count").copied().unwrap_or(0);
            compiled_total.fetch_add(count, Ordering::Relaxed);
            // The lines of one run stay together.
            let _stdout = std::io::stdout().lock();
            println!("{}: {} tests, {count} functions compiled at threshold {threshold}", batch.name, baseline.0.len());
            // The smallest files call nothing twice.
            if count == 0 && threshold == 1 && !baseline.0.is_empty() {
                println!("  nothing was compiled");
                difference_count += 1;
            }
            difference_count += compare(&baseline, &results, outcome);
        }
        Ok(difference_count)
    })?;
    ensure!(compiled_total.into_inner() > 0, "nothing was compiled");
    ensure!(difference_count == 0, "differences from the interpreter: {difference_count}");
    println!("No differences from the interpreter");
    Ok(())
}

fn collect_batches(tree: &Path, path: &Path, batches: &mut Vec<Batch>) -> Result<()> {
    ensure!(path.exists(), "{} does not exist", path.display());
    let relative = |path: &Path| path.strip_prefix(tree).unwrap_or(path).display().to_string();
    let runner = [("spec/ruby", Runner::Mspec), ("bootstraptest", Runner::Bootstrap), ("test", Runner::TestUnit)]
        .into_iter()
        .find_map(|(directory, runner)| path.starts_with(tree.join(directory)).then_some(runner))
        .with_context(|| format!("{} is not in spec/ruby, bootstraptest or test", path.display()))?;

    let mut files = Vec::new();
    for file in if path.is_dir() { ruby_files(path)? } else { vec![path.to_owned()] } {
        let name = relative(&file);
        if !name.ends_with("_spec.rb") && !name.contains("/test_") {
            continue;
        }
        let source = String::from_utf8_lossy(&std::fs::read(&file)?).into_owned();
        match exclusions::find_exclusions(&name, &source, runner == Runner::TestUnit) {
            Err(reason) => println!("{name}: excluded, as it {reason}"),
            Ok(tests) if runner == Runner::Mspec && tests.is_empty() => files.push(file),
            Ok(tests) => {
                tests.iter().for_each(|(test, reason)| println!("{name}: {test} is excluded, as it {reason}"));
                let filters = tests.iter().map(|(test, _)| format!("--name=!/\\b{test}$/")).collect();
                batches.push(Batch { name, runner, files: vec![file], filters });
            }
        }
    }
    if !files.is_empty() {
        batches.push(Batch { name: relative(path), runner, files, filters: Vec::new() });
    }
    let directories: BTreeSet<_> = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    directories
        .iter()
        .filter(|directory| directory.is_dir())
        .try_for_each(|directory| collect_batches(tree, directory, batches))
}

/// Prints the differences in one batch, and returns how many there are.
fn compare((expected, baseline): &(Results, Outcome), actual: &Results, outcome: Outcome) -> usize {
    let mut differences = results::differences(expected, actual);
    if outcome.output.status != baseline.output.status && differences.is_empty() {
        differences.push(format!("the runner ended differently:\n{}", outcome.output));
    }
    differences.extend(outcome.compile_errors);
    differences.iter().for_each(|difference| println!("  {difference}"));
    if expected.is_empty() && !baseline.output.succeeded() {
        println!("  does not run in the interpreter: {}", baseline.output.stderr.lines().next().unwrap_or_default());
    }
    differences.len()
}

/// Tancho is loaded even when no threshold turns it on, because some tests list the loaded features.
fn execute(
    batch: &Batch,
    runner: &TestRunner,
    arguments: &Arguments,
    threshold: Option<u32>,
) -> Result<(Results, Outcome)> {
    let probe = Probe::new()?;
    let mut command = command(batch, runner, &arguments.dir);
    probe.provide(&mut command, &runner.library)?;
    command
        .env("TANCHO", if threshold.is_some() { "1" } else { "0" })
        .env("TANCHO_SYNC", "1")
        .env("TANCHO_STRESS", &arguments.stress);
    command.envs(threshold.map(|threshold| ("TANCHO_CALL_THRESHOLD", threshold.to_string())));
    let output = capture(&mut command, runner.timeout)?;
    let results = match batch.runner {
        Runner::Mspec => results::parse_mspec(&output.stdout),
        Runner::Bootstrap => results::parse_bootstraptest(&output.stderr),
        Runner::TestUnit => results::parse_test_unit(&output.stdout),
    };
    Ok((results, probe.outcome(output)?))
}

fn command(batch: &Batch, runner: &TestRunner, tree: &Path) -> Command {
    let mut command = runner.ruby.command();
    let (ruby, options) = (runner.ruby.path.display(), Probe::OPTIONS.join(" "));
    command.current_dir(tree);
    match batch.runner {
        Runner::Mspec => command.current_dir(tree.join("spec/ruby")).env("RUBYOPT", options).args([
            "../mspec/bin/mspec",
            "--target",
            &ruby.to_string(),
            "--format",
            "specdoc",
        ]),
        Runner::Bootstrap => command.args(["bootstraptest/runner.rb", "-v", &format!("--ruby={ruby} {options}")]),
        Runner::TestUnit => command.env("RUBYOPT", options).args(["test/runner.rb", "-v", "--show-skip", "--seed=1"]),
    };
    command.args(&batch.filters).args(&batch.files);
    command
}
