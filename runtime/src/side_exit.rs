//! Rebuilds the interpreter's frames from an exit's table and the values that compiled code saved.
//!
//! Exits happen innermost first, and making objects may run the GC, which must not see half-written frames.
//! So each exit only adds to a list of writes, and the list is applied when the native stack has unwound.

use crate::code::unit::UnitId;
use crate::{Jit, RactorState, Unit, Vm};
use std::cell::{Cell, RefCell};
use tancho_hir::Object;
use tancho_hir::ir::{Frame, Slot};
use tancho_lower::{ControlFrameWords, EnvHeaderWords, ExitFrame, ExitTable, Layout, Source, VirtualObject};

/// What compiled code passes when it takes a side exit.
#[derive(Clone, Copy)]
pub struct ExitCall<'a> {
    /// The VM's execution context.
    pub context: u64,
    /// The address of the function's own control frame.
    pub frame: u64,
    /// The address of its environment on the VM stack.
    pub env: u64,
    /// The function.
    pub unit: &'a Unit,
    /// Which exit.
    pub exit: u32,
    /// The values that it saved.
    pub saved: *const u64,
}

/// The exits taken since the interpreter last ran.
#[derive(Default)]
pub struct PendingExits {
    /// Addresses and what to store there.
    writes: RefCell<Vec<(u64, u64)>>,
    /// The objects materialized for the exit being recorded.
    materialized: RefCell<Vec<Object>>,
    /// The unit and exit that started the unwinding.
    cause: Cell<Option<(UnitId, u32)>>,
}

impl Jit {
    /// What [`tancho_lower::Services::side_exit`] must call. [`Self::finish_exits`] must follow once the native stack
    /// has unwound.
    ///
    /// # Safety
    /// `call` must have come from its unit's own code, running in `ractor`.
    pub unsafe fn record_exit(&self, ractor: &RactorState, call: ExitCall) {
        // SAFETY: passed on from the caller.
        unsafe { ractor.pending_exits.record(&*self.vm, &self.compiler.target.layout, call) };
    }
}

impl PendingExits {
    pub const fn new() -> Self {
        Self { writes: RefCell::new(Vec::new()), materialized: RefCell::new(Vec::new()), cause: Cell::new(None) }
    }

    /// # Safety
    /// The call must have come from the unit's own code.
    unsafe fn record(&self, vm: &dyn Vm, layout: &Layout, call: ExitCall) {
        let details = call.unit.details.borrow();
        let table = &details.as_ref().expect("running code has its tables").exits;
        let state = &table.states[table.exits[call.exit as usize].state as usize];
        let rebuilder = Rebuilder { pending: self, vm, layout, call, table };
        for virtual_object in &state.virtual_objects {
            let object = rebuilder.materialize(virtual_object);
            self.materialized.borrow_mut().push(object);
        }
        if self.cause.get().is_none() {
            self.cause.set(Some((call.unit.id, call.exit)));
            let innermost = rebuilder.frame_address(table.frames[usize::from(state.frames[0].frame)].depth);
            rebuilder.write(call.context, layout.context_frame, innermost);
        }
        state.frames.iter().for_each(|frame| rebuilder.write_frame(frame));
        self.materialized.borrow_mut().clear();
    }

    /// Applies the writes, and returns the exit that caused them.
    ///
    /// # Safety
    /// Nothing but returning may have happened since they were recorded.
    pub unsafe fn apply(&self) -> Option<(UnitId, u32)> {
        let cause = self.cause.take()?;
        let mut writes = self.writes.borrow_mut();
        // Backwards is outermost first, which a sampling profiler's signal handler tolerates.
        for (address, word) in writes.drain(..).rev() {
            // SAFETY: the addresses are in the VM stack and context of this thread, which recorded them.
            unsafe { (address as *mut u64).write(word) };
        }
        Some(cause)
    }

    pub fn visit_words(&self, mut visit: impl FnMut(Object)) {
        self.writes.borrow().iter().for_each(|(_, word)| visit(Object(*word)));
        self.materialized.borrow().iter().copied().for_each(visit);
    }
}

struct Rebuilder<'a> {
    pending: &'a PendingExits,
    vm: &'a dyn Vm,
    layout: &'a Layout,
    call: ExitCall<'a>,
    table: &'a ExitTable,
}

