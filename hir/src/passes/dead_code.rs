//! Removes what nothing needs. Boxes and objects that only side exits need are deferred to those exits.

use crate::analysis::Cfg;
use crate::analysis::uses;
use crate::ir::{Block, Function, StateId, Value};
use cranelift_entity::{EntitySet, SecondaryMap};

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Need {
    #[default]
    Nothing,
    /// A side exit must be able to read or materialize it.
    AtExit,
    Value,
}

pub fn run(function: &mut Function) {
    let cfg = Cfg::new(function);
    let needs = find_needs(function, &cfg);
    for block in function.blocks.values_mut() {
        block.insts.retain(|value| needs[*value] == Need::Value);
    }
    function.retain_params(|param| needs[param] == Need::Value);
}

fn find_needs(function: &Function, cfg: &Cfg) -> SecondaryMap<Value, Need> {
    let mut needs = SecondaryMap::<Value, Need>::new();
    let mut param_of = SecondaryMap::<Value, Option<(Block, usize)>>::new();
    let mut pending = Vec::new();
    let mut visited_states = EntitySet::<StateId>::new();
    let mut visit_state = |mut state: Option<StateId>, pending: &mut Vec<(Value, Need)>| {
        while let Some(id) = state.filter(|id| visited_states.insert(*id)) {
            pending.extend(function.states[id].values.iter().map(|value| (*value, Need::AtExit)));
            state = function.states[id].caller;
        }
    };
    for &block in &cfg.order {
        let data = &function.blocks[block];
        data.params.iter().enumerate().for_each(|(index, param)| param_of[*param] = Some((block, index)));
        pending
            .extend(data.insts.iter().filter(|it| !function.effects(**it).is_removable()).map(|it| (*it, Need::Value)));
        if !matches!(data.terminator, crate::ir::Terminator::Jump(..)) {
            pending.extend(data.terminator.args().iter().map(|arg| (*arg, Need::Value)));
        }
        visit_state(data.terminator.state(), &mut pending);
    }
    while let Some((value, need)) = pending.pop() {
        let inst = &function.insts[value];
        let need = if inst.op.is_deferrable() { need } else { Need::Value };
        if needs[value] >= need {
            continue;
        }
        needs[value] = need;
        pending.extend(uses::inputs(function, value).map(|input| (input, need)));
        visit_state(inst.state, &mut pending);
        if let Some((block, index)) = param_of[value] {
            let inputs = cfg.predecessors[block].iter().map(|from| function.blocks[*from].terminator.args()[index]);
            pending.extend(inputs.map(|input| (input, Need::Value)));
        }
    }
    needs
}
