//! Flags and enumerations.

use crate::*;
use tancho_hir::host::ObjectFlags;
use tancho_hir::ir::FrameKind;

pub const T_OBJECT: u64 = 0x01;
pub const T_CLASS: u64 = 0x02;
pub const T_MODULE: u64 = 0x03;
pub const T_FLOAT: u64 = 0x04;
pub const T_STRING: u64 = 0x05;
pub const T_REGEXP: u64 = 0x06;
pub const T_ARRAY: u64 = 0x07;
pub const T_HASH: u64 = 0x08;
pub const T_STRUCT: u64 = 0x09;
pub const T_BIGNUM: u64 = 0x0a;
pub const T_DATA: u64 = 0x0c;
pub const T_MATCH: u64 = 0x0d;
pub const T_RATIONAL: u64 = 0x0f;
pub const T_SYMBOL: u64 = 0x14;
pub const T_IMEMO: u64 = 0x1a;

pub(crate) const FL_OLD: u64 = 1 << 5;
pub(crate) const FL_FINALIZE: u64 = 1 << 7;
pub(crate) const FL_FROZEN: u64 = 1 << 11;
pub(crate) const FL_SINGLETON: u64 = user_flag(1);

/// A flag whose meaning depends on the type of the object.
pub(crate) const fn user_flag(number: u32) -> u64 {
    1 << (12 + number)
}

/// The types of internal object.
pub mod imemo {
    pub(crate) const TYPE_SHIFT: u32 = 12;

    pub const CREF: u64 = 1;
    pub const SVAR: u64 = 2;
    pub const THROW_DATA: u64 = 3;
    pub const METHOD_ENTRY: u64 = 6;
    pub const ISEQ: u64 = 7;
}

pub(crate) const ARRAY_SHARED: u64 = user_flag(0);
/// An embedded Struct has its length in these flags.
pub(crate) const STRUCT_LENGTH_UNIT: u64 = user_flag(1);
pub(crate) const STRUCT_LENGTH_MASK: u64 = 0x7f;
/// Set once a `break` has left a frame, after which a trace hook is not shown its value.
pub(crate) const THROW_DATA_CONSUMED: u64 = 1 << IMEMO_USER_SHIFT;
/// The visibility of the methods that a cref defines.
pub(crate) const CREF_PUBLIC: u8 = 1;

/// The flags of a cref.
pub(crate) mod cref_flag {
    use crate::IMEMO_USER_SHIFT;

    pub const PUSHED_BY_EVAL: u64 = 1 << 1 << IMEMO_USER_SHIFT;
    pub const SHARES_REFINEMENTS: u64 = 1 << 2 << IMEMO_USER_SHIFT;
    pub const SINGLETON: u64 = 1 << 3 << IMEMO_USER_SHIFT;
}

/// In the type word of typed data.
pub(crate) const TYPED_DATA_EMBEDDED: u64 = 1;

pub(crate) mod string_flag {
    use super::{FL_FROZEN, user_flag};

    /// Frozen, locked, or chilled, which warns when it is changed.
    pub const NOT_WRITABLE: u64 = FL_FROZEN | user_flag(7) | crate::STRING_CHILLED;
    pub const CODE_RANGE: u64 = 3 * user_flag(8);
    pub const ENCODING_SHIFT: u32 = 22;
    pub const ENCODING: u64 = 0x7f << ENCODING_SHIFT;
    pub const ASCII_ONLY: u64 = user_flag(8);
    pub const VALID: u64 = user_flag(9);
    pub const BROKEN: u64 = CODE_RANGE;
    /// Shared, a shared root, or in static memory.
    pub const BORROWS_BYTES: u64 = user_flag(0) | user_flag(5) | user_flag(18);
}

/// The flags that the compiler tests.
pub const OBJECT_FLAGS: ObjectFlags = ObjectFlags {
    frozen: FL_FROZEN as u32,
    shared_array: ARRAY_SHARED as u32,
    keyword_hash: hash_flag::PASS_AS_KEYWORDS as u32,
    code_range: string_flag::CODE_RANGE as u32,
    encoding: string_flag::ENCODING as u32,
    first_uncommon_encoding: (encoding::FIRST_UNCOMMON << string_flag::ENCODING_SHIFT) as u32,
    exclusive_range: RANGE_EXCLUSIVE,
    pointer_tag_mask: pointer_tag::MASK as u8,
    iseq_block_tag: pointer_tag::ISEQ_BLOCK as u8,
    prev_ep_tag: pointer_tag::PREV_EP as u8,
};

