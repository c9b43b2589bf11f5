//! Block handlers, captured blocks and Procs.

use crate::raw::{handles, read};
use crate::*;
use tancho_hir::Object;

handles! {
    /// The block that a method was given: a tagged pointer to a captured block, a Proc, a Symbol, or zero.
    BlockHandler: Int;
    /// A block's `self`, environment and code.
    CapturedBlock;
}

/// The code of a block written in C.
#[derive(Clone, Copy)]
pub(crate) struct Ifunc(pub u64);

/// It takes the first value, its own data word, all the values, and a Proc for its own block.
pub(crate) type BlockFunction = extern "C" fn(Object, u64, i32, Argv, Object) -> Object;

impl BlockHandler {
    /// No block.
    pub const NONE: Self = Self(0);

    /// The handler for `&value` in a method that was given `own_handler`. Returns `None` if it takes `to_proc`.
    #[inline]
    pub fn for_block_argument(value: Object, own_handler: Self) -> Option<Self> {
        match value {
            Object::NIL => Some(Self::NONE),
            _ if value == get_block_proxy() => Some(own_handler),
            _ => rb_obj_is_proc(value).is_truthy().then_some(Self(value.0)),
        }
    }

    /// The Proc or Symbol that it is. For a captured block, this is no heap object or Symbol.
    #[inline]
    pub fn object(self) -> Object {
        Object(self.0)
    }

    /// Whether it points to a captured block, in Ruby or in C.
    #[inline]
    pub fn is_captured(self) -> bool {
        self.0 & pointer_tag::ISEQ_BLOCK != 0
    }

    #[inline]
    fn untag(self, tag: u64) -> Option<CapturedBlock> {
        (self.0 & pointer_tag::MASK == tag).then_some(CapturedBlock(self.0 & !pointer_tag::MASK))
    }

    /// Its block, if that is written in Ruby and is not a Proc yet.
    #[inline]
    pub fn iseq_block(self) -> Option<CapturedBlock> {
        self.untag(pointer_tag::ISEQ_BLOCK)
    }

    /// Its block, if that is written in C.
    #[inline]
    pub fn c_block(self) -> Option<CapturedBlock> {
        self.untag(pointer_tag::C_BLOCK)
    }
}

impl CapturedBlock {
    #[inline]
    pub(crate) fn in_any_proc(procedure: Object) -> Self {
        // SAFETY: a Proc is typed data that is not embedded.
        Self(unsafe { read::<u64>(procedure.0, LAYOUT.proc_block) } + PROC_CAPTURED as u64)
    }

    /// The block of the Proc `procedure`, if it is written in Ruby.
    #[inline]
    pub(crate) fn in_proc(procedure: Object) -> Option<Self> {
        Some(Self::in_any_proc(procedure)).filter(|block| block.block_type() == proc_flag::ISEQ_BLOCK_TYPE)
    }

    /// Whether the Proc `procedure` was made by `Symbol#to_proc`.
    pub fn is_symbol_proc(procedure: Object) -> bool {
        Self::in_any_proc(procedure).block_type() == proc_flag::SYMBOL_BLOCK_TYPE
    }

    /// The block of the Proc `procedure` and whether it is a lambda, if it is in Ruby and needs no special frame.
    #[inline]
    pub fn from_proc(procedure: Object) -> Option<(Self, bool)> {
        Self::in_proc(procedure)
            .filter(|block| block.proc_flags() & PROC_IRREGULAR == 0)
            .map(|block| (block, block.proc_flags() & proc_flag::LAMBDA != 0))
    }

    #[inline]
    pub(crate) fn ifunc(self) -> Ifunc {
        Ifunc(self.code().0)
    }

    /// The specval of a frame that runs this block.
    #[inline]
    pub(crate) fn prev_ep(self) -> u64 {
        self.env().0 | LAYOUT.prev_ep_tag
    }
}
