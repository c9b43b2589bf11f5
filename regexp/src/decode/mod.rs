//! From Onigmo's bytecode to a [`Graph`]. A call of a group becomes a copy of that group.

mod opcode;
mod operands;

use crate::byte_set::ByteSet;
use crate::graph::*;
use crate::{Source, Unsupported};
use cranelift_entity::PrimaryMap;
use opcode::*;
use operands::Operands;
use rustc_hash::{FxHashMap, FxHashSet};

/// These bound the time and the memory of a compile.
const MAX_NODES: usize = 4000;
const MAX_SCOPE_DEPTH: usize = 64;
const MAX_DECODED_BYTES: usize = 1 << 20;
const MAX_LITERAL_BYTES: usize = 32 << 10;

/// A construct that has started and not ended at some instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Scope {
    Call { target: usize, return_pc: usize },
    Region(RegionId),
    Iteration(u16),
}

struct Decoder<'a> {
    source: &'a Source<'a>,
    graph: Graph,
    /// The scopes around the instruction being decoded, outermost first.
    scopes: Vec<Scope>,
    nodes_by_location: FxHashMap<(usize, Vec<Scope>), NodeId>,
    pending: Vec<(NodeId, usize, Vec<Scope>)>,
    /// The pc of the body of each counted repeat.
    repeat_bodies: FxHashMap<u16, usize>,
    loops_with_groups: FxHashSet<u16>,
}

pub fn decode(source: &Source, records_groups: bool) -> Result<Graph, Unsupported> {
    let mut graph = Graph {
        nodes: PrimaryMap::new(),
        entry: FAIL,
        regions: PrimaryMap::new(),
        encoding: source.encoding?,
        group_count: source.group_count,
        reads_groups: false,
    };
    graph.add_node(Op::Fail, FAIL, FAIL);
    let mut decoder = Decoder {
        source,
        graph,
        scopes: Vec::new(),
        nodes_by_location: FxHashMap::default(),
        pending: Vec::new(),
        repeat_bodies: FxHashMap::default(),
        loops_with_groups: FxHashSet::default(),
    };
    decoder.graph.entry = decoder.get_node(0);
    let (mut decoded_bytes, mut literal_bytes) = (0, 0);
    while let Some((id, pc, scopes)) = decoder.pending.pop() {
        decoder.scopes = scopes;
        let mut operands = Operands { bytecode: &source.bytecode, pc, encoding: decoder.graph.encoding };
        let node = decoder.decode_instruction(&mut operands)?;
        decoded_bytes += operands.pc - pc;
        if let Op::Literal(text) | Op::FoldedLiteral(text) = &node.op {
            literal_bytes += text.len();
        }
        decoder.graph.nodes[id] = node;
        let sizes = [decoder.graph.nodes.len(), decoder.scopes.len(), decoded_bytes, literal_bytes];
        let limits = [MAX_NODES, MAX_SCOPE_DEPTH, MAX_DECODED_BYTES, MAX_LITERAL_BYTES];
        if sizes.into_iter().zip(limits).any(|(size, limit)| size > limit) {
            return Err(Unsupported::TooLarge);
        }
    }
    Ok(decoder.finish(records_groups))
}

