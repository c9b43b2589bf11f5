//! Keeps integers and floats unboxed across joins and loops.
//!
//! A parameter that is always a fixnum becomes a machine integer. One that is often a fresh Float is split in two:
//! the double, and the original for when it is something else, or a Float on the heap whose identity matters.

use crate::analysis::Cfg;
use crate::analysis::uses;
use crate::ir::{Block, FrameId, Function, Op, Properties, Repr, Terminator, Value};
use crate::object::Object;
use crate::types::{Kinds, Type};
use cranelift_entity::{EntitySet, SecondaryMap};

pub fn run(function: &mut Function) {
    let cfg = Cfg::new(function);
    let uses = uses::collect(function, &cfg);
    let is_unshared = |value: Value| {
        uses[value].iter().all(|it| it.by.is_none_or(|by| function.insts[by].op.is(Properties::INSPECTS_BOX)))
    };
    let mut unshared = EntitySet::new();
    unshared.extend(function.insts.keys().filter(|it| is_unshared(*it)));

    let integers = select_params(function, &cfg, |param, input| {
        function.insts[param].ty.is(Kinds::FIXNUM) && function.insts[input].op == Op::BoxInt
    });
    let floats =
        select_params(function, &cfg, |_, input| function.insts[input].op == Op::BoxFloat && unshared.contains(input));
    let is_integer =
        |function: &Function, param| integers.contains(param) && function.insts[param].ty.is(Kinds::FIXNUM);

    let mut def_blocks = SecondaryMap::<Value, Option<Block>>::new();
    let mut plans = SecondaryMap::<Block, Vec<Plan>>::new();
    for &block in &cfg.order {
        for param in std::mem::take(&mut function.blocks[block].params) {
            let plan = if is_integer(function, param) {
                Plan::Integer
            } else if floats.contains(param) {
                Plan::Float
            } else {
                Plan::Keep
            };
            split_param(function, block, param, plan);
            plans[block].push(plan);
        }
        function.blocks[block].insts.iter().for_each(|value| def_blocks[*value] = Some(block));
    }
    for &block in &cfg.order {
        let Terminator::Jump(target, args) = function.blocks[block].terminator.clone() else { continue };
        // A Float that stays live in two values must be one object in both.
        let is_last_use = |function: &Function, arg: Value| {
            let is_live_in_target = |def_block| {
                cfg.dominates(def_block, target) && uses::is_needed_from(function, arg, def_block, target, |_| true)
            };
            let has_alias = |def_block| {
                uses[arg].iter().any(|it| it.by.is_none() && it.block != block)
                    && is_passed_earlier(function, &cfg, arg, def_block, block)
            };
            unshared.contains(arg)
                && args.iter().filter(|it| **it == arg).count() == 1
                && !def_blocks[arg].is_some_and(is_live_in_target)
                && !def_blocks[arg].is_some_and(has_alias)
        };
        let mut passed = Vec::new();
        for (&arg, plan) in args.iter().zip(&plans[target]) {
            match plan {
                Plan::Keep => passed.push(arg),
                Plan::Integer => passed.push(append_inst(function, block, Op::UnboxInt, arg)),
                Plan::Float => {
                    passed.push(match function.insts[arg].op {
                        Op::BoxFloat if is_last_use(function, arg) => function.constant(Op::Const(Object::FLONUM_ZERO)),
                        Op::ReboxFloat if is_last_use(function, arg) => function.insts[arg].args[0],
                        _ => arg,
                    });
                    passed.push(append_inst(function, block, Op::UnboxAny, arg));
                }
            }
        }
        function.blocks[block].terminator = Terminator::Jump(target, passed);
    }
}

/// Whether a jump on some path from `def_block` to `block` passes `value`, so that a parameter may still hold it.
fn is_passed_earlier(function: &Function, cfg: &Cfg, value: Value, def_block: Block, block: Block) -> bool {
    let (mut visited, mut pending) = (EntitySet::new(), vec![block]);
    while let Some(current) = pending.pop() {
        if current == def_block {
            continue;
        }
        for &predecessor in cfg.predecessors[current].iter().filter(|it| visited.insert(**it)) {
            if function.blocks[predecessor].terminator.args().contains(&value) {
                return true;
            }
            pending.push(predecessor);
        }
    }
    false
}

#[derive(Clone, Copy)]
enum Plan {
    Keep,
    Integer,
    Float,
}

/// The parameters for which `is_seed(param, input)` holds for some input, and those that they are passed to.
fn select_params(function: &Function, cfg: &Cfg, is_seed: impl Fn(Value, Value) -> bool) -> EntitySet<Value> {
    let mut selected = EntitySet::new();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &cfg.order {
            let Terminator::Jump(target, args) = &function.blocks[block].terminator else { continue };
            for (&param, &input) in function.blocks[*target].params.iter().zip(args) {
                changed |= (selected.contains(input) || is_seed(param, input)) && selected.insert(param);
            }
        }
    }
    selected
}

/// Turns `param` into an instruction that boxes new parameters of `block`.
fn split_param(function: &mut Function, block: Block, param: Value, plan: Plan) {
    let ty = function.insts[param].ty;
    let (op, args) = match plan {
        Plan::Keep => return function.blocks[block].params.push(param),
        Plan::Integer => {
            let integer = function.add_param(block, Repr::Int);
            function.insts[integer].ty = Type::raw(ty.range);
            (Op::BoxInt, vec![integer])
        }
        Plan::Float => {
            (Op::ReboxFloat, vec![function.add_param(block, Repr::Object), function.add_param(block, Repr::Float)])
        }
    };
    function.insts[param].op = op;
    function.insts[param].args = args.into();
    function.blocks[block].insts.insert(0, param);
}

fn append_inst(function: &mut Function, block: Block, op: Op, operand: Value) -> Value {
    let last = function.blocks[block].insts.last();
    let origin = last.map_or((FrameId::ROOT, 0), |last| function.insts[*last].origin);
    let value = function.make(op, &[operand], origin);
    function.blocks[block].insts.push(value);
    value
}
