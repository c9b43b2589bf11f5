//! Runs the test suites of real libraries in the interpreter and under Tancho, and compares them test by test.

mod comparison;
mod debian;
mod execution;
mod installation;
mod report;
mod table;

use crate::jobs::JobArguments;
use anyhow::{Context, Result, ensure};
use execution::{Run, Settings};
use installation::Installation;
use std::fmt::Write;
use std::fs;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use table::{LIBRARIES, Library};
use xtask::{Profile, TestRunner, root};

#[derive(clap::Args)]
pub struct Arguments {
    /// The libraries to test [default: all]
    #[arg(value_parser = clap::builder::PossibleValuesParser::new(LIBRARIES.iter().map(|library| library.name)))]
    names: Vec<String>,
    /// Values for TANCHO_CALL_THRESHOLD, separated by commas
    #[arg(long, default_value = "2,30,500", value_delimiter = ',')]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000_000))]
    threshold: Vec<u32>,
    /// Seeds for the test order and TANCHO_SEED: numbers or ranges such as 1-10, separated by commas
    #[arg(long, default_value = "1", value_delimiter = ',', value_parser = parse_seed_range)]
    seed: Vec<RangeInclusive<u16>>,
    /// Values for TANCHO_STRESS, separated by commas
    #[arg(long, value_delimiter = ',', value_parser = ["exits", "invalidate", "inline"])]
    stress: Vec<String>,
    #[command(flatten)]
    jobs: JobArguments,
    /// The timeout for one run of one suite, in seconds
    #[arg(long, default_value_t = 600)]
    timeout: u64,
    /// Print the libraries and their exclusions, and run nothing
    #[arg(long)]
    list: bool,
}

fn parse_seed_range(text: &str) -> Result<RangeInclusive<u16>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let (first, last) = (first.parse()?, last.parse()?);
    ensure!(first <= last, "the range from {first} to {last} is empty");
    Ok(first..=last)
}

pub fn run(profile: Profile, arguments: Arguments) -> Result<()> {
    let is_selected = |name| arguments.names.is_empty() || arguments.names.iter().any(|selected| selected == name);
    let libraries: Vec<_> = LIBRARIES.iter().filter(|library| is_selected(library.name)).collect();
    if arguments.list {
        libraries.into_iter().for_each(print_exclusions);
        return Ok(());
    }
    let runner = arguments.jobs.prepare_runner(profile, arguments.timeout)?;
    let installations = installation::install_libraries(&libraries, &runner.ruby)?;
    let seeds = || arguments.seed.iter().cloned().flatten();
    let jobs = installations.iter().flat_map(|installed| seeds().map(move |seed| (installed, seed)));
    println!("{}", comparison::HEADER);
    let failure_count = arguments
        .jobs
        .sum_in_parallel(jobs, |(installed, seed)| compare_library(installed, seed, &runner, &arguments))?;
    ensure!(failure_count == 0, "runs that failed: {failure_count}");
    println!("No differences from the interpreter");
    Ok(())
}

fn print_exclusions(library: &Library) {
    println!("{}: {} of {}", library.name, library.files.join(" "), library.source_package);
    for (pattern, reason) in library.excluded_files.iter().chain(library.excluded_tests) {
        println!("  excludes {pattern}: {reason}");
    }
}

/// Prints a row for the interpreter and for each threshold. Returns the number of runs that failed.
fn compare_library(
    installation: &Installation,
    seed: u16,
    runner: &TestRunner,
    arguments: &Arguments,
) -> Result<usize> {
    let (name, stress) = (installation.library.name, arguments.stress.join(","));
    let (mut text, mut failure_count) = (String::new(), 0);
    let mut record_run = |run: &Run, problems: &[String]| -> Result<()> {
        writeln!(text, "{}", comparison::format_row(name, run, problems.len()))?;
        let log_path = write_log(name, run)?;
        if !problems.is_empty() {
            failure_count += 1;
            text += &comparison::format_problems(problems);
            writeln!(text, "    output: {}", log_path.display())?;
            writeln!(text, "    repeat: {}", format_command(name, run.settings, arguments))?;
        }
        Ok(())
    };

    let settings = Settings { seed, threshold: None, stress: &stress };
    let baseline = execution::run_suite(installation, runner, settings)?;
    let baseline_problems = comparison::check_baseline(&baseline);
    record_run(&baseline, &baseline_problems)?;
    if baseline_problems.is_empty() {
        for &threshold in &arguments.threshold {
            let run = execution::run_suite(installation, runner, Settings { threshold: Some(threshold), ..settings })?;
            record_run(&run, &comparison::compare_runs(&baseline, &run))?;
        }
    }
    print!("{text}");
    Ok(failure_count)
}

fn write_log(name: &str, run: &Run) -> Result<PathBuf> {
    let Settings { seed, threshold, .. } = run.settings;
    let mode = threshold.map_or("interpreter".into(), |threshold| format!("threshold-{threshold}"));
    let directory = root().join("target/libraries");
    let path = directory.join(format!("{name}-seed-{seed}-{mode}.log"));
    fs::create_dir_all(directory)
        .and_then(|()| fs::write(&path, format!("{}\n", run.outcome.output)))
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}

fn format_command(name: &str, settings: Settings, arguments: &Arguments) -> String {
    let options = [
        settings.threshold.map(|threshold| format!(" --threshold {threshold}")),
        (!settings.stress.is_empty()).then(|| format!(" --stress {}", settings.stress)),
        arguments.jobs.lib.as_ref().map(|directory| format!(" --lib {}", directory.display())),
    ];
    format!("cargo xtask libraries {name} --seed {}{}", settings.seed, String::from_iter(options.into_iter().flatten()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_seeds_and_ranges() {
        assert_eq!(parse_seed_range("7").unwrap(), 7..=7);
        assert_eq!(parse_seed_range("1-10").unwrap(), 1..=10);
        for text in ["", "10-1", "1-", "-1", "a", "65536"] {
            assert!(parse_seed_range(text).is_err(), "{text}");
        }
    }
}
