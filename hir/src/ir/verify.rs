//! Checks the invariants that passes and lowering rely on.

use super::print::Print;
use super::signature::{ANY, BOOL, INT, Operand, unknown};
use super::{Block, Function, Repr, StateId, Terminator, Value};
use crate::analysis::Cfg;
use crate::ir::Op;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

/// Checks that:
///
/// - each value is defined once, and its definition dominates its uses, unless only frame states use it and it is
///   deferrable;
/// - the operands and the result of each instruction have the representations in its row;
/// - each instruction that may exit or call has a frame state;
/// - the arguments of each jump match its target's parameters, and only jumps lead to joins;
/// - the graph is reducible.
///
/// # Errors
/// Describes the first violation, after its value, or its block if it has no result.
pub fn verify(function: &Function) -> Result<(), String> {
    let cfg = Cfg::new(function);
    let mut verifier =
        Verifier { function, cfg: &cfg, def_block: SecondaryMap::new(), checked_deferred: FxHashSet::default() };
    for &block in &cfg.order {
        let data = &function.blocks[block];
        for &param in &data.params {
            verifier.define(block, param)?;
        }
        for &value in &data.insts {
            verifier.check_inst(block, value).map_err(|error| {
                let inst = &function.insts[value];
                let location = if inst.repr == Repr::Void { block.to_string() } else { value.to_string() };
                format!("{location}: {} {error}", function.show_op(inst.op))
            })?;
            verifier.define(block, value)?;
        }
        let show_error = |error| format!("{block}: `{}` {error}", function.show_terminator(&data.terminator));
        verifier.check_terminator(block).map_err(show_error)?;
    }
    Ok(())
}

struct Verifier<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    def_block: SecondaryMap<Value, Option<Block>>,
    checked_deferred: FxHashSet<(Block, Value)>,
}

impl Verifier<'_> {
    fn define(&mut self, block: Block, value: Value) -> Result<(), String> {
        match self.def_block[value].replace(block) {
            Some(first_block) => Err(format!("{value}: defined in {first_block} and again in {block}")),
            None => Ok(()),
        }
    }

    fn check_use(&mut self, block: Block, value: Value, may_defer: bool) -> Result<(), String> {
        let inst = &self.function.insts[value];
        if inst.op.is_floating() || self.def_block[value].is_some_and(|it| self.cfg.dominates(it, block)) {
            return Ok(());
        }
        if !(may_defer && inst.op.is_deferrable()) {
            return Err(format!("uses {value}, whose definition does not dominate it"));
        }
        // Virtual objects can share their contents, which must not be checked once for each path to them.
        if self.checked_deferred.insert((block, value)) {
            inst.args.iter().try_for_each(|arg| self.check_use(block, *arg, true))?;
        }
        Ok(())
    }

    fn check_uses(&mut self, block: Block, args: &[Value], state: Option<StateId>) -> Result<(), String> {
        let function = self.function;
        args.iter().try_for_each(|arg| self.check_use(block, *arg, false))?;
        function.state_values(state).try_for_each(|value| self.check_use(block, value, true))
    }

    fn check_operands(&self, expected: &[Operand], args: &[Value]) -> Result<(), String> {
        let function = self.function;
        let mut actual = args.iter().map(|arg| function.insts[*arg].repr).peekable();
        let mut consume = |operand: &Operand| {
            let matching = std::iter::from_fn(|| actual.next_if(|repr| operand.reprs.contains(repr)));
            matching.take(operand.max_count).count() >= operand.min_count
        };
        if expected.iter().all(&mut consume) && actual.next().is_none() {
            return Ok(());
        }
        let show_operand = |operand: &Operand| {
            let name = operand.reprs.iter().map(|repr| repr.print(function)).collect::<Vec<_>>().join("|");
            match (operand.min_count, operand.max_count) {
                (min, max) if min == max => vec![name; min],
                (_, 1) => vec![name + "?"],
                _ => vec![name + "..."],
            }
        };
        let expected: Vec<_> = expected.iter().flat_map(show_operand).collect();
        let actual: Vec<_> = args.iter().map(|arg| function.insts[*arg].repr.print(function)).collect();
        Err(format!("expects ({}), got ({})", expected.join(", "), actual.join(", ")))
    }

    fn check_inst(&mut self, block: Block, value: Value) -> Result<(), String> {
        let function = self.function;
        let inst = &function.insts[value];
        self.check_uses(block, &inst.args, inst.state)?;
        self.check_operands(&inst.op.operands(), &inst.args)?;
        if let Op::Helper(helper) = inst.op {
            let parameters: Vec<_> = helper.parameters().iter().map(|repr| unknown(*repr).into()).collect();
            self.check_operands(&parameters, &inst.args)?;
        }
        let (expected_repr, _) = inst.op.result();
        if inst.repr != expected_repr {
            return Err(format!("returns {}, not {}", expected_repr.print(function), inst.repr.print(function)));
        }
        if inst.state.is_none() && inst.op.needs_frame_state(function.frames_placed) {
            return Err("needs a frame state".into());
        }
        Ok(())
    }

    fn check_terminator(&mut self, block: Block) -> Result<(), String> {
        let (function, cfg) = (self.function, self.cfg);
        let terminator = &function.blocks[block].terminator;
        self.check_uses(block, terminator.args(), terminator.state())?;
        let operand = match terminator {
            Terminator::Jump(target, args) => {
                if cfg.is_back_edge(block, *target) && !cfg.dominates(*target, block) {
                    return Err("closes a loop that has two entries".into());
                }
                let params = function.blocks[*target].params.iter();
                let expected: Vec<_> = params.map(|param| unknown(function.insts[*param].repr).into()).collect();
                return self.check_operands(&expected, args);
            }
            Terminator::Branch { .. } => BOOL,
            Terminator::Switch { .. } => INT,
            Terminator::Return(_) => ANY,
            Terminator::Exit(..) | Terminator::Unreachable => return Ok(()),
        };
        let is_join = |it: &Block| cfg.predecessors[*it].len() > 1 || !function.blocks[*it].params.is_empty();
        if let Some(join) = terminator.successors().into_iter().find(is_join) {
            return Err(format!("leads to {join}, which has parameters or another predecessor"));
        }
        self.check_operands(&[operand.into()], terminator.args())
    }
}
