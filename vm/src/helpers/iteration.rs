//! Iteration over a Hash or a Set.

use tancho_cruby::HashOrSet;
use tancho_hir::Object;

pub extern "C" fn try_start(table: Object) -> Object {
    if HashOrSet(table).try_start_iteration() { table } else { Object::UNDEF }
}

pub extern "C" fn stop(table: Object) {
    HashOrSet(table).stop_iteration();
}

pub extern "C" fn seek(table: Object, start: usize) -> i64 {
    HashOrSet(table).seek(start)
}

pub extern "C" fn get_key_address(table: Object, index: usize) -> u64 {
    HashOrSet(table).key_address(index)
}
