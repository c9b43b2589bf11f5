//! Strings.

use crate::raw::{object_handles, slice, write};
use crate::string_flag::*;
use crate::*;
use std::ops::Range;
use tancho_hir::Object;
use tancho_regexp::Subject;

object_handles! {
    /// A String.
    RString = T_STRING;
}

/// A part of a String that [`RString::concatenate`] makes.
pub enum Piece<'a> {
    /// Bytes outside Ruby's heap.
    Bytes(&'a [u8]),
    /// The bytes of another String.
    String(RString),
    /// The bytes of another String from one offset to another.
    Substring(RString, usize, usize),
}

impl RString {
    /// A new UTF-8 String.
    pub fn new(text: &str) -> Self {
        Self(rb_utf8_str_new(text.as_ptr(), text.len() as _).0)
    }

    /// A new String in a common encoding. `pieces` has `length` bytes in all, and is only iterated after allocating.
    #[inline(always)]
    pub fn concatenate<'a>(
        encoding: u64,
        is_ascii: bool,
        length: usize,
        pieces: impl Iterator<Item = Piece<'a>>,
    ) -> Self {
        // The slot also holds the length and a terminator.
        let word_count = 1 + (length + 1).div_ceil(8);
        let take_slot = || try_allocate(rb_cString, T_STRING | encoding << ENCODING_SHIFT, word_count);
        let slot = (word_count <= MAX_EMBEDDED_WORDS).then(take_slot).flatten();
        let string = Self(slot.unwrap_or_else(|| rb_enc_str_new(0, length as _, rb_enc_from_index(encoding as _))).0);
        string.set_flags(string.flags() & !CODE_RANGE | if is_ascii { ASCII_ONLY } else { 0 });
        string.set_len(length);
        let end = pieces.fold(0, |offset, piece| {
            // SAFETY: the bytes are copied at once, and the assertion keeps them inside the new String.
            unsafe {
                let bytes = match piece {
                    Piece::Bytes(bytes) => bytes,
                    Piece::String(source) => source.bytes(),
                    Piece::Substring(source, start, end) => &source.bytes()[start..end],
                };
                assert!(offset + bytes.len() <= length, "the pieces are longer than `length`");
                string.copy_in(offset, bytes);
                offset + bytes.len()
            }
        });
        // SAFETY: there is room for the terminator.
        unsafe { write(string.buffer() + end as u64, 0, 0_u8) };
        string
    }

    /// An empty String with room for `capacity` bytes, in the common encoding of this one, for [`Self::append_range`].
    #[inline]
    pub fn create_buffer(self, capacity: usize) -> Self {
        let buffer = Self::concatenate(self.encoding(), self.is_known_ascii(), capacity, std::iter::empty());
        buffer.set_len(0);
        buffer
    }

    /// Appends the bytes of `source` in `range`, which are whole characters in the common encoding `encoding`.
    #[inline]
    pub fn append_range(self, source: Self, range: Range<usize>, encoding: u64) {
        let keeps_code_range = self.encoding() == encoding && (source.is_known_ascii() || self.code_range() == 0);
        // SAFETY: `try_append_bytes` does not allocate.
        let bytes = unsafe { source.bytes() }.get(range.clone());
        if !bytes.is_some_and(|bytes| bytes.is_empty() || keeps_code_range && self.try_append_bytes(bytes)) {
            let (start, length) = (source.buffer() + range.start as u64, range.end.wrapping_sub(range.start));
            rb_enc_str_buf_cat(self.object(), start, length as _, rb_enc_from_index(encoding as _));
            std::hint::black_box(source);
        }
    }

    /// A new String of the bytes in `range`. This one must have a common encoding.
    #[inline]
    pub fn copy_range(self, range: Range<usize>) -> Self {
        /// The VM shares the bytes of a longer suffix.
        const MAX_COPIED_SUFFIX: usize = 256;
        if range.len() > MAX_COPIED_SUFFIX && range.end == self.len() {
            return Self(rb_str_subseq(self.object(), range.start as _, range.len() as _).0);
        }
        let pieces = std::iter::once(Piece::Substring(self, range.start, range.end));
        Self::concatenate(self.encoding(), self.is_known_ascii(), range.len(), pieces)
    }

    /// A frozen String of the same class with the same bytes, which is this one if that is frozen.
    #[inline]
    pub fn copy_unless_frozen(self) -> Object {
        if self.is_frozen() { self.object() } else { rb_str_new_frozen(self.object()) }
    }

    /// What changes when it is resized or gets another buffer.
    #[inline]
    pub fn locate_bytes(self) -> (u64, usize) {
        (self.buffer(), self.len())
    }

    /// Calls `visit`, which must not run the GC or Ruby, with the bytes from `start` on as the subject of a search
    /// with `pattern` from `offset`. Returns `None` if that is past the end.
    #[inline(always)]
    pub fn with_subject<T>(
        self,
        pattern: Pattern,
        start: usize,
        offset: usize,
        visit: impl FnOnce(&Subject) -> T,
    ) -> Option<T> {
        // SAFETY: passed on from the caller.
        let bytes = unsafe { self.bytes() };
        if offset > bytes.len() {
            None
        } else {
            Some(visit(&Subject::new(&bytes[start..], offset - start, pattern.get_timeout_ns())))
        }
    }

    /// Whether it has the byte `byte`.
    #[inline]
    pub fn contains(self, byte: u8) -> bool {
        // SAFETY: the slice ends with this expression.
        unsafe { self.bytes() }.contains(&byte)
    }

    #[inline]
    pub(crate) fn is_embedded(self) -> bool {
        self.flags() & LAYOUT.string_on_heap == 0
    }

    #[inline]
    fn buffer(self) -> u64 {
        if self.is_embedded() { self.0 + LAYOUT.string_bytes as u64 } else { self.heap_buffer() }
    }

    /// # Safety
    /// The result must not be used after a call that may run the GC or Ruby.
    #[inline]
    pub(crate) unsafe fn bytes<'a>(self) -> &'a [u8] {
        // SAFETY: passed on from the caller.
        unsafe { slice(self.buffer(), self.len()) }
    }

    /// # Safety
    /// The String must own a buffer with room for `bytes` at `offset`.
    #[inline]
    unsafe fn copy_in(self, offset: usize, bytes: &[u8]) {
        // SAFETY: passed on from the caller.
        unsafe { (self.buffer() as *mut u8).add(offset).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
    }

    /// Whether it has a buffer of its own, which changing it need not copy.
    #[inline]
    pub fn owns_bytes(self) -> bool {
        self.is_embedded() || self.flags() & BORROWS_BYTES == 0
    }

    /// Whether it has no bytes.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The byte at `offset`.
    #[inline]
    pub fn get_byte(self, offset: usize) -> Option<u8> {
        // SAFETY: the slice ends with this expression.
        unsafe { self.bytes() }.get(offset).copied()
    }

    /// Copies the bytes into a collection.
    #[inline]
    pub fn copy_bytes<T: for<'a> From<&'a [u8]>>(self) -> T {
        // SAFETY: `T` cannot borrow from the slice.
        T::from(unsafe { self.bytes() })
    }

    /// A copy of the bytes.
    #[inline]
    pub fn to_vec(self) -> Vec<u8> {
        self.copy_bytes()
    }

    /// The index of its encoding, if that fits in the flags.
    #[inline]
    pub fn encoding(self) -> u64 {
        (self.flags() & ENCODING) >> ENCODING_SHIFT
    }

    /// Whether it is binary, UTF-8 or US-ASCII, which all agree on ASCII.
    #[inline]
    pub fn has_common_encoding(self) -> bool {
        self.encoding() < encoding::FIRST_UNCOMMON
    }

    /// Whether it and `other` have the same common encoding.
    #[inline]
    pub fn has_encoding_of(self, other: Self) -> bool {
        self.encoding() == other.encoding() && self.has_common_encoding()
    }

    /// Zero until the bytes have been scanned.
    #[inline]
    pub(crate) fn code_range(self) -> u64 {
        self.flags() & CODE_RANGE
    }

    /// Whether an earlier scan found only ASCII.
    #[inline]
    pub fn is_known_ascii(self) -> bool {
        self.code_range() == ASCII_ONLY
    }

    #[inline]
    fn scan_code_range(self) -> u64 {
        if self.code_range() == 0 { rb_enc_str_coderange(self.object()) as u64 } else { self.code_range() }
    }

    /// `String#ascii_only?`
    #[inline]
    pub fn is_ascii(self) -> bool {
        self.scan_code_range() == ASCII_ONLY
    }

    /// `String#valid_encoding?`
    #[inline]
    pub fn is_valid(self) -> bool {
        self.scan_code_range() != BROKEN
    }

    /// Whether changing it would neither raise nor warn.
    #[inline]
    pub fn is_writable(self) -> bool {
        self.flags() & NOT_WRITABLE == 0
    }

    /// `String#==`
    #[inline]
    pub fn equals(self, other: Self) -> bool {
        // SAFETY: the slices are last used before `rb_str_hash_cmp`.
        let (left, right) = unsafe { (self.bytes(), other.bytes()) };
        // Most Strings of one length that differ do so at an end, which saves the call of `memcmp`.
        let has_same_ends = left.len() == right.len() && left.first() == right.first() && left.last() == right.last();
        let has_same_bytes = has_same_ends && (left.len() <= 2 || self == other || left == right);
        has_same_bytes
            && (self.is_empty() || self.has_encoding_of(other) || rb_str_hash_cmp(self.object(), other.object()) == 0)
    }

    /// Appends an ASCII `byte` to a writable String. Returns false if that would need a new buffer or a scan.
    #[inline]
    pub fn try_push_ascii(self, byte: u8) -> bool {
        self.try_append_bytes(&[byte])
    }

    /// Appends `suffix` to a writable String. Returns false if that would need a new buffer or a scan.
    #[inline]
    pub fn try_append(self, suffix: Self) -> bool {
        let keeps_code_range = suffix.is_known_ascii()
            || suffix.code_range() == VALID && !self.is_known_ascii() && suffix.encoding() == self.encoding();
        // SAFETY: `try_append_bytes` does not allocate.
        keeps_code_range && self.try_append_bytes(unsafe { suffix.bytes() })
    }

    #[inline]
    fn try_append_bytes(self, suffix: &[u8]) -> bool {
        let (offset, length) = (self.len(), self.len() + suffix.len());
        let fits_slot = |slot_size: usize| length < slot_size - LAYOUT.string_bytes as usize;
        let fits = match self.is_embedded() {
            true => fits_slot(LAYOUT.smallest_slot as usize) || fits_slot(get_slot_size(self.object())),
            false => self.flags() & BORROWS_BYTES == 0 && length <= self.heap_capacity(),
        };
        // The suffix may complete a broken character.
        if !fits || self.code_range() == BROKEN {
            return false;
        }
        let buffer = self.buffer();
        // SAFETY: the String owns a buffer with room for `length` bytes and a terminator.
        unsafe {
            match *suffix {
                [byte] => write(buffer + offset as u64, 0, byte),
                _ => self.copy_in(offset, suffix),
            }
            write(buffer + length as u64, 0, 0_u8);
        }
        self.set_len(length);
        true
    }

    /// Stores `byte` in a writable String. Returns false if `offset` is out of bounds, the buffer is shared, or the
    /// code range would change.
    #[inline]
    pub fn try_set_byte(self, offset: usize, byte: u8) -> bool {
        let keeps_code_range = self.code_range() == 0 || self.is_known_ascii() && byte.is_ascii();
        let can_store = self.owns_bytes() && offset < self.len() && keeps_code_range;
        if can_store {
            // SAFETY: `offset` is inside a buffer that the String owns.
            unsafe { write(self.buffer() + offset as u64, 0, byte) };
        }
        can_store
    }

    /// A new String of the byte at `offset`, if that is an ASCII character and can be allocated inline.
    #[inline]
    pub fn try_copy_ascii_character(self, offset: usize) -> Option<Object> {
        let byte = self.get_byte(offset).filter(|byte| byte.is_ascii() && self.has_common_encoding())?;
        let flags = T_STRING | ASCII_ONLY | self.encoding() << ENCODING_SHIFT;
        let character = Self(try_allocate(rb_cString, flags, 2)?.0);
        character.set_len(1);
        // SAFETY: the smallest slot has room for a word of bytes.
        unsafe { write(character.0, LAYOUT.string_bytes, u64::from(byte)) };
        Some(character.object())
    }

    /// A new String of the character that starts at `offset`.
    #[inline]
    pub fn copy_character(self, offset: usize) -> Object {
        self.try_copy_ascii_character(offset).unwrap_or_else(|| {
            rb_str_subseq(self.object(), offset as _, (self.find_character_end(offset) - offset) as _)
        })
    }

    /// The offset after the character that starts at `offset`.
    #[inline]
    pub fn find_character_end(self, offset: usize) -> usize {
        if self.get_byte(offset).expect("the offset is in bounds").is_ascii() && self.has_common_encoding() {
            return offset + 1;
        }
        self.find_character_end_in(offset, rb_enc_get_index(self.object()) as u64)
    }

    /// The same, if it were in the encoding with the index `encoding`.
    pub fn find_character_end_in(self, offset: usize, encoding: u64) -> usize {
        let encoding = rb_enc_from_index(encoding as _);
        // SAFETY: `rb_enc_mbclen` does not allocate.
        let rest = unsafe { &self.bytes()[offset..] }.as_ptr_range();
        offset + rb_enc_mbclen(rest.start, rest.end, encoding) as usize
    }
}
