//! Strings of one ASCII character. While only their byte is read, they are never allocated.

use crate::bytecode::Pc;
use crate::frontend::graph::Graph;
use crate::helper::Helper;
use crate::host::AllocationTemplate;
use crate::ir::{Compare, ExitReason, Field, IntOp, Op, Repr, Value};
use crate::object::Object;

impl Graph<'_> {
    /// The template for an ASCII character in the receiver's profiled encoding. A self-hosted builtin uses its call's
    /// profile.
    fn predict_character(&self) -> Option<AllocationTemplate> {
        let caller =
            self.frame().failure_site.map(|(frame, pc)| self.host.profile(self.function.frames[frame].iseq, pc));
        let encoding = caller
            .as_ref()
            .unwrap_or(&self.site.profile)
            .at(0)
            .find_map(|observed| observed.value_profile.as_fixnum())?;
        self.host.character_template(encoding)
    }

    /// Guards that `string` has the profiled encoding and passes `is_ascii`. Returns the template for its characters.
    fn guard_ascii(
        &mut self,
        string: Value,
        is_ascii: impl FnOnce(&mut Self, u32) -> Value,
    ) -> Option<AllocationTemplate> {
        let template = self.predict_character().filter(|_| !self.has_failed(ExitReason::Uncommon))?;
        let flags = self.emit_load(Field::Flags, string);
        let has_encoding =
            self.emit_has_bits(flags, self.flags.encoding.into(), (template.flags & self.flags.encoding).into());
        self.guard_or_exit(has_encoding, ExitReason::Uncommon);
        let is_ascii = is_ascii(self, template.flags);
        self.guard_or_exit(is_ascii, ExitReason::Uncommon);
        Some(template)
    }

    fn guard_ascii_at(&mut self, string: Value, offset: Value) -> Option<AllocationTemplate> {
        self.guard_ascii(string, |graph, _| {
            let (byte, limit) = (graph.emit(Op::LoadByte, &[string, offset]), graph.const_int(0x80));
            graph.emit_compare(Compare::Less, byte, limit)
        })
    }

    fn new_character(&mut self, template: AllocationTemplate, string: Value, offset: Value) -> Value {
        let words = [self.const_int(1), self.emit(Op::LoadByte, &[string, offset])];
        let character = self.new_object(template, &words);
        self.characters.insert(character);
        character
    }

    /// The character of `string` that starts at byte `offset`.
    pub fn emit_character_at_byte(&mut self, string: Value, offset: Value) -> Value {
        match self.guard_ascii_at(string, offset) {
            Some(template) => self.new_character(template, string, offset),
            None => self.emit_string_helper(Helper::StringCharacterAtByte, &[string, offset]),
        }
    }

    /// The byte offset at which that character ends.
    pub fn emit_character_end(&mut self, string: Value, offset: Value) -> Value {
        match self.guard_ascii_at(string, offset) {
            Some(_) => self.emit_int_op(IntOp::Add, offset, 1),
            None => self.emit_helper(Helper::StringCharacterEnd, &[string, offset]),
        }
    }

    /// `string[index]`
    pub fn emit_character(&mut self, string: Value, index: Value) -> Value {
        let is_all_ascii = |graph: &mut Self, ascii_flags: u32| {
            let flags = graph.emit_load(Field::Flags, string);
            let is_known = graph.emit_has_bits(
                flags,
                graph.flags.code_range.into(),
                (ascii_flags & graph.flags.code_range).into(),
            );
            let scan = |graph: &mut Self| graph.emit_helper(Helper::StringIsAscii, &[string]);
            let result = graph.emit_if_else(is_known, |graph| graph.const_object(Object::TRUE), scan);
            graph.emit(Op::TRUTHY, &[result])
        };
        let is_in_bounds = !self.has_failed(ExitReason::Bounds) && self.type_of(index).range.max >= 0;
        let Some(template) = is_in_bounds.then(|| self.guard_ascii(string, is_all_ascii)).flatten() else {
            return self.emit_helper(Helper::StringCharacter, &[string, index]);
        };
        let length = self.emit_load(Field::StringLength, string);
        let exists = self.emit_compare(Compare::Below, index, length);
        self.guard_or_exit(exists, ExitReason::Bounds);
        self.new_character(template, string, index)
    }

    /// The bytes of `string`, if it is a constant that is all ASCII.
    fn known_text(&mut self, string: Value) -> Option<Vec<u8>> {
        let literal = self.get_read_only_operand(string);
        self.host.frozen_ascii(self.function.as_object(literal)?)
    }

    /// The byte of `string`, if it is known to be one ASCII character.
    pub fn known_byte(&mut self, string: Value) -> Option<Value> {
        if self.characters.contains(&string) && self.unescaped.contains(&string) {
            return Some(self.function.insts[string].args[1]);
        }
        let [byte] = self.known_text(string)?[..] else { return None };
        Some(self.const_int(byte.into()))
    }

    /// Whether `left` equals `right`, if one of them is known to be one ASCII character.
    pub fn emit_character_equals(&mut self, left: Value, right: Value) -> Option<Value> {
        let (byte, other) =
            self.known_byte(left).zip(Some(right)).or_else(|| self.known_byte(right).zip(Some(left)))?;
        if let Some(other_byte) = self.known_byte(other) {
            return Some(self.emit_compare(Compare::Equal, byte, other_byte));
        }
        if self.known_text(other).is_some() {
            return Some(self.constant(Op::Bool(false)));
        }
        let flags = self.emit_load(Field::Flags, other);
        let encoding = self.emit_int_op(IntOp::And, flags, self.flags.encoding.into());
        let limit = self.const_int(self.flags.first_uncommon_encoding.into());
        let is_common = self.emit_compare(Compare::Less, encoding, limit);
        self.guard_or_fallback(is_common, ExitReason::Uncommon);
        // Even an empty String has a terminator to read.
        let (length, zero) = (self.emit_load(Field::StringLength, other), self.const_int(0));
        let first = self.emit(Op::LoadByte, &[other, zero]);
        let tests = [
            self.emit_equals(length, 1),
            self.emit_compare(Compare::Equal, first, byte),
            self.constant(Op::Bool(false)),
        ];
        Some(self.emit(Op::Select(Repr::Bool), &tests))
    }

    /// For a `case` whose `key` is one ASCII character: its byte and those of the one-character `targets`, as fixnums.
    pub fn emit_character_cases(&mut self, key: Value, targets: &[(Object, Pc)]) -> Option<(Value, Vec<(i64, Pc)>)> {
        let byte = self.known_byte(key)?;
        let code_of = |text: Object| match self.host.frozen_ascii(text)?[..] {
            [byte] => Some(Object::fixnum(byte.into()).0 as i64),
            _ => None,
        };
        let cases = targets.iter().filter_map(|(text, pc)| Some((code_of(*text)?, *pc))).collect();
        let code = self.box_int(byte);
        Some((self.emit(Op::Bits, &[code]), cases))
    }
}
