//! What generated code has to know about the VM that it runs in.

use tancho_hir::Object;
use tancho_hir::helper::Helper;
use tancho_hir::host::AllocationTemplate;
use tancho_hir::ir::{Frame, FrameKind};
use tancho_hir::types::Kinds;

/// A VM to generate code for.
#[derive(Clone, Debug)]
pub struct Target {
    /// Its structures.
    pub layout: Layout,
    /// Its functions and variables.
    pub services: Services,
}

/// Offsets in bytes, sizes and flags.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each field is named after the structure and member that it locates")]
pub struct Layout {
    pub context_frame: i32,
    pub context_error: i32,
    pub context_interrupt_flag: i32,
    pub context_interrupt_mask: i32,
    pub context_native_stack_start: i32,
    pub context_native_stack_size: i32,

    pub frame_size: i32,
    pub frame_pc: i32,
    pub frame_sp: i32,
    pub frame_iseq: i32,
    pub frame_receiver: i32,
    pub frame_env: i32,
    pub frame_block: i32,
    /// A word that must be zero in a new frame, if there is one.
    pub frame_jit_return: Option<i32>,
    /// The flags of a new frame.
    pub frame_flags: fn(FrameKind) -> u64,
    /// The low bits of the block handler for a frame's literal block.
    pub block_handler_tag: u64,

    pub env_flags: i32,
    /// The low bits of a specval that points to the outer environment.
    pub prev_ep_tag: u64,
    pub env_method: i32,
    pub env_specval: i32,
    /// The flag of an environment on the heap that the GC must be told about before it is written.
    pub env_needs_barrier: u64,
    /// The flag of a cfunc frame whose last argument is a Hash of keywords.
    pub env_has_keywords: u64,

    pub object_class: i32,
    pub object_shape: i32,
    pub object_contents: i32,
    pub object_type_mask: u64,
    /// The type numbers that make up a kind, as a set of bits.
    pub object_types: fn(Kinds) -> u64,
    /// A store needs the write barrier if the holder has one of these flags and the value does not.
    pub barrier_flags: u64,
    /// The flag of an object whose instance variables are in a buffer, or zero if none has them there.
    pub object_overflowed: u64,
    /// From a class or module to the object that holds its instance variables.
    pub module_fields: i32,
    pub struct_members: i32,
    /// The word that says whether a Range excludes its end.
    pub range_flags: i32,

    pub array_flags: u64,
    pub array_embedded: u64,
    pub array_embedded_length_shift: i64,
    pub array_embedded_length_mask: u64,
    pub array_length: i32,
    pub array_buffer: i32,

    pub string_on_heap: u64,
    pub string_length: i32,
    pub string_bytes: i32,

    /// From a Proc to the pointer to its data, and from that data to its captured block.
    pub proc_block: i32,
    pub proc_captured: i32,
    /// Two bytes, at offsets from the captured block of a Proc.
    pub block_type: i32,
    pub block_proc_flags: i32,
    /// The flags of a Proc that affect how it is called.
    pub proc_traits: u8,
    pub cref_refinements: i32,

    /// The sizes of heap slots, smallest first.
    pub slot_sizes: &'static [u32],
    /// The size of the smallest slot that an Array or String can have.
    pub smallest_slot: u32,
    /// The shape of a new Array or String, and what each word of its slot after the header adds to that.
    pub builtin_shape: u32,
    pub shape_capacity_unit: u32,
}

/// Where the GC keeps unused slots.
#[derive(Clone, Debug)]
pub struct SizePools {
    /// For each of [`Layout::slot_sizes`], the address of the word that points to the next slot.
    pub addresses: Vec<u64>,
    /// How that word advances.
    pub allocator: Allocator,
    /// From that word to the count of objects allocated from its pool.
    pub allocated_count: i32,
}

/// How the slots of a size pool are taken.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Allocator {
    /// From a list that ends with zero. Each slot points to the following one at the offset `next`.
    FreeList { next: i32 },
    /// In order of address, up to the address that is at the offset `end` from the pool's word.
    Bump { end: i32 },
}

/// Addresses of functions and variables.
#[derive(Clone, Debug)]
pub struct Services {
    /// The function for a helper.
    pub helper: fn(Helper) -> u64,
    /// The addresses that a direct call reaches from wherever code may be put.
    pub within_reach: std::ops::Range<u64>,
    /// The code of [`crate::preserving_call_stub`].
    pub preserving_call: u64,
    /// `(context, frame, env, unit, exit, values)`: records a side exit and returns undef.
    pub side_exit: u64,
    /// `(context, class, header, size)`: allocates when a size pool is empty.
    pub allocate: u64,
    /// `(request)`: calls the function in a [`crate::ProtectedCall`], and returns zero unless that raises.
    pub protected_call: u64,
    /// `(bits)`: puts a double on the heap.
    pub box_float: u64,
    /// `(object, value)`: the GC's write barrier.
    pub write_barrier: u64,
    /// `(env)`: the same for an environment.
    pub env_barrier: u64,
    /// `(context, result)`: fires the trace event for the C frame just popped, and returns the result.
    pub c_method_returned: u64,
    /// The [`crate::DispatchEntry`]s.
    pub dispatch_cache: u64,
    /// `(key, selector)`: the address of a [`crate::DispatchEntry`] for a probe that has missed. It never raises.
    pub fill_dispatch_cache: u64,
    /// The [`crate::IvarEntry`]s.
    pub ivar_cache: u64,
    /// `()`: not zero once in a while.
    pub is_stress_exit_due: u64,
    /// A byte that is not zero while every reference written needs the barrier.
    pub is_marking: u64,
    /// Where inline allocation takes slots from.
    pub size_pools: SizePools,
    /// A 32-bit set of the trace events that are enabled.
    pub trace_events: u64,
    /// The events that compiled code does not fire.
    pub unfired_events: u32,
}

