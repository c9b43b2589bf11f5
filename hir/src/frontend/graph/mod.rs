//! The graph builder: SSA construction over an abstract state, with constant folding, guards and virtual objects.
//!
//! It knows nothing of bytecode instructions or of inlining. Its `pub` methods compute values, and are all that
//! intrinsics see. The methods that move operands, frames or control flow are visible only in the front end.

mod arrays;
mod characters;
mod checkpoint;
mod classes;
mod control_flow;
mod emit;
mod fuel;
mod guard;
mod numbers;
mod probes;
mod shared_frame;
mod state;
mod virtual_objects;

use crate::bytecode::Pc;
use crate::frontend::Request;
use crate::host::ObjectFlags;
use crate::host::{Assumption, Host, Profile};
use crate::ir::{FrameId, Function, Value};
use crate::object::Object;
pub use classes::ClassCandidate;
use cranelift_entity::SecondaryMap;
use fuel::Fuel;
pub use fuel::Work;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use rustc_hash::{FxHashMap, FxHashSet};
pub use state::AbstractState;
pub use virtual_objects::MAX_INLINE_PAIRS;

pub struct Graph<'a> {
    pub host: &'a dyn Host,
    pub flags: ObjectFlags,
    pub(in crate::frontend) function: Function,
    /// The state on the edge where instructions are being added.
    pub(in crate::frontend) state: AbstractState,
    pub(in crate::frontend) site: Site,
    pub(in crate::frontend) fuel: Fuel,
    /// The states that have left an inlined frame, each with that frame. The result is on the caller's stack.
    pub(in crate::frontend) returned_states: Vec<(FrameId, AbstractState)>,
    /// The states that have left an inlined `rescue` clause, each with the frame and the pc at which it goes on.
    pub(in crate::frontend) rescued_states: Vec<(FrameId, Pc, AbstractState)>,
    pub(in crate::frontend) call_count: usize,
    pub(in crate::frontend) loop_count: usize,
    /// Objects allocated here that only locals and the operand stack refer to.
    pub(in crate::frontend) unescaped: FxHashSet<Value>,
    /// The literal that each new String is a copy of.
    literals: FxHashMap<Value, Object>,
    /// The new Strings that are one ASCII character.
    characters: FxHashSet<Value>,
    /// For each allocation that may be left to an exit, the number of values that the exit would need.
    virtual_sizes: FxHashMap<Value, usize>,
    assumptions: IndexSet<Assumption, FxBuildHasher>,
    /// Whether a frame or one of its callers has a `rescue` or `ensure` clause.
    is_protected: SecondaryMap<FrameId, bool>,
    /// The number of instructions that rollbacks have discarded.
    discarded_inst_count: usize,
    no_speculation: bool,
    with_names: bool,
}

/// The bytecode instruction being translated.
#[derive(Default)]
pub struct Site {
    pub pc: Pc,
    pub next_pc: Pc,
    pub profile: Profile,
    /// The states in which a speculation failed, and that run the instruction's fallback.
    pub fallback_states: Vec<AbstractState>,
    /// The states in which an intrinsic has finished the instruction early.
    pub continuations: Vec<AbstractState>,
    /// The index of the first value made for it. Writes to later values are invisible to a fallback.
    pub first_value_index: usize,
}

impl<'a> Graph<'a> {
    pub(in crate::frontend) fn new(host: &'a dyn Host, request: &Request) -> Self {
        let mut function = Function::default();
        function.enters_loop = request.loop_entry.is_some();
        function.compacting = host.compacts_automatically();
        let entry_block = function.blocks.push(Default::default());
        Self {
            host,
            flags: host.object_flags(),
            function,
            state: AbstractState::new(entry_block),
            site: Site::default(),
            fuel: Fuel::default(),
            returned_states: Vec::new(),
            rescued_states: Vec::new(),
            call_count: 0,
            loop_count: 0,
            unescaped: FxHashSet::default(),
            literals: FxHashMap::default(),
            characters: FxHashSet::default(),
            virtual_sizes: FxHashMap::default(),
            assumptions: IndexSet::default(),
            is_protected: SecondaryMap::new(),
            discarded_inst_count: 0,
            no_speculation: request.no_speculation,
            with_names: request.with_names,
        }
    }
}

impl Graph<'_> {
    /// The number of instructions that have not been rolled back.
    pub(in crate::frontend) fn inst_count(&self) -> usize {
        self.function.insts.len() - self.discarded_inst_count
    }

    /// Starts the translation of the bytecode instruction at `pc`.
    pub(in crate::frontend) fn start_site(&mut self, pc: Pc, next_pc: Pc, profile: Profile) {
        self.site = Site { pc, next_pc, profile, first_value_index: self.function.insts.len(), ..Site::default() };
        self.state.has_side_effect = false;
    }
}
