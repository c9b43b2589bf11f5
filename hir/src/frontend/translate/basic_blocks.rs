//! The basic blocks and loops of a piece of bytecode.

use crate::analysis::{find_loop_body, reverse_postorder};
use crate::bytecode::{Code, Insn, Pc};
use std::ops::Range;

pub struct BasicBlocks {
    /// The instructions of each reachable basic block, in reverse postorder. A block is identified by its index here.
    pub blocks: Vec<Range<usize>>,
    /// For each block, the blocks of the loop that it heads, itself first.
    pub loops: Vec<Vec<usize>>,
    /// For each instruction, the block that it starts.
    starts: Vec<Option<usize>>,
}

impl BasicBlocks {
    /// `entry` is a pc at which a block must start, besides those where calls start.
    pub fn new(code: &Code, entry: Option<Pc>) -> Self {
        let starts = code.params.optional_starts.iter().copied().chain(entry);
        let roots: Vec<_> = [0].into_iter().chain(starts).map(|pc| code.index_of(pc)).collect();
        let mut leaders = roots.clone();
        for (index, (_, insn)) in code.insns.iter().enumerate() {
            let targets = insn.targets();
            // A call with a block may be compiled along with the one before it, which then jumps past it.
            let has_block = matches!(insn, Insn::Send(call) if call.block.is_some());
            if !targets.is_empty() || !insn.falls_through() || has_block {
                leaders.push(index + 1);
            }
            leaders.extend(targets.into_iter().map(|pc| code.index_of(pc)));
        }
        // An exception that is raised and rescued in one function is a jump from the protected code.
        let rescues: Vec<_> = code.clauses.iter().filter(|clause| clause.is_rescue).collect();
        leaders.extend(rescues.iter().map(|clause| code.index_of(clause.resume)));
        leaders.push(code.insns.len());
        leaders.sort_unstable();
        leaders.dedup();

        let count = leaders.len() - 1;
        let block_at = |index: usize| leaders.partition_point(|leader| *leader < index);
        let successors = |block: usize| -> Vec<usize> {
            let last = &code.insns[leaders[block + 1] - 1].1;
            let next = (last.falls_through() && block + 1 < count).then_some(block + 1);
            let (start, end) = (code.pc_of(leaders[block]), code.pc_of(leaders[block + 1]));
            let handlers =
                rescues.iter().filter(|clause| start < *clause.protects.end() && end >= *clause.protects.start());
            let targets = last.targets().into_iter().chain(handlers.map(|clause| clause.resume));
            next.into_iter().chain(targets.map(|pc| block_at(code.index_of(pc)))).collect()
        };
        let roots: Vec<_> = roots.into_iter().map(block_at).collect();
        let order = reverse_postorder(count, &roots, successors);

        let mut starts = vec![None; code.insns.len() + 1];
        order.iter().enumerate().for_each(|(order_index, block)| starts[leaders[*block]] = Some(order_index));
        let mut predecessors = vec![Vec::new(); order.len()];
        for (order_index, &block) in order.iter().enumerate() {
            successors(block)
                .into_iter()
                .filter_map(|it| starts[leaders[it]])
                .for_each(|it| predecessors[it].push(order_index));
        }
        Self {
            blocks: order.iter().map(|block| leaders[*block]..leaders[block + 1]).collect(),
            loops: (0..order.len())
                .map(|header| find_loop_body(header, |it| predecessors[it].iter().copied()))
                .collect(),
            starts,
        }
    }

    /// The block that starts with the instruction at `index`.
    pub fn block_at(&self, index: usize) -> Option<usize> {
        self.starts[index]
    }
}
