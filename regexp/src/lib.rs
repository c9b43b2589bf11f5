//! Compiles a pattern from Onigmo's bytecode to Cranelift IR, and searches with the result.
//!
//! Onigmo has done the parsing, the case folding and the Unicode properties. The code here takes the same paths as its
//! interpreter in the same order, and only leaves out those that are certain to fail. Where it cannot be sure of
//! Onigmo's result, or of finishing in linear time, it reports a [`Bailout`] and the caller asks Onigmo.
#![forbid(unsafe_code)]

mod byte_set;
mod decode;
mod emit;
mod first_bytes;
mod graph;
mod helpers;
mod interface;
mod optimize;
mod search;
mod source;

pub use byte_set::ByteSet;
pub use interface::{Bailout, Entry, Scratch, Subject};
pub use search::Matcher;
pub use source::{Encoding, Hints, Source, Unicode};

use cranelift_codegen::{ir, isa::TargetIsa};

/// Why a pattern is left to Onigmo.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[allow(missing_docs)]
pub enum Unsupported {
    #[error("its encoding is not UTF-8, US-ASCII or binary")]
    Encoding,
    #[error("it has options that Ruby does not set")]
    Options,
    #[error("it has a recursive group")]
    Recursion,
    #[error("it has an absence operator")]
    Absence,
    #[error("it has Onigmo's opcode {0}")]
    Opcode(u8),
    #[error("it has a lookahead before a leading .*")]
    LookaheadBeforeWildcard,
    #[error("it is too large")]
    TooLarge,
}

/// Whether each instruction of `source` is known, and the last one ends the pattern.
pub fn is_decodable(source: &Source) -> bool {
    decode::decode(source, true).is_ok_and(|graph| graph.nodes.values().any(|node| node.op == graph::Op::Match))
}

/// Returns a function with the signature of [`Entry`], and the [`Matcher`] that owns the tables it refers to.
///
/// Unless `records_groups` is set, a match only has the offsets of group 0.
pub fn compile(
    source: &Source,
    records_groups: bool,
    unicode: Unicode,
    isa: &dyn TargetIsa,
) -> Result<(ir::Function, Matcher), Unsupported> {
    let mut graph = decode::decode(source, records_groups)?;
    let first_bytes = optimize::optimize(&mut graph);
    let strategy = search::Strategy::choose(source, &graph)?;
    let (function, tables) = emit::emit(&graph, &first_bytes, unicode, isa)?;
    Ok((function, Matcher::new(source, &graph, strategy, first_bytes[graph.entry].bytes, tables)))
}
