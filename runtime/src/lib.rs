//! Everything around the compiler: profiles, what to compile when, code memory, invalidation and side exits.
//!
//! The VM is reached only through the [`Vm`] trait. A [`Jit`] and all that it owns belong to whichever thread holds
//! the VM's lock; the compiler thread gets self-contained jobs and hands back finished code.

mod code;
mod compile;
mod diagnostics;
mod invalidation;
pub mod options;
mod profile;
mod references;
mod regexps;
mod side_exit;
mod state;
mod tiering;

pub use code::arena::write_code;
pub use code::unit::{EntryKind, Unit};
pub use compile::compiler::is_catching_panics;
pub use diagnostics::dump::Format;
pub use diagnostics::{stats, warn};
pub use options::Options;
pub use profile::payload::IseqPayload;
pub use regexps::{NotSearched, SearchMode, VmPattern};
pub use side_exit::ExitCall;
pub use state::ractor_local::RactorState;
pub use state::shared::Jit;

use tancho_hir::bytecode::Pc;
use tancho_hir::{Host, Object};

/// The entry point of compiled code: `(context, frame, env, self, first parameter, second parameter)`.
pub type Entry = unsafe extern "C" fn(u64, u64, u64, Object, Object, Object) -> Object;

/// What the runtime needs from the VM that it is embedded in.
pub trait Vm {
    /// Calls `visit` with a host. No object may move or be freed meanwhile.
    fn with_host(&self, visit: &mut dyn FnMut(&dyn Host));
    /// The payload of `iseq`, if it has one.
    fn payload(&self, iseq: Object) -> Option<&IseqPayload>;
    /// Has the interpreter profile `iseq`, and report its calls from now on.
    fn start_profiling(&self, iseq: Object);
    /// Has the interpreter profile the instruction at `pc` again.
    fn reprofile_instruction(&self, iseq: Object, pc: Pc);
    /// The iseq that the block `iseq` is written in.
    fn parent_iseq(&self, iseq: Object) -> Option<Object>;
    /// The block that the running frame would yield to, if it has bytecode.
    fn running_block(&self) -> Option<Object> {
        None
    }
    /// Says that the payload of `iseq` refers to more objects than before.
    fn references_changed(&self, iseq: Object);
    /// Whether compiled code could run at the moment, and there is enough stack and memory to compile.
    fn can_compile(&self) -> bool;
    /// Whether an allocation has failed lately, so that profiles must not grow.
    fn is_memory_low(&self) -> bool {
        false
    }
    /// Whether the running thread has an interrupt to serve.
    fn is_interrupted(&self) -> bool {
        false
    }
    /// Runs a GC and checks the heap, for `TANCHO_STRESS=gc`.
    fn verify_heap(&self) {}
    /// The length of `iseq` in words.
    fn size(&self, iseq: Object) -> usize;
    /// Allocates an object whose first word is `header`. It may run the GC.
    fn allocate(&self, class: Object, header: u64, bytes: u32) -> Object;
    /// Boxes `value` on the heap. It may run the GC.
    fn heap_float(&self, value: f64) -> Object;
}
