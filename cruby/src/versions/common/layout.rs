//! The offsets of fields. `layout_check` compares them with the running Ruby.

use crate::handles::backtrace::BacktraceData;
use crate::handles::reflection::BoundMethodData;
use crate::handles::table::Table;
use crate::raw::fields;
use crate::*;
use tancho_hir::bytecode::Pc;
use tancho_hir::{Id, Object};
use tancho_lower::Layout;

/// The part that generated code uses.
pub const LAYOUT: Layout = Layout {
    context_frame: 16,
    context_error: 128,
    context_interrupt_flag: 32,
    context_interrupt_mask: 36,
    context_native_stack_start: 176,
    context_native_stack_size: 192,

    frame_size: 56,
    frame_pc: 0,
    frame_sp: 8,
    frame_iseq: 16,
    frame_receiver: 24,
    frame_env: 32,
    frame_block: 40,
    frame_jit_return: FRAME_JIT_RETURN,
    frame_flags: get_frame_flags,
    block_handler_tag: pointer_tag::ISEQ_BLOCK,

    env_flags: 0,
    prev_ep_tag: pointer_tag::PREV_EP,
    env_method: -16,
    env_specval: -8,
    env_needs_barrier: frame_flag::NEEDS_BARRIER,
    env_has_keywords: frame_flag::HAS_KEYWORDS,

    object_class: 8,
    object_shape: 4,
    object_contents: 16,
    object_type_mask: 0x1f,
    object_types: get_type_set,
    barrier_flags: BARRIER_FLAGS,
    object_overflowed: OBJECT_OVERFLOWED,
    module_fields: 40,
    struct_members: STRUCT_MEMBERS,
    range_flags: RANGE_FLAGS,

    array_flags: T_ARRAY,
    array_embedded: user_flag(1),
    array_embedded_length_shift: 15,
    array_embedded_length_mask: 0x7f,
    array_length: 16,
    array_buffer: 32,

    string_on_heap: user_flag(1),
    string_length: 16,
    string_bytes: 24,

    proc_block: 32,
    proc_captured: PROC_CAPTURED,
    block_type: BLOCK_TYPE,
    block_proc_flags: BLOCK_PROC_FLAGS,
    proc_traits: PROC_IRREGULAR | proc_flag::LAMBDA,
    cref_refinements: 8,

    slot_sizes: &SLOT_SIZES,
    smallest_slot: 40,
    builtin_shape: BUILTIN_SHAPE,
    shape_capacity_unit: SHAPE_CAPACITY_UNIT,
};

/// The words after the header in the largest slot.
pub(crate) const MAX_EMBEDDED_WORDS: usize = (SLOT_SIZES[SLOT_SIZES.len() - 1] as usize - 16) / 8;
pub(crate) const CLASS_OBJECT_ID: i32 = 16;
pub(crate) const RACTOR_EVENT_HOOKS: u64 = 16;
pub(crate) const STATIC_SYMBOL_SHIFT: u32 = 8;
pub(crate) const THROW_DATA_SIZE: usize = THROW_DATA_VALUE as usize + 24;
pub(crate) const BACKTRACE_LOCATIONS: i32 = 24;
pub(crate) const CREF_SIZE: usize = 40;
pub(crate) const SVAR_CREF_OR_METHOD: i32 = 8;
pub(crate) const TYPED_DATA_TYPE: i32 = 24;
pub(crate) const TYPED_DATA_POINTER: i32 = 32;
/// A large Hash has an `st_table` here, and a small one an `ar_table`: a word of hints, and then the pairs.
pub(crate) const HASH_TABLE: i32 = 24;
pub(crate) const AR_TABLE_PAIRS: i32 = HASH_TABLE + 8;
pub(crate) const AR_TABLE_CAPACITY: usize = 8;
pub(crate) const SET_TABLE: i32 = 32;
pub(crate) const SCANNER_GROUPS: u64 = 32;
pub(crate) const PATTERN_BYTE_MAP: u64 = 152;
pub(crate) const PATTERN_WORDS: usize = 57;

