//! `install-ruby VERSION DIRECTORY`. Certificates and proxies are the system's and the environment's.

use anyhow::{Context, Result, bail};
use rattler::install::{IndicatifReporter, Installer};
use rattler_conda_types::{Channel, ChannelConfig, MatchSpec, ParseStrictness, Subdir};
use rattler_repodata_gateway::Gateway;
use rattler_solve::{SolverImpl, SolverTask, resolvo};
use rattler_virtual_packages::{VirtualPackage, VirtualPackageOverrides};

#[tokio::main]
async fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [version, directory] = arguments.as_slice() else { bail!("usage: install-ruby VERSION DIRECTORY") };
    let ruby = MatchSpec::from_str(&format!("ruby ={version}"), ParseStrictness::Lenient)?;
    let channel = Channel::from_str("conda-forge", &ChannelConfig::default_with_root_dir(std::env::current_dir()?))?;
    let platform = Subdir::current().context("conda-forge has no packages for this platform")?;

    eprintln!("Reading conda-forge's index");
    let index = Gateway::new().query([channel], [platform, Subdir::NoArch], [ruby.clone()]).recursive(true).await?;
    let system = VirtualPackage::detect(&VirtualPackageOverrides::default(), None)?;
    let task = SolverTask {
        specs: vec![ruby],
        virtual_packages: system.into_iter().map(Into::into).collect(),
        ..SolverTask::from_iter(&index)
    };
    let packages = resolvo::Solver.solve(task)?.records;

    eprintln!("Installing {} packages", packages.len());
    Installer::new().with_reporter(IndicatifReporter::builder().finish()).install(directory, packages).await?;
    Ok(())
}
