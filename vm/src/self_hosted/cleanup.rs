//! Self-hosted builtins with an `ensure`: `synchronize`, `catch`, and the iterators of a Hash or Set.
//!
//! Only a method frame can have one. So a cfunc among these gets a method entry that has its name and an `<internal:`
//! path, which is enough for backtraces to show it as that cfunc.

use super::{frames, locks};
use crate::state::SHARED;
use anyhow::{Context as _, Result};
use tancho_cruby::*;
use tancho_hir::Object;
use tancho_hir::intrinsics::Cleanup;
use tancho_hir::ir::FrameKind;

/// Puts all of each of `iseqs` under the `ensure` clause of `source`, and returns that clause.
pub fn share_ensure_clause(source: Iseq, iseqs: impl Iterator<Item = Iseq>) -> Result<Iseq> {
    let entry = source.body().catch_entries().find(|entry| entry.kind == catch_type::ENSURE).context("no `ensure`")?;
    iseqs.for_each(|iseq| iseq.body().set_catch_entry(CatchEntry { start: 0, end: u32::MAX, resume: 0, ..entry }));
    Ok(entry.iseq)
}

/// The entry for the method frame of a self-hosted builtin that does the work of `method`. A copy is never freed.
pub fn ensure_entry_for(method: MethodEntry) -> Option<MethodEntry> {
    let get_names = |entry: MethodEntry| (entry.owner(), entry.original_name(), entry.called_name());
    let find_copy = || SHARED.cfunc_imitations.borrow().iter().copied().find(|it| get_names(*it) == get_names(method));
    if let Some(iseq) = method.iseq() {
        // Until it is traced, a call of the original that is in progress fires no `:return` event, unless it unwinds.
        return iseq.body().instructions().all(|instruction| !instruction.opcode.traces).then_some(method);
    }
    find_copy().or_else(|| {
        let entry = method.copy_with_iseq(frames::find_named("each")?, frames::get_cref());
        rb_gc_register_mark_object(entry.object());
        SHARED.cfunc_imitations.borrow_mut().push(entry);
        Some(entry)
    })
}

/// What the `ensure` of `frame` has yet to do.
pub fn find_pending(frame: ControlFrame) -> Option<Cleanup> {
    let iseq = frame.iseq().present().filter(|_| frame.env().method().is_imemo(imemo::METHOD_ENTRY))?;
    Some(match () {
        _ if Some(iseq) == frames::find_named("synchronize") => Cleanup::Unlock,
        _ if Some(iseq) == frames::find_named("catch") => Cleanup::ReleaseTag,
        _ => Cleanup::StopIterating,
    })
}

/// Prepares `frame` to return. Returns whether it is a cfunc frame then.
pub fn finish(frame: ControlFrame) -> bool {
    match find_pending(frame) {
        None => {}
        Some(Cleanup::StopIterating) => HashOrSet(frame.receiver()).stop_iteration(),
        Some(Cleanup::ReleaseTag) => _ = Tag::release(frame.get_local(Cleanup::CLAIM_INDEX)),
        Some(Cleanup::Unlock) if locks::find_original_iseq(frame).is_some() => return false,
        Some(Cleanup::Unlock) => {}
    }
    frame.change_kind(FrameKind::C, Iseq::NONE);
    true
}

/// The body of the `ensure` clause, which is the top frame.
pub fn abandon(context: Context) {
    let (frame, thrown) = (context.frame().caller(), context.frame().get_local(0));
    match find_pending(frame) {
        None => return,
        Some(Cleanup::StopIterating) => HashOrSet(frame.receiver()).stop_iteration(),
        Some(Cleanup::ReleaseTag) => {
            let value = Tag::release(frame.get_local(Cleanup::CLAIM_INDEX));
            if ThrowData::is_throw_of(thrown, frame.get_local(Cleanup::LABEL_INDEX)) {
                return_from_catch(context, frame, value);
            }
        }
        Some(Cleanup::Unlock) => {
            locks::release(context, frame.receiver());
            if let Some(iseq) = locks::find_original_iseq(frame) {
                return frame.move_to_end_of(iseq);
            }
        }
    }
    frame.change_kind(FrameKind::C, Iseq::NONE);
}

fn return_from_catch(context: Context, frame: ControlFrame, value: Object) -> ! {
    // The caller can go on in compiled code, but only the builtin's `finish` tells a trace hook the value.
    let finish =
        frame.iseq().body().instructions().filter(|it| is_tracing() && it.opcode.name == "invokebuiltin").last();
    let target = finish.map_or(frame.caller(), |finish| {
        (0..frame.locate_operand_stack().1).for_each(|_| frame.pop());
        frame.move_pc(finish.pc.into());
        frame
    });
    context.unwind(ThrowData::new(value, target, TAG_BREAK, false))
}
