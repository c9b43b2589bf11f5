//! Builds, runs, tests and benchmarks Tancho.

mod bench;
mod bisect;
mod jobs;
mod libraries;
mod package;
mod results;
mod suites;

use anyhow::Result;
use clap::{Parser, Subcommand};
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use xtask::{Profile, Ruby, build, cargo, root, run};

const PROGRAM_FUZZER: &str = "tests/fuzz/run.rb";
const REGEXP_FUZZER: &str = "tests/fuzz/regexps/run.rb";

/// Builds, runs, tests and benchmarks Tancho, with $RUBY, a Ruby 4.0 or 4.1 on the PATH, or one that it installs.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
struct Arguments {
    /// The build of Tancho to use. The tests always use `checked`
    #[arg(long, default_value = "release")]
    profile: Profile,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Build Tancho, and print the directory to give to `ruby -I`
    Build,
    /// Run Ruby with Tancho on
    #[command(disable_help_flag = true)]
    Ruby(Forwarded),
    /// Run all tests, or only `cargo test` with the arguments given
    Test(Forwarded),
    /// Time programs beside the interpreter, YJIT and ZJIT
    Bench(bench::Arguments),
    /// Run CRuby's own suites with and without Tancho, and print the differences
    Suites(suites::Arguments),
    /// Run the test suites of real libraries with and without Tancho, and print the differences
    Libraries(libraries::Arguments),
    /// Make a gem for this platform that installs without Rust
    Package,
    /// Compare generated programs with the interpreter. Arguments go to tests/fuzz/run.rb
    #[command(disable_help_flag = true)]
    Fuzz(Forwarded),
    /// Compare the matches of generated Regexps with Onigmo's. Arguments go to tests/fuzz/regexps/run.rb
    #[command(disable_help_flag = true)]
    FuzzRegexps(Forwarded),
    /// Narrow a wrong result to one method and one pass
    Bisect(bisect::Arguments),
}

#[derive(clap::Args)]
struct Forwarded {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

fn main() -> Result<()> {
    let Arguments { profile, command } = Arguments::parse();
    match command {
        Command::Build => build(profile, Ruby::find()?.version).map(|library| println!("{}", library.display())),
        Command::Ruby(forwarded) => ruby(profile, forwarded),
        Command::Test(forwarded) => test(forwarded),
        Command::Bench(arguments) => bench::run(profile, arguments),
        Command::Suites(arguments) => suites::run(profile, arguments),
        Command::Libraries(arguments) => libraries::run(profile, arguments),
        Command::Package => package::run(profile),
        Command::Fuzz(forwarded) => fuzz(profile, PROGRAM_FUZZER, forwarded),
        Command::FuzzRegexps(forwarded) => fuzz(profile, REGEXP_FUZZER, forwarded),
        Command::Bisect(arguments) => bisect::run(profile, arguments),
    }
}

fn ruby(profile: Profile, Forwarded { arguments }: Forwarded) -> Result<()> {
    let ruby = Ruby::find()?;
    let library = build(profile, ruby.version)?;
    Err(std::process::Command::new(ruby.path).arg("-I").arg(library).arg("-rtancho").args(arguments).exec().into())
}

fn fuzz(profile: Profile, script: &str, Forwarded { arguments }: Forwarded) -> Result<()> {
    let ruby = Ruby::find()?;
    let library = build(profile, ruby.version)?;
    run(ruby.command().arg(root().join(script)).arg("--lib").arg(library).args(arguments))
}

fn test(Forwarded { arguments }: Forwarded) -> Result<()> {
    // The tests would do both of these themselves, but with the progress hidden.
    let ruby = Ruby::find()?;
    let library = build(Profile::Checked, ruby.version)?;
    run(cargo().args(["test", "--workspace", "--no-fail-fast"]).args(&arguments).env("RUBY", &ruby.path))?;
    if !arguments.is_empty() {
        return Ok(());
    }
    run(ruby.command().arg("-I").arg(library).arg(root().join("tests/gem/usage.rb")))?;
    fuzz(Profile::Checked, PROGRAM_FUZZER, Forwarded { arguments: vec!["--programs=300".into()] })?;
    fuzz(Profile::Checked, REGEXP_FUZZER, Forwarded { arguments: vec!["--patterns=400".into()] })
}
