//! Reads each test's result from what its runner prints.

use std::collections::{BTreeMap, BTreeSet};

/// Each test's result, by its name.
pub type Results = BTreeMap<String, &'static str>;

pub const PASSES: &str = "passes";
pub const FAILS: &str = "fails";
pub const IS_SKIPPED: &str = "is skipped";

/// A heading after an empty line, then `- example`, with ` (FAILED - 1)` or ` (ERROR - 1)` after one that fails.
pub fn parse_mspec(report: &str) -> Results {
    let mut results = Results::new();
    let (mut heading, mut previous) = ("", "");
    // The numbered details of the failures come last.
    for line in report.lines().take_while(|line| *line != "1)") {
        if let Some(example) = line.strip_prefix("- ") {
            let failed = [" (FAILED - ", " (ERROR - "].iter().find_map(|mark| Some(example.split_once(mark)?.0));
            let name = without_addresses(&format!("{heading} {}", failed.unwrap_or(example)));
            let known = results.entry(name).or_insert(PASSES);
            *known = if failed.is_some() { FAILS } else { known };
        } else if previous.is_empty() {
            heading = line;
        }
        previous = line;
    }
    results
}

/// `#12 test_flow.rb:34 . 0.01`
pub fn parse_bootstraptest(report: &str) -> Results {
    let test = |line: &str| {
        let mut words = line.strip_prefix('#')?.split(' ');
        let (number, location) = (words.next()?.parse::<u32>().ok()?, words.next()?);
        Some((format!("#{number} {location}"), if words.next() == Some(".") { PASSES } else { FAILS }))
    };
    report.lines().filter_map(test).collect()
}

/// `[ 1/27] TestProc#test_arity = 0.00 s` for every test, and at the end `1) Failure:` above each one that failed.
pub fn parse_test_unit(report: &str) -> Results {
    let mut results = Results::new();
    let mut heading = None;
    for line in report.lines() {
        if let Some(result) = heading {
            results.insert(line.split(" [").next().unwrap_or(line).trim_end_matches(':').into(), result);
        } else if let Some((_, test)) = line.split_once("] ").filter(|_| line.starts_with('[') && line.contains('#')) {
            results.insert(test.split(" = ").next().unwrap_or(test).into(), PASSES);
        }
        heading = match line.trim_start().split_once(") ") {
            Some((_, "Failure:" | "Error:" | "Timeout:")) => Some(FAILS),
            Some((_, "Skipped:")) => Some(IS_SKIPPED),
            _ => None,
        };
    }
    results
}

/// Some examples have an `inspect` in their names.
pub fn without_addresses(name: &str) -> String {
    let mut parts = name.split(":0x");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |name, part| name + part.trim_start_matches(|c: char| c.is_ascii_hexdigit()))
}

/// A line for each test whose results differ.
pub fn differences(interpreter: &Results, tancho: &Results) -> Vec<String> {
    find_differences(interpreter, tancho).into_iter().map(|(_, description)| description).collect()
}

/// Returns the name of each test whose results differ, with a description of the difference.
pub fn find_differences<'a>(interpreter: &'a Results, tancho: &'a Results) -> Vec<(&'a str, String)> {
    let names: BTreeSet<_> = interpreter.keys().chain(tancho.keys()).collect();
    let difference = |name: &'a String| {
        let [before, after] = [interpreter, tancho].map(|results| *results.get(name).unwrap_or(&"does not run"));
        (before != after)
            .then(|| (name.as_str(), format!("{name}: {before} in the interpreter, but {after} under Tancho")))
    };
    names.into_iter().filter_map(difference).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn specs_are_compared_by_heading_and_example() {
        let interpreter = parse_mspec("\nA\n- adds #<B:0x00f1>\n- halves (ERROR - 1)\n\nB\n- ends\n\n1)\n- detail\n");
        let tancho = parse_mspec("\nA\n- adds #<B:0x00e2> (FAILED - 1)\n- halves (ERROR - 2)\n");
        assert_eq!(
            differences(&interpreter, &tancho),
            [
                "A adds #<B>: passes in the interpreter, but fails under Tancho",
                "B ends: passes in the interpreter, but does not run under Tancho"
            ]
        );
    }

    #[test]
    fn reads_bootstraptest() {
        let results = parse_bootstraptest("test_a.rb\n#1 test_a.rb:3 . 0.010\n#2 test_a.rb:9 F 0.020\n#=> 1\n");
        assert_eq!(results, [("#1 test_a.rb:3".into(), PASSES), ("#2 test_a.rb:9".into(), FAILS)].into());
    }

    #[test]
    fn reads_test_unit() {
        let progress: String = ["a", "b", "c", "d"].map(|name| format!("[ 1/4] A#test_{name} = 0.00 s\n")).concat();
        let details = "  1) Skipped:\nA#test_b [a.rb:1]:\n  2) Failure:\nA#test_c [a.rb:2]:\n  3) Error:\nA#test_d:\n";
        let results: Vec<_> = parse_test_unit(&(progress + details)).into_values().collect();
        assert_eq!(results, [PASSES, IS_SKIPPED, FAILS, FAILS]);
    }
}
