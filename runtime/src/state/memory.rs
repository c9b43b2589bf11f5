//! What counts against `TANCHO_MEM_SIZE`.

use crate::Jit;
use tancho_hir::ir::Function;
use tancho_lower::ExitTable;

/// About what the profile of one instruction takes.
pub const SITE_BYTES: usize = 96;
/// Functions that wait for the compiler thread may take the limit divided by this.
const QUEUE_DIVISOR: usize = 16;

impl Jit {
    /// The memory that holds machine code.
    pub fn code_bytes(&self) -> usize {
        self.arena.used_bytes()
    }

    /// About the memory that holds profiles, queued functions, the tables that go with code, and the VM's caches.
    pub fn metadata_bytes(&self) -> usize {
        self.metadata_bytes.get() + self.queued_bytes.get()
    }

    /// Counts memory that the VM has allocated for the JIT, or has freed if `bytes` is negative.
    pub fn adjust_metadata_bytes(&self, bytes: isize) {
        self.metadata_bytes.update(|total| total.saturating_add_signed(bytes));
    }

    /// Whether profiles and caches may grow.
    pub fn has_memory(&self) -> bool {
        self.is_within_limit() && !self.vm.is_memory_low()
    }

    pub(crate) fn is_within_limit(&self) -> bool {
        self.code_bytes() + self.metadata_bytes() < self.options.memory_limit_bytes()
    }

    pub(crate) fn is_queue_full(&self) -> bool {
        self.queued_bytes.get() > self.options.memory_limit_bytes() / QUEUE_DIVISOR
    }
}

pub fn estimate_function_bytes(function: &Function) -> usize {
    let blocks = function.blocks.values().map(|block| size_of_val(block) + size_of_val(&*block.insts));
    let states = function.states.values().map(|state| size_of_val(state) + size_of_val(&*state.values));
    // The vectors have spare capacity, and states and constants are also keys of hash tables.
    2 * (size_of_val(function) + size_of_val(function.insts.as_values_slice()) + blocks.chain(states).sum::<usize>())
}

pub fn estimate_table_bytes(table: &ExitTable) -> usize {
    let frames = table.states.iter().flat_map(|state| &state.frames);
    let virtual_objects = table.states.iter().map(|state| size_of_val(&*state.virtual_objects));
    let fixed = size_of_val(&*table.exits)
        + size_of_val(&*table.states)
        + size_of_val(&*table.frames)
        + size_of_val(&*table.constants);
    fixed
        + virtual_objects.sum::<usize>()
        + frames.map(|frame| size_of_val(frame) + size_of_val(&*frame.slots)).sum::<usize>()
}
