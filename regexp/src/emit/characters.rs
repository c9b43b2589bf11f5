//! The nodes that consume characters. ASCII is handled inline, and other characters by a helper.

use super::backtracking::Label;
use super::{Emitter, UNALIGNED, WORD};
use crate::byte_set::ByteSet;
use crate::graph::{CharacterSet, NodeId, UNBOUNDED};
use crate::helpers;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use std::ops::RangeInclusive;

const HIGH_BITS: u64 = u64::from_ne_bytes([0x80; 8]);

/// The offsets and sizes of the loads that cover `length` bytes. The last one may overlap the one before.
fn list_chunks(length: usize) -> impl Iterator<Item = (usize, usize)> {
    let size = 1 << length.min(8).ilog2();
    (0..length).step_by(size).map(move |offset| (offset.min(length - size), size))
}

fn to_word(bytes: impl DoubleEndedIterator<Item = u8>) -> i64 {
    bytes.rfold(0, |word, byte| word << 8 | i64::from(byte))
}

impl Emitter<'_> {
    fn load_chunk(&mut self, address: Value, (offset, size): (usize, usize)) -> Value {
        let offset = offset as i32;
        match size {
            1 => self.load_byte(address, offset),
            2 => self.b.ins().uload16(WORD, UNALIGNED, address, offset),
            4 => self.b.ins().uload32(UNALIGNED, address, offset),
            _ => self.b.ins().load(WORD, UNALIGNED, address, offset),
        }
    }

    /// Goes on if the `length` bytes at `address` are ASCII.
    fn require_ascii(&mut self, address: Value, length: usize, otherwise: Block) {
        for chunk in list_chunks(length) {
            let word = self.load_chunk(address, chunk);
            let high_bits = self.b.ins().band_imm_u(word, (HIGH_BITS >> (64 - 8 * chunk.1)) as i64);
            self.require_constant(IntCC::Equal, high_bits, 0, otherwise);
        }
    }

    pub(super) fn emit_character(&mut self, set: &CharacterSet, next: Block) {
        let (position, fail) = (self.get_position(), self.backtracking.fail);
        self.require(IntCC::NotEqual, position, self.subject_end, fail);
        let (byte, is_inside) = (self.load_byte(position, 0), self.b.create_block());
        let is_outside = if set.multibyte.is_some() { self.b.create_block() } else { fail };
        self.branch_on_set(byte, set.bytes, is_inside, is_outside);
        self.b.switch_to_block(is_inside);
        self.advance(1);
        self.jump(next);
        if let Some(multibyte) = &set.multibyte {
            self.b.switch_to_block(is_outside);
            let is_multibyte = self.b.create_block();
            self.branch_on_set(byte, ByteSet::ASCII, fail, is_multibyte);
            self.b.switch_to_block(is_multibyte);
            self.skip_multibyte(multibyte, 1, next, fail);
        }
    }

    pub(super) fn emit_run(
        &mut self,
        id: NodeId,
        set: &CharacterSet,
        counts: RangeInclusive<u32>,
        is_possessive: bool,
    ) {
        let (start, fail) = (self.get_position(), self.backtracking.fail);
        let limit = match *counts.end() {
            UNBOUNDED => self.subject_end,
            max => {
                let max_end = self.b.ins().iadd_imm_u(start, i64::from(max));
                self.b.ins().umin(max_end, self.subject_end)
            }
        };
        self.skip_run(set, limit);
        let end = self.get_position();
        if self.leading_run == Some(id) {
            self.b.def_var(self.next_attempt, end);
        }
        let length = self.b.ins().isub(end, start);
        self.charge(length);
        let min_end =
            if *counts.start() == 0 { start } else { self.b.ins().iadd_imm_u(start, i64::from(*counts.start())) };
        if *counts.start() > 0 {
            self.require(IntCC::UnsignedGreaterThanOrEqual, end, min_end, fail);
        }
        if !is_possessive {
            self.push_frame(Label::ShortenRun(self.graph.nodes[id].next), &[end, min_end]);
        }
    }

    fn skip_run(&mut self, set: &CharacterSet, limit: Value) {
        let Some(multibyte) = &set.multibyte else { return self.emit_scan(set.bytes, limit) };
        let [scan, is_multibyte, done] = [(); 3].map(|()| self.b.create_block());
        self.jump(scan);
        self.b.switch_to_block(scan);
        self.emit_scan(set.bytes, limit);
        let position = self.get_position();
        self.require(IntCC::NotEqual, position, limit, done);
        let byte = self.load_byte(position, 0);
        self.branch_on_set(byte, ByteSet::ASCII, done, is_multibyte);
        self.b.switch_to_block(is_multibyte);
        self.skip_multibyte(multibyte, i64::MAX, scan, done);
        self.b.switch_to_block(done);
    }

    pub(super) fn emit_literal(&mut self, text: &[u8], is_folded: bool, next: Block) {
        let (position, fail) = (self.get_position(), self.backtracking.fail);
        let folds_unicode = is_folded && self.is_utf8();
        if folds_unicode && !text.is_ascii() {
            return self.call_skip_folded(text, next);
        }
        // No character is shorter than an ASCII text that it folds to.
        let end = self.b.ins().iadd_imm_u(position, text.len() as i64);
        self.require(IntCC::UnsignedLessThanOrEqual, end, self.subject_end, fail);
        let mismatch = if folds_unicode { self.b.create_block() } else { fail };
        for chunk @ (offset, size) in list_chunks(text.len()) {
            let (expected, word) = (text[offset..][..size].iter().copied(), self.load_chunk(position, chunk));
            let case_bits = to_word(expected.clone().map(|byte| u8::from(is_folded && byte.is_ascii_lowercase()) << 5));
            let word = if case_bits == 0 { word } else { self.b.ins().bor_imm_u(word, case_bits) };
            self.require_constant(IntCC::Equal, word, to_word(expected), mismatch);
        }
        self.b.def_var(self.position, end);
        self.jump(next);
        if folds_unicode {
            self.b.switch_to_block(mismatch);
            let has_multibyte = self.create_cold_block();
            self.require_ascii(position, text.len(), has_multibyte);
            self.jump(fail);
            self.b.switch_to_block(has_multibyte);
            self.call_skip_folded(text, next);
        }
    }

    fn call_skip_folded(&mut self, text: &[u8], next: Block) {
        let text = self.add_constant(text.to_vec(), text.len());
        self.call_helper(helpers::skip_folded as _, &[text], next, self.backtracking.fail);
    }

    pub(super) fn emit_step_back(&mut self, count: u32, next: Block) {
        const MAX_INLINE_COUNT: u32 = 32;
        let (position, start, fail) = (self.get_position(), self.load_subject_start(), self.backtracking.fail);
        let offset = self.b.ins().isub(position, start);
        self.require_constant(IntCC::UnsignedGreaterThanOrEqual, offset, count.into(), fail);
        if self.is_utf8() && count > 0 {
            let (has_multibyte, is_ascii) = (self.create_cold_block(), self.b.create_block());
            if count <= MAX_INLINE_COUNT {
                let address = self.b.ins().iadd_imm_s(position, -i64::from(count));
                self.require_ascii(address, count as usize, has_multibyte);
            }
            self.jump(if count <= MAX_INLINE_COUNT { is_ascii } else { has_multibyte });
            self.b.switch_to_block(has_multibyte);
            let step_count = self.constant(count.into());
            self.charge(step_count);
            self.b.set_cold_block(self.b.current_block().expect("a block is being filled"));
            self.call_helper(helpers::step_back as _, &[step_count], next, fail);
            self.b.switch_to_block(is_ascii);
        }
        self.advance(-i64::from(count));
        self.jump(next);
    }
}
