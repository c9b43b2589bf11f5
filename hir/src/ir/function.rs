//! The SSA graph.

use super::{Callee, ExitReason, Frame, FrameId, FrameState, Op, StateId};
use crate::bytecode::Pc;
use crate::effects::{Behaviour, Effects, Heap};
use crate::host::Assumption;
use crate::object::{Id, Object};
use crate::types::{Range, Type};
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use std::hash::BuildHasher;
use std::panic::Location;

/// An instruction, and its result.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "v");

/// A basic block.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "b");

/// An iseq that is called without being inlined.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CalleeId(u32);
entity_impl!(CalleeId, "callee");

/// How a value is held in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Repr {
    /// A tagged Ruby value.
    Object,
    /// A machine word: an integer or an address.
    Int,
    /// A double.
    Float,
    /// A condition.
    Bool,
    /// There is no value.
    Void,
}

/// The operands of an instruction.
pub type Operands = SmallVec<Value, 4>;

/// An instruction.
#[derive(Clone, Debug)]
pub struct Inst {
    /// What it does.
    pub op: Op,
    /// Its operands.
    pub args: Operands,
    /// The frames that the interpreter would have here, if it may exit or call, or its failure to allocate is handled.
    pub state: Option<StateId>,
    /// The representation of its result.
    pub repr: Repr,
    /// What is known of its result where it is defined.
    pub ty: Type,
    /// The bytecode that it came from.
    pub origin: (FrameId, Pc),
    /// For a guard, the line of the compiler that emitted it.
    pub guard_source: Option<GuardSource>,
}

impl Inst {
    /// An instruction with no frame state, and the type that `op` has whatever `args` are.
    #[inline]
    pub fn new(op: Op, args: &[Value], origin: (FrameId, Pc)) -> Self {
        let (repr, ty) = op.result();
        Self { op, args: args.into(), state: None, repr, ty, origin, guard_source: None }
    }
}

/// The line of the compiler that emitted a guard. It distinguishes the guards of one bytecode instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GuardSource(pub &'static Location<'static>);

impl GuardSource {
    /// Its bit in [`Failures::guards`](crate::host::Failures::guards). Two guards that share a bit fail together.
    pub fn bit(self) -> u32 {
        1 << ((self.0.line() + self.0.file().len() as u32) % u32::BITS)
    }
}

/// How a block ends. Only jumps pass arguments: a block that is branched to has no other predecessor.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub enum Terminator {
    Jump(Block, Vec<Value>),
    Branch {
        condition: Value,
        then: Block,
        otherwise: Block,
    },
    /// Branches on a machine word.
    Switch {
        value: Value,
        cases: Vec<(i64, Block)>,
        otherwise: Block,
    },
    Return(Value),
    /// Exits to the interpreter.
    Exit(ExitReason, StateId),
    #[default]
    Unreachable,
}

impl Terminator {
    /// The blocks that can run next, each once.
    pub fn successors(&self) -> SmallVec<Block, 2> {
        match self {
            Self::Jump(target, _) => [*target].into_iter().collect(),
            Self::Branch { then, otherwise, .. } => [*then, *otherwise].into(),
            Self::Switch { cases, otherwise, .. } => {
                let mut all: SmallVec<_, _> = cases.iter().map(|(_, block)| *block).chain([*otherwise]).collect();
                all.sort();
                all.dedup();
                all
            }
            Self::Return(_) | Self::Exit(..) | Self::Unreachable => SmallVec::new(),
        }
    }

    /// The values that it uses, apart from those in a frame state.
    pub fn args(&self) -> &[Value] {
        match self {
            Self::Jump(_, args) => args,
            Self::Branch { condition: value, .. } | Self::Switch { value, .. } | Self::Return(value) => {
                std::slice::from_ref(value)
            }
            Self::Exit(..) | Self::Unreachable => &[],
        }
    }

    fn args_mut(&mut self) -> &mut [Value] {
        match self {
            Self::Jump(_, args) => args,
            Self::Branch { condition: value, .. } | Self::Switch { value, .. } | Self::Return(value) => {
                std::slice::from_mut(value)
            }
            Self::Exit(..) | Self::Unreachable => &mut [],
        }
    }

    /// The frame state of an exit.
    pub fn state(&self) -> Option<StateId> {
        if let Self::Exit(_, state) = self { Some(*state) } else { None }
    }
}

/// The contents of a block.
#[derive(Clone, Debug, Default)]
pub struct BlockData {
    /// Its parameters, for which each jump passes arguments.
    pub params: Vec<Value>,
    /// Its instructions, in order.
    pub insts: Vec<Value>,
    /// How it ends.
    pub terminator: Terminator,
    /// Whether it is expected to run seldom.
    pub cold: bool,
}

/// Text for dumps, gathered while the VM could still be asked.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Names {
    pub objects: FxHashMap<Object, String>,
    pub ids: FxHashMap<Id, String>,
    pub locations: FxHashMap<(FrameId, Pc), String>,
    pub shows_guard_sources: bool,
}

/// The value that replaces each value, if any.
pub type Replacements = SecondaryMap<Value, Option<Value>>;

/// Follows `replacements` from `value` to one that is not replaced.
pub fn resolve(replacements: &Replacements, mut value: Value) -> Value {
    while let Some(next) = replacements[value] {
        value = next;
    }
    value
}

