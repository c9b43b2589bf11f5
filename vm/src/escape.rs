//! Invalidates code that keeps locals in registers, when their environment moves to the heap.

use crate::payload::HasPayload;
use crate::self_hosted;
use crate::state::{is_running, jit};
use tancho_cruby::Iseq;
use tancho_hir::host::Assumption;

/// `eval` names only the innermost `iseq`, but reaches the locals of all around it.
pub fn record_escape(iseq: Iseq) {
    if !is_running() || Iseq::of(iseq.object()).is_none_or(|iseq| iseq.payload().is_some_and(|it| it.escapes.get())) {
        return;
    }
    if self_hosted::is_self_hosted(iseq) {
        // Only `callcc` and debuggers reach its locals, and they seldom do so again.
        return jit().invalidate(Assumption::NoEscape(iseq.object()));
    }
    // The flag only saves later compiles an assumption that would break again, so it is not worth scarce memory.
    let set_flag = |iseq: &Iseq| iseq.try_ensure_payload().is_none_or(|payload| !payload.escapes.replace(true));
    iseq.lineage().take_while(set_flag).for_each(|iseq| jit().invalidate(Assumption::NoEscape(iseq.object())));
}
