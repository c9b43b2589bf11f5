//! Compares with the interpreter: `tests/programs` under many settings, and `tests/resource_programs` under two.

use libtest_mimic::{Arguments, Trial as Test};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::{Arc, OnceLock};
use tancho_tests::{RUNNER, assert_agreement, assert_round_trip, compile_for_every_target};
use xtask::{Output, dumps, optional_passes, root, ruby_files};

/// Late enough for profiles to be of use, and early enough for most of a program to be compiled.
const EARLY: (&str, &str) = ("TANCHO_CALL_THRESHOLD", "10");
const SYNC: (&str, &str) = ("TANCHO_SYNC", "1");

/// The settings that every program runs under.
const CORE_SETTINGS: [&str; 2] = ["threshold_2", "background_default"];
/// Each of the other settings runs one program in this many, unless `--include-ignored` is given.
const ROTATION_PERIOD: usize = 5;

#[derive(Clone, Default)]
struct Setting {
    name: String,
    options: Vec<(&'static str, &'static str)>,
    /// A file in `tests/src` to load before the program.
    prelude: Option<&'static str>,
}

impl Setting {
    fn new(name: &str, options: &[(&'static str, &'static str)]) -> Self {
        Self { name: name.into(), options: options.into(), prelude: None }
    }
}

fn list_settings() -> Vec<Setting> {
    let mut settings = Vec::new();
    // An empty value stands for the default.
    for (name, value) in [("1", "1"), ("2", "2"), ("default", "")] {
        let threshold = ("TANCHO_CALL_THRESHOLD", value);
        settings.push(Setting::new(&format!("threshold_{name}"), &[threshold, SYNC]));
        settings.push(Setting::new(&format!("background_{name}"), &[threshold]));
    }
    for mode in ["exits", "invalidate", "inline", "gc"] {
        settings.push(Setting::new(&format!("stress_{mode}"), &[EARLY, SYNC, ("TANCHO_STRESS", mode)]));
    }
    settings.push(Setting { prelude: Some("auto_compact.rb"), ..Setting::new("auto_compact", &[EARLY, SYNC]) });
    settings
}

struct Program {
    path: PathBuf,
    expected: OnceLock<Output>,
}

impl Program {
    fn check(&self, setup: impl FnOnce(&mut Command) -> &mut Command) {
        let expected = self.expected.get_or_init(|| RUNNER.interpret(|ruby| ruby.arg(&self.path)).unwrap());
        let outcome = RUNNER.compile(|ruby| setup(ruby).arg(&self.path)).unwrap();
        assert_agreement(expected, &outcome);
        assert!(outcome.counters["compiled_iseq_count"] > 0, "nothing was compiled");
    }

    fn check_under(&self, setting: &Setting) {
        let prelude = setting.prelude.map(|name| format!("-r{}", root().join("tests/src").join(name).display()));
        self.check(|ruby| ruby.envs(setting.options.iter().copied()).args(prelude));
    }

    fn check_dumps(&self) {
        let directory = tempfile::tempdir().unwrap();
        self.check(|ruby| ruby.envs([SYNC, ("TANCHO_DUMP", "hir,clif")]).env("TANCHO_DUMP_DIR", directory.path()));
        let (hir_dumps, dumps): (Vec<_>, Vec<_>) =
            dumps(directory.path()).unwrap().into_iter().partition(|dump| dump.format == "hir");
        assert_eq!(hir_dumps.len(), dumps.iter().filter(|dump| !dump.title.starts_with("Regexp ")).count());
        hir_dumps.iter().for_each(assert_round_trip);
        let comment = format!("{}.rb:", stem(&self.path));
        let has_source_line = |text: &str| text.lines().skip(1).any(|line| line.contains(&comment));
        assert!(dumps.iter().any(|dump| has_source_line(&dump.text)), "no dump cites a line of the program");
        dumps.iter().for_each(compile_for_every_target);
    }
}

fn stem(path: &Path) -> &str {
    path.file_stem().and_then(|stem| stem.to_str()).expect("program names are UTF-8")
}

fn test(program: &Arc<Program>, name: &str, check: impl FnOnce(&Program) + Send + 'static) -> Test {
    let program = Arc::clone(program);
    Test::test(format!("{}::{name}", stem(&program.path)), move || {
        check(&program);
        Ok(())
    })
}

fn load_programs(directory: &str) -> impl Iterator<Item = Arc<Program>> {
    let paths = ruby_files(&root().join(directory)).unwrap();
    assert!(!paths.is_empty(), "{directory} has no programs");
    paths.into_iter().map(|path| Arc::new(Program { path, expected: OnceLock::new() }))
}

fn main() -> ExitCode {
    let test_under = |program: &Arc<Program>, setting: Setting| {
        test(program, &setting.name.clone(), move |program| program.check_under(&setting))
    };
    let mut tests = Vec::new();
    let passes = optional_passes();
    for (program_index, program) in load_programs("tests/programs").enumerate() {
        // Passes are only disabled for debugging, so each program covers one unless `--include-ignored` is given.
        for (pass_index, pass) in passes.iter().enumerate() {
            let setting = Setting::new(&format!("without_{pass}"), &[EARLY, SYNC, ("TANCHO_DISABLE", pass)]);
            tests.push(test_under(&program, setting).with_ignored_flag(pass_index != program_index % passes.len()));
        }
        tests.push(test(&program, "dumps", Program::check_dumps));
        let mut rotating_tests = Vec::new();
        for setting in list_settings() {
            let is_core = CORE_SETTINGS.contains(&&*setting.name);
            if is_core { &mut tests } else { &mut rotating_tests }.push(test_under(&program, setting));
        }
        let is_skipped = |index: usize| !(index + program_index).is_multiple_of(ROTATION_PERIOD);
        tests.extend(
            rotating_tests.into_iter().enumerate().map(|(index, test)| test.with_ignored_flag(is_skipped(index))),
        );
    }
    // These take seconds, and are about the compiler thread or memory, which the other settings do not affect.
    for program in load_programs("tests/resource_programs") {
        let is_selected = |setting: &Setting| matches!(&*setting.name, "background_2" | "background_default");
        tests.extend(list_settings().into_iter().filter(is_selected).map(|setting| test_under(&program, setting)));
    }
    libtest_mimic::run(&Arguments::from_args(), tests).exit_code()
}
