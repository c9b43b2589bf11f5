//! Empties unreachable blocks, drops parameters that always get the same value, and joins straight-line blocks.

use crate::analysis::Cfg;
use crate::ir::{BlockData, Function, Replacements, Terminator, resolve};
use cranelift_entity::EntitySet;

pub fn run(function: &mut Function) {
    let cfg = Cfg::new(function);
    let mut reachable = EntitySet::new();
    reachable.extend(cfg.order.iter().copied());
    for (block, data) in &mut function.blocks {
        if !reachable.contains(block) {
            *data = BlockData::default();
        }
    }
    drop_redundant_params(function, &cfg);
    join_blocks(function, &cfg);
}

fn drop_redundant_params(function: &mut Function, cfg: &Cfg) {
    let mut replacements = Replacements::new();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &cfg.order {
            for (index, &param) in function.blocks[block].params.iter().enumerate() {
                let mut inputs = cfg.predecessors[block]
                    .iter()
                    .map(|from| resolve(&replacements, function.blocks[*from].terminator.args()[index]))
                    .filter(|input| *input != param);
                if replacements[param].is_none()
                    && let Some(first) = inputs.next()
                    && inputs.all(|input| input == first)
                {
                    replacements[param] = Some(first);
                    changed = true;
                }
            }
        }
    }
    function.retain_params(|param| replacements[param].is_none());
    function.replace(&replacements);
}

fn join_blocks(function: &mut Function, cfg: &Cfg) {
    for &block in &cfg.order {
        while let Terminator::Jump(next, _) = function.blocks[block].terminator
            && cfg.predecessors[next].len() == 1
        {
            let next = std::mem::take(&mut function.blocks[next]);
            function.blocks[block].insts.extend(next.insts);
            function.blocks[block].terminator = next.terminator;
        }
    }
}
