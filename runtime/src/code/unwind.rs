//! Lets native backtraces pass through compiled code.
//!
//! Every function keeps a frame pointer, so one unwind table entry describes the whole arena.

use gimli::write::{
    Address, CallFrameInstruction, CommonInformationEntry, EhFrame, EndianVec, FrameDescriptionEntry, FrameTable,
};
use gimli::{AArch64, Encoding, Format, NativeEndian, Register, X86_64};
use std::ops::Range;
use target_lexicon::{Architecture, HOST};

unsafe extern "C" {
    fn __register_frame(table: *const u8);
}

/// The frame pointer and the return address.
const REGISTERS: (Register, Register) = match HOST.architecture {
    Architecture::Aarch64(_) => (AArch64::X29, AArch64::X30),
    _ => (X86_64::RBP, X86_64::RA),
};

/// Registers a table for the addresses of `code`, for as long as the process lives.
pub fn register(code: &Range<usize>) {
    let (frame_pointer, return_address) = REGISTERS;
    let encoding = Encoding { format: Format::Dwarf32, version: 1, address_size: 8 };
    let mut rules = CommonInformationEntry::new(encoding, 1, -8, return_address);
    rules.add_instruction(CallFrameInstruction::Cfa(frame_pointer, 16));
    rules.add_instruction(CallFrameInstruction::Offset(return_address, -8));
    rules.add_instruction(CallFrameInstruction::Offset(frame_pointer, -16));
    let mut table = FrameTable::default();
    let rules = table.add_cie(rules);
    table.add_fde(rules, FrameDescriptionEntry::new(Address::Constant(code.start as u64), code.len() as u32));

    let mut section = EhFrame(EndianVec::new(NativeEndian));
    table.write_eh_frame(&mut section).expect("the table needs no relocations");
    let bytes = [section.slice(), &0_u32.to_ne_bytes()].concat();
    // SAFETY: the table is well formed, ends with an entry of length zero, and is never freed.
    unsafe { __register_frame(bytes.leak().as_ptr()) };
}
