//! Parses the file that xtask/libraries/report.rb writes.

use crate::results::{FAILS, IS_SKIPPED, PASSES, Results, without_addresses};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Report {
    pub results: Results,
    /// The failure message or skip reason, by test name.
    pub messages: BTreeMap<String, String>,
    /// The last test that finished.
    pub last_test: Option<String>,
    /// `VmHWM` at exit. `None` if the process did not run its exit handlers.
    pub peak_memory_kib: Option<u64>,
}

impl Report {
    pub fn parse(text: &str) -> Self {
        let mut report = Self::default();
        for line in text.lines() {
            match line.split('\t').collect::<Vec<_>>()[..] {
                ["pass", name, message] => report.add_test(name, PASSES, message),
                ["fail", name, message] => report.add_test(name, FAILS, message),
                ["skip", name, message] => report.add_test(name, IS_SKIPPED, message),
                ["peak_memory_kib", size] => report.peak_memory_kib = size.parse().ok(),
                // A crash can truncate the last line.
                _ => {}
            }
        }
        report
    }

    fn add_test(&mut self, name: &str, result: &'static str, message: &str) {
        let name = without_addresses(name);
        // Two `describe` blocks can give their tests the same name.
        let mut unique_name = name.clone();
        let mut occurrence = 1;
        while self.results.contains_key(&unique_name) {
            occurrence += 1;
            unique_name = format!("{name} ({occurrence})");
        }
        if !message.is_empty() {
            self.messages.insert(unique_name.clone(), message.into());
        }
        self.results.insert(unique_name.clone(), result);
        self.last_test = Some(unique_name);
    }

    pub fn count_failures(&self) -> usize {
        self.results.values().filter(|result| **result == FAILS).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_tests_with_the_same_name_apart() {
        let report = Report::parse("pass\tA#a\t\nfail\tA#a\texpected 1\nskip\tA#b\t\npeak_memory_kib\t2048\n");
        let expected = [("A#a".into(), PASSES), ("A#a (2)".into(), FAILS), ("A#b".into(), IS_SKIPPED)];
        assert_eq!(report.results, expected.into());
        assert_eq!(report.messages["A#a (2)"], "expected 1");
        assert_eq!(report.peak_memory_kib, Some(2048));
    }

    #[test]
    fn removes_addresses_from_names() {
        assert_eq!(Report::parse("pass\t#<Class:0x00f1>#a\t\n").last_test.as_deref(), Some("#<Class>#a"));
    }

    #[test]
    fn ignores_a_truncated_line() {
        let report = Report::parse("pass\tA#a\t\npass\tA#");
        assert_eq!(report.last_test.as_deref(), Some("A#a"));
        assert_eq!(report.peak_memory_kib, None);
    }
}
