//! How a self-hosted iterator steps through its receiver.

use crate::bytecode::YieldKind;
use crate::frontend::MAX_COUNTER;
use crate::frontend::translate::Translator;
use crate::helper::Helper;
use crate::ir::{Field, IntOp, Op, Value};
use crate::object::Object;
use crate::types::Kinds;

/// Among the receivers of self-hosted builtins, the only ones of this kind are Sets: `prepare_iterator` refuses the
/// rest.
pub const SET: Kinds = Kinds::OTHER;

/// Whether a self-hosted builtin's receiver of these `kinds` is a Hash or a Set.
pub fn is_table(kinds: Kinds) -> bool {
    matches!(kinds, Kinds::HASH | SET)
}

impl Translator<'_> {
    fn yield_kind(&self, operand: Value) -> YieldKind {
        YieldKind::of(self.graph.function.as_object(operand), self.graph.type_of(operand).kinds)
    }

    /// The value that a self-hosted builtin holds for `yield_kind` over `source`, with windows of `window` elements.
    pub fn start_yield_kind(&mut self, yield_kind: YieldKind, source: Value, window: Option<usize>) -> Value {
        match (yield_kind, window) {
            (YieldKind::Character, _) => self.graph.emit_helper(Helper::StringSnapshot, &[source]),
            (YieldKind::Window, Some(window)) => {
                let indices: Vec<_> = (1..window).map(|size| self.graph.const_int(size as i64 - 1)).collect();
                let elements: Vec<_> =
                    indices.iter().map(|it| self.graph.emit_helper(Helper::ArrayEntry, &[source, *it])).collect();
                self.graph.new_array(&elements)
            }
            _ => self.graph.const_object(Object::fixnum(yield_kind as i64)),
        }
    }

    /// Shifts `element` into the window `earlier`, and returns a new Array of the whole window.
    fn slide_window(&mut self, earlier: Value, element: Value) -> Value {
        let count = self.graph.function.insts[earlier].args.len();
        let window: Vec<_> =
            (0..count).map(|raw_index| self.graph.emit_element_at(earlier, raw_index)).chain([element]).collect();
        for (raw_index, &kept) in (0..).zip(&window[1..]) {
            let operands = [self.graph.emit(Op::ArrayBuffer, &[earlier]), self.graph.const_int(raw_index), kept];
            self.graph.emit(Op::StoreElement, &operands);
            self.graph.emit_write_barrier(Op::WriteBarrier, earlier, kept);
        }
        self.graph.new_array(&window)
    }

    /// `index` itself, or for a Hash or Set the first occupied index from there on.
    fn emit_occupied_index(&mut self, source: Value, mut index: Value) -> Value {
        if is_table(self.inline_frame().receiver_kinds) {
            index = self.graph.emit_helper(Helper::TableSeek, &[source, index]);
        }
        self.graph.box_int(index)
    }

    pub fn emit_first_index(&mut self, source: Value, yield_kind: Value) -> Value {
        let first = if self.yield_kind(yield_kind) == YieldKind::Window {
            self.graph.const_int(self.graph.function.insts[yield_kind].args.len() as i64)
        } else if self.inline_frame().receiver_kinds == Kinds::STRUCT {
            let begin = self.graph.emit_load(Field::RangePart(0), source);
            self.graph.unbox_int(begin)
        } else {
            self.graph.const_int(0)
        };
        self.emit_occupied_index(source, first)
    }

    pub fn emit_next_index(&mut self, source: Value, index: Value, yield_kind: Value) -> Value {
        let index = self.graph.unbox_int(index);
        let next = match self.yield_kind(yield_kind) {
            YieldKind::Character => self.graph.emit_character_end(yield_kind, index),
            _ => self.graph.emit_int_op(IntOp::Add, index, 1),
        };
        self.emit_occupied_index(source, next)
    }

    pub fn emit_limit(&mut self, source: Value, yield_kind: Value) -> Value {
        let limit = match self.inline_frame().receiver_kinds {
            Kinds::ARRAY => self.graph.emit(Op::ArrayLength, &[source]),
            Kinds::HASH | SET => self.graph.const_int(MAX_COUNTER),
            Kinds::STRING => self.graph.emit_load(
                Field::StringLength,
                if self.yield_kind(yield_kind) == YieldKind::Character { yield_kind } else { source },
            ),
            Kinds::STRUCT => self.graph.emit_range_limit(source),
            _ => self.graph.unbox_int(source),
        };
        self.graph.box_int(limit)
    }

    pub fn emit_size_hint(&mut self, source: Value) -> Value {
        let size = match self.inline_frame().receiver_kinds {
            Kinds::ARRAY => self.graph.emit(Op::ArrayLength, &[source]),
            Kinds::HASH => self.graph.emit_helper(Helper::HashSize, &[source]),
            _ => self.graph.const_int(0),
        };
        self.graph.box_int(size)
    }

    pub fn emit_yielded_value(&mut self, source: Value, index: Value, yield_kind: Value) -> Value {
        let raw_index = self.graph.unbox_int(index);
        match (self.yield_kind(yield_kind), self.inline_frame().receiver_kinds) {
            (YieldKind::Key, _) | (YieldKind::Element, SET) => self.emit_table_entry::<1>(source, raw_index)[0],
            (YieldKind::Value, _) => self.emit_table_entry::<2>(source, raw_index)[1],
            (YieldKind::Indexed, _) => {
                let element = self.graph.emit_element(source, raw_index);
                self.graph.new_array(&[element, index])
            }
            (YieldKind::Window, _) => {
                let element = self.graph.emit_element(source, raw_index);
                self.slide_window(yield_kind, element)
            }
            (YieldKind::Character, _) => self.graph.emit_character_at_byte(yield_kind, raw_index),
            (YieldKind::Element, Kinds::ARRAY) => self.graph.emit_element(source, raw_index),
            (YieldKind::Element, Kinds::STRING) => {
                let byte = self.graph.emit(Op::LoadByte, &[source, raw_index]);
                self.graph.box_int(byte)
            }
            (YieldKind::Element, Kinds::HASH) => {
                let pair = self.emit_table_entry::<2>(source, raw_index);
                self.graph.new_array(&pair)
            }
            _ => index,
        }
    }

    /// The key at `index` of a Hash or Set, and then its value.
    fn emit_table_entry<const N: usize>(&mut self, table: Value, index: Value) -> [Value; N] {
        let entry = self.graph.emit_helper(Helper::TableEntry, &[table, index]);
        std::array::from_fn(|part| {
            let part = self.graph.const_int(part as i64);
            self.graph.emit(Op::LoadElement, &[entry, part])
        })
    }
}
