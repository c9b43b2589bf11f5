//! What the interpreter has observed, kept per instruction in each iseq's payload.

pub mod payload;
mod site;

use crate::state::memory::SITE_BYTES;
use crate::{IseqPayload, Jit};
use site::Site;
use tancho_hir::bytecode::Pc;
use tancho_hir::host::ProfiledType;

impl Jit {
    /// Records `operands` for the instruction at `pc`, and returns whether one had a new type.
    pub fn record(&self, payload: &IseqPayload, pc: Pc, operands: &[ProfiledType]) -> bool {
        let is_new = self.update_site(payload, pc, |site| site.record(operands, self.next_unit.get()));
        if is_new {
            self.vm.references_changed(payload.iseq);
        }
        is_new
    }

    pub(crate) fn update_site<T>(&self, payload: &IseqPayload, pc: Pc, update: impl FnOnce(&mut Site) -> T) -> T {
        update(payload.sites.borrow_mut().entry(pc).or_insert_with(|| {
            self.adjust_metadata_bytes(SITE_BYTES as isize);
            Site::default()
        }))
    }
}
