//! What `Method#call` and `instance_exec` work with.

use crate::raw::{handles, object_handles};
use crate::*;
use tancho_hir::Object;

object_handles! {
    /// A Method. Its type number is that of any wrapped C structure, so the caller must know its class.
    BoundMethod = T_DATA;
}

#[derive(Clone, Copy)]
pub(crate) struct BoundMethodData(pub u64);

handles! {
    /// A lexical scope, in which constants and refinements are looked up and methods are defined.
    Cref: Int;
}

impl BoundMethod {
    /// The object that it is bound to.
    pub extern "C" fn get_receiver(self) -> Object {
        BoundMethodData(locate_typed_data(self.object())).receiver()
    }

    /// The address of its method entry.
    pub extern "C" fn get_entry(self) -> u64 {
        BoundMethodData(locate_typed_data(self.object())).entry().address()
    }
}

impl Cref {
    /// The scope that `instance_exec` on `receiver` gives to a block that is written in `outer_env`.
    pub extern "C" fn create_for_eval(receiver: Object, outer_env: Env) -> Self {
        let outer = Self(outer_env.cref());
        let refinements = if outer.0 == 0 { Object::NIL } else { outer.refinements() };
        let object = rb_imemo_new(imemo::CREF as i32, refinements.0, CREF_SIZE, IS_CREF_SHAREABLE);
        let mut flags = cref_flag::PUSHED_BY_EVAL | cref_flag::SINGLETON;
        if refinements != Object::NIL {
            flags |= cref_flag::SHARES_REFINEMENTS;
            Object(outer.0).set_flags(Object(outer.0).flags() | cref_flag::SHARES_REFINEMENTS);
            write_barrier(object, refinements);
        }
        object.set_flags(object.flags() | flags);
        let cref = Self(object.0);
        cref.set_receiver(receiver);
        cref.set_outer(outer);
        cref.set_visibility(CREF_PUBLIC);
        write_barrier(object, receiver);
        cref
    }
}
