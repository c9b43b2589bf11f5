//! Replaces the functions by which C extensions change a class's allocator, which inline allocation relies on.

use crate::state::{is_running, jit};
use tancho_cruby::{UNDEFINED_ALLOCATOR, set_allocator};
use tancho_hir::Object;
use tancho_hir::host::Assumption;

pub fn define_allocator(class: Object, allocator: u64) {
    set_allocator(class, allocator, || {
        if is_running() {
            jit().invalidate(Assumption::Allocator(class));
        }
    });
}

pub extern "C" fn undefine_allocator(class: Object) {
    define_allocator(class, UNDEFINED_ALLOCATOR);
}
