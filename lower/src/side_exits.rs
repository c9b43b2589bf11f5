//! Side exits. The code only saves the values that are in registers; a table says how to rebuild frames from them.

use crate::{Lowering, WORD};
use cranelift_codegen::ir::{self, InstBuilder, types};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::Hash;
use tancho_hir::Object;
use tancho_hir::bytecode::Pc;
use tancho_hir::host::AllocationTemplate;
use tancho_hir::ir::{ExitReason, Frame, FrameId, FrameState, GuardSource, Inst, Op, Slot, StateId, Value};

/// The number of exits times the values that each restores is quadratic in the size of a method, so it has a limit.
const MAX_SOURCES: usize = 250_000;

pub type IndexSet<T> = indexmap::IndexSet<T, FxBuildHasher>;

/// Where an exit gets a word from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// One of [`ExitTable::constants`].
    Constant(u16),
    /// A word that the code saved.
    Saved(u16),
    /// A saved integer, to be tagged.
    Fixnum(u16),
    /// A saved condition, to be boxed as `true` or `false`.
    Boolean(u16),
    /// The block handler for the literal block of the frame at this depth.
    BlockHandler(u16),
    /// The tagged EP that points at this slot.
    PrevEp(i16),
    /// The result of one of [`ExitState::virtual_objects`].
    Materialized(u16),
}

/// An object that compiled code never allocated.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum VirtualObject {
    /// A Float with these bits, unless there is an original that is not a flonum.
    #[allow(missing_docs)]
    Float { bits: Source, original: Option<Source> },
    /// An object with these fields.
    Object(AllocationTemplate, Box<[Source]>),
    /// An Array of this class with these elements.
    Array(Object, Box<[Source]>),
}

/// What one frame lacks at an exit.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ExitFrame {
    /// Which of [`ExitTable::frames`] it is.
    pub frame: u16,
    /// Where it resumes.
    pub pc: Pc,
    /// The first free slot above its operand stack.
    pub top: Slot,
    /// Its literal block, if it is in a call that has one.
    pub block: Option<Source>,
    /// Its `self`, unless it is known to be pushed.
    pub receiver: Option<Source>,
    /// Its specval, unless that is known to be written.
    pub specval: Option<Source>,
    /// The slots that may not hold the right value.
    pub slots: Box<[(i16, Source)]>,
}

/// How to rebuild the frames at one or more exits.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ExitState {
    /// The frames, innermost first. Callers that are complete already are left out.
    pub frames: Box<[ExitFrame]>,
    /// The objects to materialize first, each after those that it holds.
    pub virtual_objects: Box<[VirtualObject]>,
}

/// One way out of compiled code.
#[derive(Clone, Copy, Debug)]
pub struct Exit {
    /// Why it is taken.
    pub reason: ExitReason,
    /// The [`GuardSource::bit`] of the guard that takes it, or all bits if it is not a guard's.
    pub guards: u32,
    /// Which of [`ExitTable::states`] it rebuilds.
    pub state: u32,
    /// Where a failure is recorded: the instruction that speculated, or the call of the self-hosted builtin that did.
    pub site: (u16, Pc),
}

/// All the side exits of a function.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct ExitTable {
    pub exits: Box<[Exit]>,
    pub states: Box<[ExitState]>,
    pub frames: Box<[Frame]>,
    pub constants: Box<[u64]>,
}

/// The exits requested so far. Their blocks are filled last.
#[derive(Default)]
pub struct ExitTableBuilder {
    /// Each distinct state, and the values that its block saves.
    states: Vec<(ExitState, Vec<Value>)>,
    latest: FxHashMap<StateId, u32>,
    exits: Vec<(Exit, ir::Block)>,
    constants: IndexSet<u64>,
    source_count: usize,
}

/// Builds the [`ExitState`] of one frame state.
struct ExitStateBuilder<'a, 'b> {
    lowering: &'a mut Lowering<'b>,
    saved: IndexSet<Value>,
    materialized: IndexMap<Value, VirtualObject, FxBuildHasher>,
}

