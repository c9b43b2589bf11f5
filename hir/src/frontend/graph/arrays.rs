//! Reads and writes the elements of Arrays.

use crate::frontend::MAX_NEW_ARRAY;
use crate::frontend::graph::Graph;
use crate::helper::Helper;
use crate::ir::{Compare, ExitReason, Field, IntOp, Op, Repr, Value};
use crate::object::Object;
use crate::types::Range;

impl Graph<'_> {
    pub fn emit_element_at(&mut self, array: Value, index: usize) -> Value {
        let index = self.const_int(index as i64);
        self.emit_element(array, index)
    }

    /// The element of `array` at an `index` that is known to be in bounds.
    pub fn emit_element(&mut self, array: Value, index: Value) -> Value {
        let known = self.known_length(array).and(self.function.as_int(index));
        if let Some(element) = known.and_then(|index| self.function.insts[array].args.get(index as usize)) {
            return *element;
        }
        let buffer = self.emit(Op::ArrayBuffer, &[array]);
        self.emit(Op::LoadElement, &[buffer, index])
    }

    /// The first `count` elements of `array`, with nil for those that it lacks.
    pub fn emit_leading_elements(&mut self, array: Value, count: usize) -> Vec<Value> {
        let length = self.emit(Op::ArrayLength, &[array]);
        if self.has_failed(ExitReason::Bounds) || self.function.as_int(length).is_some() {
            return (0..count).map(|index| self.emit_element_or_nil(array, length, index)).collect();
        }
        let expected = self.const_int(count as i64);
        let has_enough = self.emit_compare(Compare::LessOrEqual, expected, length);
        self.guard_or_exit(has_enough, ExitReason::Bounds);
        (0..count).map(|index| self.emit_element_at(array, index)).collect()
    }

    fn emit_element_or_nil(&mut self, array: Value, length: Value, index: usize) -> Value {
        let index_value = self.const_int(index as i64);
        let exists = self.emit_compare(Compare::Less, index_value, length);
        self.emit_if_else(exists, |graph| graph.emit_element_at(array, index), |graph| graph.const_object(Object::NIL))
    }

    /// The last `count` elements of `array`. One that is too short gives all that it has, and then nil.
    pub fn emit_trailing_elements(&mut self, array: Value, count: usize) -> Vec<Value> {
        let length = self.emit(Op::ArrayLength, &[array]);
        let (spare, zero) = (self.emit_int_op(IntOp::Sub, length, count as i64), self.const_int(0));
        let is_short = self.emit_compare(Compare::Less, spare, zero);
        let first = self.emit(Op::Select(Repr::Int), &[is_short, zero, spare]);
        let entry = |graph: &mut Self, offset: usize| {
            let index = graph.emit_int_op(IntOp::Add, first, offset as i64);
            graph.emit_helper(Helper::ArrayEntry, &[array, index])
        };
        (0..count).map(|offset| entry(self, offset)).collect()
    }

    /// `index` counted from the start of `array`, and whether it is in bounds.
    pub fn resolve_index(&mut self, array: Value, mut index: Value) -> (Value, Value) {
        let length = self.emit(Op::ArrayLength, &[array]);
        if self.has_failed(ExitReason::Bounds) || self.type_of(index).range.max < 0 {
            let zero = self.const_int(0);
            let is_negative = self.emit_compare(Compare::Less, index, zero);
            let from_end = self.emit(Op::IntOp(IntOp::Add), &[length, index]);
            index = self.emit(Op::Select(Repr::Int), &[is_negative, from_end, index]);
        }
        (index, self.emit_compare(Compare::Below, index, length))
    }

    pub fn store_element(&mut self, array: Value, index: Value, value: Value) {
        let flags = self.emit_load(Field::Flags, array);
        let is_writable = self.emit_has_bits(flags, (self.flags.frozen | self.flags.shared_array).into(), 0);
        if self.has_failed(ExitReason::Shared) {
            self.emit_if_else(
                is_writable,
                |_| array,
                |graph| {
                    graph.guard_unfrozen(array);
                    graph.emit_helper(Helper::ArrayUnshare, &[array]);
                    array
                },
            );
        } else {
            self.guard_or_exit(is_writable, ExitReason::Shared);
        }
        let (index, exists) = self.resolve_index(array, index);
        if !self.has_failed(ExitReason::Bounds) {
            self.guard_or_exit(exists, ExitReason::Bounds);
        }
        let overwrite = |graph: &mut Self| {
            let buffer = graph.emit(Op::ArrayBuffer, &[array]);
            graph.emit(Op::StoreElement, &[buffer, index, value]);
            graph.emit_write_barrier(Op::WriteBarrier, array, value);
            array
        };
        self.emit_if_else(exists, overwrite, |graph| {
            let is_close = graph.emit(Op::Within(Range::new(0, MAX_NEW_ARRAY)), &[index]);
            graph.guard_or_fallback(is_close, ExitReason::Uncommon);
            graph.emit_helper(Helper::ArrayGrow, &[array, index, value]);
            array
        });
    }
}