/// The indices of encodings.
pub mod encoding {
    pub const BINARY: u64 = 0;
    pub const UTF_8: u64 = 1;
    pub const US_ASCII: u64 = 2;
    /// The encodings with lower indices all agree on ASCII.
    pub const FIRST_UNCOMMON: u64 = 3;
}

pub(crate) mod hash_flag {
    use super::user_flag;

    /// Set by `ruby2_keywords`.
    pub const PASS_AS_KEYWORDS: u64 = user_flag(1);
    pub const HAS_DEFAULT_PROC: u64 = user_flag(2);
    pub const IS_ST_TABLE: u64 = user_flag(3);
    /// The size and the bound of an `ar_table`.
    pub const AR_COUNTS: u64 = 0xff * user_flag(4);
    pub const AR_BOUND_SHIFT: u32 = 20;
    pub const AR_BOUND_MASK: u64 = 0xf;
    /// A Hash or Set counts the iterations in progress in its flags, until they are all set.
    pub const ONE_ITERATION: u64 = user_flag(13);
    pub const ITERATION_LEVEL: u64 = 0x7f * ONE_ITERATION;
}

/// The bits of a shape ID that index the VM's list of shapes.
pub(crate) const SHAPE_INDEX_MASK: u32 = (1 << 19) - 1;

/// The flags of a frame, which are in its environment.
pub mod frame_flag {
    pub const METHOD: u64 = 0x1111_0001;
    pub const BLOCK: u64 = 0x2222_0001;
    pub const C_METHOD: u64 = 0x5555_0001;
    pub const C_BLOCK: u64 = 0x6666_0001;
    pub const CLAUSE: u64 = 0x7888_0001;
    pub const DUMMY: u64 = 0x7999_0001;
    pub const KIND_MASK: u64 = 0x7fff_0001;
    pub const LOCAL: u64 = 0x2;
    pub const ESCAPED: u64 = 0x4;
    pub const NEEDS_BARRIER: u64 = 0x8;
    /// The interpreter returns to C when this frame ends.
    pub const FINISH: u64 = 0x20;
    pub const BMETHOD: u64 = 0x40;
    pub const C_FRAME: u64 = 0x80;
    pub const LAMBDA: u64 = 0x100;
    pub const BLOCK_PARAM_SET: u64 = 0x200;
    /// The last argument of a cfunc is a Hash of keywords.
    pub const HAS_KEYWORDS: u64 = 0x400;
    /// A cfunc has passed its block on.
    pub const PASSED_BLOCK: u64 = 0x800;
}

#[inline]
pub(crate) fn get_frame_flags(kind: FrameKind) -> u64 {
    use frame_flag::*;
    match kind {
        FrameKind::Root | FrameKind::Method => METHOD | LOCAL,
        FrameKind::Block => BLOCK,
        FrameKind::Lambda => BLOCK | LAMBDA,
        FrameKind::BlockMethod => BLOCK | LAMBDA | BMETHOD,
        FrameKind::Clause => CLAUSE,
        FrameKind::C => C_METHOD | C_FRAME | LOCAL,
    }
}

/// The low bits of block handlers and of pointers to outer environments.
pub(crate) mod pointer_tag {
    pub const MASK: u64 = 3;
    pub const ISEQ_BLOCK: u64 = 1;
    pub const C_BLOCK: u64 = 3;
    pub const PREV_EP: u64 = 1;
}

pub(crate) mod proc_flag {
    pub const ISEQ_BLOCK_TYPE: u8 = 0;
    pub const SYMBOL_BLOCK_TYPE: u8 = 2;
    pub const LAMBDA: u8 = 2;
}