pub fn intern<T: Eq + Hash>(set: &mut IndexSet<T>, item: T) -> u16 {
    let (index, _) = set.insert_full(item);
    index.try_into().expect("the function is of a size that is compiled")
}

fn short_slot(slot: Slot) -> i16 {
    slot.try_into().expect("the frames are of a size that is compiled")
}

impl ExitStateBuilder<'_, '_> {
    fn constant(&mut self, word: u64) -> Source {
        Source::Constant(intern(&mut self.lowering.exits.constants, word))
    }

    fn source(&mut self, value: Value) -> Source {
        self.lowering.exits.source_count += 1;
        let lowering = &self.lowering;
        let inst = &lowering.hir.insts[value];
        let exists =
            lowering.values[value].is_some_and(|(_, def_block)| lowering.cfg.dominates(def_block, lowering.current));
        let virtual_object = match inst.op {
            Op::Const(object) => return self.constant(object.0),
            Op::Int(integer) => return self.constant(integer as u64),
            Op::Float(bits) => return self.constant(bits),
            Op::BlockHandler(depth) => return Source::BlockHandler(depth as u16),
            Op::PrevEp(slot) => return Source::PrevEp(short_slot(slot)),
            Op::BoxInt => return Source::Fixnum(intern(&mut self.saved, inst.args[0])),
            Op::BoxBool => return Source::Boolean(intern(&mut self.saved, inst.args[0])),
            op if exists || !op.is_deferrable() => return Source::Saved(intern(&mut self.saved, value)),
            _ if self.materialized.contains_key(&value) => None,
            Op::BoxFloat => Some(VirtualObject::Float { bits: self.source(inst.args[0]), original: None }),
            Op::ReboxFloat => Some(VirtualObject::Float {
                bits: self.source(inst.args[1]),
                original: Some(self.source(inst.args[0])),
            }),
            Op::NewObject(template) => {
                Some(VirtualObject::Object(template, inst.args.iter().map(|arg| self.source(*arg)).collect()))
            }
            Op::NewArray(class) => {
                Some(VirtualObject::Array(class, inst.args.iter().map(|arg| self.source(*arg)).collect()))
            }
            op => unreachable!("an exit cannot make {op:?}"),
        };
        self.materialized.extend(virtual_object.map(|virtual_object| (value, virtual_object)));
        Source::Materialized(self.materialized.get_index_of(&value).unwrap_or_default() as u16)
    }

    fn unless_in_place(&mut self, value: Value) -> Option<Source> {
        (self.lowering.hir.insts[value].op != Op::InPlace).then(|| self.source(value))
    }

    fn frame(&mut self, state: &FrameState) -> ExitFrame {
        let frame = &self.lowering.hir.frames[state.frame];
        ExitFrame {
            frame: state.frame.as_u32() as u16,
            pc: state.pc,
            top: state.top(frame),
            block: state.block.map(|block| self.constant(block.0)),
            receiver: self.unless_in_place(state.values[FrameState::RECEIVER]),
            specval: self.unless_in_place(state.values[FrameState::SPECVAL]),
            slots: state
                .slots(frame)
                .filter_map(|(slot, value)| Some((short_slot(slot), self.unless_in_place(value)?)))
                .collect(),
        }
    }
}

