//! Iseqs: the bytecode of methods, blocks and scripts, with their parameters and catch tables.

use crate::raw::{handles, imemo_conversions, read, slice, write};
use crate::*;
use std::marker::PhantomData;
use tancho_hir::Object;
use tancho_hir::bytecode::{Keyword, KeywordDefault, Pc};

handles! {
    /// An instruction sequence, or [`Iseq::NONE`].
    Iseq: Iseq;
    /// Its constant body.
    IseqBody;
}

/// The keyword parameters of an iseq, with the addresses of their names and of the defaults of the optional ones.
#[derive(Default)]
pub(crate) struct Keywords {
    pub count: u32,
    pub required_count: u32,
    pub rest_index: u32,
    pub names: u64,
    pub defaults: u64,
}

/// What the interpreter calls for a frame that has caught an exception. It returns undef to have it interpreted.
pub type ExceptionEntry = extern "C" fn(Context, ControlFrame) -> Object;

imemo_conversions!(Iseq = imemo::ISEQ);

impl Iseq {
    /// Whether it is part of CRuby, or a self-hosted builtin.
    #[inline]
    pub fn is_internal(self) -> bool {
        // SAFETY: nothing of the VM's is called meanwhile.
        unsafe { RString::cast(rb_iseq_path(self)).bytes() }.starts_with(b"<internal:")
    }

    /// Whether it is a `rescue` or `ensure` clause.
    #[inline]
    pub fn is_clause(self) -> bool {
        matches!(self.body().kind(), iseq_type::RESCUE | iseq_type::ENSURE)
    }

    /// Whether it is one builtin function, which neither raises nor runs Ruby.
    pub fn is_leaf_builtin(self) -> bool {
        rb_jit_iseq_builtin_attrs(self) & BUILTIN_LEAF != 0
    }

    /// This iseq and those that it is written in, innermost first.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |iseq| iseq.parent().present().filter(|_| iseq.local_iseq() != *iseq))
    }
}

/// Access to the word of each iseq in which a JIT keeps its data, as a `Box<P>`.
pub struct PayloadSlot<P>(PhantomData<fn(P) -> P>);

impl<P> Clone for PayloadSlot<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for PayloadSlot<P> {}

impl<P> PayloadSlot<P> {
    /// # Safety
    /// A process must use only one `P`, and no reference to a payload may be used after [`Self::take`].
    pub const unsafe fn new() -> Self {
        Self(PhantomData)
    }

    /// The payload of `iseq`.
    #[inline]
    pub fn get(self, iseq: Iseq) -> Option<&'static P> {
        // SAFETY: only `insert` sets the word.
        unsafe { (iseq.payload_address() as *const P).as_ref() }
    }

    /// Gives `iseq` its `payload`.
    pub fn insert(self, iseq: Iseq, payload: P) -> &'static P {
        let payload: &P = Box::leak(Box::new(payload));
        iseq.set_payload_address(std::ptr::from_ref(payload) as u64);
        payload
    }

    /// Removes the payload of an `iseq` that is being freed.
    pub fn take(self, iseq: Iseq) -> Option<Box<P>> {
        if !iseq.has_body() || iseq.payload_address() == 0 {
            return None;
        }
        // SAFETY: `insert` boxed the payload for this iseq alone.
        let payload = unsafe { Box::from_raw(iseq.payload_address() as *mut P) };
        iseq.set_payload_address(0);
        Some(payload)
    }

    /// Has the interpreter pass the payload of `iseq` to the entry hook for each new frame.
    pub fn enable_entry(self, iseq: Iseq) {
        iseq.body().set_jit_entry(iseq.payload_address());
    }
}

impl IseqBody {
    /// Whether it has any of the [`param_flag`]s in `flags`.
    #[inline]
    pub fn has_param(self, flags: u32) -> bool {
        self.param_flags() & flags != 0
    }

    /// The pc at which it starts, for each number of optional arguments.
    pub fn list_optional_starts(self) -> Vec<Pc> {
        let count = if self.has_param(param_flag::OPTIONAL) { self.optional_count() as usize + 1 } else { 0 };
        // SAFETY: the table has one more entry than there are optional parameters.
        unsafe { slice::<u64>(self.optional_table(), count) }.iter().map(|pc| *pc as Pc).collect()
    }

    /// Its keyword parameters.
    pub fn list_keywords(self) -> Vec<Keyword> {
        let keywords = if self.has_param(param_flag::KEYWORDS) { self.keywords() } else { Keywords::default() };
        // SAFETY: each keyword has a name, and each after the required ones has a default.
        let read_keyword = |index: u32| unsafe {
            let optional_index = index.checked_sub(keywords.required_count);
            let default = match optional_index.map(|index| read(keywords.defaults, 8 * index as i32)) {
                None => KeywordDefault::Required,
                Some(Object::UNDEF) => KeywordDefault::Computed,
                Some(constant) => KeywordDefault::Constant(constant),
            };
            Keyword { name: rb_id2sym(read(keywords.names, 8 * index as i32)), default }
        };
        (0..keywords.count).map(read_keyword).collect()
    }

    /// The index of its `**rest` parameter.
    pub fn keyword_rest_index(self) -> Option<u32> {
        self.has_param(param_flag::KEYWORD_REST).then(|| self.keywords().rest_index)
    }

    /// Whether it has a catch table, as it does if it has a literal block or a clause.
    #[inline]
    pub fn has_catch_table(self) -> bool {
        self.catch_table() != 0
    }

    /// The entries of its catch table.
    pub fn catch_entries(self) -> impl Iterator<Item = CatchEntry> {
        let table = self.catch_table();
        // SAFETY: a table is a `CatchTable` with as many entries as its count says.
        unsafe {
            let count: usize = if table == 0 { 0 } else { read::<u32>(table, 0) as usize };
            (0..count)
                .map(move |index| read(table, (size_of::<CatchTable<0>>() + index * size_of::<CatchEntry>()) as i32))
        }
    }

    /// Gives it a catch table of one `entry`, which the VM frees with it.
    pub fn set_catch_entry(self, entry: CatchEntry) {
        let table = ruby_xmalloc(size_of::<CatchTable<1>>());
        // SAFETY: the memory has just been allocated with this size.
        unsafe { write(table, 0, CatchTable { count: 1, entries: [entry] }) };
        self.set_catch_table(table);
    }
}
