//! Analyses, which read a function and never change it.

mod cfg;
pub(crate) mod type_rules;
pub(crate) mod uses;

pub use cfg::{Cfg, Visit};
pub(crate) use cfg::{find_loop_body, reverse_postorder};

use crate::effects::Behaviour;
use crate::ir::{Function, Inst, Op};

/// The instructions in the reachable blocks of `function`.
pub(crate) fn reachable(function: &Function) -> impl Iterator<Item = &Inst> {
    let blocks = Cfg::new(function).order.into_iter();
    blocks.flat_map(|block| &function.blocks[block].insts).map(|value| &function.insts[*value])
}

/// Whether `function` can neither raise nor run Ruby, and leaves the VM stack as it is until it exits.
pub fn is_leaf(function: &Function) -> bool {
    !reachable(function).any(|inst| inst.op.effects().has(Behaviour::RUNS_RUBY) || matches!(inst.op, Op::PushFrame(..)))
}

/// Whether `function` has a loop.
pub fn has_loop(function: &Function) -> bool {
    reachable(function).any(|inst| inst.op == Op::Poll)
}
