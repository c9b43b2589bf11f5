//! Finds a Ruby that Tancho runs in, or installs one.

use crate::{cargo, root, run};
use anyhow::{Context, Result};
use std::env;
use std::path::PathBuf;
use std::process::Command;

/// The versions that an extension can be built for.
pub const RUBY_VERSIONS: [&str; 2] = ["4.0", "4.1"];
const VERSION_TO_INSTALL: &str = "4.0.6";
const PRINT_VERSION_AND_PATH: &str = r#"
    require "rbconfig"
    print RUBY_VERSION[/\d+\.\d+/], " ", RbConfig.ruby if RUBY_ENGINE == "ruby" && defined?(RubyVM::ZJIT)
"#;

/// Returns Tancho's directory in the user's cache.
pub fn get_cache_directory() -> Result<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = cache.or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(cache.context("no home directory; set XDG_CACHE_HOME")?.join("tancho"))
}

/// A Ruby executable.
#[derive(Clone)]
pub struct Ruby {
    /// Where it is.
    pub path: PathBuf,
    /// Its entry in [`RUBY_VERSIONS`], or an empty string.
    pub version: &'static str,
}

impl Ruby {
    /// `$RUBY`, or else the first supported CRuby with ZJIT on the `PATH`, or else conda-forge's in the user's cache.
    pub fn find() -> Result<Self> {
        if let Some(chosen) = env::var_os("RUBY").filter(|path| !path.is_empty()) {
            return Self::if_suitable(PathBuf::from(&chosen))
                .with_context(|| format!("RUBY={} is not CRuby 4.0 or 4.1 with ZJIT; unset it", chosen.display()));
        }
        Self::on_path().into_iter().find_map(|ruby| Self::if_suitable(ruby.path)).map_or_else(Self::cached, Ok)
    }

    /// Every Ruby on the `PATH`, of any version.
    pub fn on_path() -> Vec<Self> {
        let directories = env::var_os("PATH").unwrap_or_default();
        let paths = env::split_paths(&directories).map(|directory| directory.join("ruby"));
        paths.filter(|path| path.is_file()).map(|path| Self { path, version: "" }).collect()
    }

    /// A command that runs it, free of the caller's settings for Tancho and the other JITs.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        let prefixes = ["TANCHO", "RUBYOPT", "RUBY_BOX", "RUBY_YJIT", "RUBY_ZJIT"];
        for (name, _) in env::vars_os() {
            if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        command
    }

    /// Asks it for its own path, which sees through a version manager's shim.
    fn if_suitable(path: PathBuf) -> Option<Self> {
        let mut command = Self { path, version: "" }.command();
        let output = command.args(["--disable-gems", "-e", PRINT_VERSION_AND_PATH]).output().ok()?;
        let (version, path) = str::from_utf8(&output.stdout).ok()?.split_once(' ')?;
        Some(Self { path: path.into(), version: RUBY_VERSIONS.into_iter().find(|known| *known == version)? })
    }

    fn cached() -> Result<Self> {
        let directory = get_cache_directory()?.join(format!("ruby-{VERSION_TO_INSTALL}"));
        // An installation cannot be renamed once it is complete, because its files contain their own paths.
        let finished = directory.join(".finished");
        if !finished.exists() {
            eprintln!("No CRuby 4.0 or 4.1 with ZJIT found. Installing one in {}", directory.display());
            eprintln!("Building the installer takes a few minutes, once.");
            let mut installer = cargo();
            installer.args(["run", "--locked", "--manifest-path"]).arg(root().join("xtask/install-ruby/Cargo.toml"));
            run(installer.args(["--", VERSION_TO_INSTALL]).arg(&directory))?;
            std::fs::write(&finished, "")?;
        }
        Self::if_suitable(directory.join("bin/ruby"))
            .with_context(|| format!("the Ruby in {} is damaged; delete that directory", directory.display()))
    }
}