impl Decoder<'_> {
    /// The node of the instruction at `pc` in the current scopes.
    fn get_node(&mut self, pc: usize) -> NodeId {
        *self.nodes_by_location.entry((pc, self.scopes.clone())).or_insert_with(|| {
            let id = self.graph.add_node(Op::Fail, FAIL, FAIL);
            self.pending.push((id, pc, self.scopes.clone()));
            id
        })
    }

    fn get_jump_target(&mut self, from_pc: usize, to_pc: usize) -> NodeId {
        let target = self.get_node(to_pc);
        if to_pc < from_pc { self.graph.add_node(Op::BackEdge, target, FAIL) } else { target }
    }

    fn add_peek(&mut self, byte: u8, next: NodeId) -> NodeId {
        self.graph.add_node(Op::Assert(Assertion::Peek(byte)), next, FAIL)
    }

    fn enter_region(&mut self, is_lookahead: bool) -> Op {
        let region = self.graph.regions.push(Vec::new());
        self.scopes.push(Scope::Region(region));
        Op::EnterRegion { region, is_lookahead }
    }

    fn leave_region(&mut self, is_lookahead: bool) -> Op {
        let Some(Scope::Region(region)) = self.scopes.pop() else { panic!("expected the end of a region") };
        Op::LeaveRegion { region, is_lookahead }
    }

    /// Has the regions in `scopes[first_scope..]` restore `slot`.
    fn record_write(&mut self, first_scope: usize, slot: Slot) {
        for scope in &self.scopes[first_scope..] {
            if let Scope::Region(region) = *scope
                && !self.graph.regions[region].contains(&slot)
            {
                self.graph.regions[region].push(slot);
            }
        }
    }

    fn start_undoable_group(&mut self, group: u16) -> Op {
        self.record_write(0, Slot::GroupStart(group));
        self.record_write(0, Slot::GroupEnd(group));
        let mut loops = Vec::new();
        for index in 0..self.scopes.len() {
            if let Scope::Iteration(id) = self.scopes[index] {
                self.record_write(index, Slot::IterationKind(id));
                loops.push(id);
            }
        }
        Op::StartGroup { group, is_undoable: true, loops }
    }

    fn decode_instruction(&mut self, operands: &mut Operands) -> Result<Node, Unsupported> {
        let opcode = operands.read_byte();
        let op = match opcode {
            JUMP => {
                let target = operands.read_target();
                return Ok(Node { op: Op::Jump, next: self.get_jump_target(operands.pc, target), other: FAIL });
            }
            END => return Ok(Node { op: Op::Match, next: FAIL, other: FAIL }),
            FAILURE => return Ok(Node { op: Op::Fail, next: FAIL, other: FAIL }),
            MEMORY_START => {
                // An empty iteration can end the loop, and leave the group as a path that failed has set it.
                self.graph.reads_groups |= self.scopes.iter().any(|scope| matches!(scope, Scope::Iteration(_)));
                Op::StartGroup { group: operands.read_id(), is_undoable: false, loops: Vec::new() }
            }
            MEMORY_START_PUSH => self.start_undoable_group(operands.read_id()),
            MEMORY_END => Op::EndGroup(operands.read_id()),
            KEEP => {
                self.record_write(0, Slot::GroupStart(0));
                Op::Keep
            }
            NULL_CHECK_START => {
                let id = operands.read_id();
                self.scopes.push(Scope::Iteration(id));
                Op::StartIteration { id, has_groups: false }
            }
            PUSH_POS | PUSH_STOP_BT => self.enter_region(opcode == PUSH_POS),
            POP_POS | POP_STOP_BT => self.leave_region(opcode == POP_POS),
            LOOK_BEHIND => Op::StepBack(operands.read_length()),
            _ => match operands.read_test(opcode) {
                Some(op) => op,
                None => return self.decode_control_flow(opcode, operands),
            },
        };
        Ok(Node { op, next: self.get_node(operands.pc), other: FAIL })
    }

    fn decode_control_flow(&mut self, opcode: u8, operands: &mut Operands) -> Result<Node, Unsupported> {
        let (op, next, other) = match opcode {
            PUSH => {
                let target = operands.read_target();
                (Op::Split, self.get_node(operands.pc), self.get_jump_target(operands.pc, target))
            }
            PUSH_IF_PEEK_NEXT => {
                // The target is relative to the end of the instruction.
                let (target, byte) = (operands.read_target() + 1, operands.read_byte());
                let exit = self.get_node(target);
                (Op::Split, self.get_node(operands.pc), self.add_peek(byte, exit))
            }
            ANYCHAR_STAR..=ANYCHAR_ML_STAR_PEEK_NEXT => {
                let peek = (opcode >= ANYCHAR_STAR_PEEK_NEXT).then(|| operands.read_byte());
                let is_multiline = matches!(opcode, ANYCHAR_ML_STAR | ANYCHAR_ML_STAR_PEEK_NEXT);
                let set = operands.complement(if is_multiline { ByteSet::EMPTY } else { ByteSet::of(b'\n') });
                let exit = self.get_node(operands.pc);
                let exit = peek.map_or(exit, |byte| self.add_peek(byte, exit));
                (Op::Run { set, min: 0, max: UNBOUNDED, is_possessive: false }, exit, FAIL)
            }
            REPEAT | REPEAT_NG => {
                let (id, exit_pc) = (operands.read_id(), operands.read_target());
                self.repeat_bodies.insert(id, operands.pc);
                let mut next = self.get_node(operands.pc);
                if self.source.repeat_ranges[usize::from(id)][0] == 0 {
                    let exit = self.get_node(exit_pc);
                    let (first, second) = if opcode == REPEAT { (next, exit) } else { (exit, next) };
                    next = self.graph.add_node(Op::Split, first, second);
                }
                (Op::ResetCount(id), next, FAIL)
            }
            REPEAT_INC..=REPEAT_INC_NG_SG => {
                let id = operands.read_id();
                let [min, max] = self.source.repeat_ranges[usize::from(id)];
                let op = Op::Count { id, min, max, is_greedy: matches!(opcode, REPEAT_INC | REPEAT_INC_SG) };
                (op, self.get_jump_target(operands.pc, self.repeat_bodies[&id]), self.get_node(operands.pc))
            }
            NULL_CHECK_END | NULL_CHECK_END_MEMST => {
                let (id, has_groups) = (operands.read_id(), opcode == NULL_CHECK_END_MEMST);
                self.scopes.pop();
                self.loops_with_groups.extend(has_groups.then_some(id));
                // The exit follows the instruction that repeats the loop.
                let exit_pc = operands.pc + if matches!(operands.bytecode[operands.pc], JUMP | PUSH) { 5 } else { 3 };
                (Op::EndIteration { id, has_groups }, self.get_node(operands.pc), self.get_node(exit_pc))
            }
            PUSH_POS_NOT | PUSH_LOOK_BEHIND_NOT => {
                let target = operands.read_target();
                let length = (opcode == PUSH_LOOK_BEHIND_NOT).then(|| operands.read_length());
                let exit = self.get_node(target + length.map_or(0, |length| size_of_val(&length)));
                let op = self.enter_region(false);
                let body = self.get_node(operands.pc);
                let body = length.map_or(body, |length| self.graph.add_node(Op::StepBack(length), body, FAIL));
                (op, self.graph.add_node(Op::Split, body, exit), FAIL)
            }
            FAIL_POS | FAIL_LOOK_BEHIND_NOT => (self.leave_region(false), FAIL, FAIL),
            BACKREF1..=BACKREF_MULTI_IC => {
                let groups: Vec<_> = match opcode {
                    BACKREF1 | BACKREF2 => vec![u16::from(opcode - BACKREF1) + 1],
                    BACKREFN | BACKREFN_IC => vec![operands.read_id()],
                    _ => (0..operands.read_length()).map(|_| operands.read_id()).collect(),
                };
                let (next, ignores_case) =
                    (self.get_node(operands.pc), matches!(opcode, BACKREFN_IC | BACKREF_MULTI_IC));
                let defined_groups = groups.into_iter().filter(|group| usize::from(*group) <= self.source.group_count);
                let first = defined_groups.rfold(FAIL, |other, group| {
                    self.graph.add_node(Op::Backreference { group, ignores_case }, next, other)
                });
                (Op::Jump, first, FAIL)
            }
            CONDITION => {
                let (group, target) = (operands.read_id(), operands.read_target());
                let other = self.get_node(target);
                match usize::from(group) <= self.source.group_count {
                    true => (Op::HasGroup(group), self.get_node(operands.pc), other),
                    false => (Op::Jump, other, FAIL),
                }
            }
            CALL => {
                let target = operands.read_length() as usize;
                if self.scopes.iter().any(|scope| matches!(scope, Scope::Call { target: it, .. } if *it == target)) {
                    return Err(Unsupported::Recursion);
                }
                self.scopes.push(Scope::Call { target, return_pc: operands.pc });
                (Op::Jump, self.get_node(target), FAIL)
            }
            RETURN => {
                let Some(Scope::Call { return_pc, .. }) = self.scopes.pop() else { panic!("expected a call's end") };
                (Op::Jump, self.get_node(return_pc), FAIL)
            }
            MEMORY_END_PUSH_REC | MEMORY_END_REC | NULL_CHECK_END_MEMST_PUSH | BACKREF_WITH_LEVEL => {
                return Err(Unsupported::Recursion);
            }
            PUSH_ABSENT_POS => return Err(Unsupported::Absence),
            _ => return Err(Unsupported::Opcode(opcode)),
        };
        Ok(Node { op, next, other })
    }

    /// Applies what is only known once every instruction is decoded.
    fn finish(self, records_groups: bool) -> Graph {
        let Self { mut graph, loops_with_groups, .. } = self;
        let is_reader = |node: &Node| matches!(node.op, Op::Backreference { .. } | Op::HasGroup(_));
        graph.reads_groups |= !loops_with_groups.is_empty() || graph.nodes.values().any(is_reader);
        let has_groups = records_groups || graph.reads_groups;
        for node in graph.nodes.values_mut() {
            match &mut node.op {
                Op::StartGroup { .. } | Op::EndGroup(_) if !has_groups => node.op = Op::Jump,
                Op::StartGroup { loops, .. } => loops.retain(|id| loops_with_groups.contains(id)),
                Op::StartIteration { id, has_groups } => *has_groups = loops_with_groups.contains(id),
                _ => {}
            }
        }
        if !has_groups {
            graph.group_count = 0;
            graph.regions.values_mut().for_each(|slots| slots.retain(|slot| *slot == Slot::GroupStart(0)));
        }
        graph
    }
}
