//! `synchronize` on a Mutex or Monitor.

use super::frames;
use crate::state::MonitorFunctions;
use crate::state::SHARED;
use tancho_cruby::*;
use tancho_hir::Object;
use tancho_hir::ir::FrameKind;

fn find_monitor_functions(lock: Object) -> Option<&'static MonitorFunctions> {
    SHARED.monitor_functions.get().filter(|_| !rb_obj_is_mutex(lock).is_truthy())
}

/// Returns undef if locking would wait or raise.
pub extern "C" fn try_lock(context: Context, lock: Object) -> Object {
    let acquire =
        || find_monitor_functions(lock).map_or_else(|| rb_mutex_trylock(lock), |it| it.try_enter.call(context, lock));
    if !context.is_in_trap() && acquire().is_truthy() { lock } else { Object::UNDEF }
}

pub fn release(context: Context, lock: Object) -> Object {
    find_monitor_functions(lock).map_or_else(|| rb_mutex_unlock(lock), |it| it.exit.call(context, lock))
}

/// Unlocks the receiver of the top frame after its block has returned.
pub fn unlock(context: Context) {
    let (frame, iseq) = (context.frame(), context.frame().iseq());
    // An error from this must not run the `ensure` clause.
    frame.change_kind(FrameKind::C, Iseq::NONE);
    release(context, frame.receiver());
    frame.change_kind(FrameKind::Method, iseq);
}

/// The iseq of the `synchronize` that `frame` stands for, unless that is a cfunc.
pub fn find_original_iseq(frame: ControlFrame) -> Option<Iseq> {
    frame.method_entry()?.iseq().filter(|iseq| !frames::is_self_hosted(*iseq))
}
