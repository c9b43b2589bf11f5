//! Bounds the work of one build, which pauses Ruby. Work that is later rolled back counts too.

use crate::bytecode::Code;
use crate::frontend::graph::Graph;

/// The fuel of one build. A unit takes one to three nanoseconds, by processor.
const MAX_FUEL: usize = 4_000_000;
/// Inlining and loop peeling stop here. The frames that are open by then take more fuel to finish.
const MAX_OPTIONAL_FUEL: usize = 2_500_000;

/// Inlining stops early enough to leave this much for each bytecode instruction of the root iseq, up to half of all
/// fuel.
const RESERVE_PER_INSTRUCTION: usize = 1500;

/// What fuel is spent on.
#[derive(Clone, Copy)]
pub enum Work {
    /// Decoding a bytecode instruction.
    Decode,
    /// Visiting a decoded instruction in an analysis.
    Scan,
    /// Translating a bytecode instruction, apart from what follows.
    Translate,
    /// Making a HIR instruction.
    Emit,
    /// Copying or hashing a frame of the abstract state.
    Frame,
    /// Copying, comparing or hashing a value in such a frame.
    Value,
}

impl Work {
    fn cost(self) -> usize {
        match self {
            Self::Decode => 60,
            Self::Scan => 45,
            Self::Translate => 240,
            Self::Emit => 400,
            Self::Frame => 200,
            Self::Value => 16,
        }
    }
}

#[derive(Default)]
pub struct Fuel {
    spent: usize,
    reserved: usize,
}

impl Fuel {
    pub fn spend(&mut self, work: Work, count: usize) {
        self.spent += work.cost() * count;
    }

    pub fn reserve_for_root(&mut self, code: &Code) {
        self.reserved = (RESERVE_PER_INSTRUCTION * code.insns.len()).min(MAX_FUEL / 2);
    }

    /// Whether there is fuel for inlining, loop peeling and the analysis of blocks.
    pub fn allows_optional_work(&self) -> bool {
        self.spent < MAX_OPTIONAL_FUEL && self.spent + self.reserved < MAX_FUEL
    }

    /// Whether the remaining states have to exit to the interpreter.
    pub fn is_exhausted(&self) -> bool {
        self.spent >= MAX_FUEL
    }
}

impl Graph<'_> {
    /// Spends the fuel for copying or hashing the current state.
    pub(in crate::frontend) fn spend_on_state(&mut self) {
        self.fuel.spend(Work::Frame, 1);
        self.fuel.spend(Work::Value, self.state.frames.len() + self.top().values.len());
    }
}
