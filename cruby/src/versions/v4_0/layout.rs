//! The flags and offsets that differ between versions.

use crate::handles::table::Table;
use crate::raw::fields;
use crate::*;
use tancho_hir::Object;

pub(crate) type CallCount = u64;
pub(crate) type FieldIndex = u16;

/// The offset of a frame's `jit_return`, if the VM reads that.
pub(crate) const FRAME_JIT_RETURN: Option<i32> = None;
/// A store needs the write barrier if the holder has one of these and the value does not.
pub(crate) const BARRIER_FLAGS: u64 = FL_OLD;
pub(crate) const SLOT_SIZES: [u32; 5] = [40, 80, 160, 320, 640];

pub(crate) const IMEMO_TYPE_MASK: u64 = 0xf;
/// The first flag whose meaning depends on the imemo type.
pub(crate) const IMEMO_USER_SHIFT: u32 = 16;
pub(crate) const IS_CREF_SHAREABLE: bool = true;
pub(crate) const RAISE_EVENT: u32 = 1 << 7;
pub(crate) const NEW_OBJECT_EVENT: u32 = 1 << 20;
pub(crate) const COVERAGE_EVENTS: u32 = 3 << 16;

pub(crate) const SHAPE_SIZE: u64 = 40;
pub(crate) const SHAPE_FROZEN: u32 = 1 << 25;
pub(crate) const SHAPE_HAS_OBJECT_ID: u32 = 1 << 26;
pub(crate) const SHAPE_TOO_COMPLEX: u32 = 1 << 27;
/// In the shape of a `T_OBJECT` that points to a fields object.
pub(crate) const SHAPE_EXTENDED: u32 = 0;
/// The shape of a new Array or String, and what each word of its slot after the header adds to that.
pub(crate) const BUILTIN_SHAPE: u32 = 0;
pub(crate) const SHAPE_CAPACITY_UNIT: u32 = 0;
/// The flag of an object whose fields are in a buffer.
pub(crate) const OBJECT_OVERFLOWED: u64 = user_flag(4);

pub(crate) const CLASS_METHOD_TABLE: i32 = 48;
pub(crate) const STRUCT_MEMBERS: i32 = 16;
/// The offset of the word that says whether a Range excludes its end, and the bit that does.
pub(crate) const RANGE_FLAGS: i32 = 32;
pub(crate) const RANGE_EXCLUSIVE: u32 = (Object::TRUE.0 & !Object::NIL.0) as u32;
pub(crate) const STRING_CHILLED: u64 = user_flag(2) | user_flag(3);
/// The flag of a Hash whose `ar_table` compares by identity.
pub(crate) const AR_TABLE_BY_IDENTITY: u64 = 0;
/// A key whose hash code ends in a smaller byte has this hint.
pub(crate) const MIN_AR_HINT: u8 = 0;

/// From the data of a Proc to its captured block, and from there to its type and flags.
pub(crate) const PROC_CAPTURED: i32 = 0;
pub(crate) const BLOCK_TYPE: i32 = 24;
pub(crate) const BLOCK_PROC_FLAGS: i32 = 32;
/// The flag of a Proc that was made from a method.
pub(crate) const PROC_IRREGULAR: u8 = 1;

pub(crate) const THROW_DATA_VALUE: i32 = 16;
pub(crate) const CALL_INFO_HEAP_ARGC: i32 = 32;
pub(crate) const METHOD_DEFINITION_WORDS: usize = 7;
/// A class variable's entry ends with its version, cref and class, at an offset that depends on the patch release.
pub(crate) const CLASS_VARIABLE_ENTRY_TAILS: &[i32] = &[8, 16];

impl OnceStorage {
    fields! {
        pub(crate) running_thread: u64 = 0;
        pub(crate) stored_value: Object = 8;
    }
}

impl<const N: usize> Table<N> {
    /// A `set_table` has no pointer to its bins, which follow its entries.
    pub(crate) const BOUND: i32 = if N == 1 { 32 } else { 40 };

    fields! {
        pub(crate) first: usize = Self::BOUND - 8;
        st_bins: u64 = 24;
    }

    #[inline]
    pub(crate) fn bins(self) -> Option<u64> {
        if N == 1 { self.trailing_bins() } else { Some(self.st_bins()).filter(|address| *address != 0) }
    }
}

impl RRegexp {
    fields! {
        pub(super) compiled: Pattern = 16;
        pub(crate) source_or_false: Object = 24;
    }
}

/// The fields of a [`Pattern`] that own memory: its bytecode, its repeat ranges, its exact text and two skip tables.
pub(crate) const PATTERN_ALLOCATIONS: [i32; 5] = [0, 64, 136, 408, 416];

pub(crate) const MATCH_IS_SEEN: u64 = user_flag(2);
pub(crate) const MATCH_REGION: u64 = 32;
pub(crate) const EMPTY_MATCH_WORDS: usize = 7;
