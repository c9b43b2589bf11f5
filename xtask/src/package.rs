//! `cargo xtask package`: a gem for this platform that installs without Rust, in every supported Ruby.

use anyhow::Result;
use std::process::Command;
use xtask::{Profile, RUBY_VERSIONS, Ruby, build, root};

/// With no `Cargo.toml` beside it, the gemspec describes the precompiled gem.
const CONTENTS: [&str; 7] =
    ["tancho.gemspec", "README.md", "CHANGELOG.md", "LICENSE-MIT", "LICENSE-APACHE", "docs", "exe"];
const BUILD_GEM: &str = r#"
    require "rubygems/package"
    spec = Gem::Specification.load("tancho.gemspec")
    Gem::DefaultUserInteraction.ui = Gem::SilentUI.new
    puts Gem::Package.build(spec, false, false, File.join(ARGV.first, spec.file_name))
"#;

/// Leaves the gem in `target/`, and prints its path.
pub fn run(profile: Profile) -> Result<()> {
    let (ruby, stage) = (Ruby::find()?, tempfile::tempdir()?);
    RUBY_VERSIONS.iter().try_for_each(|version| build(profile, version).map(drop))?;
    let library = build(profile, ruby.version)?;
    let vm = stage.path().join("vm");
    std::fs::create_dir(&vm)?;
    xtask::run(Command::new("cp").current_dir(root()).arg("-R").args(CONTENTS).arg(stage.path()))?;
    xtask::run(Command::new("cp").arg("-R").args([library, root().join("vm/sig"), vm]))?;
    xtask::run(ruby.command().current_dir(&stage).args(["-e", BUILD_GEM]).arg(root().join("target")))
}
