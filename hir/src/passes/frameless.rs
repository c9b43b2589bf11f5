//! Lets a function that calls nothing but itself do so without pushing a frame.
//!
//! Only a side exit can then observe its frames. After one, each suspended activation writes its own.

use crate::analysis::reachable;
use crate::effects::Behaviour;
use crate::ir::{FrameId, FrameKind, Function, Inst, Op};

pub fn run(function: &mut Function) {
    // A failed allocation outside the handler's scope would unwind past the frames of the suspended activations.
    if function.inlines_handlers {
        return;
    }
    let own_iseq = function.frames[FrameId::ROOT].iseq;
    let calls = reachable(function).filter(|inst| inst.op.effects().has(Behaviour::RUNS_RUBY));
    let recursive: Option<Vec<_>> = calls
        .map(|inst| match inst.op {
            // A block would need the frame that it is written in.
            Op::CallRuby(callee)
                if function.callees[callee].frame.iseq == own_iseq && passes_no_block(function, inst) =>
            {
                Some(callee)
            }
            _ => None,
        })
        .collect();
    let Some(recursive) = recursive.filter(|calls| !calls.is_empty() && !function.enters_loop) else { return };
    for callee in recursive {
        function.callees[callee].frameless = true;
    }
    // No Ruby runs, so no assumption can break.
    for block in function.blocks.values_mut() {
        block.insts.retain(|value| !matches!(function.insts[*value].op, Op::CheckInvalidation(..)));
    }
}

fn passes_no_block(function: &Function, call: &Inst) -> bool {
    let is_block_method =
        matches!(call.op, Op::CallRuby(callee) if function.callees[callee].frame.kind == FrameKind::BlockMethod);
    is_block_method || function.as_int(call.args[0]) == Some(0)
}
