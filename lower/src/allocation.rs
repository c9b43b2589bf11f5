//! What compiled code does for the GC: inline allocation, write barriers, and keeping objects alive.

use crate::{Allocator, FieldOffsets, Lowering, TRUSTED, WORD};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder};
use tancho_hir::Object;
use tancho_hir::host::AllocationTemplate;
use tancho_hir::ir::Inst;
use tancho_hir::types::Kinds;

impl Lowering<'_> {
    pub fn lower_keep_alive(&mut self, inst: &Inst) {
        let [object] = self.args(inst);
        self.keep_alive(object);
    }

    /// Stores `object` where the GC's scan of the native stack will find it.
    pub fn keep_alive(&mut self, object: ir::Value) {
        let slot = self.b.create_sized_stack_slot(ir::StackSlotData::new(ir::StackSlotKind::ExplicitSlot, 8, 3));
        self.b.ins().stack_store(WORD, object, slot, 0);
    }

    pub fn lower_env_barrier(&mut self, inst: &Inst) {
        let env = self.value(inst.args[0]);
        let flags = self.load(env, 0);
        let is_needed = self.b.ins().band_imm_u(flags, self.layout.env_needs_barrier as i64);
        let done = self.b.create_block();
        self.call_cold(is_needed, self.services.env_barrier, &[env], done);
    }

    pub fn lower_write_barrier(&mut self, inst: &Inst) {
        let ([object, value], kinds) = (self.args(inst), self.hir.insts[inst.args[1]].ty.kinds);
        let done = self.b.create_block();
        if !Kinds::HEAP.contains(kinds) {
            self.continue_if_heap(value, done, Kinds::FLOAT.contains(kinds));
        }
        let (object_flags, value_flags) = (self.load(object, 0), self.load(value, 0));
        let absent_flags = self.b.ins().bnot(value_flags);
        let holder_flags = self.b.ins().band(object_flags, absent_flags);
        let is_remembered = self.b.ins().band_imm_u(holder_flags, self.layout.barrier_flags as i64);
        let flag_address = self.word(self.services.is_marking);
        let is_marking = self.b.ins().uload8(WORD, TRUSTED, flag_address, 0);
        let is_needed = self.b.ins().bor(is_remembered, is_marking);
        self.call_cold(is_needed, self.services.write_barrier, &[object, value], done);
    }

    /// Calls `function` from a cold block if `test` is not zero, and continues at `done`.
    fn call_cold(&mut self, test: ir::Value, function: u64, args: &[ir::Value], done: ir::Block) {
        let call = self.cold_block();
        self.b.ins().brif(test, call, &[], done, &[]);
        self.b.switch_to_block(call);
        self.call_preserving(function, args);
        self.b.ins().jump(done, &[]);
        self.b.switch_to_block(done);
    }

    pub fn lower_new_array(&mut self, class: Object, inst: &Inst) -> ir::Value {
        let (layout, elements) = (self.layout, self.values(&inst.args));
        let array = self.allocate(class, layout.array_header(elements.len()), layout.slot_for(elements.len()));
        self.initialize_fields(array, layout.locate_elements(), &elements)
    }

    pub fn lower_new_object(&mut self, template: AllocationTemplate, inst: &Inst) -> ir::Value {
        let fields = self.values(&inst.args);
        let object = self.allocate(template.class, crate::Layout::header(template), template.bytes.into());
        self.initialize_fields(object, self.layout.locate_fields(template, fields.len()), &fields)
    }

    /// Takes a slot of `bytes` from the size pool at `pool`, or branches to `refill`.
    fn take_slot(&mut self, pool: ir::Value, bytes: u32, refill: ir::Block) -> ir::Value {
        let slot = self.load(pool, 0);
        let next = match self.services.size_pools.allocator {
            Allocator::FreeList { next } => {
                self.continue_if(slot, refill);
                self.load(slot, next)
            }
            Allocator::Bump { end } => {
                let end = self.load(pool, end);
                let has_room = self.b.ins().icmp(IntCC::UnsignedLessThan, slot, end);
                self.continue_if(has_room, refill);
                self.b.ins().iadd_imm_u(slot, i64::from(bytes))
            }
        };
        self.store(next, pool, 0);
        let count = self.load(pool, self.services.size_pools.allocated_count);
        let count = self.b.ins().iadd_imm_u(count, 1);
        self.store(count, pool, self.services.size_pools.allocated_count);
        slot
    }

    fn allocate(&mut self, class: Object, header: u64, bytes: u32) -> ir::Value {
        let (refill, (done, object)) = (self.cold_block(), self.join_block(WORD));
        let pool = self.word(self.services.size_pools.addresses[self.layout.slot_size_index(bytes)]);
        let slot = self.take_slot(pool, bytes, refill);
        let (header_word, class_word) = (self.word(header), self.object(class));
        self.store(header_word, slot, 0);
        self.store(class_word, slot, self.layout.object_class);
        self.jump_with(done, slot);

        self.b.switch_to_block(refill);
        let args = [self.context(), self.object(class), self.word(header), self.word(bytes.into())];
        let slot = self.call_preserving(self.services.allocate, &args);
        self.jump_with(done, slot);

        self.b.switch_to_block(done);
        object
    }

    fn initialize_fields(&mut self, object: ir::Value, offsets: FieldOffsets, fields: &[ir::Value]) -> ir::Value {
        let zeroed = offsets.zeroed.map(|offset| (offset, self.word(0)));
        for (offset, value) in (offsets.first..).step_by(8).zip(fields.iter().copied()).chain(zeroed) {
            self.store(value, object, offset);
        }
        object
    }
}
