//! The structures that compiled code reads and writes, and where their fields are.

use std::cell::Cell;
use std::mem::offset_of;
use tancho_lower::{Allocator, Layout, Services, SizePools, Target};
use tancho_runtime::{Jit, RactorState};

pub struct Context {
    pub frame: Cell<u64>,
    pub interrupts: u32,
    pub jit: *const Jit,
    pub ractor: RactorState,
}

/// The bytecode is at address zero, so `pc` is eight times the index of the instruction.
#[derive(Default)]
pub struct Frame {
    pub pc: Cell<u64>,
    pub sp: Cell<u64>,
    iseq: Cell<u64>,
    receiver: Cell<u64>,
    env: Cell<u64>,
    block: Cell<u64>,
}

pub fn target(side_exit: *const ()) -> Target {
    let layout = Layout {
        context_frame: offset_of!(Context, frame) as i32,
        context_interrupt_flag: offset_of!(Context, interrupts) as i32,
        context_interrupt_mask: offset_of!(Context, interrupts) as i32,
        frame_size: size_of::<Frame>() as i32,
        frame_pc: offset_of!(Frame, pc) as i32,
        frame_sp: offset_of!(Frame, sp) as i32,
        frame_iseq: offset_of!(Frame, iseq) as i32,
        frame_receiver: offset_of!(Frame, receiver) as i32,
        frame_env: offset_of!(Frame, env) as i32,
        frame_block: offset_of!(Frame, block) as i32,
        env_flags: 0,
        env_method: -16,
        env_specval: -8,
        // The rest is about objects, blocks and calls, of which there are none.
        context_error: 0,
        context_native_stack_start: 0,
        context_native_stack_size: 0,
        frame_jit_return: None,
        frame_flags: |_| 0,
        block_handler_tag: 0,
        prev_ep_tag: 0,
        env_needs_barrier: 0,
        env_has_keywords: 0,
        object_class: 0,
        object_shape: 0,
        object_contents: 0,
        object_type_mask: 0,
        object_types: |_| 0,
        object_overflowed: 0,
        module_fields: 0,
        struct_members: 0,
        range_flags: 0,
        barrier_flags: 0,
        array_flags: 0,
        array_embedded: 0,
        array_embedded_length_shift: 0,
        array_embedded_length_mask: 0,
        array_length: 0,
        array_buffer: 0,
        string_on_heap: 0,
        string_length: 0,
        string_bytes: 0,
        proc_block: 0,
        proc_captured: 0,
        proc_traits: 0,
        block_type: 0,
        block_proc_flags: 0,
        cref_refinements: 0,
        smallest_slot: 0,
        slot_sizes: &[],
        builtin_shape: 0,
        shape_capacity_unit: 0,
    };
    let services = Services {
        helper: |_| 0,
        within_reach: 0..0,
        preserving_call: 0,
        side_exit: side_exit as u64,
        allocate: 0,
        protected_call: 0,
        box_float: 0,
        write_barrier: 0,
        env_barrier: 0,
        c_method_returned: 0,
        dispatch_cache: 0,
        fill_dispatch_cache: 0,
        ivar_cache: 0,
        is_stress_exit_due: 0,
        is_marking: 0,
        size_pools: SizePools { addresses: Vec::new(), allocator: Allocator::Bump { end: 0 }, allocated_count: 0 },
        trace_events: 0,
        unfired_events: 0,
    };
    Target { layout, services }
}