impl Rebuilder<'_> {
    fn write(&self, base: u64, offset: i32, word: u64) {
        self.pending.writes.borrow_mut().push((base.wrapping_add_signed(offset.into()), word));
    }

    fn frame_address(&self, depth: u32) -> u64 {
        self.call.frame - u64::from(depth) * self.layout.frame_size as u64
    }

    fn slot_address(&self, slot: Slot) -> u64 {
        self.call.env.wrapping_add_signed(8 * i64::from(slot))
    }

    fn word(&self, source: Source) -> u64 {
        // SAFETY: the table was made along with the code that saved the values.
        let saved = |index: u16| unsafe { self.call.saved.add(index.into()).read() };
        match source {
            Source::Constant(index) => self.table.constants[usize::from(index)],
            Source::Saved(index) => saved(index),
            Source::Fixnum(index) => Object::fixnum(saved(index) as i64).0,
            Source::Boolean(index) => Object::boolean(saved(index) as u8 != 0).0,
            Source::BlockHandler(depth) => self.layout.block_handler(self.frame_address(depth.into())),
            Source::PrevEp(slot) => self.slot_address(slot.into()) | self.layout.prev_ep_tag,
            Source::Materialized(index) => self.pending.materialized.borrow()[usize::from(index)].0,
        }
    }

    fn materialize(&self, virtual_object: &VirtualObject) -> Object {
        let layout = self.layout;
        let (class, header, bytes, contents, offsets) = match virtual_object {
            VirtualObject::Float { bits, original } => {
                let value = f64::from_bits(self.word(*bits));
                let original = original.map(|it| Object(self.word(it))).filter(|it| it.as_flonum().is_none());
                return original.or(Object::flonum(value)).unwrap_or_else(|| self.vm.heap_float(value));
            }
            VirtualObject::Object(template, fields) => (
                template.class,
                Layout::header(*template),
                template.bytes.into(),
                fields,
                layout.locate_fields(*template, fields.len()),
            ),
            VirtualObject::Array(class, elements) => (
                *class,
                layout.array_header(elements.len()),
                layout.slot_for(elements.len()),
                elements,
                layout.locate_elements(),
            ),
        };
        let object = self.vm.allocate(class, header, bytes);
        let fields = (offsets.first..).step_by(8).zip(contents.iter().map(|source| self.word(*source)));
        for (offset, word) in fields.chain(offsets.zeroed.zip(Some(0))) {
            // SAFETY: the object is new, and its slot was sized for these contents.
            unsafe { ((object.0 + offset as u64) as *mut u64).write(word) };
        }
        object
    }

    fn write_frame(&self, state: &ExitFrame) {
        let (layout, frame) = (self.layout, &self.table.frames[usize::from(state.frame)]);
        let control = self.frame_address(frame.depth);
        // SAFETY: the context is the running thread's.
        let innermost_pushed = unsafe { ((self.call.context + layout.context_frame as u64) as *const u64).read() };
        let is_pushed = innermost_pushed <= control;
        let block = state.block.map_or(0, |block| self.word(block));
        match state.receiver {
            Some(receiver) if !is_pushed => self.push_frame(frame, self.word(receiver), block, state.specval),
            _ if state.block.is_some() || !is_pushed => self.write(control, layout.frame_block, block),
            _ => {}
        }
        self.write(control, layout.frame_pc, frame.pc_address(state.pc));
        self.write(control, layout.frame_sp, self.slot_address(state.top));
        for &(slot, source) in &state.slots {
            self.write(self.slot_address(slot.into()), 0, self.word(source));
        }
    }

    fn push_frame(&self, frame: &Frame, receiver: u64, block: u64, specval: Option<Source>) {
        let (layout, control, env) = (self.layout, self.frame_address(frame.depth), self.slot_address(frame.env));
        let words = ControlFrameWords { iseq: Layout::frame_iseq_word(frame).0, receiver, env, block, jit_return: 0 };
        layout.describe_control_frame(words, |offset, word| self.write(control, offset, word));
        if frame.kind.has_receiver_slot() {
            self.write(self.slot_address(frame.base()), 0, receiver);
        }
        if let Some(specval) = specval {
            let words = EnvHeaderWords {
                method: frame.method.0,
                specval: self.word(specval),
                flags: (layout.frame_flags)(frame.kind),
            };
            layout.describe_env_header(words).into_iter().for_each(|(offset, word)| self.write(env, offset, word));
        }
    }
}
