//! What compiled code asks the embedder's dispatch cache, and what an entry of that says.
//!
//! An entry is found by a key, which is usually a class, and a [`Selector`].

use crate::object::{Id, Object};

/// The most words of the VM stack that a callee reached through the cache may take for its own frame.
pub const MAX_CACHED_FRAME_WORDS: i32 = 160;

/// What is looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    /// A method of a class, only to inspect it.
    Find,
    /// A method of a class to call, whatever its visibility.
    Call,
    /// A public method of a class to call.
    PublicCall,
    /// The same for an operator instruction, which runs some builtin methods with no frame.
    OperatorCall,
    /// The method that `super` reaches. The key is the current method entry, and there is no name.
    Super,
    /// The method of a Method object. The key is its entry, and there is no name.
    Bound,
    /// A block to call. The key is its iseq, and the name is its [`crate::ir::Field::ProcTraits`].
    Block,
}

/// A query, an argument count and a name in one word. Its tag tells it from a callinfo.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Selector(pub u64);

impl Selector {
    /// The largest argument count that fits.
    pub const MAX_ARGC: usize = 15;
    /// The name takes the bits from this one up.
    pub const NAME_SHIFT: u32 = 9;
    const TAG: u64 = 0b10;
    const QUERY_SHIFT: u32 = 2;
    const ARGC_SHIFT: u32 = 5;

    /// A selector with no name. Compiled code may add the word of any Symbol as one.
    #[inline]
    pub const fn new(query: Query, argc: usize) -> Self {
        Self(Self::TAG | (query as u64) << Self::QUERY_SHIFT | (argc as u64) << Self::ARGC_SHIFT)
    }

    /// This selector for the method `name`, which it holds in the form of a static Symbol.
    #[inline]
    pub const fn with_name(self, name: Id) -> Self {
        Self(self.0 | (name.0 << u8::BITS | Object::SYMBOL_TAG) << Self::NAME_SHIFT)
    }

    /// Returns `None` if `word` is a callinfo.
    #[inline]
    pub fn from_word(word: u64) -> Option<Self> {
        (word & 0b11 == Self::TAG).then_some(Self(word))
    }

    /// What it looks up.
    pub fn query(self) -> Query {
        use Query::*;
        [Find, Call, PublicCall, OperatorCall, Super, Bound, Block][(self.0 >> Self::QUERY_SHIFT) as usize & 0b111]
    }

    /// The number of positional arguments.
    #[inline]
    pub fn argc(self) -> usize {
        (self.0 >> Self::ARGC_SHIFT) as usize & Self::MAX_ARGC
    }

    /// The word of its name.
    #[inline]
    pub fn name(self) -> Object {
        Object(self.0 >> Self::NAME_SHIFT)
    }
}

bitflags::bitflags! {
    /// What compiled code may do with an entry. One that could not be filled has none of these.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct EntryTraits: u16 {
        /// It can be called with no block.
        const CALLABLE = 1;
        /// It can be called with a block.
        const CALLABLE_WITH_BLOCK = 1 << 1;
        /// It is a block that can be called if its one argument is an Array.
        const CALLABLE_WITH_ARRAY = 1 << 2;
        /// `respond_to?` is true for it.
        const RESPONDS = 1 << 3;
        /// `respond_to?` is true for it if private methods are included.
        const RESPONDS_PRIVATELY = 1 << 4;
        /// One of those two, or else `respond_to_missing?`, decides what `respond_to?` says.
        const IS_RESOLVED = 1 << 5;
        /// It is one of CRuby's own methods.
        const IS_BUILTIN = 1 << 6;
        /// It is `Class#new`.
        const IS_CLASS_NEW = 1 << 7;
        /// It is `Kernel#hash`.
        const IS_IDENTITY_HASH = 1 << 8;
    }
}

/// The bits in the result of [`crate::ir::Op::LocateIvar`], which is zero if the cache does not know.
pub mod ivar_location {
    /// The object does not have the variable.
    pub const ABSENT: u16 = 1;
    /// The object has the variable, at the offset in [`OFFSET_MASK`].
    pub const PRESENT: u16 = 1 << 1;
    /// That offset is from the address in [`crate::ir::Field::Overflow`], and not from the object.
    pub const INDIRECT: u16 = 1 << 2;
    /// The offset in bytes.
    pub const OFFSET_MASK: u16 = !7;
}