impl Lowering<'_> {
    pub fn lower_guard(&mut self, reason: ExitReason, inst: &Inst) {
        let (next, exit) = (self.b.create_block(), self.guard_exit_block(reason, inst.guard_source, inst.state));
        self.branch(inst.args[0], next, exit);
        self.b.switch_to_block(next);
    }

    pub fn lower_stress_exit(&mut self, state: Option<StateId>) {
        let is_due = self.call_preserving(self.services.is_stress_exit_due, &[]);
        let exit = self.exit_block(ExitReason::Stress, state);
        self.continue_unless(is_due, exit);
    }

    /// The block to branch to from here to exit to `state`.
    pub fn exit_block(&mut self, reason: ExitReason, state: Option<StateId>) -> ir::Block {
        self.guard_exit_block(reason, None, state)
    }

    /// The same for the guard that `source` emitted.
    fn guard_exit_block(
        &mut self,
        reason: ExitReason,
        source: Option<GuardSource>,
        state: Option<StateId>,
    ) -> ir::Block {
        let guards = source.map_or(u32::MAX, GuardSource::bit);
        let id = state.expect("what may exit has a frame state");
        if self.exits.source_count > MAX_SOURCES {
            return self.cold_block();
        }
        let hir = self.hir;
        let mut builder =
            ExitStateBuilder { lowering: self, saved: IndexSet::default(), materialized: IndexMap::default() };
        let frames = hir.chain(id).map(|state| builder.frame(state)).collect();
        let described = (
            ExitState { frames, virtual_objects: builder.materialized.into_values().collect() },
            builder.saved.into_iter().collect(),
        );

        let table = &mut self.exits;
        let state = table.latest.get(&id).copied().filter(|index| table.states[*index as usize] == described);
        let state = state.unwrap_or_else(|| {
            table.states.push(described);
            table.states.len() as u32 - 1
        });
        table.latest.insert(id, state);
        let (frame, pc): (FrameId, Pc) =
            hir.frames[hir.states[id].frame].failure_site.unwrap_or((hir.states[id].frame, hir.states[id].pc));
        let same = table
            .exits
            .iter()
            .rev()
            .take(4)
            .find(|(exit, _)| (exit.reason, exit.guards, exit.state) == (reason, guards, state));
        same.map(|(_, block)| *block).unwrap_or_else(|| {
            let block = self.cold_block();
            self.exits.exits.push((Exit { reason, guards, state, site: (frame.as_u32() as u16, pc) }, block));
            block
        })
    }

    /// Fills the blocks of all exits. Returns `None` if they exceed [`MAX_SOURCES`].
    pub fn finish_exits(&mut self) -> Option<ExitTable> {
        let ExitTableBuilder { states, exits, constants, source_count, .. } = std::mem::take(&mut self.exits);
        if source_count > MAX_SOURCES {
            return None;
        }
        let Some(max_saved_count) = states.iter().map(|(_, saved)| saved.len() as u32).max() else {
            return Some(ExitTable::default());
        };
        let area = self.b.create_sized_stack_slot(ir::StackSlotData::new(
            ir::StackSlotKind::ExplicitSlot,
            8 * max_saved_count.max(1),
            3,
        ));
        let (handler, exit_index) = self.join_block(types::I32);
        self.b.set_cold_block(handler);

        // Exits that save the same values share the code for it, whatever frames they rebuild.
        let mut savers = FxHashMap::<&[Value], (ir::Block, ir::Value)>::default();
        savers.insert(&[], (handler, exit_index));
        for (index, (exit, block)) in exits.iter().enumerate() {
            let saved = &states[exit.state as usize].1;
            let is_new = !savers.contains_key(&saved[..]);
            let (saver, passed_index) = *savers.entry(saved).or_insert_with(|| self.join_block(types::I32));
            self.b.switch_to_block(*block);
            let index = self.b.ins().iconst(types::I32, index as i64);
            self.jump_with(saver, index);
            if is_new {
                self.b.set_cold_block(saver);
                self.b.switch_to_block(saver);
                self.save_values(saved, area);
                self.jump_with(handler, passed_index);
            }
        }
        self.b.switch_to_block(handler);
        let (unit, values) = (self.word(self.links.unit), self.b.ins().stack_addr(WORD, area, 0));
        let args = [self.params[0], self.params[1], self.params[2], unit, exit_index, values];
        let undef = self.call_address(self.services.side_exit, &args, WORD);
        self.b.ins().return_(&[undef]);
        Some(ExitTable {
            exits: exits.into_iter().map(|(exit, _)| exit).collect(),
            states: states.into_iter().map(|(state, _)| state).collect(),
            frames: self.hir.frames.values().copied().collect(),
            constants: constants.into_iter().collect(),
        })
    }

    fn save_values(&mut self, values: &[Value], area: ir::StackSlot) {
        for (offset, value) in (0..).step_by(8).zip(values) {
            let value = self.value(*value);
            self.b.ins().stack_store(WORD, value, area, offset);
        }
    }
}
