//! Downloads and unpacks Debian 13's packages. apt gets a private configuration, so nothing is installed.

use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use tempfile::TempDir;
use xtask::capture;

pub const RELEASE: &str = "trixie";
const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";
const TOOL_TIMEOUT: Duration = Duration::from_mins(15);

/// A cache of unpacked packages.
pub struct Archive {
    directory: PathBuf,
    is_index_updated: bool,
}

impl Archive {
    pub fn new(directory: PathBuf) -> Self {
        Self { directory, is_index_updated: false }
    }

    /// Returns the tree of a source package, with Debian's patches applied.
    pub fn fetch_source(&mut self, package: &str) -> Result<PathBuf> {
        create_once(self.directory.join("sources").join(package), |output_directory| {
            let (_downloads, file) = self.download(&["source", "--download-only", "--only-source"], package, "dsc")?;
            run_tool(Command::new("dpkg-source").args(["--no-copy", "--extract"]).arg(file).arg(output_directory))?;
            Ok(())
        })
    }

    /// Returns the files of a binary package.
    pub fn fetch_binary(&mut self, package: &str) -> Result<PathBuf> {
        create_once(self.directory.join("binaries").join(package), |output_directory| {
            let (_downloads, file) = self.download(&["download"], package, "deb")?;
            run_tool(Command::new("dpkg-deb").arg("--extract").arg(file).arg(output_directory))?;
            Ok(())
        })
    }

    /// Returns the directory of the downloaded files, and the file in it with `extension`.
    fn download(&mut self, apt_arguments: &[&str], package: &str, extension: &str) -> Result<(TempDir, PathBuf)> {
        // A point release removes the versions that an older index names.
        if !self.is_index_updated {
            self.write_apt_configuration()?;
            run_tool(self.create_apt_command().args(["update", "--error-on=any"]))?;
            self.is_index_updated = true;
        }
        eprintln!("Downloading {package} ({extension})");
        let downloads = TempDir::new()?;
        run_tool(self.create_apt_command().args(apt_arguments).arg(package).current_dir(&downloads))?;
        let mut files = fs::read_dir(&downloads)?.flatten().map(|entry| entry.path());
        let file = files.find(|file| file.extension().is_some_and(|actual| actual == extension));
        Ok((downloads, file.with_context(|| format!("apt-get downloaded no .{extension} file for {package}"))?))
    }

    fn create_apt_command(&self) -> Command {
        let mut command = Command::new("apt-get");
        command.arg("-qq").arg("--config-file").arg(self.directory.join("apt/apt.conf"));
        command
    }

    fn write_apt_configuration(&self) -> Result<()> {
        let list_targets = ["indextargets", "--no-release-info", "--format", "$(REPO_URI)"];
        let repositories = run_tool(Command::new("apt-get").args(list_targets))?;
        let mirror = find_mirror(&repositories).context("apt has no source whose URI ends in /debian")?;
        let directory = self.directory.join("apt");
        for subdirectory in ["lists/partial", "cache/archives/partial", "empty"] {
            fs::create_dir_all(directory.join(subdirectory))?;
        }
        let sources = ["deb", "deb-src"].map(|kind| format!("{kind} [signed-by={KEYRING}] {mirror} {RELEASE} main\n"));
        fs::write(directory.join("sources.list"), sources.concat())?;
        fs::write(directory.join("status"), "")?;
        // The system's hooks are cleared because they write to the system's directories.
        let configuration = format!(
            r#"Dir::Etc::SourceList "{0}/sources.list"; Dir::Etc::SourceParts "{0}/empty";
Dir::State::Lists "{0}/lists"; Dir::State::status "{0}/status";
Dir::Cache "{0}/cache"; Dir::Cache::pkgcache "pkgcache.bin"; Dir::Cache::srcpkgcache "srcpkgcache.bin";
Acquire::Languages "none"; Acquire::IndexTargets::deb::DEP-11::DefaultEnabled "false";
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
"#,
            directory.display()
        );
        Ok(fs::write(directory.join("apt.conf"), configuration)?)
    }
}

/// Picks the main archive from apt's repository URIs, which include the security archive and third parties'.
fn find_mirror(repositories: &str) -> Option<&str> {
    repositories.lines().find(|uri| uri.trim_end_matches('/').ends_with("/debian"))
}

/// Has `create` make `directory` under a temporary name, so that an interrupted run leaves no partial result.
pub fn create_once(directory: PathBuf, create: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    if !directory.exists() {
        let parent = directory.parent().expect("the directory is inside the cache");
        fs::create_dir_all(parent)?;
        let staging = TempDir::new_in(parent)?;
        let output_directory = staging.path().join("output");
        create(&output_directory).with_context(|| format!("cannot create {}", directory.display()))?;
        fs::rename(output_directory, &directory)?;
    }
    Ok(directory)
}

/// Returns the standard output of `command`. Its output is shown only if it fails.
pub fn run_tool(command: &mut Command) -> Result<String> {
    let output = capture(command, TOOL_TIMEOUT)?;
    ensure!(output.succeeded(), "{command:?} failed:\n{output}");
    Ok(output.stdout)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_main_archive() {
        let others = "file:/mirror/debian-security/\nfile:/vendor/node/\n";
        assert_eq!(find_mirror(others), None);
        assert_eq!(find_mirror(&format!("{others}file:/mirror/debian/\n")), Some("file:/mirror/debian/"));
    }

    #[test]
    fn creates_a_directory_once_and_only_on_success() {
        let cache = TempDir::new().unwrap();
        let directory = cache.path().join("package");
        let create = |path: &Path| Ok(fs::create_dir(path)?);
        assert!(create_once(directory.clone(), |path| create(path).and(Err(anyhow::anyhow!("failed")))).is_err());
        assert!(!directory.exists());
        create_once(directory.clone(), create).unwrap();
        create_once(directory, |_| panic!("the directory exists")).unwrap();
    }
}
