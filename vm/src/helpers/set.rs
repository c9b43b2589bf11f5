//! Sets. The `try_` functions return undef, having done nothing, where the VM might raise or run Ruby.

use tancho_cruby::*;
use tancho_hir::Object;

pub extern "C" fn get_size(set: RSet) -> usize {
    set.size()
}

pub extern "C" fn try_include(set: RSet, element: Object, code: u64) -> Object {
    set.try_include(element, code).map_or(Object::UNDEF, Object::boolean)
}

pub extern "C" fn try_add(set: RSet, element: Object, code: u64) -> Object {
    set.try_add(element, code).map_or(Object::UNDEF, |is_new| if is_new { set.object() } else { Object::NIL })
}
