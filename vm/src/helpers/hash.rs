//! Hashes. The `try_` functions return undef, having done nothing, where the VM might raise or run Ruby.

use super::array;
use crate::dispatch::Invocation;
use crate::entry::call::run_pushed_frame;
use tancho_cruby::*;
use tancho_hir::Object;
use tancho_hir::helper::NO_CODE;

pub extern "C" fn hash_compound_key(key: Object, hash_method: extern "C" fn(Object) -> Object) -> u64 {
    let code = Compound(key).has_primitive_parts().then(|| hash_method(key));
    code.and_then(Object::as_fixnum).map_or(NO_CODE, |code| code as u64)
}

pub extern "C" fn hash_by_identity(key: Object, has_identity_hash: u64) -> u64 {
    (has_identity_hash != 0).then(|| find_identity_code(key)).flatten().unwrap_or(NO_CODE)
}

pub extern "C" fn find(hash: RHash, key: Object, code: u64, if_unknown: Object) -> Object {
    match hash.lookup(key, code) {
        Lookup::Found(value) => value,
        Lookup::Absent => Object::UNDEF,
        Lookup::Unknown => if_unknown,
    }
}

pub extern "C" fn try_get(hash: RHash, key: Object, code: u64) -> Object {
    match hash.lookup(key, code) {
        Lookup::Found(value) => value,
        Lookup::Absent if !hash.has_default_proc() => hash.default(),
        _ => Object::UNDEF,
    }
}

pub extern "C" fn get_default(context: Context) -> Object {
    let arguments = [1, 0].map(|depth| context.frame().peek(depth));
    let (hash, key) = (RHash::cast(arguments[0]), arguments[1]);
    if !hash.has_default_proc() {
        return hash.default();
    }
    let (receiver, arguments, block) = (hash.default(), Values::of(&arguments), BlockHandler::NONE);
    let invocation = Invocation { context, receiver, arguments, operand_count: 2, block, run_frame: run_pushed_frame };
    invocation.try_call_proc().unwrap_or_else(|| rb_hash_aref(hash.object(), key))
}

pub extern "C" fn try_set(hash: RHash, key: Object, code: u64, value: Object) -> Object {
    if hash.try_store(key, code, value, true) { value } else { Object::UNDEF }
}

pub extern "C" fn try_set_in_place(hash: RHash, key: Object, code: u64, value: Object) -> Object {
    if hash.try_store(key, code, value, false) { value } else { Object::UNDEF }
}

pub extern "C" fn is_empty_splat(value: Object) -> Object {
    Object::boolean(has_no_keywords(value))
}

pub extern "C" fn try_take_keywords(hash: RHash, is_owned: u64) -> Object {
    match hash.has_primitive_keys() {
        true if is_owned != 0 => hash.object(),
        true => rb_hash_dup(hash.object()),
        false => Object::UNDEF,
    }
}

pub extern "C" fn delete_keyword(hash: Object, key: Object) -> Object {
    rb_hash_delete_entry(hash, key)
}

pub extern "C" fn flag_as_keywords(hash: RHash) {
    hash.flag_as_keywords();
}

pub extern "C" fn try_group(hash: RHash, key: Object, element: Object) -> Object {
    match try_get(hash, key, NO_CODE) {
        Object::UNDEF => Object::UNDEF,
        Object::NIL => try_set(hash, key, NO_CODE, array::push(array::with_capacity(1), element).object()),
        group => array::push(RArray::cast(group), element).object(),
    }
}

pub extern "C" fn try_primitive_keys(hash: RHash) -> Object {
    if hash.can_delete_by_index() { hash.object() } else { Object::UNDEF }
}

pub extern "C" fn copy_pairs(hash: RHash) -> RHash {
    hash.copy_for_iteration()
}

pub extern "C" fn store_value(hash: RHash, index: usize, value: Object) -> RHash {
    hash.set_value_at(index, value);
    hash
}

pub extern "C" fn find_case_offset(cases: CaseTable, key: Object) -> Object {
    match cases.lookup(key) {
        Lookup::Found(offset) => offset,
        Lookup::Absent => Object::NIL,
        Lookup::Unknown => Object::UNDEF,
    }
}
