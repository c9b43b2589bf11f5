//! Runs one pass over each `PASS/*.hir` in this directory, and compares the result with the text after `; expected:`.
//!
//! A file that ends in `; expected: unchanged` is a case in which the pass must not fire.
//! `UPDATE_EXPECT=1` rewrites the expectations.

use libtest_mimic::{Arguments, Trial};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use tancho_hir::ir::{parse, verify};
use tancho_hir::passes::{PIPELINE, Pass};

const SEPARATOR: &str = "; expected:";
const UNCHANGED: &str = " unchanged\n";

fn run_file(pass: &Pass, path: &Path) -> Result<(), String> {
    let text = fs::read_to_string(path).unwrap();
    let (input, expected) = text.split_once(SEPARATOR).unwrap_or((&text, ""));
    let mut function = parse(input)?;
    verify(&function).map_err(|error| format!("in the input: {error}"))?;
    let before = function.to_string();
    (pass.run)(&mut function);
    verify(&function).map_err(|error| format!("after the pass: {error}\n{function}"))?;
    let actual = if function.to_string() == before { UNCHANGED.into() } else { format!("\n{function}") };
    if std::env::var_os("UPDATE_EXPECT").is_some() {
        fs::write(path, [input, SEPARATOR, &actual].concat()).unwrap();
    } else {
        similar_asserts::assert_eq!(expected: expected, actual: actual, "UPDATE_EXPECT=1 accepts this change");
    }
    Ok(())
}

/// Checks that `paths` has a case in which `pass` fires and, if it is optional, one in which it does not.
fn check_coverage(pass: &Pass, paths: &[PathBuf]) -> Result<(), &'static str> {
    let unchanged_count = paths.iter().filter(|path| fs::read_to_string(path).unwrap().ends_with(UNCHANGED)).count();
    match unchanged_count {
        count if count == paths.len() => Err("no file shows the pass changing a function"),
        0 if pass.optional => Err("no file shows the pass leaving a function unchanged"),
        _ => Ok(()),
    }
}

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/filetests");
    let passes: BTreeMap<_, _> = PIPELINE.iter().map(|pass| (pass.name, pass)).collect();
    let mut tests = Vec::new();
    for (name, pass) in passes {
        let entries = fs::read_dir(root.join(name)).unwrap_or_else(|error| panic!("filetests/{name}: {error}"));
        let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        for path in paths.clone() {
            let test_name = format!("{name}::{}", path.file_stem().unwrap().display());
            tests.push(Trial::test(test_name, move || Ok(run_file(pass, &path)?)));
        }
        tests.push(Trial::test(format!("{name}::is_covered"), move || Ok(check_coverage(pass, &paths)?)));
    }
    libtest_mimic::run(&Arguments::from_args(), tests).exit_code()
}
