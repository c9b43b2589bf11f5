//! What the runtime asks of the VM.

use crate::payload::HasPayload;
use crate::state::compacts_automatically;
use crate::{allocator, gc, host, profiler};
use tancho_cruby::*;
use tancho_hir::bytecode::Pc;
use tancho_hir::{Host, Object};
use tancho_runtime::{IseqPayload, Vm};

/// What building HIR, and compiling it on the same thread, may take of the native stack.
const STACK_FOR_COMPILING: u64 = 160 << 10;

pub struct Embedding;

impl Vm for Embedding {
    fn with_host(&self, visit: &mut dyn FnMut(&dyn Host)) {
        // A GC in progress would continue at any allocation, which only matters if it moves objects.
        let must_finish = compacts_automatically() && rb_during_gc() == 0;
        run_without_gc(must_finish, || visit(&host::CRuby::default()));
    }

    fn payload(&self, iseq: Object) -> Option<&IseqPayload> {
        Iseq::cast(iseq).payload()
    }

    fn start_profiling(&self, iseq: Object) {
        profiler::start_profiling(Iseq::cast(iseq));
    }

    fn reprofile_instruction(&self, iseq: Object, pc: Pc) {
        let iseq = Iseq::cast(iseq);
        profiler::start_sampling(iseq);
        iseq.body().instruction_at(pc).use_profiling_form();
    }

    fn parent_iseq(&self, iseq: Object) -> Option<Object> {
        let is_called = |iseq: &Iseq| matches!(iseq.body().kind(), iseq_type::METHOD | iseq_type::BLOCK);
        Iseq::cast(iseq).lineage().nth(1).filter(is_called).map(Iseq::object)
    }

    fn running_block(&self) -> Option<Object> {
        let handler = Context::current().frame().env().block_handler();
        handler.iseq_block().map(|block| block.code().object())
    }

    fn references_changed(&self, iseq: Object) {
        gc::schedule_check(iseq);
    }

    fn verify_heap(&self) {
        gc::verify_heap();
    }

    fn can_compile(&self) -> bool {
        !is_tracing()
            && Context::current().native_stack_left() > STACK_FOR_COMPILING
            && allocator::renew_reserve().is_ok()
    }

    fn is_interrupted(&self) -> bool {
        Context::current().is_interrupted()
    }

    fn is_memory_low(&self) -> bool {
        allocator::is_memory_low()
    }

    fn size(&self, iseq: Object) -> usize {
        let body = Iseq::cast(iseq).body();
        // Exits describe every slot, so those count for more.
        body.size().max(16 * (body.local_count() + body.stack_max())) as usize
    }

    fn allocate(&self, class: Object, header: u64, bytes: u32) -> Object {
        allocate_object(Context::current(), class, header, bytes as usize)
    }

    fn heap_float(&self, value: f64) -> Object {
        rb_float_new_in_heap(value)
    }
}
