//! The words that `Load` and `Store` can address: one row for each, with its type and the heap that it is in.

use super::signature::{ANY, INT, LENGTH, ResultType};
use super::syntax::derive_syntax;
use crate::effects::Heap;
use crate::object::Id;

macro_rules! fields {
    ($($(#[$doc:meta])* $name:ident $(($($field:ident: $type:ty),*))? -> $result:expr, $heap:expr;)*) => {
        /// A word at a fixed offset from an object or address.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Field {
            $($(#[$doc])* $name $(($($type),*))?,)*
        }

        #[allow(unused_variables)]
        impl Field {
            /// The part of the heap that it belongs to.
            pub fn heap(self) -> Heap {
                match self { $(Self::$name $(($($field),*))? => $heap,)* }
            }

            pub(super) fn result(self) -> ResultType {
                match self { $(Self::$name $(($($field),*))? => $result,)* }
            }
        }

        derive_syntax!(Field { $($name $(($($field),*))?;)* });
    };
}

const IMMUTABLE: Heap = Heap::empty();

fields! {
    /// An object's flags.
    Flags -> INT, Heap::FLAGS;
    /// An object's shape ID.
    Shape -> INT, Heap::SHAPE;
    /// An instance variable that follows the header of an object, or of its fields object.
    Embedded(index: u16, name: Id) -> ANY, Heap::field(name);
    /// The address of the instance variables of an object that does not embed them.
    Overflow -> INT, Heap::BUFFER;
    /// An instance variable, relative to that address.
    Overflowed(index: u16, name: Id) -> ANY, Heap::field(name);
    /// The internal object that holds the instance variables of an object.
    FieldsObject -> ANY, Heap::BUFFER;
    /// A member of a Struct that embeds its members. The ID only selects a heap.
    Member(index: u16) -> ANY, Heap::field(Id(u64::from(index) << 4));
    /// A Range's `begin` or `end`. It is immutable if it is a fixnum.
    RangePart(index: u16) -> ANY, IMMUTABLE;
    /// The word that says whether a Range of fixnums excludes its end. Only that bit may be used.
    RangeFlags -> INT, IMMUTABLE;
    /// A String's length in bytes.
    StringLength -> LENGTH, Heap::STRING;
    /// The local `offset` slots below an EP.
    Local(offset: u32) -> ANY, Heap::local(offset as i32);
    /// An environment's method entry, unless a cref or svar has replaced it.
    EnvMethod -> INT, Heap::OTHER;
    /// An environment's block handler or tagged previous EP.
    EnvSpecval -> INT, Heap::OTHER;
    /// A control frame's EP.
    FrameEnv -> INT, Heap::OTHER;
    /// The pc at which a frame starts.
    FramePc -> INT, IMMUTABLE;
    /// A word of the VM's that only calls change.
    Version -> INT, Heap::OTHER;
    /// The refinements of a cref.
    Refinements -> ANY, Heap::OTHER;
    /// The exception that an execution context holds outside any `rescue` clause, which `at_exit` blocks see.
    ContextError -> INT, Heap::GLOBALS;
    /// The address of a Proc's captured block.
    ProcBlock -> INT, IMMUTABLE;
    /// The type of a Proc's block, and whether it is a lambda.
    ProcTraits -> INT, IMMUTABLE;
    /// A captured block's `self`.
    BlockSelf -> ANY, Heap::OTHER;
    /// A captured block's EP.
    BlockEnv -> INT, Heap::OTHER;
    /// A captured block's iseq.
    BlockCode -> INT, Heap::OTHER;
    /// The method entry that the lookup behind a cache entry found.
    FoundMethod -> INT, Heap::OTHER;
    /// The method entry for the frame of a call through a cache entry.
    CalledMethod -> INT, Heap::OTHER;
    /// The [`crate::dispatch::EntryTraits`] of a cache entry.
    EntryTraits -> INT, Heap::OTHER;
}
