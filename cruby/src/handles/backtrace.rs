//! Records the frames for an exception. CRuby's own function spends most of its time on write barriers and on paths.

use crate::*;
use tancho_hir::Object;

/// The C structure of a backtrace object.
#[derive(Clone, Copy)]
pub(crate) struct BacktraceData(pub u64);

/// One line of a backtrace. A cfunc or an `<internal:` method shows the position of its caller.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub(crate) struct Location {
    method: MethodEntry,
    iseq: Iseq,
    pc: u64,
}

impl BacktraceData {
    /// # Safety
    /// It must have room for `count` locations, and the result must not be used after a call that may run the GC.
    pub(crate) unsafe fn locations<'a>(self, count: usize) -> &'a mut [Location] {
        // SAFETY: passed on from the caller.
        unsafe { std::slice::from_raw_parts_mut((self.0 + BACKTRACE_LOCATIONS as u64) as *mut Location, count) }
    }
}

impl Context {
    /// A new `Thread::Backtrace` of its frames, all but the outermost.
    pub extern "C" fn create_backtrace(self) -> Object {
        let capacity = self.frames().count();
        let size = BACKTRACE_LOCATIONS as usize + capacity * size_of::<Location>();
        // It is young and unmarked, so it needs no write barrier.
        let backtrace = rb_data_typed_object_zalloc(get_backtrace_class(), size, backtrace_data_type());
        let data = BacktraceData(locate_typed_data(backtrace));
        // SAFETY: this is what was allocated, and nothing else is.
        let locations = unsafe { data.locations(capacity) };
        // The locations from `positioned_count` on are still waiting for the position of a caller.
        let (mut length, mut positioned_count, mut is_under_clause) = (0, 0, false);
        for frame in self.frames().take(capacity.saturating_sub(1)) {
            let mut location = Location { method: MethodEntry::NONE, iseq: frame.iseq(), pc: frame.pc() };
            if location.iseq == Iseq::NONE {
                location.pc = 0;
            } else if location.pc == 0 || std::mem::replace(&mut is_under_clause, location.iseq.is_clause()) {
                continue;
            } else if location.iseq.is_internal() {
                length = positioned_count;
            } else {
                for waiting in &mut locations[positioned_count..length] {
                    (waiting.iseq, waiting.pc) = (location.iseq, location.pc);
                }
                positioned_count = length + 1;
                location.pc *= u64::from(frame.env().flags() & frame_flag::KIND_MASK != frame_flag::DUMMY);
            }
            location.method = frame.env().chain().find_map(Env::method_entry).unwrap_or(MethodEntry::NONE);
            locations[length] = location;
            length += 1;
        }
        data.set_length(length as i32);
        backtrace
    }
}