/// Trace events.
pub mod event {
    pub const C_RETURN: u32 = 0x40;
    pub const RAISE: u32 = crate::RAISE_EVENT;
    pub const NEW_OBJECT: u32 = crate::NEW_OBJECT_EVENT;
    /// Those that compiled code does not fire: lines, all calls and returns, coverage, and allocations.
    pub const UNFIRED: u32 = 0x1 | 0x78 | 0x300 | crate::COVERAGE_EVENTS | NEW_OBJECT;
}

pub(crate) const POSTPONED_JOB_INTERRUPT: u32 = 0x4;
pub(crate) const TRAP_INTERRUPT: u32 = 0x8;

/// Has a call from C pass keywords if the current cfunc was given some.
pub const PASS_CALLED_KEYWORDS: i32 = 3;

pub const TAG_BREAK: i32 = 2;
pub const TAG_RAISE: i32 = 6;
pub(crate) const TAG_THROW: i32 = 7;
pub(crate) const TAG_FATAL: i32 = 8;
/// In the operand of `throw`: no frame is looked up to catch it.
pub(crate) const THROW_WITHOUT_TARGET: u64 = 0x8000;

/// The values of operands.
pub mod operand {
    pub const DEFINED_METHOD: u64 = 7;
    pub const DEFINED_YIELD: u64 = 8;
    pub const CHECKMATCH_CASE: u64 = 2;
    pub const CHECKMATCH_RESCUE: u64 = 3;
    /// The pattern is an Array of patterns.
    pub const CHECKMATCH_ARRAY: u64 = 4;
    pub const SPECIAL_OBJECT_CORE: u64 = 1;
    pub const EXPAND_SPLAT: u64 = 1;
    pub const EXPAND_FROM_END: u64 = 2;
    pub const NEWARRAY_MAX: u64 = 1;
    pub const NEWARRAY_MIN: u64 = 2;
    pub const NEWARRAY_HASH: u64 = 3;
    pub const NEWARRAY_PACK: u64 = 4;
    pub const NEWARRAY_PACK_BUFFER: u64 = 5;
}

/// The attribute of a method that is one builtin function, which neither raises nor runs Ruby.
pub(crate) const BUILTIN_LEAF: u32 = 2;
/// What `once` storage has in place of a thread when its value is there.
pub(crate) const ONCE_DONE: u64 = 1;

pub mod catch_type {
    pub const RESCUE: u32 = 3;
    pub const ENSURE: u32 = 5;
    pub const BREAK: u32 = 9;
}

pub(crate) mod method_flag {
    use crate::IMEMO_USER_SHIFT;

    pub const VISIBILITY_SHIFT: u32 = IMEMO_USER_SHIFT;
    pub const BASIC: u64 = 1 << (IMEMO_USER_SHIFT + 2);
    pub const INVALIDATED: u64 = 1 << (IMEMO_USER_SHIFT + 5);
    pub const TYPE_MASK: u32 = 0xf;
    pub const HAS_OVERLOAD: u32 = 0x10;
}

pub mod visibility {
    pub const PUBLIC: u64 = 1;
    pub const PROTECTED: u64 = 3;
}

pub mod optimized_method_type {
    pub const SEND: i32 = 0;
    pub const CALL: i32 = 1;
    pub const BLOCK_CALL: i32 = 2;
    pub const STRUCT_READER: i32 = 3;
}

/// The values of Onigmo's `optimize` field.
pub(crate) mod onigmo {
    /// The optimizations that search for a text which is compared byte for byte.
    pub const EXACT_TEXT: std::ops::RangeInclusive<i32> = 1..=3;
    pub const BYTE_MAP: i32 = 5;
    /// The options for the longest match, for one that is not empty, and for CRLF line ends.
    pub const UNUSUAL_OPTIONS: u32 = 1 << 4 | 1 << 5 | 1 << 16;
    pub const DEFAULT_CASE_FOLDING: u32 = 1 << 30;
    pub const WORD_CHARACTER: u32 = 12;
    pub const MISMATCH: isize = -1;
    pub const OUT_OF_MEMORY: isize = -5;
}

