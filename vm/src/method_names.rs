//! The IDs of the method names in the registry, which are interned once.

use crate::state::SHARED;
use tancho_cruby::intern;
use tancho_hir::Id;
use tancho_hir::intrinsics::{Conversion, Intrinsic};

/// Must be called before any helper runs, since interning may allocate.
pub fn initialize() {
    SHARED.intrinsic_names.iter().zip(Intrinsic::ALL).for_each(|(id, intrinsic)| id.set(intern(intrinsic.name())));
    SHARED.conversion_names.iter().zip(Conversion::NAMES).for_each(|(id, name)| id.set(intern(name)));
}

pub trait HasMethodName: Copy {
    /// The ID of its first name.
    fn id(self) -> Id;
}

impl HasMethodName for Intrinsic {
    #[inline]
    fn id(self) -> Id {
        SHARED.intrinsic_names[self as usize].get()
    }
}

impl HasMethodName for Conversion {
    #[inline]
    fn id(self) -> Id {
        SHARED.conversion_names[self as usize].get()
    }
}
