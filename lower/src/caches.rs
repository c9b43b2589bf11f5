//! The caches that generated code probes: their entries, their hash function, and the probes.

use crate::{EnvHeaderWords, Lowering, TRUSTED, WORD};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, types};
use std::mem::offset_of;
use tancho_hir::dispatch::EntryTraits;
use tancho_hir::ir::{Inst, Slot};
use tancho_hir::types::Kinds;
use tancho_hir::{Id, Object, REGISTER_PARAMETERS};

/// The number of entries in each cache.
pub const CACHE_SIZE: usize = 8192;

const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
const INDEX_SHIFT: u32 = u64::BITS - CACHE_SIZE.ilog2();

/// The index in a cache for `word`.
#[inline]
pub fn get_cache_index(word: u64) -> usize {
    (word.wrapping_mul(MULTIPLIER) >> INDEX_SHIFT) as usize
}

/// An entry of the dispatch cache, which belongs at the index for `key ^ selector`. It fills one cache line.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct DispatchEntry {
    /// A class key, a method entry or an iseq, as the query says.
    pub key: u64,
    /// A [`tancho_hir::dispatch::Selector`], or zero in an unused entry.
    pub selector: u64,
    /// What the lookup found.
    pub found: Object,
    /// The method entry for the callee's frame.
    pub method: Object,
    /// The address of the word that holds the function to call: the callee's entry cell, or that of an adapter.
    pub entry_cell: u64,
    /// The pc for the callee's frame.
    pub pc: u64,
    /// The specval for the frame of a bmethod, and otherwise zero.
    pub specval: u64,
    /// The flags for the callee's frame.
    pub frame_flags: u32,
    /// The offset in bytes from the start of that frame to its EP.
    pub env_offset: u16,
    /// What it can be used for.
    pub traits: EntryTraits,
}

impl DispatchEntry {
    /// An entry that matches no probe.
    pub const UNUSED: Self = Self {
        key: 0,
        selector: 0,
        found: Object::FALSE,
        method: Object::FALSE,
        entry_cell: 0,
        pc: 0,
        specval: 0,
        frame_flags: 0,
        env_offset: 0,
        traits: EntryTraits::empty(),
    };
}

/// Where objects of one shape keep one instance variable. It belongs at the index for `key`.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct IvarEntry {
    /// What [`Self::get_key`] returns.
    pub key: u64,
    /// See [`tancho_hir::dispatch::ivar_location`].
    pub location: u16,
    /// For the embedder: the index of the variable.
    pub index: u16,
    /// For the embedder: the shape after a store.
    pub next_shape: u32,
}

impl IvarEntry {
    /// The key for the variable `name` in objects of `shape`, unless `name` is too large.
    #[inline]
    pub fn get_key(shape: u32, name: Id) -> Option<u64> {
        u32::try_from(name.0).ok().map(|name| u64::from(name) << u32::BITS | u64::from(shape))
    }
}

