//! Ruby frames: where each would lie on the VM stack, and what it would hold.

use super::Value;
use crate::bytecode::{Code, ENV_HEADER_SLOTS, Pc};
use crate::object::Object;
use cranelift_entity::entity_impl;

/// A frame of the compiled iseq, or of one inlined into it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FrameId(u32);
entity_impl!(FrameId, "frame");

impl FrameId {
    /// The frame of the compiled iseq itself.
    pub const ROOT: Self = Self(0);
}

/// A [`FrameState`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StateId(u32);
entity_impl!(StateId, "s");

/// A word of the VM stack, counted from the root frame's EP.
pub type Slot = i32;

/// The type of a frame, which decides its flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FrameKind {
    /// The compiled iseq's own frame, whose environment header its caller wrote.
    Root,
    /// A method written in Ruby.
    Method,
    /// A block or Proc.
    Block,
    /// A lambda.
    Lambda,
    /// A bmethod: a block run as a method.
    BlockMethod,
    /// A `rescue` or `ensure` clause.
    Clause,
    /// A cfunc, or the self-hosted builtin that replaces one.
    C,
}

impl FrameKind {
    /// Whether the receiver lies on the stack under the locals.
    pub fn has_receiver_slot(self) -> bool {
        matches!(self, Self::Method | Self::BlockMethod | Self::C)
    }

    /// The slot of the EP of a frame that starts at `base` and has `locals` locals.
    pub fn env_slot(self, base: Slot, locals: u32) -> Slot {
        base + Slot::from(self.has_receiver_slot()) + (locals + ENV_HEADER_SLOTS - 1) as Slot
    }
}

/// The constant parts of a frame. Its location on the VM stack is fixed, whether or not it is ever pushed.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    /// Its type.
    pub kind: FrameKind,
    /// Its iseq.
    pub iseq: Object,
    /// The address of its first instruction.
    pub code_address: u64,
    /// Its method entry, or false for a block.
    pub method: Object,
    /// The number of frames between it and the root's caller.
    pub depth: u32,
    /// The slot that its EP points at.
    pub env: Slot,
    /// The number of its locals.
    pub locals: u32,
    /// The greatest depth of its operand stack.
    pub stack_max: u32,
    /// For a self-hosted builtin, whose profile all callers share: the call site that its failures are recorded at.
    pub failure_site: Option<(FrameId, Pc)>,
}

impl Frame {
    /// The frame of `code` at `depth`, with its EP at slot `env`.
    pub fn new(kind: FrameKind, code: &Code, method: Object, depth: u32, env: Slot) -> Self {
        let Code { iseq, address: code_address, locals, stack_max, .. } = *code;
        Self { kind, iseq, code_address, method, depth, env, locals, stack_max, failure_site: None }
    }

    /// The slot of the local at `index`.
    pub fn local_slot(&self, index: usize) -> Slot {
        self.env + 1 - (ENV_HEADER_SLOTS + self.locals) as Slot + index as Slot
    }

    /// The first slot that belongs to it.
    pub fn base(&self) -> Slot {
        self.local_slot(0) - Slot::from(self.kind.has_receiver_slot())
    }

    /// The address of the instruction at `pc`.
    pub fn pc_address(&self, pc: Pc) -> u64 {
        self.code_address + 8 * u64::from(pc)
    }
}

/// The contents of one frame at one instruction.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FrameState {
    /// Which frame.
    pub frame: FrameId,
    /// Where the interpreter would resume.
    pub pc: Pc,
    /// The literal block of the call that it is making.
    pub block: Option<Object>,
    /// The state of the frame that called it, if that is inlined too.
    pub caller: Option<StateId>,
    /// How many of `values` are locals: none if they are kept in memory.
    pub locals: usize,
    /// `self`, the specval (a method's block handler, or a block's previous EP), the locals and the operand stack.
    pub values: Vec<Value>,
}

impl FrameState {
    /// The index of `self` in [`Self::values`].
    pub const RECEIVER: usize = 0;
    /// The index of the specval in [`Self::values`].
    pub const SPECVAL: usize = 1;
    /// The index of the first local in [`Self::values`].
    pub const LOCALS: usize = 2;

    /// The operand stack.
    pub fn stack(&self) -> &[Value] {
        &self.values[Self::LOCALS + self.locals..]
    }

    /// The first free slot above the operand stack.
    pub fn top(&self, frame: &Frame) -> Slot {
        frame.env + 1 + self.stack().len() as Slot
    }

    /// The locals and the operand stack, each with its slot.
    pub fn slots(&self, frame: &Frame) -> impl Iterator<Item = (Slot, Value)> {
        let slots = (frame.local_slot(0)..).take(self.locals).chain(frame.env + 1..);
        slots.zip(self.values[Self::LOCALS..].iter().copied())
    }
}

/// An iseq that is called directly.
#[derive(Clone, Copy, Debug)]
pub struct Callee {
    /// The frame that it will have.
    pub frame: Frame,
    /// The address of the word that holds its entry point.
    pub entry_cell: u64,
    /// Where it starts, if it has optional parameters.
    pub start: Option<Pc>,
    /// Whether it is the compiled function itself, called without pushing a frame.
    pub frameless: bool,
}
