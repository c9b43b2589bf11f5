//! Compares a run under Tancho with the interpreter's, and formats the result.

use super::execution::Run;
use crate::results::find_differences;

pub const HEADER: &str =
    "library             seed    threshold  tests  failing  differences   iseqs  pause ms  peak MiB  seconds";
const MAX_PRINTED_PROBLEMS: usize = 20;
/// At higher thresholds a small suite may call nothing often enough.
const MAX_THRESHOLD_THAT_MUST_COMPILE: u32 = 2;

/// Returns the reasons why the interpreter's run cannot be compared with.
pub fn check_baseline(baseline: &Run) -> Vec<String> {
    let mut problems = Vec::from_iter(describe_abnormal_exit(baseline));
    if baseline.report.results.is_empty() {
        problems.push("the suite ran no tests".into());
    }
    problems
}

pub fn compare_runs(baseline: &Run, run: &Run) -> Vec<String> {
    let abnormal_exit = describe_abnormal_exit(run);
    let mut problems = Vec::from_iter(abnormal_exit.clone());
    for (name, description) in find_differences(&baseline.report.results, &run.report.results) {
        // The tests after a crash or timeout add no information.
        if abnormal_exit.is_none() || run.report.results.contains_key(name) {
            let message = run.report.messages.get(name).or(baseline.report.messages.get(name));
            problems.push(message.map_or(description.clone(), |message| format!("{description}\n  {message}")));
        }
    }
    if let (Some(expected), Some(actual)) = (baseline.outcome.output.status, run.outcome.output.status)
        && expected != actual
        && problems.is_empty()
    {
        problems.push(format!("{expected} in the interpreter, but {actual} under Tancho"));
    }
    problems.extend(run.outcome.compile_errors.iter().map(|stats| format!("a compile failed:\n{stats}")));
    let must_compile = run.settings.threshold.is_some_and(|threshold| threshold <= MAX_THRESHOLD_THAT_MUST_COMPILE);
    let compiled_count = run.outcome.counters.get("compiled_iseq_count").copied().unwrap_or(0);
    if must_compile && compiled_count == 0 && abnormal_exit.is_none() {
        problems.push("nothing was compiled".into());
    }
    problems
}

fn describe_abnormal_exit(run: &Run) -> Option<String> {
    let output = &run.outcome.output;
    let cause = match output.status {
        None => "timed out".into(),
        Some(status) if status.code().is_none() || run.report.peak_memory_kib.is_none() => {
            format!("crashed ({status})")
        }
        Some(_) => return None,
    };
    let last_test = run.report.last_test.as_ref().map_or("before any test".into(), |name| format!("after {name}"));
    let errors = output.stderr.lines().filter(|line| line.contains("[BUG]") || line.contains("panicked at"));
    Some(errors.fold(format!("{cause} {last_test}"), |text, line| format!("{text}\n  {line}")))
}

/// Formats the columns of [`HEADER`].
pub fn format_row(name: &str, run: &Run, problem_count: usize) -> String {
    let format_cell = |value: Option<String>| value.unwrap_or("-".into());
    let counters = &run.outcome.counters;
    format!(
        "{name:<18} {:>5} {:>12} {:>6} {:>8} {:>12} {:>7} {:>9} {:>9} {:>8.1}",
        run.settings.seed,
        run.settings.threshold.map_or("interpreter".into(), |threshold| threshold.to_string()),
        run.report.results.len(),
        run.report.count_failures(),
        format_cell(run.settings.threshold.map(|_| problem_count.to_string())),
        format_cell(counters.get("compiled_iseq_count").map(u64::to_string)),
        format_cell(counters.get("longest_pause_ns").map(|&pause| format!("{:.1}", pause as f64 / 1e6))),
        format_cell(run.report.peak_memory_kib.map(|size| (size / 1024).to_string())),
        run.duration.as_secs_f64(),
    )
}

pub fn format_problems(problems: &[String]) -> String {
    let lines = problems.iter().take(MAX_PRINTED_PROBLEMS).flat_map(|problem| problem.lines());
    let mut text: String = lines.map(|line| format!("    {line}\n")).collect();
    if problems.len() > MAX_PRINTED_PROBLEMS {
        text += &format!("    and {} more\n", problems.len() - MAX_PRINTED_PROBLEMS);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::super::execution::Settings;
    use super::super::report::Report;
    use super::*;
    use std::os::unix::process::ExitStatusExt;
    use std::process::ExitStatus;
    use std::time::Duration;
    use xtask::{Outcome, Output};

    const REPORT: &str = "pass\ta\t\nfail\tb\t\npeak_memory_kib\t1\n";

    fn create_run(report: &str, wait_status: Option<i32>) -> Run<'static> {
        let status = wait_status.map(ExitStatus::from_raw);
        let output = Output { stdout: String::new(), stderr: String::new(), status };
        let outcome = Outcome { output, counters: [("compiled_iseq_count".into(), 1)].into(), compile_errors: None };
        let settings = Settings { seed: 1, threshold: Some(2), stress: "" };
        Run { settings, report: Report::parse(report), outcome, duration: Duration::ZERO }
    }

    fn compare_with_baseline(run: &Run) -> Vec<String> {
        compare_runs(&create_run(REPORT, Some(0)), run)
    }

    #[test]
    fn reports_only_results_that_differ() {
        assert!(compare_with_baseline(&create_run(REPORT, Some(0))).is_empty());
        assert_eq!(
            compare_with_baseline(&create_run("fail\ta\texpected 1\nfail\tb\t\npeak_memory_kib\t1\n", Some(0))),
            ["a: passes in the interpreter, but fails under Tancho\n  expected 1"]
        );
    }

    #[test]
    fn reports_an_abnormal_exit_once() {
        assert_eq!(compare_with_baseline(&create_run("pass\ta\t\n", None)), ["timed out after a"]);
        assert_eq!(compare_with_baseline(&create_run(REPORT, Some(6))), ["crashed (signal: 6 (SIGABRT)) after b"]);
        assert_eq!(compare_with_baseline(&create_run("", Some(0))), ["crashed (exit status: 0) before any test"]);
        assert_eq!(
            compare_with_baseline(&create_run(REPORT, Some(1 << 8))),
            ["exit status: 0 in the interpreter, but exit status: 1 under Tancho"]
        );
    }

    #[test]
    fn reports_a_compiler_that_fails_or_compiles_nothing() {
        let mut run = create_run(REPORT, Some(0));
        run.outcome.counters.clear();
        assert_eq!(compare_with_baseline(&run), ["nothing was compiled"]);
        run.settings.threshold = Some(500);
        assert!(compare_with_baseline(&run).is_empty());
        run.outcome.compile_errors = Some("stats".into());
        assert_eq!(compare_with_baseline(&run), ["a compile failed:\nstats"]);
    }

    #[test]
    fn rejects_a_baseline_without_tests() {
        assert!(check_baseline(&create_run(REPORT, Some(1 << 8))).is_empty());
        assert_eq!(check_baseline(&create_run("peak_memory_kib\t1\n", Some(0))), ["the suite ran no tests"]);
    }
}
