//! The runtime's data for each iseq.

use crate::state::jit;
use tancho_cruby::{Iseq, PayloadSlot, rb_gc_writebarrier_remember};
use tancho_runtime::IseqPayload;

#[expect(unsafe_code, reason = "it vouches for the type of payloads")]
// SAFETY: this is the only slot, and a payload is only taken when its iseq is freed.
pub const PAYLOADS: PayloadSlot<IseqPayload> = unsafe { PayloadSlot::new() };

pub trait HasPayload: Copy {
    fn payload(self) -> Option<&'static IseqPayload>;

    fn ensure_payload(self) -> &'static IseqPayload;

    /// Like [`Self::ensure_payload`], but creates none if memory is short.
    #[inline]
    fn try_ensure_payload(self) -> Option<&'static IseqPayload> {
        self.payload().or_else(|| jit().has_memory().then(|| self.ensure_payload()))
    }
}

impl HasPayload for Iseq {
    #[inline]
    fn payload(self) -> Option<&'static IseqPayload> {
        PAYLOADS.get(self)
    }

    fn ensure_payload(self) -> &'static IseqPayload {
        self.payload().unwrap_or_else(|| {
            let payload = PAYLOADS.insert(self, jit().create_payload(self.object()));
            // The payload pins its iseq, which an incremental GC may have marked already and would then move.
            rb_gc_writebarrier_remember(self.object());
            payload
        })
    }
}
