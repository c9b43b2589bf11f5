//! Loads and stores of fields, elements and bytes.

use crate::{DispatchEntry, Lowering, TRUSTED, WORD};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder};
use cranelift_entity::{EntitySet, SecondaryMap};
use std::mem::offset_of;
use tancho_hir::Object;
use tancho_hir::analysis::Cfg;
use tancho_hir::effects::Behaviour;
use tancho_hir::ir::{Field, Function, Inst, Properties, Value};

/// The interior pointers that may be used after the GC has run. They do not keep their objects alive.
pub fn find_pointers_live_across_gc(hir: &Function, cfg: &Cfg) -> EntitySet<Value> {
    let mut found = EntitySet::new();
    // An epoch is a run of instructions in one block with no allocation among them.
    let mut epoch_of = SecondaryMap::<Value, u32>::new();
    let (mut epoch, mut allocates) = (0, false);
    for &block in &cfg.order {
        epoch += 1;
        for &value in &hir.blocks[block].insts {
            let inst = &hir.insts[value];
            found.extend(inst.args.iter().copied().filter(|arg| ![0, epoch].contains(&epoch_of[*arg])));
            if inst.op.is(Properties::INTERIOR_POINTER) {
                epoch_of[value] = epoch;
            } else if inst.op.effects().has(Behaviour::ALLOCATES) {
                (epoch, allocates) = (epoch + 1, true);
            }
        }
    }
    if allocates { found } else { EntitySet::new() }
}