/// A part of a callinfo: its shift and width in a packed one, and its offset in one on the heap.
pub(crate) type CallInfoField = (u32, u32, i32);
pub(crate) const CALL_INFO_ARGC: CallInfoField = (1, 15, CALL_INFO_HEAP_ARGC);
pub(crate) const CALL_INFO_FLAGS: CallInfoField = (16, 16, 24);
pub(crate) const CALL_INFO_NAME: CallInfoField = (32, 32, 16);

impl Context {
    fields! {
        pub(crate) stack_start: u64 = 0;
        pub(crate) stack_words: u64 = 8;
        pub frame / pub set_frame: ControlFrame = LAYOUT.context_frame;
        pub(crate) tag: Tag = 24;
        pub(crate) interrupt_flag: u32 = LAYOUT.context_interrupt_flag;
        pub(crate) interrupt_mask: u32 = LAYOUT.context_interrupt_mask;
        pub error / pub set_error: Object = LAYOUT.context_error;
        pub passed_block / pub set_passed_block: BlockHandler = 136;
        pub(crate) raised_flags: u8 = 144;
        pub(crate) missing_reason / pub(crate) set_missing_reason: u8 = 145;
        pub(crate) native_stack_start: u64 = LAYOUT.context_native_stack_start;
        pub(crate) native_stack_size: u64 = LAYOUT.context_native_stack_size;
    }
}

impl ControlFrame {
    fields! {
        pub pc / pub(crate) set_pc: u64 = LAYOUT.frame_pc;
        pub(crate) sp / pub(crate) set_sp: u64 = LAYOUT.frame_sp;
        pub iseq / pub set_iseq: Iseq = LAYOUT.frame_iseq;
        pub receiver / pub set_receiver: Object = LAYOUT.frame_receiver;
        pub env: Env = LAYOUT.frame_env;
        pub(crate) block / pub(crate) set_block: Iseq = LAYOUT.frame_block;
    }
}

impl Env {
    fields! {
        pub(crate) flags / pub(crate) set_flags: u64 = LAYOUT.env_flags;
        pub(crate) specval: u64 = LAYOUT.env_specval;
        pub method / pub set_method: Object = LAYOUT.env_method;
        pub(crate) heap_object: Object = 8;
    }
}

impl CapturedBlock {
    fields! {
        pub(crate) receiver: Object = 0;
        pub env: Env = 8;
        pub code: Iseq = 16;
        pub(crate) block_type: u8 = LAYOUT.block_type;
        pub(crate) proc_flags: u8 = LAYOUT.block_proc_flags;
    }
}

impl Ifunc {
    fields! {
        pub(crate) function: BlockFunction = 16;
        pub(crate) data: u64 = 24;
    }
}

impl ThrowData {
    fields! {
        pub(crate) value / pub(crate) set_value: Object = THROW_DATA_VALUE;
        pub(crate) catch_frame / pub(crate) set_catch_frame: ControlFrame = THROW_DATA_VALUE + 8;
        pub(crate) state / pub(crate) set_state: i32 = THROW_DATA_VALUE + 16;
    }
}

impl MethodEntry {
    fields! {
        pub defined_class: Object = 8;
        pub(crate) definition: MethodDefinition = 16;
        pub called_name: Id = 24;
        pub owner: Object = 32;
    }
}

impl BacktraceData {
    fields! {
        pub(crate) length / pub(crate) set_length: i32 = 0;
    }
}

impl Tag {
    fields! {
        pub(crate) label / pub(crate) set_label: Object = 0;
        pub(crate) thrown_value / pub(crate) set_thrown_value: Object = 8;
    }
}

impl BoundMethodData {
    fields! {
        pub(crate) receiver: Object = 0;
        pub(crate) entry: MethodEntry = 32;
    }
}

