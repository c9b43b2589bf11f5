//! Lists of objects on the VM stack or the native stack, which the GC never moves.

use crate::raw::read;
use std::marker::PhantomData;
use tancho_hir::Object;

/// The `argv` parameter of a C function.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Argv(pub(crate) u64);

impl Argv {
    /// The arguments, given the `argc` that was passed with them.
    #[inline]
    pub fn with_argc<'a>(self, argc: i32) -> Values<'a> {
        Values::new(self.0, argc as usize)
    }
}

/// Consecutive objects. It is no slice, since the VM may write to them meanwhile.
#[derive(Clone, Copy)]
pub struct Values<'a> {
    address: u64,
    length: usize,
    lifetime: PhantomData<&'a [Object]>,
}

impl<'a> Values<'a> {
    #[inline]
    pub(crate) fn new(address: u64, length: usize) -> Self {
        Self { address, length, lifetime: PhantomData }
    }

    /// A view of `objects`.
    #[inline]
    pub fn of(objects: &'a [Object]) -> Self {
        Self::new(objects.as_ptr() as u64, objects.len())
    }

    /// The number of objects.
    #[inline]
    pub fn len(self) -> usize {
        self.length
    }

    /// Whether there are no objects.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.length == 0
    }

    /// The pointer to pass to a C function.
    #[inline]
    pub fn argv(self) -> Argv {
        Argv(self.address)
    }

    /// The object at `index`.
    #[inline]
    pub fn get(self, index: usize) -> Option<Object> {
        // SAFETY: `index` is in bounds.
        (index < self.length).then(|| unsafe { read(self.address + 8 * index as u64, 0) })
    }

    /// The first object and the others.
    #[inline]
    pub fn split_first(self) -> Option<(Object, Self)> {
        Some((self.get(0)?, Self::new(self.address + 8, self.length - 1)))
    }

    /// The last object and the others.
    #[inline]
    pub fn split_last(self) -> Option<(Object, Self)> {
        Some((self.get(self.length.checked_sub(1)?)?, self.take(self.length - 1)))
    }

    /// The first `count` objects, or all if there are fewer.
    #[inline]
    pub fn take(self, count: usize) -> Self {
        Self::new(self.address, self.length.min(count))
    }

    /// The objects in order.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Object> {
        (0..).map_while(move |index| self.get(index))
    }
}
