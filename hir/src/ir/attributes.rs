//! The compile-time parameters of instructions: which arithmetic, which comparison, which C method.

use super::syntax::derive_syntax;
use crate::object::Object;

/// An operation on machine integers. All wrap around.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum IntOp {
    Add,
    Sub,
    Mul,
    /// Rounds down. The divisor is not zero, and both operands fit a fixnum.
    Div,
    /// Has the sign of the divisor, with the same preconditions as `Div`.
    Mod,
    And,
    Or,
    Xor,
    /// By 0 to 63 bits.
    Shl,
    /// By 0 to 63 bits, arithmetic.
    Shr,
}

/// An operation on two doubles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
}

/// An operation on one double.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum FloatUnary {
    Neg,
    Abs,
    Sqrt,
}

/// A comparison. The others are these with the operands swapped or the result negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Compare {
    Equal,
    Less,
    LessOrEqual,
    /// Unsigned less-than, for bounds checks. The right operand is not negative.
    Below,
}

/// A cfunc: a method written in C.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CMethod {
    /// The address of its function.
    pub address: u64,
    /// Its method entry.
    pub entry: Object,
    /// Whether it takes `argc` and `argv`, and not one parameter for each argument.
    pub variadic: bool,
    /// Whether its last argument is a Hash of keywords.
    pub has_keywords: bool,
}

derive_syntax!(IntOp { Add; Sub; Mul; Div; Mod; And; Or; Xor; Shl; Shr; });
derive_syntax!(FloatOp { Add; Sub; Mul; Div; });
derive_syntax!(FloatUnary { Neg; Abs; Sqrt; });
derive_syntax!(Compare { Equal; Less; LessOrEqual; Below; });
