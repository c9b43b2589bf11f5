//! Matches positional arguments to the parameters of an iseq, at run time.

use crate::param_flag::*;
use crate::raw::{read, write};
use crate::*;
use tancho_hir::Object;

/// The VM tracks omitted keywords in the bits of a fixnum up to this many.
const MAX_KEYWORDS: u32 = 31;

/// The parameters that need more than a copy of an argument or nil.
const CONSTRUCTED: u32 = REST | KEYWORDS | KEYWORD_REST;

/// How an iseq takes some number of arguments.
#[derive(Clone, Copy)]
pub(crate) struct Arity {
    /// The number of required and optional parameters that get an argument.
    pub given_count: usize,
    /// The address of its first instruction to run.
    pub pc: u64,
}

/// The new objects for `*rest` and `**rest`, or nil where there is no such parameter.
#[derive(Clone, Copy)]
pub(crate) struct RestObjects([Object; 2]);

impl IseqBody {
    /// Whether a block of this iseq destructures a single Array.
    #[inline]
    pub fn spreads_array(self) -> bool {
        !self.has_param(LONE) && (self.has_param(LEAD) || self.has_param(OPTIONAL) && self.optional_count() > 1)
    }

    /// Whether some parameter needs [`Self::construct_parameters`].
    #[inline]
    pub(crate) fn has_constructed_parameters(self) -> bool {
        self.has_param(CONSTRUCTED)
    }

    /// Returns `None` if the call would raise or needs the VM. A block that `is_lenient` takes any number of arguments.
    #[inline(always)]
    pub(crate) fn match_arity(self, argc: usize, is_lenient: bool) -> Option<Arity> {
        // For an anonymous parameter, the VM allocates nothing.
        if self.size() == 0 || self.has_param(POST | FORWARDS_ALL | ANONYMOUS_REST | ANONYMOUS_KEYWORD_REST) {
            return None;
        }
        if self.has_param(KEYWORDS | KEYWORD_REST) && (is_lenient || !self.has_only_optional_keywords()) {
            return None;
        }
        let lead_count = self.lead_count() as usize;
        let optional_count = if self.has_param(OPTIONAL) { self.optional_count() as usize } else { 0 };
        let given_count = argc.min(lead_count + optional_count);
        if !is_lenient && (argc < lead_count || argc > given_count && !self.has_param(REST)) {
            return None;
        }
        let start = match optional_count {
            0 => 0,
            // SAFETY: the table has one more entry than there are optional parameters.
            _ => unsafe { read::<u64>(self.optional_table(), 8 * given_count.saturating_sub(lead_count) as i32) },
        };
        Some(Arity { given_count, pc: self.code() + 8 * start })
    }

    fn has_only_optional_keywords(self) -> bool {
        let keywords = self.keywords();
        keywords.required_count == 0 && keywords.count <= MAX_KEYWORDS
    }

    /// Allocates for the `arguments` after the first `given_count`. They must be where the GC does not move them.
    pub(crate) fn allocate_rest(self, arguments: Values, given_count: usize) -> RestObjects {
        let rest = self.has_param(REST).then(|| {
            arguments.iter().skip(given_count).fold(RArray::with_capacity(arguments.len() - given_count), RArray::push)
        });
        let keyword_rest = self.has_param(KEYWORD_REST).then(|| rb_hash_new_capa(0));
        RestObjects([rest.map_or(Object::NIL, RArray::object), keyword_rest.unwrap_or(Object::NIL)])
    }

    /// Stores the rest parameters and the defaults of the keywords.
    ///
    /// # Safety
    /// `locals` must be the address of the first local of a new frame of this iseq, and all of those must be nil.
    pub(crate) unsafe fn construct_parameters(self, locals: u64, RestObjects([rest, keyword_rest]): RestObjects) {
        // SAFETY: passed on from the caller.
        let store = |index: u32, value: Object| unsafe { write(locals, 8 * index as i32, value) };
        let rest_index = self.lead_count() + if self.has_param(OPTIONAL) { self.optional_count() } else { 0 };
        if self.has_param(REST) {
            store(rest_index, rest);
        }
        if let Some(index) = self.keyword_rest_index() {
            store(index, keyword_rest);
        }
        if self.has_param(KEYWORDS) {
            let (keywords, first_index) = (self.keywords(), rest_index + u32::from(self.has_param(REST)));
            let mut omitted = 0;
            for index in 0..keywords.count {
                // SAFETY: each keyword is optional, and so has a default.
                match unsafe { read(keywords.defaults, 8 * index as i32) } {
                    Object::UNDEF => omitted |= 1 << index,
                    default => store(first_index + index, default),
                }
            }
            store(first_index + keywords.count, Object::fixnum(omitted));
        }
    }
}
