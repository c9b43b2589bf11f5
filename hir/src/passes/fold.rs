//! Folds constants, and removes the guards, branches and write barriers that types decide.

use super::infer::Facts;
use crate::analysis::type_rules::{Types, result_type};
use crate::analysis::{Cfg, Visit};
use crate::ir::{Block, Function, Op, Properties, Replacements, Terminator, Value, resolve};
use crate::simplify::{Simplification, find_constant, simplify};
use crate::types::Kinds;

pub fn run(function: &mut Function) {
    let cfg = Cfg::new(function);
    let mut folding = Folding { facts: Facts::default(), replacements: Replacements::new() };
    for visit in cfg.dominator_walk() {
        match visit {
            Visit::Enter(block) => {
                folding.facts.enter(function, &cfg, block);
                folding.fold_block(function, block);
            }
            Visit::Leave => folding.facts.leave(),
        }
    }
    function.replace(&folding.replacements);
}

struct Folding {
    facts: Facts,
    replacements: Replacements,
}

impl Folding {
    fn fold_block(&mut self, function: &mut Function, block: Block) {
        for param in function.blocks[block].params.clone() {
            let inst = &function.insts[param];
            self.replacements[param] = find_constant(function, inst.repr, inst.ty);
        }
        for value in std::mem::take(&mut function.blocks[block].insts) {
            function.insts[value].args.iter_mut().for_each(|arg| *arg = resolve(&self.replacements, *arg));
            let inst = &function.insts[value];
            let keep = match (inst.op, inst.state) {
                (Op::Guard(reason), Some(state)) => {
                    let known = self.facts.type_of(function, inst.args[0]).known_condition();
                    if known == Some(false) {
                        function.blocks[block].terminator = Terminator::Exit(reason, state);
                        return;
                    }
                    self.facts.assume(function, inst.args[0], true);
                    known.is_none()
                }
                (op, _) if op.is(Properties::BARRIER) => self.facts.type_of(function, inst.args[1]).may_be(Kinds::HEAP),
                _ => {
                    self.replacements[value] = self.fold_inst(function, value);
                    true
                }
            };
            if keep {
                function.blocks[block].insts.push(value);
            }
        }
        self.fold_terminator(function, block);
    }

    fn fold_inst(&mut self, function: &mut Function, value: Value) -> Option<Value> {
        loop {
            let inst = function.insts[value].clone();
            if !inst.op.effects().is_removable() {
                return None;
            }
            let ty = result_type(function, &self.facts, inst.op, &inst.args, inst.ty);
            function.insts[value].ty = ty;
            if let Some(constant) = find_constant(function, inst.repr, ty) {
                return Some(constant);
            }
            match simplify(function, &self.facts, inst.op, &inst.args)? {
                Simplification::Value(same) => return Some(resolve(&self.replacements, same)),
                Simplification::Op(op, args) => {
                    function.insts[value].op = op;
                    function.insts[value].args = args.iter().map(|arg| resolve(&self.replacements, *arg)).collect();
                }
            }
        }
    }

    fn fold_terminator(&mut self, function: &mut Function, block: Block) {
        let known = |value: Value| self.facts.type_of(function, resolve(&self.replacements, value)).range.single();
        let only_target = match &function.blocks[block].terminator {
            &Terminator::Branch { condition, then, otherwise } => match known(condition) {
                Some(outcome) => Some(if outcome != 0 { then } else { otherwise }),
                None => {
                    let condition = resolve(&self.replacements, condition);
                    function.blocks[block].terminator = Terminator::Branch { condition, then, otherwise };
                    None
                }
            },
            Terminator::Switch { value, cases, otherwise } => {
                known(*value).map(|key| cases.iter().find(|case| case.0 == key).map_or(*otherwise, |case| case.1))
            }
            _ => None,
        };
        if let Some(target) = only_target {
            function.blocks[block].terminator = Terminator::Jump(target, Vec::new());
        }
    }
}
