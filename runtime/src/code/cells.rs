//! The words that compiled code reads at every call, packed side by side.
//!
//! A request to a web application runs each of a thousand functions a few times. With these words inside the payloads
//! and units, their cache and TLB misses took a quarter of the time in compiled code.

use std::ops::Deref;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::{Mutex, PoisonError};

const CHUNK_LENGTH: usize = 512;

/// The free cells of one type. Its memory is never released, and is bounded by the most cells that were in use at once.
pub struct Pool<T: 'static>(Mutex<Vec<&'static T>>);

/// A type of cell.
pub trait Pooled: Default + Sync + 'static {
    fn get_pool() -> &'static Pool<Self>;
}

/// The words of one unit.
#[derive(Default)]
pub struct UnitCell {
    /// Compiled code counts this down, if more could be inlined.
    pub calls_until_hot: AtomicU32,
    /// Compiled code reads this after every call. It is false for invalid code, and for a loop that is to restart.
    pub can_continue: AtomicBool,
}

impl Pooled for UnitCell {
    fn get_pool() -> &'static Pool<Self> {
        static POOL: Pool<UnitCell> = Pool(Mutex::new(Vec::new()));
        &POOL
    }
}

impl Pooled for AtomicU64 {
    fn get_pool() -> &'static Pool<Self> {
        static POOL: Pool<AtomicU64> = Pool(Mutex::new(Vec::new()));
        &POOL
    }
}

/// A `T` at a fixed address. A new one holds what its last owner left.
pub struct DenseCell<T: Pooled>(&'static T);

impl<T: Pooled> DenseCell<T> {
    pub fn new() -> Self {
        let mut free = T::get_pool().0.lock().unwrap_or_else(PoisonError::into_inner);
        if free.is_empty() {
            free.extend(std::iter::repeat_with(T::default).take(CHUNK_LENGTH).collect::<Vec<_>>().leak().iter().rev());
        }
        Self(free.pop().expect("a chunk has just been added"))
    }
}

impl<T: Pooled> Deref for DenseCell<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0
    }
}

impl<T: Pooled> Drop for DenseCell<T> {
    fn drop(&mut self) {
        T::get_pool().0.lock().unwrap_or_else(PoisonError::into_inner).push(self.0);
    }
}
