//! Statics that the VM lock protects.

/// A value that only the thread holding the VM lock accesses.
pub struct VmLocked<T>(T);

// SAFETY: the caller of `new` has promised that the VM lock orders all accesses.
unsafe impl<T> Sync for VmLocked<T> {}

impl<T> VmLocked<T> {
    /// # Safety
    /// `value` must only be accessed with the VM lock held, and not from two Ractors.
    pub const unsafe fn new(value: T) -> Self {
        Self(value)
    }
}

impl<T> std::ops::Deref for VmLocked<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}