/// A call whose exception compiled code catches, in order to write its frames before the VM unwinds them.
#[repr(C)]
pub struct ProtectedCall {
    /// The address of the function, which its result replaces.
    pub function: u64,
    /// Its arguments. Those that it does not take are not initialized.
    pub args: [std::mem::MaybeUninit<u64>; 6],
}

/// Addresses that belong to one compiled function.
#[derive(Clone, Copy, Debug)]
pub struct UnitLinks {
    /// What [`Services::side_exit`] gets to tell functions apart.
    pub unit: u64,
    /// A byte that becomes zero when an assumption breaks.
    pub valid: u64,
    /// A 32-bit countdown of calls and loop iterations. At zero the function exits, if more could be inlined.
    pub calls_until_hot: u64,
}

/// The words of a new control frame, but for its pc and sp, which change as it runs.
pub struct ControlFrameWords<T> {
    /// What [`Layout::frame_iseq_word`] returns.
    pub iseq: T,
    /// `self`
    pub receiver: T,
    /// The EP.
    pub env: T,
    /// The iseq of the literal block that it is passing, or zero.
    pub block: T,
    /// Zero.
    pub jit_return: T,
}

/// The header of a new environment.
pub struct EnvHeaderWords<T> {
    /// The method entry, or false for a block.
    pub method: T,
    /// The block handler of a method, or the tagged outer EP of a block.
    pub specval: T,
    /// What [`Layout::frame_flags`] returns.
    pub flags: T,
}

impl Layout {
    /// Calls `store` for each word that pushing a frame must store, with its offset from the frame. Generated code,
    /// side exits and the VM's helpers all write frames this way.
    #[inline(always)]
    pub fn describe_control_frame<T>(&self, words: ControlFrameWords<T>, mut store: impl FnMut(i32, T)) {
        store(self.frame_iseq, words.iseq);
        store(self.frame_receiver, words.receiver);
        store(self.frame_env, words.env);
        store(self.frame_block, words.block);
        if let Some(offset) = self.frame_jit_return {
            store(offset, words.jit_return);
        }
    }

    /// The words of the header of its environment, with their offsets from the EP.
    #[inline(always)]
    pub fn describe_env_header<T>(&self, words: EnvHeaderWords<T>) -> [(i32, T); 3] {
        [(self.env_method, words.method), (self.env_specval, words.specval), (self.env_flags, words.flags)]
    }

    /// The iseq that the control frame of `frame` names. That of a cfunc names none.
    pub fn frame_iseq_word(frame: &Frame) -> Object {
        if frame.kind == FrameKind::C { Object::FALSE } else { frame.iseq }
    }

    /// The handler for the literal block of the control frame at `frame_address`.
    #[inline]
    pub fn block_handler(&self, frame_address: u64) -> u64 {
        (frame_address + self.frame_receiver as u64) | self.block_handler_tag
    }

    /// The index of the smallest slot size that is at least `bytes`.
    #[inline]
    pub fn slot_size_index(&self, bytes: u32) -> usize {
        self.slot_sizes.iter().position(|size| *size >= bytes).expect("the object fits in a slot")
    }

    /// The first word of a new object.
    pub fn header(template: AllocationTemplate) -> u64 {
        u64::from(template.shape.id) << 32 | u64::from(template.flags)
    }

    /// The first word of a new Array or String with `flags`, in a slot of `bytes`.
    #[inline]
    pub fn builtin_header(&self, flags: u64, bytes: u32) -> u64 {
        let capacity = (bytes - self.object_contents as u32) / 8;
        u64::from(self.builtin_shape + capacity * self.shape_capacity_unit) << 32 | flags
    }

    /// The flags of an Array that embeds `length` elements.
    #[inline]
    pub fn embedded_array_flags(&self, length: usize) -> u64 {
        self.array_flags | self.array_embedded | (length as u64) << self.array_embedded_length_shift
    }

    /// The first word of a new Array that embeds `length` elements in the smallest slot for them.
    pub fn array_header(&self, length: usize) -> u64 {
        self.builtin_header(self.embedded_array_flags(length), self.slot_for(length))
    }

    /// The size of the smallest slot for an Array or String with `words` after the header.
    #[inline]
    pub fn slot_for(&self, words: usize) -> u32 {
        self.slot_sizes[self.slot_size_index(self.smallest_slot.max(self.object_contents as u32 + 8 * words as u32))]
    }

    /// Where a new object of `template` has its `field_count` fields.
    pub fn locate_fields(&self, template: AllocationTemplate, field_count: usize) -> FieldOffsets {
        if template.kind != Kinds::STRUCT {
            return self.locate_elements();
        }
        // A Struct points to its instance variables from the word before its members, or else from the one after.
        let end = self.struct_members + 8 * field_count as i32;
        let pointer = if self.struct_members > self.object_contents { self.object_contents } else { end };
        FieldOffsets { first: self.struct_members, zeroed: (pointer < template.bytes.into()).then_some(pointer) }
    }

    /// Where a new Array has its elements.
    pub fn locate_elements(&self) -> FieldOffsets {
        FieldOffsets { first: self.object_contents, zeroed: None }
    }
}

/// The words to initialize in a new object, after its header.
#[derive(Clone, Copy)]
pub struct FieldOffsets {
    /// The offset of the first field. The others follow it.
    pub first: i32,
    /// The offset of a word that must be zero, if there is one.
    pub zeroed: Option<i32>,
}