impl Lowering<'_> {
    pub fn lower_load(&mut self, field: Field, value: Value) -> ir::Value {
        let base = self.lower_base(value);
        self.load_field(field, base)
    }

    pub fn lower_store(&mut self, field: Field, inst: &Inst) {
        let [base, stored] = self.args(inst);
        match field {
            Field::Shape => _ = self.b.ins().istore32(TRUSTED, stored, base, self.layout.object_shape),
            _ => self.store(stored, base, self.offset_of(field)),
        }
    }

    pub fn lower_has_class(&mut self, class: Object, inst: &Inst) -> ir::Value {
        let [object] = self.args(inst);
        let (expected, actual) = (self.object(class), self.load(object, self.layout.object_class));
        self.b.ins().icmp(IntCC::Equal, expected, actual)
    }

    pub fn lower_module_fields(&mut self, value: Value) -> ir::Value {
        let (module, layout) = (self.lower_base(value), self.layout);
        let holder = self.load(module, layout.module_fields);
        let embedded = self.b.ins().iadd_imm_s(holder, i64::from(layout.object_contents));
        if layout.object_overflowed == 0 {
            return embedded;
        }
        let (flags, overflow) = (self.load(holder, 0), self.load(holder, layout.object_contents));
        self.select_by_flag(flags, layout.object_overflowed, overflow, embedded)
    }

    pub fn lower_array_length(&mut self, inst: &Inst) -> ir::Value {
        let ([array], layout) = (self.args(inst), self.layout);
        let flags = self.load(array, 0);
        let shifted = self.b.ins().ushr_imm_u(flags, layout.array_embedded_length_shift);
        let embedded = self.b.ins().band_imm_u(shifted, layout.array_embedded_length_mask as i64);
        let on_heap = self.load(array, layout.array_length);
        self.select_by_flag(flags, layout.array_embedded, embedded, on_heap)
    }

    pub fn lower_array_buffer(&mut self, value: Value) -> ir::Value {
        let (array, layout) = (self.lower_base(value), self.layout);
        let (flags, on_heap) = (self.load(array, 0), self.load(array, layout.array_buffer));
        let embedded = self.b.ins().iadd_imm_s(array, i64::from(layout.object_contents));
        self.select_by_flag(flags, layout.array_embedded, embedded, on_heap)
    }

    pub fn lower_load_element(&mut self, inst: &Inst) -> ir::Value {
        let [buffer, index] = self.args(inst);
        let (base, offset) = self.element_address(buffer, inst.args[1], index);
        self.load(base, offset)
    }

    pub fn lower_store_element(&mut self, inst: &Inst) {
        let [buffer, index, element] = self.args(inst);
        let (base, offset) = self.element_address(buffer, inst.args[1], index);
        self.store(element, base, offset);
    }

    pub fn lower_load_byte(&mut self, inst: &Inst) -> ir::Value {
        let ([string, index], layout) = (self.args(inst), self.layout);
        let (flags, on_heap) = (self.load(string, 0), self.load(string, layout.string_bytes));
        let embedded = self.b.ins().iadd_imm_s(string, i64::from(layout.string_bytes));
        let bytes = self.select_by_flag(flags, layout.string_on_heap, on_heap, embedded);
        let address = self.b.ins().iadd(bytes, index);
        self.b.ins().uload8(WORD, TRUSTED, address, 0)
    }

    /// The object that `value` reads, kept alive if `value` is an interior pointer that outlives an allocation.
    fn lower_base(&mut self, value: Value) -> ir::Value {
        let [base] = self.args(&self.hir.insts[value]);
        if self.kept_alive.contains(value) {
            self.keep_alive(base);
        }
        base
    }

    fn select_by_flag(&mut self, flags: ir::Value, flag: u64, set: ir::Value, clear: ir::Value) -> ir::Value {
        let bit = self.b.ins().band_imm_u(flags, flag as i64);
        self.b.ins().select(bit, set, clear)
    }

    fn element_address(&mut self, buffer: ir::Value, index: Value, lowered: ir::Value) -> (ir::Value, i32) {
        if let Some(offset) = self.hir.as_int(index).and_then(|index| i32::try_from(index.checked_mul(8)?).ok()) {
            return (buffer, offset);
        }
        let offset = self.b.ins().ishl_imm_u(lowered, 3);
        (self.b.ins().iadd(buffer, offset), 0)
    }

    fn offset_of(&self, field: Field) -> i32 {
        let layout = self.layout;
        match field {
            Field::Flags | Field::BlockSelf | Field::Version => 0,
            Field::Shape => layout.object_shape,
            Field::Embedded(index, _) => layout.object_contents + 8 * i32::from(index),
            Field::Member(index) | Field::RangePart(index) => layout.struct_members + 8 * i32::from(index),
            Field::RangeFlags => layout.range_flags,
            Field::Overflow | Field::FieldsObject => layout.object_contents,
            Field::Overflowed(index, _) => 8 * i32::from(index),
            Field::StringLength => layout.string_length,
            Field::Local(offset) => -8 * offset as i32,
            Field::EnvMethod => layout.env_method,
            Field::EnvSpecval => layout.env_specval,
            Field::FrameEnv => layout.frame_env,
            Field::ContextError => layout.context_error,
            Field::FramePc => layout.frame_pc,
            Field::Refinements => layout.cref_refinements,
            Field::ProcBlock => layout.proc_block,
            Field::ProcTraits => layout.block_proc_flags,
            // A captured block is part of a control frame.
            Field::BlockEnv => layout.frame_env - layout.frame_receiver,
            Field::BlockCode => layout.frame_block - layout.frame_receiver,
            Field::FoundMethod => offset_of!(DispatchEntry, found) as i32,
            Field::CalledMethod => offset_of!(DispatchEntry, method) as i32,
            Field::EntryTraits => offset_of!(DispatchEntry, traits) as i32,
        }
    }

    fn load_field(&mut self, field: Field, base: ir::Value) -> ir::Value {
        let offset = self.offset_of(field);
        match field {
            Field::Flags | Field::Shape | Field::RangeFlags => self.b.ins().uload32(TRUSTED, base, offset),
            Field::EntryTraits => self.b.ins().uload16(WORD, TRUSTED, base, offset),
            Field::ProcBlock if self.layout.proc_captured != 0 => {
                let data = self.load(base, offset);
                self.b.ins().iadd_imm_s(data, i64::from(self.layout.proc_captured))
            }
            Field::ProcTraits => {
                let flags = self.b.ins().uload8(WORD, TRUSTED, base, offset);
                let flags = self.b.ins().band_imm_u(flags, i64::from(self.layout.proc_traits));
                let block_type = self.b.ins().uload8(WORD, TRUSTED, base, self.layout.block_type);
                let block_type = self.b.ins().ishl_imm_u(block_type, 8);
                self.b.ins().bor(flags, block_type)
            }
            _ => self.load(base, offset),
        }
    }
}
