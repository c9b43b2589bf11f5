//! For each node, the bytes in front of which it is worth trying.

use crate::Encoding;
use crate::byte_set::ByteSet;
use crate::graph::{Assertion, Graph, NodeId, Op};
use cranelift_entity::SecondaryMap;

/// Before any other byte, every path from a node fails, and has no effect that another path could observe.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct FirstBytes {
    pub bytes: ByteSet,
    /// Whether the node is worth trying at the end of the subject.
    pub has_end: bool,
}

pub type FirstBytesMap = SecondaryMap<NodeId, FirstBytes>;

impl FirstBytes {
    pub const ANY: Self = Self { bytes: ByteSet::ALL, has_end: true };

    fn from_bytes(bytes: ByteSet) -> Self {
        Self { bytes, has_end: false }
    }

    fn union(self, other: Self) -> Self {
        Self { bytes: self.bytes | other.bytes, has_end: self.has_end || other.has_end }
    }

    /// A set that is equal where `known` holds, and that needs no test if it can do without.
    pub fn widen_outside(self, known: Self) -> Self {
        if self.union(known) == self { Self::ANY } else { self }
    }

    pub fn is_disjoint(self, other: Self) -> bool {
        self.bytes.is_disjoint(other.bytes) && !(self.has_end && other.has_end)
    }
}

pub fn analyze(graph: &Graph) -> FirstBytesMap {
    let (order, mut sets) = (graph.list_reachable(), FirstBytesMap::new());
    let mut has_changed = true;
    // Each round carries the sets out of one more level of loops.
    while std::mem::take(&mut has_changed) {
        for id in order.iter().rev() {
            let node = &graph.nodes[*id];
            let set = transfer(graph, &node.op, sets[node.next]).union(sets[node.other]);
            has_changed |= std::mem::replace(&mut sets[*id], set) != set;
        }
    }
    sets
}

fn transfer(graph: &Graph, op: &Op, next: FirstBytes) -> FirstBytes {
    match op {
        Op::Fail => FirstBytes::default(),
        // Leaving a region discards choice points, even if the path then fails.
        Op::Match | Op::LeaveRegion { .. } | Op::StepBack(_) | Op::Backreference { .. } => FirstBytes::ANY,
        Op::StartGroup { .. } | Op::EndGroup(_) if graph.reads_groups => FirstBytes::ANY,
        Op::Run { set, min: 0, .. } => FirstBytes::from_bytes(set.get_first_bytes()).union(next),
        Op::Character(set) | Op::Run { set, .. } => FirstBytes::from_bytes(set.get_first_bytes()),
        Op::Literal(text) => FirstBytes::from_bytes(ByteSet::of(text[0])),
        Op::FoldedLiteral(text) => {
            let may_fold = |byte: u8| graph.encoding == Encoding::Utf8 && !byte.is_ascii();
            FirstBytes::from_bytes(ByteSet::from_fn(|byte| byte.to_ascii_lowercase() == text[0] || may_fold(byte)))
        }
        Op::Assert(Assertion::SubjectEnd) => FirstBytes { bytes: ByteSet::EMPTY, ..next },
        Op::Assert(Assertion::LineEnd | Assertion::SubjectEndOrLastNewline) => {
            FirstBytes { bytes: next.bytes & ByteSet::of(b'\n'), ..next }
        }
        Op::Assert(Assertion::Peek(byte)) => FirstBytes::from_bytes(next.bytes & ByteSet::of(*byte)),
        _ => next,
    }
}
