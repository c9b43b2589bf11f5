//! The state that belongs to the code running in one Ractor.

use crate::references::Activations;
use crate::side_exit::PendingExits;

/// What the runtime keeps about the compiled code that one Ractor is running. It needs no lock but that Ractor's.
#[derive(Default)]
pub struct RactorState {
    pub(crate) pending_exits: PendingExits,
    pub(crate) activations: Activations,
}

impl RactorState {
    /// The state of a Ractor that has not run compiled code yet.
    pub const fn new() -> Self {
        Self { pending_exits: PendingExits::new(), activations: Activations::new() }
    }
}
