//! Shapes, which say where objects keep their instance variables.

use crate::raw::{read, write};
use crate::*;
use tancho_hir::dispatch::ivar_location;
use tancho_hir::host::{Shape, Storage};
use tancho_hir::{Id, Object};

/// An element of the VM's list of shapes.
#[derive(Clone, Copy)]
pub(crate) struct ShapeNode(pub u64);

/// The shape ID of a heap `object`.
#[inline]
pub fn get_shape_id(object: Object) -> u32 {
    // SAFETY: every heap object has this field.
    unsafe { read(object.0, LAYOUT.object_shape) }
}

/// Whether a heap `object` has instance variables or an object ID.
#[inline]
pub fn has_fields(object: Object) -> bool {
    get_shape_id(object) & (SHAPE_INDEX_MASK | SHAPE_TOO_COMPLEX) != 0
}

/// The shape of a heap `object`, unless it keeps its instance variables in a table.
#[inline]
pub fn get_shape(object: Object) -> Option<Shape> {
    let id = get_shape_id(object);
    let storage = match object.heap_type() {
        T_CLASS | T_MODULE => Storage::Apart,
        T_OBJECT if object.flags() & LAYOUT.object_overflowed != 0 => Storage::Overflowed,
        T_OBJECT if id & SHAPE_EXTENDED != 0 => Storage::Extended,
        _ => Storage::Embedded,
    };
    (id & SHAPE_TOO_COMPLEX == 0).then_some(Shape { id, storage, frozen: id & SHAPE_FROZEN != 0 })
}

/// The object that holds the instance variables of a `T_OBJECT`, class or module.
#[inline]
pub(crate) fn get_fields_object(object: Object) -> Object {
    let offset = match object.heap_type() {
        T_OBJECT if get_shape_id(object) & SHAPE_EXTENDED == 0 => return object,
        T_OBJECT => LAYOUT.object_contents,
        _ => LAYOUT.module_fields,
    };
    // SAFETY: the object has this field.
    unsafe { read(object.0, offset) }
}

#[inline]
fn get_field_address(holder: Object, index: u16) -> u64 {
    let contents = holder.0 + LAYOUT.object_contents as u64;
    // SAFETY: the contents of an overflowed object are a pointer to its fields.
    let fields = if holder.flags() & LAYOUT.object_overflowed == 0 { contents } else { unsafe { read(contents, 0) } };
    fields + 8 * u64::from(index)
}

/// The [`ivar_location`] of the variable at `index` in a `T_OBJECT` of `shape`.
pub fn encode_ivar_location(shape: Shape, index: u16) -> Option<u16> {
    let (start, flags) = match shape.storage {
        Storage::Embedded => (LAYOUT.object_contents, 0),
        Storage::Overflowed => (0, ivar_location::INDIRECT),
        Storage::Extended => (LAYOUT.object_contents, ivar_location::INDIRECT),
        Storage::Apart => return None,
    };
    u16::try_from(start + 8 * i32::from(index)).ok().map(|offset| offset | flags | ivar_location::PRESENT)
}

/// The instance variable `name`, which the shape of `object` has at `index`.
#[inline]
pub fn get_ivar_at(object: Object, index: u16, name: Id) -> Object {
    match object.heap_type() {
        // SAFETY: the shape has a field at `index`.
        T_OBJECT | T_CLASS | T_MODULE => unsafe { read(get_field_address(get_fields_object(object), index), 0) },
        _ => rb_ivar_get_at(object, index as _, name),
    }
}

/// Stores `value` at `index` in a `T_OBJECT`, and gives that `shape_id`: its current one, or one from [`add_ivar`].
#[inline]
pub fn set_ivar_at(object: Object, shape_id: u32, index: u16, value: Object) {
    let holder = get_fields_object(object);
    // SAFETY: the shape has a field at `index`, and the capacity that the object has now.
    unsafe {
        write(get_field_address(holder, index), 0, value);
        // A fields object has the same shape but for the bits that describe its own slot.
        write(holder.0, LAYOUT.object_shape, get_shape_id(holder) & !SHAPE_INDEX_MASK | shape_id & SHAPE_INDEX_MASK);
        write(object.0, LAYOUT.object_shape, shape_id);
    }
    write_barrier(holder, value);
}

/// The index of the instance variable `name` in objects of `shape`.
#[inline]
pub fn find_ivar_index(shape: Shape, name: Id) -> Option<u16> {
    let mut index: FieldIndex = 0;
    rb_shape_get_iv_index(shape.id, name, &mut index).then_some(index as _)
}

/// The shape and index after adding `name` to `shape`, which lacks it, if that transition exists and keeps the capacity.
pub fn add_ivar(shape: Shape, name: Id) -> Option<(Shape, u16)> {
    let list = get_shape_list();
    let edges = ShapeNode(list + u64::from(shape.id & SHAPE_INDEX_MASK) * SHAPE_SIZE).edges();
    // An only child is pointed at directly, with a tag.
    let mut child = edges & !1;
    if edges == 0 || edges & 1 == 0 && rb_managed_id_table_lookup(Object(edges), name, &mut child) == 0 {
        return None;
    }
    let next = Shape { id: shape.id & !SHAPE_INDEX_MASK | ((child - list) / SHAPE_SIZE) as u32, ..shape };
    let fits = rb_jit_shape_capacity(next.id) == rb_jit_shape_capacity(shape.id);
    find_ivar_index(next, name).filter(|_| fits).map(|index| (next, index))
}

/// A copy of a `T_OBJECT` with the default allocator, if its slot holds all of it and its shape suits a new object.
#[inline]
pub fn try_copy_object(context: Context, object: Object) -> Option<Object> {
    let shape = get_shape(object).filter(|shape| shape.storage == Storage::Embedded && !shape.frozen)?;
    if shape.id & SHAPE_HAS_OBJECT_ID != 0
        || object.has_finalizer()
        || !rb_zjit_class_has_default_allocator(object.class())
    {
        return None;
    }
    let bytes = rb_gc_obj_slot_size(object);
    let copy = allocate_object(context, object.class(), u64::from(shape.id) << 32 | T_OBJECT, bytes);
    // SAFETY: both slots have this size. The GC reads no word beyond the fields of the shape.
    (LAYOUT.object_contents..bytes as i32)
        .step_by(8)
        .for_each(|offset| unsafe { write(copy.0, offset, read::<u64>(object.0, offset)) });
    Some(copy)
}
