//! Moves boxing and allocation down to where the result is first needed, so that other paths skip it.

use crate::analysis::Cfg;
use crate::analysis::uses;
use crate::effects::Behaviour;
use crate::ir::Function;

pub fn run(function: &mut Function) {
    let cfg = Cfg::new(function);
    let loops = cfg.innermost_loops();
    let mut uses = uses::collect(function, &cfg);
    // Going backwards moves an object before the boxes that it holds.
    for &def_block in cfg.order.iter().rev() {
        for value in function.blocks[def_block].insts.clone().into_iter().rev() {
            let allocates = function.effects(value).has(Behaviour::ALLOCATES);
            if !function.insts[value].op.is_deferrable() || allocates && function.compacting {
                continue;
            }
            let Some(mut target) = uses[value].iter().map(|it| it.block).reduce(|a, b| cfg.common_dominator(a, b))
            else {
                continue;
            };
            while let Some(header) = loops[target].filter(|header| !cfg.dominates(*header, def_block)) {
                target = cfg.dominator(header).unwrap_or(def_block);
            }
            // An exit that cannot tell whether `target` has run would materialize a second copy.
            if target == def_block
                || allocates
                    && uses::is_needed_from(function, value, def_block, target, |block| !cfg.dominates(target, block))
            {
                continue;
            }
            function.blocks[def_block].insts.retain(|other| *other != value);
            let insts = &mut function.blocks[target].insts;
            let first_use = insts.iter().position(|other| uses[value].iter().any(|it| it.by == Some(*other)));
            insts.insert(first_use.unwrap_or(insts.len()), value);
            for &arg in &function.insts[value].args {
                uses[arg].iter_mut().filter(|it| it.by == Some(value)).for_each(|it| it.block = target);
            }
        }
    }
}
