//! Executable memory: one private mapping in which functions lie side by side. Only Ruby's thread writes to it.

use crate::code::machine_code::MachineCode;
use region::Protection;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::rc::Rc;
use target_lexicon::{Architecture, HOST};

/// Functions start at multiples of this, which suits instruction fetch and Cranelift's constants.
const ALIGNMENT: usize = 32;
/// Small enough to leave the libraries that were loaded before the mapping within reach of direct calls.
pub const MAX_ARENA_BYTES: usize = 1 << 30;
/// How far a direct call can go.
const REACH: usize = if matches!(HOST.architecture, Architecture::X86_64) { i32::MAX as usize } else { 0 };

pub struct Arena {
    addresses: Range<usize>,
    /// The free ranges, from start to end.
    free: RefCell<BTreeMap<usize, usize>>,
    used_bytes: Cell<usize>,
}

impl Arena {
    /// Reserves `size` bytes of address space for the rest of the process.
    pub fn reserve(size: usize) -> io::Result<Rc<Self>> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new anonymous mapping overlaps nothing.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), size, libc::PROT_NONE, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let addresses = start as usize..start as usize + size;
        crate::code::unwind::register(&addresses);
        let free = RefCell::new([(addresses.start, addresses.end)].into());
        Ok(Rc::new(Self { addresses, free, used_bytes: Cell::new(0) }))
    }

    pub fn used_bytes(&self) -> usize {
        self.used_bytes.get()
    }

    pub fn contains(&self, address: u64) -> bool {
        self.addresses.contains(&(address as usize))
    }

    /// The addresses that a direct call reaches from anywhere in it.
    pub fn within_reach(&self) -> Range<u64> {
        self.addresses.end.saturating_sub(REACH) as u64..(self.addresses.start + REACH) as u64
    }

    /// Copies `machine_code` to a free range and makes it executable.
    pub fn install(self: &Rc<Self>, machine_code: MachineCode) -> io::Result<Code> {
        let code = Code { range: self.allocate(machine_code.size())?, arena: self.clone() };
        // SAFETY: the range has just been allocated, so nothing runs in it.
        unsafe { write_code(code.range.start, &machine_code.link(code.address())) }?;
        Ok(code)
    }

    fn allocate(&self, size: usize) -> io::Result<Range<usize>> {
        let (size, mut free) = (size.next_multiple_of(ALIGNMENT), self.free.borrow_mut());
        let (&start, &end) =
            free.iter().find(|(start, end)| *end - *start >= size).ok_or(io::ErrorKind::OutOfMemory)?;
        free.remove(&start);
        if start + size < end {
            free.insert(start + size, end);
        }
        self.used_bytes.update(|used| used + size);
        Ok(start..start + size)
    }

    fn release(&self, range: Range<usize>) {
        self.used_bytes.update(|used| used - range.len());
        let mut free = self.free.borrow_mut();
        let end = free.remove(&range.end).unwrap_or(range.end);
        let before = free.range(..range.start).next_back().filter(|(_, end)| **end == range.start);
        let start = before.map_or(range.start, |(start, _)| *start);
        free.insert(start, end);
    }
}

/// A function's memory, which is reused once this is dropped.
pub struct Code {
    range: Range<usize>,
    arena: Rc<Arena>,
}

impl Code {
    pub fn address(&self) -> u64 {
        self.range.start as u64
    }

    pub fn size(&self) -> usize {
        self.range.len()
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        self.arena.release(self.range.clone());
    }
}

/// Overwrites the instructions at `address` with `bytes`. If it fails, it has written nothing.
///
/// # Safety
/// The range must be mapped, and no thread may run instructions in it or call this function meanwhile.
pub unsafe fn write_code(address: usize, bytes: &[u8]) -> io::Result<()> {
    unsafe extern "C" {
        fn __clear_cache(start: usize, end: usize);
    }
    // SAFETY: passed on from the caller. The other instructions on the same pages stay executable throughout.
    unsafe {
        let protect = |protection| region::protect(address as *const u8, bytes.len(), protection);
        protect(Protection::READ_WRITE_EXECUTE).map_err(io::Error::other)?;
        (address as *mut u8).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        // If this fails, the pages stay writable, and the code is as valid.
        _ = protect(Protection::READ_EXECUTE);
        if matches!(HOST.architecture, Architecture::Aarch64(_)) {
            __clear_cache(address, address + bytes.len());
            // A child of `fork` has to register again.
            libc::syscall(libc::SYS_membarrier, libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE, 0);
            libc::syscall(libc::SYS_membarrier, libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0);
        }
    }
    Ok(())
}
