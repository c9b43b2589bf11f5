//! The terms in which a row of the instruction table states its operands, result and properties.

use super::Repr;
use crate::types::{Kinds, Range, Type};

/// The representation of a result, and the type that it has whatever the operands are.
pub type ResultType = (Repr, Type);

pub const ANY: ResultType = object(Kinds::ANY);
pub const INT: ResultType = (Repr::Int, Type::RAW);
pub const LENGTH: ResultType = int(Range::LENGTH);
pub const FLOAT: ResultType = (Repr::Float, Type::RAW);
pub const BOOL: ResultType = (Repr::Bool, Type::CONDITION);
pub const VOID: ResultType = (Repr::Void, Type::RAW);

pub const fn object(kinds: Kinds) -> ResultType {
    (Repr::Object, Type::of(kinds))
}

pub const fn int(range: Range) -> ResultType {
    (Repr::Int, Type::raw(range))
}

/// The widest type with representation `repr`.
pub const fn unknown(repr: Repr) -> ResultType {
    match repr {
        Repr::Object => object(Kinds::ANY.union(Kinds::UNDEF)),
        Repr::Bool => BOOL,
        Repr::Int | Repr::Float | Repr::Void => (repr, Type::RAW),
    }
}

/// One entry in an instruction's list of operands. Only the last entry may have a variable count.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    /// The representations that it accepts.
    pub reprs: &'static [Repr],
    pub min_count: usize,
    pub max_count: usize,
}

/// A Ruby value or a machine integer.
pub const WORD: Operand = Operand::single(&[Repr::Object, Repr::Int]);
/// Whatever a C function can take.
pub const C_ARGUMENT: Operand = Operand::single(&[Repr::Object, Repr::Int, Repr::Float]);

impl Operand {
    const fn single(reprs: &'static [Repr]) -> Self {
        Self { reprs, min_count: 1, max_count: 1 }
    }
}

impl From<ResultType> for Operand {
    fn from((repr, _): ResultType) -> Self {
        Self::single(match repr {
            Repr::Object => &[Repr::Object],
            Repr::Int => &[Repr::Int],
            Repr::Float => &[Repr::Float],
            Repr::Bool => &[Repr::Bool],
            Repr::Void => &[],
        })
    }
}

pub fn many(operand: impl Into<Operand>) -> Operand {
    Operand { min_count: 0, max_count: usize::MAX, ..operand.into() }
}

pub fn optional(operand: Operand) -> Operand {
    Operand { min_count: 0, ..operand }
}

pub fn exactly(count: usize, operand: Operand) -> Operand {
    Operand { min_count: count, max_count: count, ..operand }
}

bitflags::bitflags! {
    /// What passes and lowering need to know of an instruction besides its effects.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Properties: u8 {
        /// It is in no block, because it is cheap to compute at each use.
        const FLOATING = 1;
        /// A side exit can materialize it from its operands, so compiled code need not.
        const DEFERRABLE = 1 << 1;
        /// It allocates an object whose contents are its operands.
        const AGGREGATE = 1 << 2;
        /// Its result points into its operand, and does not keep that alive.
        const INTERIOR_POINTER = 1 << 3;
        /// It does nothing unless its second operand is on the heap.
        const BARRIER = 1 << 4;
        /// It folds away if its operand is a `BoxFloat`.
        const INSPECTS_BOX = 1 << 5;
        /// It only informs the `frames` pass, which removes it.
        const FRAME_MARKER = 1 << 6;
        /// It calls a C function without pushing a frame for it.
        const CALLS_C = 1 << 7;
    }
}
