//! Installs the self-hosted builtins of `lib/tancho/self_hosted.rb`, and the primitives that they are written in.
//!
//! Each runs in the frame of the cfunc that it stands for, which names no iseq but has a pc. So backtraces, `$~` and
//! trace hooks see the cfunc, and yet a side exit can resume in the middle of it.

mod builtins;
mod calls;
pub mod cleanup;
pub mod counting;
mod frames;
pub mod locks;

pub use frames::{find_named, get_running_iseq, is_self_hosted, is_stub_frame, runs_self_hosted};

use crate::state::SHARED;
use anyhow::{Context as _, Result};
use builtins::BUILTINS;
use tancho_cruby::*;
use tancho_hir::bytecode::Insn;

/// The instruction for `function`, if that is a primitive which the compiler knows.
pub fn find_primitive(function: &BuiltinFunction) -> Option<Insn> {
    let (_, primitive, _) = BUILTINS.iter().find(|(_, _, candidate)| std::ptr::eq(candidate, function))?;
    Some(Insn::Primitive((*primitive)?, function.address()))
}

/// Takes the methods that `source` defines. It is never run.
pub fn install(source: Iseq) -> Result<()> {
    let definitions = source.body().instructions().filter(|instruction| instruction.opcode.name == "definemethod");
    let iseqs: Vec<_> = definitions.map(|definition| definition.operands().iseq(1)).collect();
    iseqs.iter().for_each(|iseq| rb_gc_register_mark_object(iseq.object()));
    _ = SHARED.self_hosted.set(iseqs.iter().map(|iseq| (rb_iseq_label(*iseq).text(), *iseq)).collect());
    _ = SHARED.self_hosted_iseqs.set(iseqs.iter().map(|iseq| iseq.object()).collect());
    iseqs.iter().copied().try_for_each(replace_calls)?;
    rb_gc_register_mark_object(*SHARED.self_hosted_cref.get_or_init(rb_vm_cref_new_toplevel));
    let unwinding = find_named("unwinding").context("no `unwinding`")?;
    replace_calls(cleanup::share_ensure_clause(unwinding, iseqs.into_iter())?)
}

/// Makes each call in `iseq` an invocation of the primitive of its name, and clears all trace events.
///
/// So is each `yield`, for the reason in `return_targets.rs`, unless it counts the iterations of a loop.
fn replace_calls(iseq: Iseq) -> Result<()> {
    let is_counting = counting::list_iseqs().any(|other| other == iseq);
    for instruction in iseq.body().instructions() {
        rb_iseq_clear_event_flags(iseq, instruction.pc as usize, u32::MAX);
        instruction.use_base_form();
        let get_call = || instruction.operands().call_data(0).info();
        let name = match instruction.opcode.name {
            "opt_send_without_block" => rb_id2str(get_call().name()).text(),
            "invokeblock" if !is_counting => format!("yield {}", get_call().argc()),
            _ => continue,
        };
        let builtin = BUILTINS.iter().find(|(candidate, ..)| *candidate == name);
        instruction.replace_with_builtin(&builtin.with_context(|| format!("no primitive `{name}`"))?.2);
    }
    Ok(())
}
