//! Infers the type and range of every value, from its operands and from the guards and branches before it.
//!
//! Parameters start empty and grow until nothing changes, so a loop gets the tightest type that it keeps.

use crate::analysis::type_rules::{Types, implications, result_type};
use crate::analysis::{Cfg, Visit};
use crate::ir::{Block, Function, Op, Terminator, Value};
use crate::object::{FIXNUM_MAX, FIXNUM_MIN};
use crate::types::{Range, Type};
use cranelift_entity::{EntitySet, SecondaryMap};

/// What is known of values at one point of a walk over the dominator tree.
#[derive(Default)]
pub struct Facts {
    narrowed: SecondaryMap<Value, Option<Type>>,
    undo: Vec<(Value, Option<Type>)>,
    marks: Vec<usize>,
}

impl Types for Facts {
    fn type_of(&self, function: &Function, value: Value) -> Type {
        let inst = &function.insts[value];
        let known = self.narrowed[value].unwrap_or(inst.ty);
        // A range that an integer was narrowed to after it was boxed holds for the box too.
        if inst.op == Op::BoxInt {
            known.intersect(Type::fixnum(self.type_of(function, inst.args[0]).range))
        } else {
            known
        }
    }
}

impl Facts {
    /// Enters `block`, and assumes the condition of the branch that leads to it.
    pub fn enter(&mut self, function: &Function, cfg: &Cfg, block: Block) {
        self.marks.push(self.undo.len());
        if let [from] = cfg.predecessors[block][..]
            && let Terminator::Branch { condition, then, .. } = function.blocks[from].terminator
        {
            self.assume(function, condition, block == then);
        }
    }

    /// Undoes the narrowings since the matching [`Self::enter`].
    pub fn leave(&mut self) {
        let mark = self.marks.pop().unwrap_or(0);
        for (value, earlier) in self.undo.drain(mark..).rev() {
            self.narrowed[value] = earlier;
        }
    }

    /// Narrows types for where `condition` has `outcome`.
    pub fn assume(&mut self, function: &Function, condition: Value, outcome: bool) {
        let mut narrowings = Vec::new();
        implications(function, self, condition, outcome, &mut narrowings);
        for (value, ty) in narrowings {
            let narrower = self.type_of(function, value).intersect(ty);
            self.undo.push((value, self.narrowed[value].replace(narrower)));
        }
    }
}

pub fn run(function: &mut Function) {
    let cfg = Cfg::new(function);
    let walk = cfg.dominator_walk();
    // What an earlier run or the front end found still holds, and bounds this run.
    let declared: Vec<Type> = function.insts.values().map(|inst| inst.ty).collect();
    for &block in &cfg.order {
        for &param in &function.blocks[block].params {
            function.insts[param].ty = Type::EMPTY;
        }
    }
    let mut inference =
        Inference { cfg: &cfg, declared, reached: EntitySet::new(), facts: Facts::default(), changed: true };
    inference.reached.insert(Function::ENTRY);
    while std::mem::take(&mut inference.changed) {
        for &visit in &walk {
            match visit {
                Visit::Enter(block) => inference.visit(function, block),
                Visit::Leave => inference.facts.leave(),
            }
        }
    }
    for &block in &cfg.order {
        if !inference.reached.contains(block) {
            for &param in &function.blocks[block].params {
                function.insts[param].ty = inference.declared(param);
            }
        }
    }
}

struct Inference<'a> {
    cfg: &'a Cfg,
    declared: Vec<Type>,
    reached: EntitySet<Block>,
    facts: Facts,
    changed: bool,
}

impl Inference<'_> {
    fn declared(&self, value: Value) -> Type {
        self.declared[value.as_u32() as usize]
    }

    fn visit(&mut self, function: &mut Function, block: Block) {
        self.facts.enter(function, self.cfg, block);
        if !self.reached.contains(block) {
            return;
        }
        for index in 0..function.blocks[block].insts.len() {
            let value = function.blocks[block].insts[index];
            let inst = &function.insts[value];
            if let Op::Guard(_) = inst.op {
                if self.facts.type_of(function, inst.args[0]).known_condition() == Some(false) {
                    return;
                }
                self.facts.assume(function, inst.args[0], true);
            } else {
                function.insts[value].ty =
                    result_type(function, &self.facts, inst.op, &inst.args, self.declared(value));
            }
        }
        match function.blocks[block].terminator.clone() {
            Terminator::Jump(target, args) => self.pass_arguments(function, block, target, &args),
            Terminator::Branch { condition, then, otherwise } => {
                match self.facts.type_of(function, condition).known_condition() {
                    Some(outcome) => self.reached.extend([if outcome { then } else { otherwise }]),
                    None => self.reached.extend([then, otherwise]),
                }
            }
            other => self.reached.extend(other.successors()),
        }
    }

    fn pass_arguments(&mut self, function: &mut Function, from: Block, target: Block, args: &[Value]) {
        self.reached.insert(target);
        let closes_loop = self.cfg.is_back_edge(from, target);
        let incoming: Vec<_> = args.iter().map(|arg| self.facts.type_of(function, *arg)).collect();
        for (&param, incoming) in function.blocks[target].params.iter().zip(incoming) {
            let old = function.insts[param].ty;
            let mut new = old.union(incoming);
            if closes_loop && !old.range.is_empty() {
                new.range = widen(old.range, new.range);
            }
            new = old.union(new.intersect(self.declared(param)));
            self.changed |= closes_loop && new != old;
            function.insts[param].ty = new;
        }
    }
}

/// Moves a bound that grew to the next of a few steps, so that loops converge quickly.
fn widen(old: Range, new: Range) -> Range {
    const LOWER: [i64; 3] = [0, -1, FIXNUM_MIN];
    const UPPER: [i64; 4] = [0xff, 0xffff_ffff, Range::LENGTH.max, FIXNUM_MAX];
    let min = if new.min < old.min { LOWER.into_iter().find(|it| *it <= new.min).unwrap_or(i64::MIN) } else { old.min };
    let max = if new.max > old.max { UPPER.into_iter().find(|it| *it >= new.max).unwrap_or(i64::MAX) } else { old.max };
    Range::new(min, max)
}
