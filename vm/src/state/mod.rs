//! All mutable state of the extension, but for the allocator's reserve.
#![expect(unsafe_code, reason = "it vouches for the locking of its statics")]

pub mod ractor_local;
mod shared;

pub use shared::MonitorFunctions;

use ractor_local::RactorLocal;
use shared::Shared;
use std::cell::RefCell;
use std::sync::atomic::Ordering;
use tancho_cruby::VmLocked;
use tancho_regexp::Scratch;
use tancho_runtime::Jit;

// SAFETY: hooks and helpers hold the VM lock. Once a second Ractor starts, only the atomics are accessed outside a GC.
pub static SHARED: VmLocked<Shared> = unsafe { VmLocked::new(Shared::new()) };
// SAFETY: as above.
static MAIN_RACTOR: VmLocked<RactorLocal> = unsafe { VmLocked::new(RactorLocal::new()) };
// SAFETY: as above. It is apart from `MAIN_RACTOR` so that it takes no room in the extension's file.
pub static REGEXP_SCRATCH: VmLocked<RefCell<Scratch>> = unsafe { VmLocked::new(RefCell::new(Scratch::new())) };

/// The state of the running Ractor. Tancho only runs in the main one.
#[inline]
pub fn ractor() -> &'static RactorLocal {
    &MAIN_RACTOR
}

/// The JIT. Hooks and helpers only run once it exists.
#[inline]
pub fn jit() -> &'static Jit {
    SHARED.jit.get().expect("Tancho is attached")
}

/// False for good once a second Ractor has started. From then on hooks may run in parallel, and must do nothing.
#[inline]
pub fn is_running() -> bool {
    !SHARED.is_stopped.load(Ordering::Relaxed)
}

/// Whether any GC may move objects.
pub fn compacts_automatically() -> bool {
    SHARED.compacts_automatically.load(Ordering::Relaxed)
}
