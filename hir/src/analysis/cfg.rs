//! Facts about a function's control-flow graph: order, predecessors, dominators and loops.

use crate::ir::{Block, Function};
use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

/// The nodes reachable from `roots`, each before its successors except along back edges.
pub(crate) fn reverse_postorder<Successors: IntoIterator<Item = usize, IntoIter: DoubleEndedIterator>>(
    count: usize,
    roots: &[usize],
    successors: impl Fn(usize) -> Successors,
) -> Vec<usize> {
    let mut visited = vec![false; count];
    let mut order = Vec::new();
    for &root in roots {
        if std::mem::replace(&mut visited[root], true) {
            continue;
        }
        let mut stack = vec![(root, successors(root).into_iter())];
        while let Some((node, rest)) = stack.last_mut() {
            // Going backwards puts the first successor first in the result.
            match rest.next_back() {
                Some(next) if !std::mem::replace(&mut visited[next], true) => {
                    stack.push((next, successors(next).into_iter()));
                }
                Some(_) => {}
                None => {
                    order.push(*node);
                    stack.pop();
                }
            }
        }
    }
    order.reverse();
    order
}

/// The reverse postorder indices of the loop at `header`, or none if no edge leads back to it.
pub(crate) fn find_loop_body<Predecessors: Iterator<Item = usize>>(
    header: usize,
    predecessors: impl Fn(usize) -> Predecessors,
) -> Vec<usize> {
    let mut pending: Vec<_> = predecessors(header).filter(|it| *it >= header).collect();
    if pending.is_empty() {
        return pending;
    }
    let mut body = std::collections::BTreeSet::from([header]);
    while let Some(node) = pending.pop() {
        if node > header && body.insert(node) {
            pending.extend(predecessors(node));
        }
    }
    body.into_iter().collect()
}

/// The structure of a function's graph, which is always reducible.
pub struct Cfg {
    /// The reachable blocks in reverse postorder.
    pub order: Vec<Block>,
    /// The reachable predecessors of each block.
    pub predecessors: SecondaryMap<Block, SmallVec<Block, 2>>,
    rpo_index: SecondaryMap<Block, usize>,
    dominator: SecondaryMap<Block, Option<Block>>,
}

/// A step of a walk over the dominator tree.
#[derive(Clone, Copy)]
pub enum Visit {
    /// The block, and then those that it dominates, come next.
    Enter(Block),
    /// The block last entered and all that it dominates are done.
    Leave,
}

impl Cfg {
    /// Analyses `function`.
    pub fn new(function: &Function) -> Self {
        let successors = |block: Block| function.blocks[block].terminator.successors();
        let order = reverse_postorder(function.blocks.len(), &[0], |index| {
            successors(Block::new(index)).into_iter().map(Block::index)
        });
        let mut cfg = Self {
            order: order.into_iter().map(Block::new).collect(),
            predecessors: SecondaryMap::new(),
            rpo_index: SecondaryMap::new(),
            dominator: SecondaryMap::new(),
        };
        for rpo_index in 0..cfg.order.len() {
            let block = cfg.order[rpo_index];
            cfg.rpo_index[block] = rpo_index;
            // Only forward edges are known yet, and in a reducible graph they decide the dominator.
            cfg.dominator[block] = cfg.predecessors[block].iter().copied().reduce(|a, b| cfg.common_dominator(a, b));
            for successor in successors(block) {
                cfg.predecessors[successor].push(block);
            }
        }
        cfg
    }

    /// The immediate dominator of `block`.
    pub fn dominator(&self, block: Block) -> Option<Block> {
        self.dominator[block]
    }

    /// The nearest block that dominates both `a` and `b`.
    pub fn common_dominator(&self, mut a: Block, mut b: Block) -> Block {
        while a != b {
            let later = if self.rpo_index[a] > self.rpo_index[b] { &mut a } else { &mut b };
            *later = self.dominator[*later].unwrap_or(Function::ENTRY);
        }
        a
    }

    /// Whether every path to `block` passes `dominator`.
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        self.common_dominator(dominator, block) == dominator
    }

    /// Whether the edge `from` one block `to` another closes a loop.
    pub fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.rpo_index[from] >= self.rpo_index[to]
    }

    /// The blocks of the loop at `header`, or none if it is not a loop header.
    pub fn loop_at(&self, header: Block) -> Vec<Block> {
        let predecessors =
            |rpo_index: usize| self.predecessors[self.order[rpo_index]].iter().map(|it| self.rpo_index[*it]);
        find_loop_body(self.rpo_index[header], predecessors)
            .into_iter()
            .map(|rpo_index| self.order[rpo_index])
            .collect()
    }

    /// The header of the innermost loop around each block.
    pub fn innermost_loops(&self) -> SecondaryMap<Block, Option<Block>> {
        let mut innermost = SecondaryMap::new();
        for &header in &self.order {
            self.loop_at(header).into_iter().for_each(|block| innermost[block] = Some(header));
        }
        innermost
    }

    /// A walk over the dominator tree that enters each block after all that jump forward to it.
    pub fn dominator_walk(&self) -> Vec<Visit> {
        let mut children = SecondaryMap::<Block, SmallVec<Block, 3>>::new();
        for &block in &self.order {
            if let Some(dominator) = self.dominator[block] {
                children[dominator].push(block);
            }
        }
        let mut walk = Vec::with_capacity(2 * self.order.len());
        let mut pending = vec![Visit::Enter(Function::ENTRY)];
        while let Some(visit) = pending.pop() {
            walk.push(visit);
            if let Visit::Enter(block) = visit {
                pending.push(Visit::Leave);
                pending.extend(children[block].iter().rev().map(|child| Visit::Enter(*child)));
            }
        }
        walk
    }
}
