//! Checks the HIR that Tancho dumps.

use tancho_hir::ir::{Function, parse, verify};
use xtask::Dump;

/// Parses a dump in the `hir` format.
pub fn parse_hir(Dump { text, .. }: &Dump) -> Function {
    parse(text).unwrap_or_else(|error| panic!("{error} in\n{text}"))
}

/// Asserts that `dump` parses, passes the verifier, and prints the same again, apart from its comments.
pub fn assert_round_trip(dump: &Dump) {
    let text = &dump.text;
    let function = parse_hir(dump);
    verify(&function).unwrap_or_else(|error| panic!("{error} in\n{text}"));
    let printed = function.to_string();
    let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with(';'));
    let lines = lines.map(|line| match line.rsplit_once(" ; ") {
        Some((guard, source)) if line.starts_with("  Guard(") && guard.ends_with('}') && source.contains(".rs:") => {
            guard
        }
        _ => line,
    });
    similar_asserts::assert_eq!(dumped: lines.collect::<Vec<_>>().join("\n"), reprinted: printed.trim_end());
}
