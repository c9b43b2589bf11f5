//! The uses that need a value to exist. A side exit is not one, since it can materialize boxes and objects.

use crate::analysis::Cfg;
use crate::effects::Behaviour;
use crate::ir::{Block, Function, Op, StateId, Value};
use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

/// A use by an instruction, or by the terminator of `block`.
#[derive(Clone, Copy)]
pub struct Use {
    pub block: Block,
    pub by: Option<Value>,
}

/// The frame state of `value`, if it is written to the VM stack and not only kept for an exit.
pub fn synced_state(function: &Function, value: Value) -> Option<StateId> {
    let inst = &function.insts[value];
    let frameless = matches!(inst.op, Op::CallRuby(callee) if function.callees[callee].frameless);
    inst.state.filter(|_| inst.op.effects().has(Behaviour::RUNS_RUBY) && !frameless)
}

/// The values that must exist for `value` to run.
pub fn inputs(function: &Function, value: Value) -> impl Iterator<Item = Value> {
    function.insts[value].args.iter().copied().chain(function.state_values(synced_state(function, value)))
}

/// The uses of every deferrable value and parameter.
pub fn collect(function: &Function, cfg: &Cfg) -> SecondaryMap<Value, SmallVec<Use, 2>> {
    let mut uses = SecondaryMap::<Value, SmallVec<Use, 2>>::new();
    let is_tracked = |value: &Value| {
        let op = function.insts[*value].op;
        op.is_deferrable() || matches!(op, Op::Param(_) | Op::ArrayBuffer)
    };
    for &block in &cfg.order {
        for &by in &function.blocks[block].insts {
            inputs(function, by).filter(is_tracked).for_each(|value| uses[value].push(Use { block, by: Some(by) }));
        }
        for value in function.blocks[block].terminator.args().iter().copied().filter(is_tracked) {
            uses[value].push(Use { block, by: None });
        }
    }
    uses
}

/// Whether a frame state or terminator has `value` in a block that `is_relevant` accepts, and that `start` reaches
/// without passing `def_block`.
pub fn is_needed_from(
    function: &Function,
    value: Value,
    def_block: Block,
    start: Block,
    is_relevant: impl Fn(Block) -> bool,
) -> bool {
    let mut search =
        Search { function, target: value, visited_states: EntitySet::new(), visited_values: EntitySet::new() };
    let mut visited = EntitySet::new();
    visited.insert(def_block);
    let mut pending: Vec<_> = visited.insert(start).then_some(start).into_iter().collect();
    while let Some(block) = pending.pop() {
        let data = &function.blocks[block];
        let mut states = data.insts.iter().map(|it| function.insts[*it].state).chain([data.terminator.state()]);
        if is_relevant(block)
            && (states.any(|state| search.is_in_state(state))
                || data.terminator.args().iter().any(|arg| search.is_in_value(*arg)))
        {
            return true;
        }
        pending.extend(data.terminator.successors().into_iter().filter(|next| visited.insert(*next)));
    }
    false
}

/// A search for `target` that ends at the first match, so whatever it has visited does not hold that.
struct Search<'a> {
    function: &'a Function,
    target: Value,
    visited_states: EntitySet<StateId>,
    visited_values: EntitySet<Value>,
}

impl Search<'_> {
    fn is_in_state(&mut self, state: Option<StateId>) -> bool {
        let Some(id) = state.filter(|id| self.visited_states.insert(*id)) else { return false };
        let state = &self.function.states[id];
        state.values.iter().any(|value| self.is_in_value(*value)) || self.is_in_state(state.caller)
    }

    fn is_in_value(&mut self, value: Value) -> bool {
        let inst = &self.function.insts[value];
        value == self.target
            || inst.op.is_deferrable()
                && self.visited_values.insert(value)
                && inst.args.iter().any(|arg| self.is_in_value(*arg))
    }
}
