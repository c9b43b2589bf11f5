//! Small tests that say what must compile, and how compiled code must leave.

use crate::{RUNNER, assert_agreement, parse_hir};
use std::fs;
use tancho_hir::helper::Helper;
use tancho_hir::ir::ExitReason;
use xtask::{Dump, Outcome, dumps};

const CALL_THRESHOLD: u32 = 10;
const WARM_UP_ROUNDS: u32 = 10 * CALL_THRESHOLD;

/// Definitions to compile, and the code that drives them. That is never compiled, so it cannot inline them away.
#[derive(Clone, Default)]
#[must_use]
pub struct Case {
    subject: String,
    warm_up: String,
    steps: Vec<String>,
    options: Vec<(&'static str, String)>,
}

/// Starts a test of the definitions in `subject`.
pub fn ruby(subject: &str) -> Case {
    Case { subject: subject.into(), ..Case::default() }.option("TANCHO_SYNC", "1")
}

impl Case {
    /// Repeats `expression` until all that it calls is compiled. The counters start from zero afterwards.
    pub fn warm(self, expression: &str) -> Self {
        Self { warm_up: expression.into(), ..self }
    }

    /// Adds `expression`, whose value, or exception and backtrace, must be the interpreter's.
    pub fn run(mut self, expression: &str) -> Self {
        self.steps.push(expression.into());
        self
    }

    /// Sets an environment variable for the run under Tancho.
    pub fn option(mut self, name: &'static str, value: &str) -> Self {
        self.options.push((name, value.into()));
        self
    }

    fn driver(&self) -> String {
        let steps: String = self.steps.iter().map(|step| format!("show {{ {step} }}\n")).collect();
        let warm_up = &self.warm_up;
        format!(
            "{}\n{}\np(Array.new({WARM_UP_ROUNDS}) {{ {warm_up} }}.last)\nwarmed_up\n{steps}",
            include_str!("driver.rb"),
            include_str!("wait_for_compiler.rb")
        )
    }

    /// Runs it with and without Tancho, and asserts that the outputs agree and that some definition was compiled.
    #[track_caller]
    pub fn matches_interpreter(self) -> TestResult {
        let [directory, dump_directory] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        fs::write(directory.path().join("subject.rb"), &self.subject).unwrap();
        fs::write(directory.path().join("driver.rb"), self.driver()).unwrap();
        let expected = RUNNER.interpret(|ruby| ruby.current_dir(&directory).arg("driver.rb")).unwrap();
        let outcome = RUNNER.compile(|ruby| {
            ruby.env("TANCHO_CALL_THRESHOLD", CALL_THRESHOLD.to_string()).env("TANCHO_ONLY", "subject.rb");
            ruby.env("TANCHO_DUMP", "hir").env("TANCHO_DUMP_DIR", dump_directory.path());
            ruby.envs(self.options).current_dir(&directory).arg("driver.rb")
        });
        let result = TestResult { outcome: outcome.unwrap(), dumps: dumps(dump_directory.path()).unwrap() };
        assert_agreement(&expected, &result.outcome);
        assert!(!result.dumps.is_empty(), "nothing was compiled");
        result
    }
}

/// What Tancho did with a [`Case`].
pub struct TestResult {
    outcome: Outcome,
    dumps: Vec<Dump>,
}

impl TestResult {
    /// A counter of `Tancho.stats`, since the warm-up.
    pub fn count(&self, counter: &str) -> u64 {
        self.outcome.counters[counter]
    }

    #[track_caller]
    fn expect(self, holds: impl FnOnce(&Self) -> bool, expectation: &str) -> Self {
        let counters: Vec<_> = self.outcome.counters.iter().filter(|(_, count)| **count > 0).collect();
        let hir: String = self.dumps.iter().take(8).map(|dump| dump.text.as_str()).collect();
        assert!(holds(&self), "expected {expectation}\n{counters:?}\n{}\n{hir}", self.outcome.output);
        self
    }

    fn versions_of(&self, method: &str) -> impl Iterator<Item = &Dump> {
        let prefix = format!("{method} ");
        self.dumps.iter().filter(move |dump| dump.title.starts_with(&prefix))
    }

    /// Asserts that `method` was compiled.
    #[track_caller]
    pub fn compiles(self, method: &str) -> Self {
        self.expect(|it| it.versions_of(method).next().is_some(), &format!("{method} to be compiled"))
    }

    /// Asserts that one version of `method` inlines all of `callees`: methods, blocks or self-hosted builtins.
    #[track_caller]
    pub fn inlines(self, method: &str, callees: &[&str]) -> Self {
        let has_frame = |dump: &Dump, callee: &str| {
            let function = parse_hir(dump);
            let mut inlined_frames = function.frames.values().skip(1);
            inlined_frames.any(|frame| function.names.objects.get(&frame.iseq).is_some_and(|name| name == callee))
        };
        let has_all = |dump: &Dump| callees.iter().all(|callee| has_frame(dump, callee));
        self.expect(|it| it.versions_of(method).any(has_all), &format!("{method} to inline {callees:?}"))
    }

    /// Asserts that some version of `method` calls `helper`.
    #[track_caller]
    pub fn uses(self, method: &str, helper: Helper) -> Self {
        let name = format!("= Call({helper:?})");
        self.expect(
            |it| it.versions_of(method).any(|dump| dump.text.contains(&name)),
            &format!("{method} to use {helper:?}"),
        )
    }

    /// Asserts that no compiled function calls any of `helpers`.
    #[track_caller]
    pub fn avoids(self, helpers: &[Helper]) -> Self {
        let calls_any = |dump: &Dump| helpers.iter().any(|helper| dump.text.contains(&format!("= Call({helper:?})")));
        self.expect(|it| !it.dumps.iter().any(calls_any), &format!("no call of {helpers:?}"))
    }

    /// Asserts that `counter` rose after the warm-up.
    #[track_caller]
    pub fn counts(self, counter: &str) -> Self {
        self.expect(|it| it.count(counter) > 0, &format!("{counter} to rise"))
    }

    /// Asserts that `counter` ended at `maximum` or less.
    #[track_caller]
    pub fn counts_at_most(self, maximum: u64, counter: &str) -> Self {
        self.expect(|it| it.count(counter) <= maximum, &format!("{counter} to be at most {maximum}"))
    }

    /// Asserts that a side exit was taken for `reason` after the warm-up.
    #[track_caller]
    pub fn exits(self, reason: ExitReason) -> Self {
        self.counts(&format!("exit_{}", reason.key()))
    }

    /// Asserts that no side exit was taken after the warm-up, and that no code was invalidated.
    #[track_caller]
    pub fn stays_compiled(self) -> Self {
        self.counts_at_most(0, "side_exit_count").counts_at_most(0, "invalidation_count")
    }

    /// Asserts that code was invalidated after the warm-up.
    #[track_caller]
    pub fn invalidates(self) -> Self {
        self.counts("invalidation_count")
    }

    /// Asserts that the output contains `text`, which shows that the test reached its case.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        self.expect(|it| it.outcome.output.stdout.contains(text), &format!("{text:?} in the output"))
    }
}
