//! Rust aborts when an allocation fails, whereas a Ruby program can rescue NoMemoryError and go on.
//!
//! So Tancho holds a reserve of untouched address space. Ruby's thread unmaps some of it when `malloc` fails, and
//! nothing is profiled or compiled until the reserve is whole again. The compiler thread just waits for memory.
#![expect(unsafe_code, reason = "it implements `GlobalAlloc`, and maps memory that it never accesses")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ops::{DerefMut, Range};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use tancho_cruby::ruby_native_thread_p;

/// Several times what building one function can take.
const RESERVE_BYTES: usize = 32 << 20;
/// `malloc` asks the system for at least this much at a time.
const RELEASE_BYTES: usize = 1 << 20;
const RETRY_INTERVAL: Duration = Duration::from_millis(100);

static RESERVE: Mutex<Range<usize>> = Mutex::new(0..0);
static IS_MEMORY_LOW: AtomicBool = AtomicBool::new(false);

#[global_allocator]
static ALLOCATOR: RetryingAllocator = RetryingAllocator;

struct RetryingAllocator;

// SAFETY: each method passes its arguments on to the system's allocator, whose failures change nothing.
unsafe impl GlobalAlloc for RetryingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: passed on from the caller.
        allocate_with_retry(|| unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: passed on from the caller.
        allocate_with_retry(|| unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: passed on from the caller.
        allocate_with_retry(|| unsafe { System.realloc(pointer, layout, new_size) })
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: passed on from the caller.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[inline]
fn allocate_with_retry(allocate: impl Fn() -> *mut u8) -> *mut u8 {
    loop {
        let pointer = allocate();
        if !pointer.is_null() || !recover_memory() {
            return pointer;
        }
    }
}

/// Returns whether another attempt may succeed.
#[cold]
fn recover_memory() -> bool {
    if ruby_native_thread_p() == 0 {
        std::thread::sleep(RETRY_INTERVAL);
        return true;
    }
    IS_MEMORY_LOW.store(true, Ordering::Relaxed);
    let mut reserve = lock_reserve();
    if reserve.is_empty() {
        return false;
    }
    reserve.end -= RELEASE_BYTES;
    unmap(reserve.end..reserve.end + RELEASE_BYTES);
    true
}

fn lock_reserve() -> MutexGuard<'static, Range<usize>> {
    RESERVE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn unmap(range: Range<usize>) {
    // SAFETY: the range was part of the reserve, to which nothing points.
    unsafe { libc::munmap(range.start as *mut _, range.len()) };
}

/// Replaces the reserve with a whole one. Success also shows that there is memory for a compile.
pub fn renew_reserve() -> std::io::Result<()> {
    // Only a writable mapping counts against every kind of limit.
    let (protection, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: a new anonymous mapping overlaps nothing.
    let start = unsafe { libc::mmap(std::ptr::null_mut(), RESERVE_BYTES, protection, flags, -1, 0) };
    if start == libc::MAP_FAILED {
        return Err(std::io::Error::last_os_error());
    }
    let previous = std::mem::replace(lock_reserve().deref_mut(), start as usize..start as usize + RESERVE_BYTES);
    unmap(previous);
    IS_MEMORY_LOW.store(false, Ordering::Relaxed);
    Ok(())
}

/// Whether some of the reserve has been used, and cannot be renewed yet.
#[inline]
pub fn is_memory_low() -> bool {
    IS_MEMORY_LOW.load(Ordering::Relaxed) && renew_reserve().is_err()
}
