//! Tests of one byte, and loops that skip the bytes of a set.

use super::{Emitter, TRUSTED, UNALIGNED, WORD};
use crate::byte_set::ByteSet;
use crate::first_bytes::FirstBytes;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, Value, types};

const VECTOR_BYTES: i64 = 16;
/// Each range takes two to four vector instructions.
const MAX_VECTOR_RANGES: usize = 6;
/// Text has long sequences from a set that is at least this large.
const MIN_VECTOR_SET_SIZE: u32 = 100;

impl Emitter<'_> {
    /// A value that is not zero if `byte` is in `set`.
    pub(super) fn look_up(&mut self, byte: Value, set: ByteSet) -> Value {
        let (index, is_new) = self.byte_sets.insert_full(set);
        if is_new && index.is_multiple_of(8) {
            self.tables.membership.push(Box::new([0; _]));
            self.tables.bytes += 256;
        }
        let (table, bit) = (&mut *self.tables.membership[index / 8], 1 << (index % 8));
        (0..=u8::MAX).filter(|byte| is_new && set.contains(*byte)).for_each(|byte| table[usize::from(byte)] |= bit);
        let table = self.b.ins().iconst(WORD, table.as_ptr() as i64);
        let address = self.b.ins().iadd(table, byte);
        let bits = self.b.ins().uload8(WORD, TRUSTED, address, 0);
        self.b.ins().band_imm_u(bits, i64::from(bit))
    }

    pub(super) fn branch_on_set(&mut self, byte: Value, set: ByteSet, inside: Block, outside: Block) {
        let is_inside = match *set.list_ranges() {
            [] => return self.jump(if set == ByteSet::ALL { inside } else { outside }),
            [(first, last)] if first > last => return self.branch_on_set(byte, !set, outside, inside),
            [(first, last)] if first == last => self.b.ins().icmp_imm_u(IntCC::Equal, byte, i64::from(first)),
            [(first, last)] => {
                let index = if first == 0 { byte } else { self.b.ins().iadd_imm_s(byte, -i64::from(first)) };
                self.b.ins().icmp_imm_u(IntCC::UnsignedLessThanOrEqual, index, i64::from(last - first))
            }
            _ => self.look_up(byte, set),
        };
        self.b.ins().brif(is_inside, inside, &[], outside, &[]);
    }

    pub(super) fn branch_on_first_bytes(&mut self, first: FirstBytes, inside: Block, outside: Block) {
        if first == FirstBytes::ANY {
            return self.jump(inside);
        }
        let position = self.get_position();
        self.require(IntCC::NotEqual, position, self.subject_end, if first.has_end { inside } else { outside });
        let byte = self.load_byte(position, 0);
        self.branch_on_set(byte, first.bytes, inside, outside);
    }

    /// Advances to the first byte that is not in `set`, or to `limit`.
    pub(super) fn emit_scan(&mut self, set: ByteSet, limit: Value) {
        let [step, is_inside, done] = [(); 3].map(|()| self.b.create_block());
        let stops = (!set).list_ranges();
        if set == ByteSet::ALL {
            return self.b.def_var(self.position, limit);
        } else if set.len() >= MIN_VECTOR_SET_SIZE && stops.len() <= MAX_VECTOR_RANGES {
            self.emit_vector_scan(&stops, limit, step, done);
        } else {
            self.jump(step);
        }
        self.b.switch_to_block(step);
        let position = self.get_position();
        self.require(IntCC::UnsignedLessThan, position, limit, done);
        let byte = self.load_byte(position, 0);
        self.branch_on_set(byte, set, is_inside, done);
        self.b.switch_to_block(is_inside);
        self.advance(1);
        self.jump(step);
        self.b.switch_to_block(done);
    }

    /// Goes to `found` at the first byte in one of `ranges`, or to `tail` when less than a vector is left.
    fn emit_vector_scan(&mut self, ranges: &[(u8, u8)], limit: Value, tail: Block, found: Block) {
        let [step, has_hit] = [(); 2].map(|()| self.b.create_block());
        self.jump(step);
        self.b.switch_to_block(step);
        let position = self.get_position();
        let vector_end = self.b.ins().iadd_imm_s(position, VECTOR_BYTES);
        self.require(IntCC::UnsignedLessThanOrEqual, vector_end, limit, tail);
        let bytes = self.b.ins().load(types::I8X16, UNALIGNED, position, 0);
        let hits: Vec<_> = ranges.iter().map(|range| self.test_vector(bytes, *range)).collect();
        let hits = hits.into_iter().reduce(|left, right| self.b.ins().bor(left, right)).expect("there is a range");
        let mask = self.b.ins().vhigh_bits(types::I32, hits);
        let has_no_hit = self.b.create_block();
        self.b.ins().brif(mask, has_hit, &[], has_no_hit, &[]);
        self.b.switch_to_block(has_no_hit);
        self.b.def_var(self.position, vector_end);
        self.jump(step);

        self.b.switch_to_block(has_hit);
        let index = self.b.ins().ctz(mask);
        let index = self.b.ins().uextend(WORD, index);
        let position = self.b.ins().iadd(position, index);
        self.b.def_var(self.position, position);
        self.jump(found);
    }

    /// A vector with the high bit set in each lane of `bytes` that is from `first` to `last`.
    fn test_vector(&mut self, bytes: Value, (first, last): (u8, u8)) -> Value {
        if (first, last) == (0x80, 0xff) {
            return bytes;
        }
        let firsts = self.splat(first);
        if first == last {
            return self.b.ins().icmp(IntCC::Equal, bytes, firsts);
        }
        let (indexes, max_indexes) = (self.b.ins().isub(bytes, firsts), self.splat(last.wrapping_sub(first)));
        let clamped = self.b.ins().umin(indexes, max_indexes);
        self.b.ins().icmp(IntCC::Equal, clamped, indexes)
    }

    fn splat(&mut self, byte: u8) -> Value {
        let constant = self.b.func.dfg.constants.insert([byte; VECTOR_BYTES as usize].as_slice().into());
        self.b.ins().vconst(types::I8X16, constant)
    }
}
