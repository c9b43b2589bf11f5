//! Anchors and word boundaries.

use super::{Emitter, TRUSTED, WORD};
use crate::byte_set::ByteSet;
use crate::first_bytes::FirstBytes;
use crate::graph::Assertion;
use crate::helpers;
use crate::interface::Subject;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use std::mem::offset_of;

impl Emitter<'_> {
    pub(super) fn emit_assertion(&mut self, assertion: Assertion, next: Block) {
        let (position, end, fail) = (self.get_position(), self.subject_end, self.backtracking.fail);
        let newline = ByteSet::of(b'\n');
        match assertion {
            Assertion::SubjectStart => {
                let start = self.load_subject_start();
                self.branch(IntCC::Equal, position, start, next, fail);
            }
            Assertion::SearchStart => {
                let start = self.b.ins().load(WORD, TRUSTED, self.subject, offset_of!(Subject, search_start) as i32);
                self.branch(IntCC::Equal, position, start, next, fail);
            }
            Assertion::SubjectEnd => self.branch(IntCC::Equal, position, end, next, fail),
            Assertion::SubjectEndOrLastNewline => {
                self.require(IntCC::NotEqual, position, end, next);
                let after = self.b.ins().iadd_imm_u(position, 1);
                self.require(IntCC::Equal, after, end, fail);
                let byte = self.load_byte(position, 0);
                self.branch_on_set(byte, newline, next, fail);
            }
            Assertion::LineStart => {
                let start = self.load_subject_start();
                self.require(IntCC::NotEqual, position, start, next);
                self.require(IntCC::NotEqual, position, end, fail);
                let byte = self.load_byte(position, -1);
                self.branch_on_set(byte, newline, next, fail);
            }
            Assertion::LineEnd => self.branch_on_first_bytes(FirstBytes { bytes: newline, has_end: true }, next, fail),
            Assertion::Peek(byte) => {
                self.branch_on_first_bytes(FirstBytes { bytes: ByteSet::of(byte), has_end: false }, next, fail);
            }
            Assertion::WordBoundary { is_negated, is_unicode } => self.emit_word_boundary(is_negated, is_unicode, next),
        }
    }

    /// The byte at `offset` from the position, or zero if the position is `bound`.
    fn load_byte_unless_at(&mut self, bound: Value, offset: i32) -> Value {
        let (position, zero) = (self.get_position(), self.constant(0));
        let (is_inside, done) = (self.b.create_block(), self.b.create_block());
        let is_at_bound = self.b.ins().icmp(IntCC::Equal, position, bound);
        self.b.ins().brif(is_at_bound, done, &[zero.into()], is_inside, &[]);
        self.b.switch_to_block(is_inside);
        let byte = self.load_byte(position, offset);
        self.b.ins().jump(done, &[byte.into()]);
        self.b.switch_to_block(done);
        self.b.append_block_param(done, WORD)
    }

    fn emit_word_boundary(&mut self, is_negated: bool, is_unicode: bool, next: Block) {
        let (start, fail) = (self.load_subject_start(), self.backtracking.fail);
        let bytes = [self.load_byte_unless_at(start, -1), self.load_byte_unless_at(self.subject_end, 0)];
        if is_unicode {
            let (has_multibyte, is_ascii) = (self.create_cold_block(), self.b.create_block());
            let union = self.b.ins().bor(bytes[0], bytes[1]);
            self.branch_on_set(union, ByteSet::ASCII, is_ascii, has_multibyte);
            self.b.switch_to_block(has_multibyte);
            let expected = self.add_constant(!is_negated, 0);
            self.call_helper(helpers::check_word_boundary as _, &[expected], next, fail);
            self.b.switch_to_block(is_ascii);
        }
        let word_bytes = ByteSet::create_ascii_word();
        let [follows_word, precedes_word] = bytes.map(|byte| self.look_up(byte, word_bytes));
        self.branch(if is_negated { IntCC::Equal } else { IntCC::NotEqual }, follows_word, precedes_word, next, fail);
    }
}
