//! Narrows a wrong result to the fewest compiled methods, and to the optimizations that it depends on.

use anyhow::{Result, ensure};
use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::time::Duration;
use tancho_hir::LOOP_PEELING_NAME;
use tancho_hir::intrinsics::{Intrinsic, OVERRIDE_NAMES};
use xtask::{Profile, TestRunner, dumps, optional_passes};

#[derive(clap::Args)]
pub struct Arguments {
    /// How many seconds a run may take before it counts as hung
    #[arg(long, default_value_t = 60)]
    timeout: u64,
    /// A program that always prints the same in the interpreter. It is run with the caller's TANCHO_* options
    file: PathBuf,
    /// The program's own arguments
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

pub fn run(profile: Profile, Arguments { timeout, file, arguments }: Arguments) -> Result<()> {
    ensure!(file.is_file(), "{} is not a file", file.display());
    let runner = TestRunner::prepare(profile, Duration::from_secs(timeout))?;
    let interpret = || runner.interpret(|ruby| ruby.arg(&file).args(&arguments));
    let expected = interpret()?;
    ensure!(expected.status.is_some(), "the interpreter did not finish in {timeout} s; raise --timeout");
    ensure!(expected == interpret()?, "the program's output varies in the interpreter too");

    let is_wrong = |options: &[(&str, &OsStr)]| -> Result<bool> {
        let inherited = std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("TANCHO_"));
        let outcome = runner.compile(|ruby| {
            ruby.envs(inherited).env("TANCHO_SYNC", "1").envs(options.iter().copied()).arg(&file).args(&arguments)
        })?;
        Ok(outcome.output != expected || outcome.compile_errors.is_some())
    };
    let directory = tempfile::tempdir()?;
    let dumping = [("TANCHO_DUMP", "hir".as_ref()), ("TANCHO_DUMP_DIR", directory.path().as_os_str())];
    ensure!(is_wrong(&dumping)?, "Tancho agrees with the interpreter; try a lower TANCHO_CALL_THRESHOLD");
    let compiled: BTreeSet<_> =
        dumps(directory.path())?.iter().map(|dump| filter_for(&dump.title).to_owned()).collect();
    ensure!(!compiled.is_empty(), "the result is wrong before anything is compiled");

    let is_wrong_with = |methods: &[String]| {
        eprintln!("Trying {} of {} methods", methods.len(), compiled.len());
        is_wrong(&[("TANCHO_ONLY", methods.join(",").as_ref())])
    };
    let all: Vec<_> = compiled.iter().cloned().collect();
    let methods = minimize(all, is_wrong_with)?;
    ensure!(is_wrong_with(&methods)?, "the error is in a compile that never finished; see TANCHO_STATS=1");
    let only = methods.join(",");
    println!("Wrong with TANCHO_SYNC=1 TANCHO_ONLY='{only}'");

    let is_correct_without = |names: &[String]| {
        Ok(!is_wrong(&[("TANCHO_ONLY", only.as_ref()), ("TANCHO_DISABLE", names.join(",").as_ref())])?)
    };
    let mut causes = Vec::new();
    for name in optional_passes().into_iter().chain([LOOP_PEELING_NAME]).chain(OVERRIDE_NAMES.iter().copied()) {
        if is_correct_without(&[name.into()])? {
            causes.push(name.to_owned());
        }
    }
    let intrinsics: Vec<_> = Intrinsic::ALL.iter().map(|intrinsic| intrinsic.full_name()).collect();
    if is_correct_without(&intrinsics)? {
        causes.push(minimize(intrinsics, is_correct_without)?.join(","));
    }
    for cause in &causes {
        println!("Correct with TANCHO_DISABLE='{cause}'");
    }
    if causes.is_empty() {
        println!("Wrong with any one optimization off: suspect specialization, frames, lowering or the runtime");
    }
    Ok(())
}

/// `TANCHO_ONLY` goes by the line where an iseq starts, but the title of a loop entry has the loop's.
fn filter_for(title: &str) -> &str {
    title.strip_suffix(" (loop)").map_or(title, |location| location.trim_end_matches(|c: char| c.is_ascii_digit()))
}

/// Drops ever smaller runs of `items` while the rest still pass `fails`, so that it also finds errors that take
/// several.
fn minimize<T: Clone>(mut items: Vec<T>, fails: impl Fn(&[T]) -> Result<bool>) -> Result<Vec<T>> {
    let mut run = items.len();
    while run > 1 {
        run = run.div_ceil(2);
        let mut start = 0;
        while start < items.len() {
            let rest = [&items[..start], &items[items.len().min(start + run)..]].concat();
            if !rest.is_empty() && fails(&rest)? {
                items = rest;
            } else {
                start += run;
            }
        }
    }
    Ok(items)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_only_what_the_failure_needs() {
        for needed in [&[0][..], &[36], &[3, 30], &[7, 8, 9]] {
            let fails = |items: &[u32]| Ok(needed.iter().all(|item| items.contains(item)));
            assert_eq!(minimize((0..37).collect(), fails).unwrap(), needed);
        }
    }

    #[test]
    fn a_loop_is_selected_without_its_line() {
        assert_eq!(filter_for("f a.rb:12"), "f a.rb:12");
        assert_eq!(filter_for("<main> a.rb:12 (loop)"), "<main> a.rb:");
    }
}
