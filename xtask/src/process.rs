//! Runs other programs.

use anyhow::{Context, Result, ensure};
use std::fmt;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;
use tempfile::NamedTempFile;
use wait_timeout::ChildExt;

/// The observable result of running a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// What it wrote to standard output.
    pub stdout: String,
    /// What it wrote to standard error.
    pub stderr: String,
    /// How it ended, unless it had to be killed.
    pub status: Option<ExitStatus>,
}

impl Output {
    /// Whether it ended by itself, with status 0.
    pub fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ending = self.status.map_or("killed after the timeout".into(), |status| status.to_string());
        write!(f, "{}--- standard error\n{}--- {ending}", self.stdout, self.stderr)
    }
}

fn cannot_run(command: &Command) -> String {
    format!("cannot run {}", command.get_program().display())
}

/// Runs `command` on this terminal, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| cannot_run(command))?;
    ensure!(status.success(), "{} failed ({status})", command.get_program().display());
    Ok(())
}

/// Runs `command` with no input, and kills it after `timeout`.
pub fn capture(command: &mut Command, timeout: Duration) -> Result<Output> {
    // Unlike a pipe, a file never fills up, and is not held open by a stray grandchild.
    let (stdout, stderr) = (NamedTempFile::new()?, NamedTempFile::new()?);
    command.stdin(Stdio::null()).stdout(stdout.reopen()?).stderr(stderr.reopen()?);
    let mut child = command.spawn().with_context(|| cannot_run(command))?;
    let status = child.wait_timeout(timeout)?;
    if status.is_none() {
        child.kill()?;
        child.wait()?;
    }
    let text = |file| std::fs::read(file).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok(Output { stdout: text(stdout)?, stderr: text(stderr)?, status })
}
