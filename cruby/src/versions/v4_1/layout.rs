//! The flags and offsets that differ between versions.

use crate::handles::table::Table;
use crate::raw::fields;
use crate::*;
use tancho_hir::Object;

pub(crate) type CallCount = u32;
pub(crate) type FieldIndex = u8;

const FL_SHAREABLE: u64 = 1 << 8;

/// The offset of a frame's `jit_return`, if the VM reads that.
pub(crate) const FRAME_JIT_RETURN: Option<i32> = Some(48);
/// A store needs the write barrier if the holder has one of these and the value does not.
pub(crate) const BARRIER_FLAGS: u64 = FL_OLD | FL_SHAREABLE;
pub(crate) const SLOT_SIZES: [u32; 12] = [32, 40, 64, 80, 96, 128, 160, 256, 512, 640, 768, 1024];

pub(crate) const IMEMO_TYPE_MASK: u64 = 0x1f;
/// The first flag whose meaning depends on the imemo type.
pub(crate) const IMEMO_USER_SHIFT: u32 = 18;
pub(crate) const IS_CREF_SHAREABLE: bool = false;
pub(crate) const RAISE_EVENT: u32 = 1 << 16;
pub(crate) const NEW_OBJECT_EVENT: u32 = 1 << 22;
pub(crate) const COVERAGE_EVENTS: u32 = 3 << 10;

pub(crate) const SHAPE_SIZE: u64 = 24;
pub(crate) const SHAPE_FROZEN: u32 = 1 << 27;
pub(crate) const SHAPE_HAS_OBJECT_ID: u32 = 1 << 28;
pub(crate) const SHAPE_TOO_COMPLEX: u32 = 1 << 26;
/// In the shape of a `T_OBJECT` that points to a fields object.
pub(crate) const SHAPE_EXTENDED: u32 = 1 << 30;
/// The shape of a new Array or String, and what each word of its slot after the header adds to that.
pub(crate) const BUILTIN_SHAPE: u32 = 3 << 29;
pub(crate) const SHAPE_CAPACITY_UNIT: u32 = 1 << 19;
/// The flag of an object whose fields are in a buffer.
pub(crate) const OBJECT_OVERFLOWED: u64 = 0;

pub(crate) const CLASS_METHOD_TABLE: i32 = 56;
pub(crate) const STRUCT_MEMBERS: i32 = 24;
/// The offset of the word that says whether a Range excludes its end, and the bit that does.
pub(crate) const RANGE_FLAGS: i32 = 0;
pub(crate) const RANGE_EXCLUSIVE: u32 = user_flag(19) as u32;
pub(crate) const STRING_CHILLED: u64 = user_flag(2);
/// The flag of a Hash whose `ar_table` compares by identity.
pub(crate) const AR_TABLE_BY_IDENTITY: u64 = user_flag(12);
/// A key whose hash code ends in a smaller byte has this hint.
pub(crate) const MIN_AR_HINT: u8 = 1;

/// From the data of a Proc to its captured block, and from there to its type and flags.
pub(crate) const PROC_CAPTURED: i32 = 8;
pub(crate) const BLOCK_TYPE: i32 = -8;
pub(crate) const BLOCK_PROC_FLAGS: i32 = -7;
/// The flags of a Proc that was made from a method, or by `Proc#refined`.
pub(crate) const PROC_IRREGULAR: u8 = 1 | 8;

pub(crate) const THROW_DATA_VALUE: i32 = 8;
pub(crate) const CALL_INFO_HEAP_ARGC: i32 = 28;
pub(crate) const METHOD_DEFINITION_WORDS: usize = 8;
/// A class variable's entry ends with its version, cref and class.
pub(crate) const CLASS_VARIABLE_ENTRY_TAILS: &[i32] = &[16];

impl OnceStorage {
    fields! {
        pub(crate) stored_value: Object = 8;
        pub(crate) running_thread: u64 = 16;
    }
}

impl<const N: usize> Table<N> {
    pub(crate) const BOUND: i32 = 24;

    fields! {
        first_index: u32 = 4;
    }

    #[inline]
    pub(crate) fn first(self) -> usize {
        self.first_index() as usize
    }

    #[inline]
    pub(crate) fn bins(self) -> Option<u64> {
        self.trailing_bins()
    }
}

impl RRegexp {
    fields! {
        pub(crate) source_or_false: Object = 16;
        pub(super) first_variant: u64 = 24;
    }
}

/// The fields of a [`Pattern`] that own memory: its bytecode, its repeat ranges and its exact text.
pub(crate) const PATTERN_ALLOCATIONS: [i32; 3] = [0, 64, 136];

pub(crate) const MATCH_IS_SEEN: u64 = user_flag(0);
/// Its offsets are in a [`Region`] at [`MATCH_GROUPS`], instead of being there themselves.
pub(crate) const MATCH_HAS_REGION: u64 = user_flag(1);
pub(crate) const MATCH_GROUPS: u64 = 56;
pub(crate) const EMPTY_MATCH_WORDS: usize = 8;

impl RMatch {
    fields! {
        pub(crate) character_offsets: u64 = 40;
        pub(crate) group_count / pub(crate) set_group_count: i32 = 48;
        pub(crate) offset_capacity / pub(crate) set_offset_capacity: i32 = 52;
    }
}
