//! A pattern as a graph, in which each node consumes or tests the subject, and then goes on or fails.

use crate::Encoding;
use crate::byte_set::ByteSet;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NodeId(u32);
entity_impl!(NodeId, "node");

/// An atomic group or a lookaround: a part of the pattern whose choice points are discarded when it has matched.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RegionId(u32);
entity_impl!(RegionId, "region");

/// The node that backtracks.
pub const FAIL: NodeId = NodeId(0);
/// The `max` of a repeat that has none.
pub const UNBOUNDED: u32 = i32::MAX as u32;

pub struct Graph {
    pub nodes: PrimaryMap<NodeId, Node>,
    pub entry: NodeId,
    /// For each region, the slots that it can change and that backtracking past it must restore.
    pub regions: PrimaryMap<RegionId, Vec<Slot>>,
    pub encoding: Encoding,
    /// The number of groups that are recorded, without group 0.
    pub group_count: usize,
    /// Whether a path that fails can leave a value in a group that another path reads or returns.
    pub reads_groups: bool,
}

#[derive(Clone)]
pub struct Node {
    pub op: Op,
    pub next: NodeId,
    /// Where it goes if its test fails, or the second of its choices.
    pub other: NodeId,
}

/// A word of the matcher's state.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Slot {
    /// That of group 0 is what `\K` sets.
    GroupStart(u16),
    /// Zero while the group has not matched.
    GroupEnd(u16),
    /// The iterations that a counted repeat has finished.
    Count(u16),
    /// The position at which the current iteration of a loop started.
    IterationStart(u16),
    /// The [`EmptyIteration`] of the current iteration of a loop with groups.
    IterationKind(u16),
    RegionDepth(RegionId),
    RegionPosition(RegionId),
}

/// What a loop with groups does after an iteration that has consumed nothing.
pub enum EmptyIteration {
    /// A group has matched for the first time, or has become empty.
    Repeat,
    /// No group has changed.
    Exit,
    /// A group was empty already, and has moved.
    Fail,
}

#[derive(Clone, PartialEq)]
pub enum Op {
    Match,
    Fail,
    Jump,
    /// A loop's back edge, which counts against the budget.
    BackEdge,
    /// Tries `next`, and on backtracking `other`.
    Split,
    Character(CharacterSet),
    /// A greedy repeat of one character. It only has a `min` or a `max` if its set has no multibyte character.
    Run {
        set: CharacterSet,
        min: u32,
        max: u32,
        is_possessive: bool,
    },
    Literal(Vec<u8>),
    /// Text that the case folding of the subject must equal.
    FoldedLiteral(Vec<u8>),
    Assert(Assertion),
    /// Moves back by this many characters.
    StepBack(u32),
    /// `loops` has the loops around it whose [`Slot::IterationKind`] it updates.
    StartGroup {
        group: u16,
        is_undoable: bool,
        loops: Vec<u16>,
    },
    EndGroup(u16),
    /// `\K`
    Keep,
    Backreference {
        group: u16,
        ignores_case: bool,
    },
    HasGroup(u16),
    ResetCount(u16),
    /// Ends an iteration of a counted repeat, whose body is `next` and whose exit is `other`.
    Count {
        id: u16,
        min: u32,
        max: u32,
        is_greedy: bool,
    },
    StartIteration {
        id: u16,
        has_groups: bool,
    },
    /// Goes to `other`, which is the loop's exit, if the iteration was empty.
    EndIteration {
        id: u16,
        has_groups: bool,
    },
    EnterRegion {
        region: RegionId,
        is_lookahead: bool,
    },
    LeaveRegion {
        region: RegionId,
        is_lookahead: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Assertion {
    SubjectStart,
    SubjectEnd,
    /// `\Z`
    SubjectEndOrLastNewline,
    LineStart,
    LineEnd,
    /// `\G`
    SearchStart,
    WordBoundary {
        is_negated: bool,
        is_unicode: bool,
    },
    /// The next byte is this one.
    Peek(u8),
}

#[derive(Clone, PartialEq)]
pub struct CharacterSet {
    /// Its characters of one byte.
    pub bytes: ByteSet,
    /// Its other characters, unless it is certain to reject every byte that is not in `bytes`.
    pub multibyte: Option<Arc<MultibyteSet>>,
}

#[derive(PartialEq)]
pub struct MultibyteSet {
    pub is_negated: bool,
    /// The first and last code point of each range in ascending order, or `None` for the word characters.
    pub ranges: Option<Vec<[u32; 2]>>,
}

impl CharacterSet {
    /// The bytes with which a member can start.
    pub fn get_first_bytes(&self) -> ByteSet {
        if self.multibyte.is_some() { self.bytes | !ByteSet::ASCII } else { self.bytes }
    }
}

impl Graph {
    pub fn add_node(&mut self, op: Op, next: NodeId, other: NodeId) -> NodeId {
        self.nodes.push(Node { op, next, other })
    }

    /// The nodes that the entry reaches, in reverse postorder, with each `next` before its `other`.
    pub fn list_reachable(&self) -> Vec<NodeId> {
        let (mut order, mut is_visited) = (Vec::new(), vec![false; self.nodes.len()]);
        let mut stack = vec![(self.entry, false)];
        while let Some((id, is_finished)) = stack.pop() {
            if is_finished {
                order.push(id);
            } else if !std::mem::replace(&mut is_visited[id.0 as usize], true) {
                stack.extend([(id, true), (self.nodes[id].next, false), (self.nodes[id].other, false)]);
            }
        }
        order.reverse();
        order
    }

    /// The most work on a path with no back edge, in units of one test.
    pub fn measure_longest_step(&self) -> usize {
        let mut lengths = SecondaryMap::<_, usize>::new();
        for id in self.list_reachable().into_iter().rev() {
            let Node { ref op, next, other } = self.nodes[id];
            let work = match op {
                Op::Literal(text) => text.len().div_ceil(8),
                Op::FoldedLiteral(text) => text.len() * if text.is_ascii() { 4 } else { 16 },
                _ => 1,
            };
            lengths[id] = work + lengths[next].max(lengths[other]);
        }
        lengths.values().copied().max().unwrap_or(0)
    }

    /// The first node from `id` on, along `next`, whose operation `is_skipped` rejects.
    pub fn skip_while(&self, mut id: NodeId, is_skipped: impl Fn(&Op) -> bool) -> NodeId {
        while is_skipped(&self.nodes[id].op) {
            id = self.nodes[id].next;
        }
        id
    }
}

impl Op {
    /// Whether it only records a position for the result.
    pub fn is_marker(&self) -> bool {
        matches!(self, Self::StartGroup { .. } | Self::EndGroup(_) | Self::Keep)
    }
}