/// A method or block with everything inlined into it.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// Every instruction ever created. Only those in a reachable block, and constants, matter.
    pub insts: PrimaryMap<Value, Inst>,
    /// The blocks. The first is the entry.
    pub blocks: PrimaryMap<Block, BlockData>,
    /// The Ruby frames that it may push. The first is its own.
    pub frames: PrimaryMap<FrameId, Frame>,
    /// What those frames hold at each exit and call.
    pub states: PrimaryMap<StateId, FrameState>,
    /// The iseqs that it calls directly.
    pub callees: PrimaryMap<CalleeId, Callee>,
    /// The heap objects that it names, which must stay alive and pinned.
    pub references: Vec<Object>,
    /// Whether it starts in the middle of a frame that is already running.
    pub enters_loop: bool,
    /// Whether it must stop when a trace hook is enabled, although the VM will not invalidate it.
    pub checks_tracing: bool,
    /// Whether it is worth building again, with more inlined, if it proves hot.
    pub could_inline_more: bool,
    /// Whether a frame other than its own has a `rescue` or `ensure` clause.
    pub inlines_handlers: bool,
    /// Whether any allocation may move objects.
    pub compacting: bool,
    /// Whether pushing and writing frames has been made explicit.
    pub frames_placed: bool,
    /// Text for dumps.
    pub names: Names,
    constants: FxHashMap<Op, Value>,
    interned_states: HashTable<StateId>,
}

impl Function {
    /// The entry block.
    pub const ENTRY: Block = Block(0);

    /// Creates an instruction that is not in a block yet.
    pub fn make(&mut self, op: Op, args: &[Value], origin: (FrameId, Pc)) -> Value {
        self.insts.push(Inst::new(op, args, origin))
    }

    /// The assumptions of its [`Op::PatchPoint`] instructions. The code must be invalidated when one breaks.
    pub fn assumptions(&self) -> impl Iterator<Item = Assumption> {
        let insts = self.blocks.values().flat_map(|block| &block.insts);
        insts.filter_map(
            |value| if let Op::PatchPoint(assumption) = self.insts[*value].op { Some(assumption) } else { None },
        )
    }

    /// The one value of the [floating](Op::is_floating) instruction `op`.
    pub fn constant(&mut self, op: Op) -> Value {
        if let Some(value) = self.constants.get(&op) {
            return *value;
        }
        let value = self.make(op, &[], (FrameId::ROOT, 0));
        self.constants.insert(op, value);
        value
    }

    /// Adds a parameter to `block`.
    pub fn add_param(&mut self, block: Block, repr: Repr) -> Value {
        let param = self.make(Op::Param(repr), &[], (FrameId::ROOT, 0));
        self.blocks[block].params.push(param);
        param
    }

    /// The ID of `state`. Equal states share one.
    pub fn intern_state(&mut self, state: FrameState) -> StateId {
        let hash = FxBuildHasher.hash_one(&state);
        if let Some(id) = self.interned_states.find(hash, |id| self.states[*id] == state) {
            return *id;
        }
        let id = self.states.push(state);
        self.interned_states.insert_unique(hash, id, |id| FxBuildHasher.hash_one(&self.states[*id]));
        id
    }

    /// `state` and the states of its callers, innermost first.
    pub fn chain(&self, state: StateId) -> impl Iterator<Item = &FrameState> {
        std::iter::successors(Some(&self.states[state]), |state| state.caller.map(|caller| &self.states[caller]))
    }

    /// The values in `state` and in the states of its callers.
    pub fn state_values(&self, state: Option<StateId>) -> impl Iterator<Item = Value> {
        state.into_iter().flat_map(|state| self.chain(state)).flat_map(|state| state.values.iter().copied())
    }

    /// The Ruby value of `value`, if it is a constant.
    pub fn as_object(&self, value: Value) -> Option<Object> {
        if let Op::Const(object) = self.insts[value].op { Some(object) } else { None }
    }

    /// The machine integer of `value`, if it is a constant.
    pub fn as_int(&self, value: Value) -> Option<i64> {
        if let Op::Int(integer) = self.insts[value].op { Some(integer) } else { None }
    }

    /// The range of `value` at its definition.
    pub fn range(&self, value: Value) -> Range {
        self.insts[value].ty.range
    }

    /// The effects of `value` in this function.
    pub fn effects(&self, value: Value) -> Effects {
        match self.insts[value].op {
            // Until frames are placed, a reload also says that the slot may have changed.
            Op::LoadSlot(_) if self.frames_placed => Effects::PURE.reading(Heap::all()),
            op => op.effects(),
        }
    }

    /// The heaps whose earlier reads `value` makes stale.
    pub fn clobbers(&self, value: Value) -> Heap {
        let effects = self.effects(value);
        let may_move_objects = self.compacting && effects.has(Behaviour::ALLOCATES);
        if may_move_objects { effects.writes | Heap::BUFFER } else { effects.writes }
    }

    /// Makes every use of a replaced value a use of its replacement, and drops the replaced instructions.
    pub fn replace(&mut self, replacements: &Replacements) {
        let rewrite = |values: &mut [Value]| values.iter_mut().for_each(|it| *it = resolve(replacements, *it));
        for block in self.blocks.values_mut() {
            block.insts.retain(|value| replacements[*value].is_none());
            rewrite(block.terminator.args_mut());
        }
        self.insts.values_mut().for_each(|inst| rewrite(&mut inst.args));
        self.states.values_mut().for_each(|state| rewrite(&mut state.values));
        self.interned_states.clear();
    }

    /// Removes the block parameters that `keep` rejects, and the arguments passed for them.
    pub fn retain_params(&mut self, keep: impl Fn(Value) -> bool) {
        for block in self.blocks.keys() {
            if let Terminator::Jump(target, _) = self.blocks[block].terminator {
                let mut kept =
                    self.blocks[target].params.iter().map(|param| keep(*param)).collect::<Vec<_>>().into_iter();
                if let Terminator::Jump(_, args) = &mut self.blocks[block].terminator {
                    args.retain(|_| kept.next().unwrap_or(false));
                }
            }
        }
        self.blocks.values_mut().for_each(|block| block.params.retain(|param| keep(*param)));
    }
}