pub mod iseq_type {
    pub const METHOD: u32 = 1;
    pub const BLOCK: u32 = 2;
    pub const CLASS: u32 = 3;
    pub const RESCUE: u32 = 4;
    pub const ENSURE: u32 = 5;
}

pub mod param_flag {
    /// The block of a `for` loop lacks this, although it has one required parameter.
    pub const LEAD: u32 = 1;
    pub const OPTIONAL: u32 = 1 << 1;
    pub const REST: u32 = 1 << 2;
    pub const POST: u32 = 1 << 3;
    pub const KEYWORDS: u32 = 1 << 4;
    pub const KEYWORD_REST: u32 = 1 << 5;
    pub const BLOCK: u32 = 1 << 6;
    /// `|a|`, which unlike `|a,|` leaves an Array whole.
    pub const LONE: u32 = 1 << 7;
    pub const NO_KEYWORDS: u32 = 1 << 8;
    pub const RUBY2_KEYWORDS: u32 = 1 << 9;
    pub const ANONYMOUS_REST: u32 = 1 << 10;
    pub const ANONYMOUS_KEYWORD_REST: u32 = 1 << 11;
    pub const USES_BLOCK: u32 = 1 << 12;
    pub const FORWARDS_ALL: u32 = 1 << 13;
    /// `&nil`, which CRuby 4.0 never sets.
    pub const NO_BLOCK: u32 = 1 << 14;
}

pub mod method_type {
    pub const RUBY: u32 = 0;
    pub const C: u32 = 1;
    pub const WRITER: u32 = 2;
    pub const READER: u32 = 3;
    pub const BLOCK: u32 = 4;
    pub const SUPERCLASS: u32 = 5;
    pub const ALIAS: u32 = 6;
    pub const UNDEFINED: u32 = 7;
    pub const NOT_IMPLEMENTED: u32 = 8;
    pub const OPTIMIZED: u32 = 9;
    pub const REFINED: u32 = 11;
}

pub mod call_flag {
    pub const SPLAT: u32 = 1;
    pub const BLOCK_ARGUMENT: u32 = 1 << 1;
    pub const SELF_RECEIVER: u32 = 1 << 2;
    /// A bare name, which might have been a variable.
    pub const BARE_NAME: u32 = 1 << 3;
    /// Only positional arguments, and no block.
    pub const SIMPLE: u32 = 1 << 4;
    pub const KEYWORDS: u32 = 1 << 5;
    pub const KEYWORD_SPLAT: u32 = 1 << 6;
    pub const TAIL_CALL: u32 = 1 << 7;
    pub const SUPER: u32 = 1 << 8;
    pub const IMPLICIT_ARGUMENTS: u32 = 1 << 9;
    /// The `**hash` or the `*array` was built for this call, so the callee may keep it.
    pub const OWNS_KEYWORDS: u32 = 1 << 11;
    pub const OWNS_SPLAT: u32 = 1 << 12;
}

/// The operators and classes that the VM has redefinition flags for.
pub mod operator {
    use tancho_hir::bytecode::Operator;

    pub const INTEGER: u16 = 1;
    pub const FLOAT: u16 = 1 << 1;
    pub const STRING: u16 = 1 << 2;
    pub const ARRAY: u16 = 1 << 3;
    pub const HASH: u16 = 1 << 4;
    pub const REGEXP: u16 = 1 << 8;
    /// The classes of the literals that a `case` can have a table for.
    pub const LITERALS: u16 = INTEGER | FLOAT | STRING | 1 << 6 | 7 << 9;

    pub const PLUS: u8 = 0;
    pub const MODULO: u8 = 4;
    pub const CASE_EQUAL: u8 = 6;
    pub const APPEND: u8 = 9;
    pub const INDEX: u8 = 10;
    pub const INDEX_ASSIGN: u8 = 11;
    pub const SUCC: u8 = 16;
    pub const MATCH: u8 = 22;
    pub const FREEZE: u8 = 23;
    pub const NEGATE: u8 = 24;
    pub const MAX: u8 = 25;
    pub const MIN: u8 = 26;
    pub const COMPARE: u8 = 31;

    #[inline]
    pub const fn of(index: u8, classes: u16) -> Operator {
        Operator { index, classes }
    }
}
