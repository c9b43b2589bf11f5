//! Which programs to time.

use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use xtask::{root, ruby_files};

/// The directories that need nothing but Ruby.
const SELF_CONTAINED: [&str; 3] = ["benches", "benches/ordinary", "benches/losses"];
/// What ruby-bench calls a program that has a directory to itself.
const MAIN_FILE: &str = "benchmark.rb";

pub struct Program {
    pub path: PathBuf,
    pub name: String,
}

impl Program {
    fn at(path: PathBuf) -> Self {
        let named = path.parent().filter(|_| path.ends_with(MAIN_FILE)).unwrap_or(&path);
        Self { name: named.file_stem().unwrap_or_default().to_string_lossy().into_owned(), path }
    }

    /// YJIT and ZJIT never enter a running loop, so at their usual thresholds they would not compile it at all.
    pub fn is_called_rarely(&self) -> bool {
        ["plain_loops", "fannkuchredux"].contains(&self.name.as_str())
    }

    pub fn warms_slowly(&self) -> bool {
        self.name == "optcarrot"
            || self.name.starts_with("30k_")
            || self.path.parent().is_some_and(|directory| directory.ends_with("apps"))
    }
}

/// The programs that `choices` select: files, directories or parts of names.
pub fn find(choices: &[String]) -> Result<Vec<Program>> {
    if choices.is_empty() {
        return find_matching("");
    }
    let lists = choices.iter().map(|choice| find_matching(choice)).collect::<Result<Vec<_>>>()?;
    Ok(lists.into_iter().flatten().collect())
}

fn find_matching(choice: &str) -> Result<Vec<Program>> {
    let paths = match Path::new(choice) {
        file if file.is_file() => vec![file.into()],
        directory if directory.join(MAIN_FILE).is_file() => vec![directory.join(MAIN_FILE)],
        directory if directory.is_dir() => ruby_files(directory)?,
        _ => {
            let own = SELF_CONTAINED
                .iter()
                .map(|directory| ruby_files(&root().join(directory)))
                .collect::<Result<Vec<_>>>()?;
            let is_chosen = |path: &PathBuf| Program::at(path.clone()).name.contains(&choice.to_lowercase());
            own.into_iter().flatten().filter(is_chosen).collect()
        }
    };
    ensure!(!paths.is_empty(), "{choice} is not a Ruby file, a directory of them, or part of a benchmark's name");
    Ok(paths.into_iter().map(Program::at).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(choices: &[&str]) -> Result<Vec<String>> {
        let choices: Vec<_> = choices.iter().map(|choice| choice.to_string()).collect();
        Ok(find(&choices)?.into_iter().map(|program| program.name).collect())
    }

    #[test]
    fn programs_are_find_matching_name_file_or_directory() {
        let directory = tempfile::tempdir().unwrap();
        let nbody = directory.path().join("nbody");
        std::fs::create_dir(&nbody).unwrap();
        [MAIN_FILE, "support.rb"].iter().for_each(|file| std::fs::write(nbody.join(file), "").unwrap());
        let (nbody, support) = (nbody.display().to_string(), nbody.join("support.rb").display().to_string());
        assert_eq!(names(&["FIB", "ray_", &nbody, &support]).unwrap(), ["fib", "ray_tracer", "nbody", "support"]);
    }

    #[test]
    fn a_choice_that_matches_nothing_is_named() {
        assert!(names(&["fib", "nonesuch"]).unwrap_err().to_string().starts_with("nonesuch is not"));
    }
}
