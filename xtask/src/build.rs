//! Builds the extension and lays it out with the Ruby files, as the gem has them.

use crate::{RUBY_VERSIONS, run};
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A Cargo profile that the extension is built with.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Profile {
    /// What users run
    Release,
    /// Quicker to build, with the verifiers on
    Checked,
}

/// The top of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the checkout")
}

/// Cargo, at the top of the checkout.
pub fn cargo() -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(root());
    cargo
}

/// Builds Tancho for a `ruby_version` such as `4.1`, and returns the directory to put on Ruby's load path.
///
/// The directory keeps an extension for each version, and so does Cargo's cache.
pub fn build(profile: Profile, ruby_version: &str) -> Result<PathBuf> {
    let (name, directory) = match profile {
        Profile::Release => ("release", "tancho"),
        Profile::Checked => ("checked", "tancho-checked"),
    };
    let target = root().join("target");
    fs::create_dir_all(&target)?;
    // Cargo gives its output the same path for each version, so it must be copied before another build starts.
    let lock = fs::File::create(target.join(format!("{directory}.lock")))?;
    lock.lock()?;
    let features = if ruby_version == RUBY_VERSIONS[0] { "".into() } else { format!("ruby-{ruby_version}") };
    let mut command = cargo();
    command.args(["build", "--package", "tancho", "--profile", name, "--features", &features.replace('.', "-")]);
    run(command.arg("--target-dir").arg(&target))?;
    let library = target.join(directory).join("lib");
    copy(&root().join("vm/lib"), &library)?;
    let extension_directory = library.join("tancho").join(ruby_version);
    fs::create_dir_all(&extension_directory)?;
    copy(&target.join(name).join("libtancho.so"), &extension_directory.join("tancho.so"))?;
    Ok(library)
}

/// Replaces each file by renaming, since writing into one that a running Ruby has mapped would crash it.
fn copy(from: &Path, to: &Path) -> Result<()> {
    if from.is_dir() {
        fs::create_dir_all(to)?;
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(&name))?;
        }
        return Ok(());
    }
    let staged = to.with_added_extension(std::process::id().to_string());
    fs::copy(from, &staged)
        .and_then(|_| fs::rename(&staged, to))
        .with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}

/// The Ruby files in `directory`, in order.
pub fn ruby_files(directory: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(directory).with_context(|| format!("cannot read {}", directory.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "rb"));
    paths.sort();
    Ok(paths)
}
