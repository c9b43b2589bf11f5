//! Turns loops over one character into runs, and removes the choice points that can never lead to a match.

use crate::first_bytes::{self, FirstBytesMap};
use crate::graph::{CharacterSet, FAIL, Graph, Node, NodeId, Op, UNBOUNDED};

/// Returns the first bytes of the nodes of the result.
pub fn optimize(graph: &mut Graph) -> FirstBytesMap {
    remove_jumps(graph);
    for id in graph.list_reachable() {
        if let Some(run) = convert_to_run(graph, id) {
            graph.nodes[id] = run;
        }
    }
    // Onigmo wraps many loops in an atomic group, which hides what follows them until it is removed.
    make_runs_possessive(graph);
    graph.list_reachable().into_iter().rev().for_each(|id| remove_region_without_choices(graph, id));
    remove_jumps(graph);
    make_runs_possessive(graph)
}

fn remove_jumps(graph: &mut Graph) {
    let skip_jumps = |graph: &Graph, id| graph.skip_while(id, |op| *op == Op::Jump);
    graph.entry = skip_jumps(graph, graph.entry);
    for id in graph.list_reachable().into_iter().rev() {
        let Node { next, other, .. } = graph.nodes[id];
        (graph.nodes[id].next, graph.nodes[id].other) = (skip_jumps(graph, next), skip_jumps(graph, other));
    }
}

/// The set of the node `id` and its successor, if it consumes one character.
fn get_character(graph: &Graph, id: NodeId) -> Option<(&CharacterSet, &Node)> {
    let Node { op: Op::Character(set), next, .. } = &graph.nodes[id] else { return None };
    Some((set, &graph.nodes[*next]))
}

fn convert_to_run(graph: &Graph, id: NodeId) -> Option<Node> {
    let node = &graph.nodes[id];
    let (set, min, max, next) = match node.op {
        Op::Split => {
            let (set, _) = get_character(graph, node.next).filter(|(_, it)| it.op == Op::BackEdge && it.next == id)?;
            (set, 0, UNBOUNDED, node.other)
        }
        Op::ResetCount(repeat) => {
            // A repeat that may be skipped starts with a choice.
            let first = &graph.nodes[node.next];
            let body = if first.op == Op::Split { first.next } else { node.next };
            let (set, count) = get_character(graph, body)?;
            let Op::Count { id, min, max, is_greedy: true } = count.op else { return None };
            let is_whole_body = id == repeat && graph.nodes[count.next].next == body;
            (is_whole_body && set.multibyte.is_none()).then_some((set, min, max, count.other))?
        }
        _ => return None,
    };
    Some(Node { op: Op::Run { set: set.clone(), min, max, is_possessive: min == max }, next, other: FAIL })
}

fn make_runs_possessive(graph: &mut Graph) -> FirstBytesMap {
    let first_bytes = first_bytes::analyze(graph);
    for id in graph.list_reachable() {
        let next = graph.nodes[id].next;
        let commits =
            matches!(graph.nodes[graph.skip_while(next, Op::is_marker)].op, Op::Match | Op::LeaveRegion { .. });
        if let Op::Run { set, is_possessive, .. } = &mut graph.nodes[id].op {
            *is_possessive |= commits || set.get_first_bytes().is_disjoint(first_bytes[next].bytes);
        }
    }
    first_bytes
}

fn remove_region_without_choices(graph: &mut Graph, id: NodeId) {
    let Op::EnterRegion { region, is_lookahead: false } = graph.nodes[id].op else { return };
    let end = graph.skip_while(graph.nodes[id].next, |op| {
        op.is_marker()
            || matches!(op, Op::Jump | Op::Character(_) | Op::Literal(_) | Op::FoldedLiteral(_) | Op::Assert(_))
            || matches!(op, Op::BackEdge | Op::Run { is_possessive: true, .. })
    });
    if graph.nodes[end].op == (Op::LeaveRegion { region, is_lookahead: false }) {
        (graph.nodes[id].op, graph.nodes[end].op) = (Op::Jump, Op::Jump);
    }
}

/// A run that every attempt reaches after at most one character. When an attempt fails, so would those that start
/// before the end of that run, since they would go on from the same positions.
pub fn find_leading_run(graph: &Graph) -> Option<NodeId> {
    let skip_assertions = |id| graph.skip_while(id, |op| op.is_marker() || matches!(op, Op::Assert(_) | Op::BackEdge));
    let first = skip_assertions(graph.entry);
    let is_character = matches!(graph.nodes[first].op, Op::Character(_));
    let run = if is_character { skip_assertions(graph.nodes[first].next) } else { first };
    // A loop must not lead back to the run.
    let edges = graph.list_reachable().into_iter().flat_map(|id| [graph.nodes[id].next, graph.nodes[id].other]);
    let prefix: Vec<_> =
        std::iter::successors(Some(graph.entry), |id| (*id != run).then(|| graph.nodes[*id].next)).collect();
    let is_reached_once = edges.filter(|target| prefix.contains(target)).count() == prefix.len() - 1;
    let is_unbounded = matches!(graph.nodes[run].op, Op::Run { max: UNBOUNDED, .. });
    (is_unbounded && is_reached_once && !graph.reads_groups).then_some(run)
}
