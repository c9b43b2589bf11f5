//! The objects and IDs that a function names. The objects are its GC roots.

use super::{CMethod, CalleeId, FrameId, Function, Op, Repr};
use crate::bytecode::Operator;
use crate::effects::Effects;
use crate::helper::Helper;
use crate::host::AllocationTemplate;
use crate::object::{Id, Object};
use crate::types::{Kinds, Range};

/// Something of the VM's that an instruction names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reference {
    /// A Ruby value, which the GC must know of if it is on the heap.
    Object(Object),
    /// An interned name.
    Id(Id),
}

/// A type that an instruction can hold. There is no default method, so each such type must list what it names.
pub trait References {
    /// Calls `visit` with each object and ID in `self`.
    fn for_each_reference(self, visit: &mut impl FnMut(Reference));
}

impl References for Object {
    fn for_each_reference(self, visit: &mut impl FnMut(Reference)) {
        visit(Reference::Object(self));
    }
}

impl References for Id {
    fn for_each_reference(self, visit: &mut impl FnMut(Reference)) {
        visit(Reference::Id(self));
    }
}

impl References for CMethod {
    fn for_each_reference(self, visit: &mut impl FnMut(Reference)) {
        let Self { entry, address: _, variadic: _, has_keywords: _ } = self;
        entry.for_each_reference(visit);
    }
}

impl References for AllocationTemplate {
    fn for_each_reference(self, visit: &mut impl FnMut(Reference)) {
        let Self { class, kind: _, flags: _, shape: _, bytes: _, members: _ } = self;
        class.for_each_reference(visit);
    }
}

impl<T: References> References for Option<T> {
    fn for_each_reference(self, visit: &mut impl FnMut(Reference)) {
        if let Some(inner) = self {
            inner.for_each_reference(visit);
        }
    }
}

macro_rules! without_references {
    ($($type:ty),*) => {$(
        impl References for $type {
            fn for_each_reference(self, _: &mut impl FnMut(Reference)) {}
        }
    )*};
}

// An integer is never a root, even if it is an address: a constant cache's cref may be freed, and is only compared.
without_references!(bool, u8, u16, u32, u64, i32, i64, Effects, Helper, Kinds, Operator, Range, Repr);
// `Function::gc_roots` reads the tables that these index.
without_references!(CalleeId, FrameId);

impl Function {
    /// The heap objects that its instructions, frames, callees, frame states and `references` name, each once.
    pub fn gc_roots(&self) -> Vec<Object> {
        let mut roots = self.references.clone();
        // A patch point that was rolled back is still in `insts`, and must not tie the code to its object's lifetime.
        let ops = self.insts.values().map(|inst| inst.op).filter(|op| !matches!(op, Op::PatchPoint(_)));
        for op in ops.chain(self.assumptions().map(Op::PatchPoint)) {
            op.for_each_reference(&mut |reference| match reference {
                Reference::Object(object) if object.is_heap() => roots.push(object),
                Reference::Object(_) | Reference::Id(_) => {}
            });
        }
        let frames = self.frames.values().chain(self.callees.values().map(|callee| &callee.frame));
        roots.extend(frames.flat_map(|frame| [frame.iseq, frame.method]));
        roots.extend(self.states.values().filter_map(|state| state.block));
        roots.retain(|object| object.is_heap());
        roots.sort_unstable();
        roots.dedup();
        roots
    }
}
