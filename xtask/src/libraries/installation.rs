//! Puts each library's source and dependencies in the user's cache directory.

use super::debian::{Archive, RELEASE, create_once, run_tool};
use super::table::{EXTENSIONS, Extension, Library};
use anyhow::{Context, Result};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use xtask::{Ruby, get_cache_directory, root};

/// A library that is ready to run.
pub struct Installation {
    pub library: &'static Library,
    pub source_directory: PathBuf,
    /// The directories of the dependencies.
    pub load_path: Vec<PathBuf>,
}

pub fn install_libraries(libraries: &[&'static Library], ruby: &Ruby) -> Result<Vec<Installation>> {
    let directory = get_cache_directory()?.join(format!("libraries-{RELEASE}"));
    fs::create_dir_all(&directory)?;
    // Checkouts share the cache.
    let lock = File::create(directory.join("lock"))?;
    lock.lock()?;
    // Rubies of one version can differ in how an extension links to them.
    let extensions_directory = directory.join("extensions").join(ruby.path.to_string_lossy().replace('/', "_"));
    let mut installer = Installer { archive: Archive::new(directory), ruby, extensions_directory };
    libraries.iter().map(|library| installer.install_library(library)).collect()
}

struct Installer<'a> {
    archive: Archive,
    ruby: &'a Ruby,
    extensions_directory: PathBuf,
}

impl Installer<'_> {
    fn install_library(&mut self, library: &'static Library) -> Result<Installation> {
        let source_directory = self.archive.fetch_source(library.source_package)?;
        let mut load_path = self.install_dependencies(library.framework.get_packages())?;
        load_path.extend(self.install_dependencies(&library.dependencies.concat())?);
        Ok(Installation { library, source_directory, load_path })
    }

    /// Returns the load path for `packages`.
    fn install_dependencies(&mut self, packages: &[&str]) -> Result<Vec<PathBuf>> {
        let mut load_path = Vec::new();
        for package in packages {
            if let Some(extension) = EXTENSIONS.iter().find(|extension| extension.package == *package) {
                load_path.push(self.build_extension(extension)?);
                continue;
            }
            // Debian has two layouts for pure Ruby.
            let directory = self.archive.fetch_binary(package)?;
            load_path.extend(find_require_paths(&directory.join("usr/share/rubygems-integration/all"))?);
            load_path.extend(Some(directory.join("usr/lib/ruby/vendor_ruby")).filter(|path| path.is_dir()));
        }
        Ok(load_path)
    }

    /// Returns a copy of the package's `lib` with the shared object in it. Debian's own is for another Ruby.
    fn build_extension(&mut self, extension: &Extension) -> Result<PathBuf> {
        let Extension { package, directory, shared_object, system_packages, .. } = *extension;
        create_once(self.extensions_directory.join(package), |output_directory| {
            let source_directory = output_directory.with_file_name("source");
            copy_directory(&self.archive.fetch_source(package)?, &source_directory)?;
            let build_directory = source_directory.join(directory);
            let mut configure = self.ruby.command();
            for path in self.install_dependencies(&["ruby-mini-portile2", "ruby-pkg-config"])? {
                configure.arg("-I").arg(path);
            }
            for helper in ["load_path_gems.rb", "system_toolchain.rb"] {
                configure.arg("-r").arg(root().join("xtask/libraries").join(helper));
            }
            configure.arg("extconf.rb").args(extension.arguments);
            eprintln!("Compiling {package}");
            run_tool(configure.current_dir(&build_directory))
                .and_then(|_| run_tool(Command::new("make").current_dir(&build_directory)))
                .with_context(|| format!("cannot compile {package}, which needs gcc, make and {system_packages}"))?;
            fs::rename(source_directory.join("lib"), output_directory)?;
            let file_name = Path::new(shared_object).file_name().expect("shared_object names a file");
            Ok(fs::rename(build_directory.join(file_name), output_directory.join(shared_object))?)
        })
    }
}

/// Returns the `require_paths` of the gems in `gem_home`, from the line `# stub: NAME VERSION PLATFORM PATH\0PATH`.
fn find_require_paths(gem_home: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(gem_home.join("specifications")).into_iter().flatten() {
        let path = entry?.path();
        let specification = fs::read_to_string(&path)?;
        let stub = specification.lines().find_map(|line| line.strip_prefix("# stub: ")?.splitn(4, ' ').nth(3));
        let stub = stub.with_context(|| format!("{} has no stub line", path.display()))?;
        let gem_directory = gem_home.join("gems").join(path.file_stem().unwrap_or_default());
        paths.extend(stub.split('\0').map(|require_path| gem_directory.join(require_path)));
    }
    Ok(paths)
}

/// Returns `directory/*/lib`, sorted.
pub fn find_lib_directories(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path().join("lib")).filter(|path| path.is_dir()).collect();
    paths.sort();
    paths
}

pub fn copy_directory(source: &Path, destination: &Path) -> Result<()> {
    run_tool(Command::new("cp").arg("-a").arg(source).arg(destination))?;
    Ok(())
}
