//! Reads the operands of an instruction, and the instructions that only consume or test the subject.

use super::opcode::*;
use crate::Encoding;
use crate::byte_set::ByteSet;
use crate::graph::{Assertion, CharacterSet, MultibyteSet, Op};
use std::sync::Arc;

pub struct Operands<'a> {
    pub bytecode: &'a [u8],
    pub pc: usize,
    pub encoding: Encoding,
}

/// The code points whose UTF-8 starts with `byte`, if there are any.
fn get_lead_byte_range(byte: u8) -> Option<[u32; 2]> {
    let (payload, shift, min) = match byte {
        0xc2..=0xdf => (byte & 0x1f, 6, 0x80),
        0xe0..=0xef => (byte & 0x0f, 12, 0x800),
        0xf0..=0xf4 => (byte & 0x07, 18, 0x1_0000),
        _ => return None,
    };
    Some([(u32::from(payload) << shift).max(min), ((u32::from(payload) + 1) << shift) - 1])
}

impl<'a> Operands<'a> {
    fn read_bytes(&mut self, length: usize) -> &'a [u8] {
        self.pc += length;
        &self.bytecode[self.pc - length..self.pc]
    }

    fn read_array<const LENGTH: usize>(&mut self) -> [u8; LENGTH] {
        self.read_bytes(LENGTH).try_into().expect("the slice has that length")
    }

    pub fn read_byte(&mut self) -> u8 {
        self.read_bytes(1)[0]
    }

    /// The number of a group, a repeat or a loop.
    pub fn read_id(&mut self) -> u16 {
        u16::from_ne_bytes(self.read_array())
    }

    pub fn read_length(&mut self) -> u32 {
        u32::from_ne_bytes(self.read_array())
    }

    /// The pc that a relative address names, if it is the last operand.
    pub fn read_target(&mut self) -> usize {
        let offset = i32::from_ne_bytes(self.read_array());
        self.pc.wrapping_add_signed(offset as isize)
    }

    fn read_byte_set(&mut self) -> ByteSet {
        let bits: [u8; 32] = self.read_array();
        ByteSet::from_fn(|byte| bits[usize::from(byte / 8)] >> (byte % 8) & 1 != 0)
    }

    fn read_ranges(&mut self) -> Vec<[u32; 2]> {
        let end = self.read_length() as usize + self.pc;
        let ranges = (0..self.read_length()).map(|_| [self.read_length(), self.read_length()]).collect();
        self.pc = end;
        ranges
    }

    fn read_text(&mut self, opcode: u8) -> Vec<u8> {
        let length = match opcode {
            EXACT1..=EXACT5 => u32::from(opcode - EXACT1) + 1,
            EXACTMB2N1..=EXACTMB2N3 => 2 * (u32::from(opcode - EXACTMB2N1) + 1),
            EXACTMB2N => 2 * self.read_length(),
            EXACTMB3N => 3 * self.read_length(),
            EXACTMBN => self.read_length() * self.read_length(),
            EXACT1_IC => 1,
            _ => self.read_length(),
        };
        self.read_bytes(length as usize).into()
    }

    /// The characters of one byte in `bytes` and the longer ones in `ranges`, or all others if `is_negated`.
    fn create_set(&self, bytes: ByteSet, ranges: Option<Vec<[u32; 2]>>, is_negated: bool) -> CharacterSet {
        let bytes = if is_negated { !bytes } else { bytes };
        if self.encoding == Encoding::SingleByte {
            return CharacterSet { bytes, multibyte: None };
        }
        let is_ascii = !is_negated && ranges.as_ref().is_some_and(Vec::is_empty) && bytes.is_disjoint(!ByteSet::ASCII);
        let multibyte = (!is_ascii).then(|| Arc::new(MultibyteSet { is_negated, ranges }));
        CharacterSet { bytes: bytes & ByteSet::ASCII, multibyte }
    }

    /// All characters but those of one byte in `bytes`.
    pub fn complement(&self, bytes: ByteSet) -> CharacterSet {
        self.create_set(bytes, Some(Vec::new()), true)
    }

    fn read_set(&mut self, opcode: u8) -> CharacterSet {
        let is_negated = matches!(opcode, CCLASS_NOT..=CCLASS_MIX_NOT | NOT_WORD | NOT_ASCII_WORD);
        let (bytes, ranges) = match opcode {
            CCLASS | CCLASS_NOT => {
                let bytes = self.read_byte_set();
                (
                    bytes,
                    Some((0..=u8::MAX).filter(|byte| bytes.contains(*byte)).filter_map(get_lead_byte_range).collect()),
                )
            }
            CCLASS_MB | CCLASS_MB_NOT => (ByteSet::EMPTY, Some(self.read_ranges())),
            CCLASS_MIX | CCLASS_MIX_NOT => (self.read_byte_set(), Some(self.read_ranges())),
            WORD | NOT_WORD => (ByteSet::create_ascii_word(), None),
            _ => (ByteSet::create_ascii_word(), Some(Vec::new())),
        };
        self.create_set(bytes, ranges, is_negated)
    }

    /// Returns `None` if `opcode` does more than consume or test the subject.
    pub fn read_test(&mut self, opcode: u8) -> Option<Op> {
        let is_single_byte = self.encoding == Encoding::SingleByte;
        let create_character = |bytes| Op::Character(CharacterSet { bytes, multibyte: None });
        Some(match opcode {
            EXACT1..=EXACTMBN => match *self.read_text(opcode) {
                [byte] if is_single_byte || byte.is_ascii() => create_character(ByteSet::of(byte)),
                ref text => Op::Literal(text.into()),
            },
            EXACT1_IC | EXACTN_IC => match *self.read_text(opcode) {
                [byte] if is_single_byte => create_character(ByteSet::from_fn(|it| it.to_ascii_lowercase() == byte)),
                ref text => Op::FoldedLiteral(text.into()),
            },
            CCLASS..=CCLASS_MIX_NOT | WORD | NOT_WORD | ASCII_WORD | NOT_ASCII_WORD => {
                Op::Character(self.read_set(opcode))
            }
            ANYCHAR => Op::Character(self.complement(ByteSet::of(b'\n'))),
            ANYCHAR_ML => Op::Character(self.complement(ByteSet::EMPTY)),
            WORD_BOUND | NOT_WORD_BOUND | ASCII_WORD_BOUND | NOT_ASCII_WORD_BOUND => {
                Op::Assert(Assertion::WordBoundary {
                    is_negated: matches!(opcode, NOT_WORD_BOUND | NOT_ASCII_WORD_BOUND),
                    is_unicode: !is_single_byte && matches!(opcode, WORD_BOUND | NOT_WORD_BOUND),
                })
            }
            BEGIN_BUF => Op::Assert(Assertion::SubjectStart),
            END_BUF => Op::Assert(Assertion::SubjectEnd),
            SEMI_END_BUF => Op::Assert(Assertion::SubjectEndOrLastNewline),
            BEGIN_LINE => Op::Assert(Assertion::LineStart),
            END_LINE => Op::Assert(Assertion::LineEnd),
            BEGIN_POSITION => Op::Assert(Assertion::SearchStart),
            _ => return None,
        })
    }
}