impl Cref {
    fields! {
        pub(crate) refinements: Object = LAYOUT.cref_refinements;
        pub(crate) receiver / pub(crate) set_receiver: Object = 16;
        pub(crate) outer / pub(crate) set_outer: Cref = 24;
        pub(crate) visibility / pub(crate) set_visibility: u8 = 32;
    }
}

impl MethodDefinition {
    fields! {
        pub(crate) type_bits: u32 = 0;
        pub(crate) iseq: Iseq = 8;
        pub(crate) c_function / pub(crate) set_c_function: u64 = 8;
        pub(crate) cref: u64 = 16;
        pub(crate) c_invoker: extern "C" fn(Object, i32, Argv, u64) -> Object = 16;
        pub(crate) c_arity: i32 = 24;
    }
}

impl CallData {
    fields! {
        pub info: CallInfo = 0;
        pub cache: CallCache = 8;
    }
}

impl CallCache {
    fields! {
        pub class: Object = 8;
        pub method: MethodEntry = 16;
        pub(crate) handler / pub(crate) set_handler: extern "C" fn(Context, ControlFrame, &mut Calling) -> Object = 24;
    }
}

impl ConstantCache {
    fields! {
        pub(crate) entry: ConstantCacheEntry = 0;
        pub(crate) path: u64 = 8;
    }
}

impl ConstantCacheEntry {
    fields! {
        pub(crate) value: Object = 8;
        pub(crate) cref: u64 = 16;
    }
}

impl ClassVariableCache {
    fields! {
        pub(crate) entry: u64 = 0;
    }
}

impl GlobalEntry {
    fields! {
        pub(crate) variable: GlobalVariable = 0;
    }
}

impl GlobalVariable {
    fields! {
        pub value / pub set_value: Object = 8;
        pub(crate) getter: u64 = 16;
        pub(crate) setter: u64 = 24;
        pub(crate) traces: u64 = 48;
    }
}

impl RArray {
    fields! {
        pub(crate) heap_length / pub(crate) set_heap_length: usize = LAYOUT.array_length;
        pub(crate) heap_capacity: usize = 24;
        pub(crate) heap_buffer: u64 = LAYOUT.array_buffer;
    }
}

impl RStruct {
    fields! {
        pub(crate) heap_length: usize = STRUCT_MEMBERS;
        pub(crate) heap_buffer: u64 = STRUCT_MEMBERS + 8;
    }
}

impl RRange {
    fields! {
        pub begin: Object = STRUCT_MEMBERS;
        pub end: Object = STRUCT_MEMBERS + 8;
        pub(crate) range_flags: u32 = RANGE_FLAGS;
    }
}

impl RString {
    fields! {
        pub len / pub(crate) set_len: usize = LAYOUT.string_length;
        pub(crate) heap_buffer: u64 = LAYOUT.string_bytes;
        pub(crate) heap_capacity: usize = 32;
    }
}

impl RHash {
    fields! {
        pub default / pub(crate) set_default: Object = 16;
        pub(crate) hints: [u8; AR_TABLE_CAPACITY] = HASH_TABLE;
    }
}

impl<const N: usize> Table<N> {
    fields! {
        pub(crate) capacity_log2: u8 = 0;
        pub(crate) bin_count_log2: u8 = 1;
        pub(crate) bin_size_log2: u8 = 2;
        pub(crate) hash_type: HashType = 8;
        pub(crate) count / pub(crate) set_count: usize = 16;
        pub(crate) bound / pub(crate) set_bound: usize = Self::BOUND;
        pub(crate) entry_list: u64 = Self::BOUND + 8;
    }
}

impl HashType {
    fields! {
        pub(crate) hash_function: extern "C" fn(Object) -> u64 = 8;
    }
}

impl ShapeNode {
    fields! {
        pub(crate) edges: u64 = 0;
    }
}

