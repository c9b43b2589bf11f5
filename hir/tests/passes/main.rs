//! What the front end and the whole pipeline make of a few bytecode instructions. No Ruby is needed.
//!
//! A snapshot shows only the lines that its test is about. `cargo insta review` accepts new ones.

mod assembler;
mod host;
mod specialization;

use host::FakeHost;
use tancho_hir::{Request, build, passes};

/// The optimized HIR of the method `m`.
fn optimized(source: &str) -> String {
    let host = FakeHost::new(source);
    let mut function = build(&host, Request { iseq: host.object("m"), with_names: true, ..Request::default() });
    passes::optimize(&mut function, &[], |_, _| {});
    function.to_string()
}

/// The lines that contain one of `words`, or all instructions if `words` is empty. Frame states, ranges and the
/// numbers of values and blocks are left out, since nearly any change to the compiler alters those.
fn excerpt(hir: &str, words: &[&str]) -> String {
    let lines = hir.lines().map(|line| line.split(" {").next().unwrap_or(line));
    let is_expected = |line: &&str| match words {
        [] => line.starts_with(' '),
        _ => words.iter().any(|word| line.contains(word)),
    };
    lines.filter(is_expected).map(|line| without_numbers(&without_range(line.trim())) + "\n").collect()
}

fn without_range(line: &str) -> String {
    let around = line.split_once('[').zip(line.split_once("] = "));
    around.map_or(line.into(), |((value, _), (_, operation))| format!("{value} = {operation}"))
}

fn without_numbers(line: &str) -> String {
    let shorten = |word: &str| {
        let name = word.trim_end_matches(|c: char| !c.is_alphanumeric());
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        if ["v", "b"].contains(&stem) { word.replacen(name, stem, 1) } else { word.into() }
    };
    line.split_inclusive(|c: char| !c.is_alphanumeric()).map(shorten).collect()
}

/// An excerpt of the fully optimized HIR.
fn hir(source: &str, words: &[&str]) -> String {
    excerpt(&optimized(source), words)
}
