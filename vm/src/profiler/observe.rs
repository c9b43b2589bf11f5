//! Describes a value for a profile.

use tancho_cruby::*;
use tancho_hir::Object;
use tancho_hir::host::ProfiledType;
use tancho_hir::types::Kinds;

pub fn observe(object: Object) -> ProfiledType {
    let (kind, mut class) = (object.kind(), object.class());
    // A singleton class borrows another's metaclass until it needs its own, and nothing reports the change.
    let is_borrowed =
        object.heap_type() == T_CLASS && (!class.is_singleton_class() || rb_class_attached_object(class) != object);
    if object.heap_type() == T_IMEMO || is_borrowed {
        class = Object::FALSE;
    }
    ProfiledType {
        kind,
        class,
        shape: (Kinds::OBJECT | Kinds::MODULE).contains(kind).then(|| get_shape(object)).flatten(),
        value_profile: Object::FALSE,
    }
}
