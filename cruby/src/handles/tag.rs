//! The records on the native stack that the VM jumps to, among which `throw` looks for its `catch`.

use crate::raw::handles;
use crate::*;
use tancho_hir::Object;

handles! {
    /// One for each interpreter, `catch`, and `ensure` or `rescue` written in C. Only that of a `catch` has a label.
    Tag;
}

impl Tag {
    /// Has `throw` find `label` in the innermost tag of `context`. Returns a fixnum that stands for that tag, or undef
    /// if it has a label already.
    pub extern "C" fn try_claim(context: Context, label: Object) -> Object {
        let tag = context.tag();
        if tag.label() != Object::UNDEF {
            return Object::UNDEF;
        }
        tag.set_label(label);
        Object::fixnum(tag.0 as i64)
    }

    /// Undoes the [`Self::try_claim`] that returned `claim`, and returns the last value that was thrown to it.
    pub extern "C" fn release(claim: Object) -> Object {
        let tag = Self(claim.0 >> 1);
        let value = tag.thrown_value();
        tag.set_label(Object::UNDEF);
        tag.set_thrown_value(Object::NIL);
        value
    }
}

impl ThrowData {
    /// Whether `thrown`, which an `ensure` clause was given, is a `throw` of `label`.
    pub fn is_throw_of(thrown: Object, label: Object) -> bool {
        let data = Self(thrown.0);
        thrown.is_imemo(imemo::THROW_DATA) && data.state() == TAG_THROW && data.value() == label
    }
}