impl Pattern {
    fields! {
        pub(crate) bytecode: u64 = 0;
        pub(crate) bytecode_length: u32 = 8;
        pub(crate) own_group_count: u32 = 16;
        pub(crate) repeat_count: u32 = 20;
        pub(crate) options: u32 = 56;
        pub(crate) repeat_ranges: u64 = 64;
        pub(crate) encoding: OnigEncoding = 72;
        pub(crate) name_table: u64 = 88;
        pub(crate) case_folding: u32 = 96;
        pub(crate) optimization / pub(crate) set_optimization: i32 = 100;
        pub(crate) min_subject_length / pub(crate) set_min_subject_length: i32 = 104;
        pub(crate) anchors / pub(crate) set_anchors: u32 = 108;
        pub(crate) min_length: usize = 112;
        pub(crate) max_length: usize = 120;
        pub(crate) exact_text: u64 = 136;
        pub(crate) exact_text_end: u64 = 144;
        pub(crate) min_distance: usize = 424;
        pub(crate) max_distance: usize = 432;
        pub(crate) own_timeout_ns: Option<std::num::NonZeroU64> = 440;
        pub(crate) next_pattern: Pattern = 448;
    }
}

impl RMatch {
    fields! {
        pub(crate) subject / pub(crate) set_subject: Object = 16;
        pub regexp / pub(crate) set_regexp: Object = 24;
    }
}

impl OnigEncoding {
    fields! {
        pub(crate) fold_case: extern "C" fn(u32, &mut *const u8, *const u8, &mut [u8; 18], Self) -> i32 = 56;
        pub(crate) has_character_type: extern "C" fn(u32, u32, Self) -> i32 = 88;
        pub(crate) flagged_index: u32 = 128;
    }
}

impl Region {
    fields! {
        pub(crate) capacity / pub(crate) set_capacity: i32 = 0;
        pub(crate) group_count / pub(crate) set_group_count: i32 = 4;
        pub(crate) starts / pub(crate) set_starts: u64 = 8;
        pub(crate) ends / pub(crate) set_ends: u64 = 16;
    }
}

impl ScannerState {
    fields! {
        pub(crate) status / pub(crate) set_status: u64 = 0;
        pub(crate) text: Object = 8;
        pub(crate) previous_offset / pub(crate) set_previous_offset: usize = 16;
        pub(crate) offset / pub(crate) set_offset: usize = 24;
        pub(crate) regexp / pub(crate) set_regexp: Object = 56;
        pub(crate) has_fixed_anchor / pub(crate) set_fixed_anchor: bool = 64;
    }
}

/// A range of bytecode with a handler.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CatchEntry {
    pub kind: u32,
    pub iseq: Iseq,
    pub start: Pc,
    pub end: Pc,
    pub resume: Pc,
    pub stack_depth: u32,
}

/// The entries follow their 32-bit count with no padding.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub(crate) struct CatchTable<const COUNT: usize> {
    pub count: u32,
    pub entries: [CatchEntry; COUNT],
}

/// The operand of `invokebuiltin`.
#[repr(C)]
pub struct BuiltinFunction {
    pub(crate) address: *const (),
    pub(crate) argc: i32,
    pub(crate) index: i32,
    pub(crate) name: *const std::ffi::c_char,
}

/// A call in progress, as the VM's call handlers take it.
#[repr(C)]
pub(crate) struct Calling {
    pub data: CallData,
    pub cache: CallCache,
    pub block_handler: BlockHandler,
    pub receiver: Object,
    pub argc: i32,
    pub has_keyword_splat: bool,
    pub heap_arguments: Object,
}

/// The argument of trace hooks.
#[repr(C)]
pub(crate) struct TraceEvent {
    pub event: u32,
    pub context: Context,
    pub frame: ControlFrame,
    pub receiver: Object,
    pub name: Id,
    pub called_name: Id,
    pub owner: Object,
    pub data: Object,
    pub is_owner_resolved: i32,
    pub line: i32,
    pub path: Object,
}