impl Lowering<'_> {
    /// The address of the entry for `word` in the cache at `table`, whose entries are of type `T`.
    fn locate_entry<T>(&mut self, table: u64, word: ir::Value) -> ir::Value {
        let product = self.b.ins().imul_imm_u(word, MULTIPLIER as i64);
        let index = self.b.ins().ushr_imm_u(product, i64::from(INDEX_SHIFT));
        let offset = self.b.ins().ishl_imm_u(index, i64::from(size_of::<T>().ilog2()));
        self.b.ins().iadd_imm_u(offset, table as i64)
    }

    pub fn lower_class_key(&mut self, inst: &Inst) -> ir::Value {
        let [object] = self.args(inst);
        if Kinds::HEAP.contains(self.hir.insts[inst.args[0]].ty.kinds) {
            return self.load(object, self.layout.object_class);
        }
        let (immediate, (done, key)) = (self.cold_block(), self.join_block(WORD));
        self.continue_if_heap(object, immediate, false);
        let class = self.load(object, self.layout.object_class);
        self.jump_with(done, class);

        self.b.switch_to_block(immediate);
        let (number_tag, other_tag) = (self.b.ins().band_imm_u(object, 3), self.b.ins().band_imm_u(object, 0xff));
        let tag = self.b.ins().select(number_tag, number_tag, other_tag);
        self.jump_with(done, tag);
        self.b.switch_to_block(done);
        key
    }

    pub fn lower_probe(&mut self, inst: &Inst) -> ir::Value {
        let [key, selector] = self.args(inst);
        let (miss, (done, result)) = (self.cold_block(), self.join_block(WORD));
        let word = self.b.ins().bxor(key, selector);
        let entry = self.locate_entry::<DispatchEntry>(self.services.dispatch_cache, word);
        for (expected, offset) in
            [(key, offset_of!(DispatchEntry, key)), (selector, offset_of!(DispatchEntry, selector))]
        {
            let actual = self.load(entry, offset as i32);
            let matches = self.b.ins().icmp(IntCC::Equal, expected, actual);
            self.continue_if(matches, miss);
        }
        self.jump_with(done, entry);

        self.b.switch_to_block(miss);
        let filled = self.call_preserving(self.services.fill_dispatch_cache, &[key, selector]);
        self.jump_with(done, filled);
        self.b.switch_to_block(done);
        result
    }

    pub fn lower_locate_ivar(&mut self, name: Id, inst: &Inst) -> ir::Value {
        let [shape] = self.args(inst);
        let Some(name_bits) = IvarEntry::get_key(0, name) else { return self.word(0) };
        let key = self.b.ins().bor_imm_u(shape, name_bits as i64);
        let entry = self.locate_entry::<IvarEntry>(self.services.ivar_cache, key);
        let actual = self.load(entry, offset_of!(IvarEntry, key) as i32);
        let location = self.b.ins().uload16(WORD, TRUSTED, entry, offset_of!(IvarEntry, location) as i32);
        let (matches, unknown) = (self.b.ins().icmp(IntCC::Equal, key, actual), self.word(0));
        self.b.ins().select(matches, location, unknown)
    }

    pub fn lower_cached_call(&mut self, depth: u32, base: Slot, is_block: bool, inst: &Inst) -> ir::Value {
        let args = self.values(&inst.args);
        let (&[entry, method, specval, receiver], arguments) =
            args.split_first_chunk().expect("the verifier counts them");
        // One absent parameter is nil, and so are all that belong in registers.
        let mut params = [arguments, &[self.object(Object::NIL)]].concat();
        params.resize(params.len().max(REGISTER_PARAMETERS), params[params.len() - 1]);
        for (slot, param) in (base + Slot::from(!is_block)..).zip(&params).skip(REGISTER_PARAMETERS) {
            self.store_slot(*param, slot);
        }
        let specval = if is_block {
            let iseq = self.load(entry, offset_of!(DispatchEntry, found) as i32);
            self.store_in_frame(iseq, depth, self.layout.frame_iseq);
            specval
        } else {
            self.store_slot(receiver, base);
            let outer_env = self.load(entry, offset_of!(DispatchEntry, specval) as i32);
            self.b.ins().bor(specval, outer_env)
        };
        let env_offset = self.b.ins().uload16(WORD, TRUSTED, entry, offset_of!(DispatchEntry, env_offset) as i32);
        let start = self.slot_address(base, 0);
        let env = self.b.ins().iadd(start, env_offset);
        let flags = self.b.ins().load(types::I32, TRUSTED, entry, offset_of!(DispatchEntry, frame_flags) as i32);
        let flags = self.b.ins().uextend(WORD, flags);
        for (offset, word) in self.layout.describe_env_header(EnvHeaderWords { method, specval, flags }) {
            self.store(word, env, offset);
        }
        let pc = self.load(entry, offset_of!(DispatchEntry, pc) as i32);
        self.store_in_frame(pc, depth, self.layout.frame_pc);

        let cell = self.load(entry, offset_of!(DispatchEntry, entry_cell) as i32);
        let function = self.load(cell, 0);
        let args =
            [&[self.context(), self.frame_address(depth, 0), env, receiver], &params[..REGISTER_PARAMETERS]].concat();
        let result = self.call_indirect(function, &args, WORD);
        self.check_callee_exit(inst, result)
    }
}
