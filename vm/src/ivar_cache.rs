//! The instance variables of objects whose shape was not known while compiling.

use crate::state::ractor;
use std::cell::Cell;
use tancho_cruby::*;
use tancho_hir::dispatch::ivar_location::ABSENT;
use tancho_hir::{Id, Object};
use tancho_lower::{IvarEntry, get_cache_index};

pub fn get_address() -> u64 {
    ractor().ivars.as_ptr() as u64
}

/// In the entry of an absent variable, `index` is where it would go in `next_shape`, once that is not zero.
#[inline]
fn locate(object: Object, name: Id) -> Option<&'static Cell<IvarEntry>> {
    let key = IvarEntry::get_key(object.is_heap().then(|| get_shape_id(object))?, name)?;
    let entry = &ractor().ivars[get_cache_index(key)];
    // Other types can have the same shapes, but no location.
    if entry.get().key != key || entry.get().location == 0 && object.heap_type() == T_OBJECT {
        entry.set(describe(object, name)?);
    }
    Some(entry)
}

#[cold]
fn describe(object: Object, name: Id) -> Option<IvarEntry> {
    let shape = get_shape(object)?;
    let key = IvarEntry::get_key(shape.id, name)?;
    let Some(index) = find_ivar_index(shape, name) else {
        return Some(IvarEntry { key, location: ABSENT, index: 0, next_shape: 0 });
    };
    let location = if object.heap_type() == T_OBJECT { encode_ivar_location(shape, index)? } else { 0 };
    Some(IvarEntry { key, location, index, next_shape: shape.id })
}

pub extern "C" fn get(object: Object, name: Id) -> Object {
    match locate(object, name).map(Cell::get) {
        Some(IvarEntry { location: ABSENT, .. }) => Object::UNDEF,
        Some(entry) => get_ivar_at(object, entry.index, name),
        None => rb_ivar_lookup(object, name, Object::UNDEF),
    }
}

/// What the reader `method` returns for `object`.
#[inline]
pub fn read_attribute(object: Object, method: MethodEntry) -> Object {
    Some(get(object, rb_get_cme_def_body_attr_id(method)))
        .filter(|value| *value != Object::UNDEF)
        .unwrap_or(Object::NIL)
}

pub extern "C" fn try_set(object: Object, name: Id, value: Object) -> Object {
    let Some(cell) = locate(object, name).filter(|_| object.heap_type() == T_OBJECT && !object.is_frozen()) else {
        return Object::UNDEF;
    };
    if cell.get().next_shape == 0 {
        let Some((next, index)) = get_shape(object).and_then(|shape| add_ivar(shape, name)) else {
            return Object::UNDEF;
        };
        cell.update(|entry| IvarEntry { index, next_shape: next.id, ..entry });
    }
    set_ivar_at(object, cell.get().next_shape, cell.get().index, value);
    value
}
