//! Runs a program with and without Tancho, and finds out what the compiler did.

use crate::{Output, Profile, Ruby, build, capture, root};
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use tempfile::TempDir;

/// `Tancho.stats`.
pub type Counters = BTreeMap<String, u64>;

/// A Ruby, and the build of Tancho to test in it.
#[derive(Clone)]
pub struct TestRunner {
    /// The Ruby.
    pub ruby: Ruby,
    /// The directory that has `tancho.rb`.
    pub library: PathBuf,
    /// The timeout of one run.
    pub timeout: Duration,
}

/// One run under Tancho.
pub struct Outcome {
    /// What the program did.
    pub output: Output,
    /// The counters at its end. There are none if it crashed.
    pub counters: Counters,
    /// `Tancho.stats_string`, if a compile failed.
    pub compile_errors: Option<String>,
}

impl TestRunner {
    /// Finds a Ruby and builds Tancho.
    pub fn prepare(profile: Profile, timeout: Duration) -> Result<Self> {
        let ruby = Ruby::find()?;
        Ok(Self { library: build(profile, ruby.version)?, ruby, timeout })
    }

    /// A command that runs Ruby with Tancho loaded.
    pub fn command(&self) -> Command {
        let mut command = self.ruby.command();
        command.arg("-I").arg(&self.library).arg("-rtancho");
        command
    }

    /// Runs the interpreter alone, with the arguments that `setup` adds.
    pub fn interpret(&self, setup: impl FnOnce(&mut Command) -> &mut Command) -> Result<Output> {
        capture(setup(&mut self.ruby.command()), self.timeout)
    }

    /// Runs Tancho, with the arguments and options that `setup` adds.
    pub fn compile(&self, setup: impl FnOnce(&mut Command) -> &mut Command) -> Result<Outcome> {
        let probe = Probe::new()?;
        let mut command = self.ruby.command();
        command.args(Probe::OPTIONS);
        probe.provide(&mut command, &self.library)?;
        probe.outcome(capture(setup(&mut command), self.timeout)?)
    }
}

/// Gathers the counters of every Ruby that is started with [`Self::OPTIONS`].
pub struct Probe(TempDir);

impl Probe {
    /// What loads Tancho and the probe. They name no path, so that they also fit in `RUBYOPT`.
    pub const OPTIONS: [&str; 2] = ["-rtancho", "-rtancho_probe"];

    /// A probe to which no process has reported.
    pub fn new() -> Result<Self> {
        Ok(Self(TempDir::new()?))
    }

    fn file(&self) -> PathBuf {
        self.0.path().join("counters")
    }

    /// Lets a command and its children find what [`Self::OPTIONS`] load.
    pub fn provide(&self, command: &mut Command, library: &Path) -> Result<()> {
        let mut directories = vec![library.to_owned(), root().join("xtask/probe")];
        directories.extend(std::env::var_os("RUBYLIB").iter().flat_map(std::env::split_paths));
        command.env("RUBYLIB", std::env::join_paths(directories)?).env("TANCHO_PROBE_FILE", self.file());
        Ok(())
    }

    /// Sums the counters that the processes reported, except `longest_pause_ns`, of which it takes the maximum.
    pub fn outcome(self, output: Output) -> Result<Outcome> {
        let mut counters = Counters::new();
        for pair in fs::read_to_string(self.file()).unwrap_or_default().split_whitespace() {
            let counter = pair.split_once('=').and_then(|(name, count)| Some((name, count.parse::<u64>().ok()?)));
            let (name, count) = counter.with_context(|| format!("`{pair}` is not a counter"))?;
            let total = counters.entry(name.into()).or_default();
            *total = if name == "longest_pause_ns" { count.max(*total) } else { *total + count };
        }
        let compile_errors = fs::read_to_string(self.file().with_extension("errors")).ok();
        Ok(Outcome { output, counters, compile_errors })
    }
}

/// What `TANCHO_DUMP` wrote about one function.
pub struct Dump {
    /// The function's name and source location.
    pub title: String,
    /// The name of its format in `TANCHO_DUMP`.
    pub format: String,
    /// The whole file.
    pub text: String,
}

/// The dumps in `directory`, in the order that they were written.
pub fn dumps(directory: &Path) -> Result<Vec<Dump>> {
    let paths = fs::read_dir(directory)?.map(|entry| Ok(entry?.path())).collect::<Result<BTreeSet<_>>>()?;
    let read = |path: PathBuf| {
        let (text, format) = (fs::read_to_string(&path)?, path.extension().unwrap_or_default().display().to_string());
        Ok(Dump { title: text.lines().next().unwrap_or_default().trim_start_matches("; ").into(), format, text })
    };
    paths.into_iter().map(read).collect()
}

/// The names that `TANCHO_DISABLE` takes.
pub fn optional_passes() -> BTreeSet<&'static str> {
    tancho_hir::passes::PIPELINE.iter().filter(|pass| pass.optional).map(|pass| pass.name).collect()
}
