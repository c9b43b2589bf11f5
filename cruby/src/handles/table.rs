//! The `st_table` of a large Hash and the `set_table` of a Set: entries in insertion order, and bins that index them.

use crate::raw::{read, slice, write};
use crate::*;
use tancho_hir::Object;

/// The header of a table that has `N` objects in each entry.
#[derive(Clone, Copy)]
pub struct Table<const N: usize>(pub u64);

/// The functions that hash and compare the keys of a table.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct HashType(pub u64);

#[repr(C)]
#[derive(Clone, Copy)]
pub struct TableEntry<const N: usize> {
    code: u64,
    /// The key, and in a Hash its value.
    pub contents: [Object; N],
}

/// The empty bin at which a search ended, if the table has bins.
#[derive(Clone, Copy)]
pub struct VacantEntry {
    code: u64,
    bin_address: Option<u64>,
}

/// The hash code of a deleted entry. A key with that code gets zero instead.
const DELETED: u64 = u64::MAX;
/// A bin holds the index of its entry plus this. Zero is an empty bin, and one a deleted bin.
const FIRST_ENTRY: usize = 2;
/// A table with no greater capacity has no bins.
const MAX_CAPACITY_WITHOUT_BINS: usize = 16;

impl<const N: usize> Table<N> {
    #[inline]
    fn entry_address(self, index: usize) -> u64 {
        self.entry_list() + (index * size_of::<TableEntry<N>>()) as u64
    }

    #[inline]
    fn capacity(self) -> usize {
        1 << self.capacity_log2()
    }

    /// The address of the bins, if they follow the entries.
    #[inline]
    pub(crate) fn trailing_bins(self) -> Option<u64> {
        (self.capacity() > MAX_CAPACITY_WITHOUT_BINS).then(|| self.entry_address(self.capacity()))
    }

    /// # Safety
    /// The result must not be used after a call that may run the GC or Ruby.
    #[inline]
    pub unsafe fn entries<'a>(self) -> &'a [TableEntry<N>] {
        // SAFETY: passed on from the caller.
        unsafe { slice(self.entry_list(), self.bound()) }
    }

    /// The index of the first live entry from `start` on.
    #[inline]
    pub fn seek(self, start: usize) -> Option<usize> {
        // SAFETY: nothing is called meanwhile.
        (start.max(self.first())..self.bound()).find(|index| unsafe { self.entries() }[*index].code != DELETED)
    }

    #[inline]
    pub fn compares_by_identity(self) -> bool {
        self.hash_type().hash_function() as usize as u64 != rb_any_hash()
    }

    /// The first entry with the hash `code`.
    ///
    /// # Safety
    /// As for [`Self::entries`].
    #[inline(always)]
    pub unsafe fn find<'a>(self, code: u64) -> Result<&'a TableEntry<N>, VacantEntry> {
        let code = if code == DELETED { 0 } else { code };
        let has_code = |entry: &&TableEntry<N>| entry.code == code;
        // SAFETY: passed on from the caller.
        let get_entries = || unsafe { self.entries() };
        let Some(bins) = self.bins() else {
            return get_entries()[self.first()..].iter().find(has_code).ok_or(VacantEntry { code, bin_address: None });
        };
        let (mask, size_log2) = ((1 << self.bin_count_log2()) - 1, self.bin_size_log2());
        let (mut bin, mut perturbation) = (code & mask, code);
        loop {
            let address = bins + (bin << size_log2);
            // SAFETY: `mask` keeps `bin` in bounds.
            let number = unsafe {
                match size_log2 {
                    0 => read::<u8>(address, 0).into(),
                    1 => read::<u16>(address, 0).into(),
                    2 => read::<u32>(address, 0) as usize,
                    _ => read::<usize>(address, 0),
                }
            };
            if number == 0 {
                return Err(VacantEntry { code, bin_address: Some(address) });
            }
            let entry = number.checked_sub(FIRST_ENTRY).and_then(|index| get_entries().get(index));
            if let Some(entry) = entry.filter(has_code) {
                return Ok(entry);
            }
            perturbation >>= 11;
            bin = (5 * bin + perturbation + 1) & mask;
        }
    }

    /// Adds the entry that a search has just missed. Returns false if the table would have to grow.
    #[inline]
    pub fn try_insert(self, VacantEntry { code, bin_address }: VacantEntry, contents: [Object; N]) -> bool {
        let index = self.bound();
        if index >= self.capacity() {
            return false;
        }
        self.set_bound(index + 1);
        self.set_count(self.count() + 1);
        let number = index + FIRST_ENTRY;
        // SAFETY: `index` is below the capacity, and the table has not changed since the search found the bin.
        unsafe {
            write(self.entry_address(index), 0, TableEntry { code, contents });
            match (bin_address, self.bin_size_log2()) {
                (None, _) => {}
                (Some(address), 0) => write(address, 0, number as u8),
                (Some(address), 1) => write(address, 0, number as u16),
                (Some(address), 2) => write(address, 0, number as u32),
                (Some(address), _) => write(address, 0, number),
            }
        }
        true
    }
}
