//! Regexps, and the patterns that Onigmo compiles them to.

use crate::raw::{handles, object_handles, read, slice};
use crate::*;
use std::num::NonZeroU64;
use tancho_regexp::{Encoding, Hints, Source, Unicode, Unsupported};

object_handles! {
    /// A Regexp.
    RRegexp = T_REGEXP;
}

handles! {
    /// A compiled Regexp: the `re_pattern_buffer` of the public `onigmo.h`.
    Pattern;
    /// An encoding, with Onigmo's functions for it.
    OnigEncoding;
}

/// Onigmo's functions for UTF-8. They only read constant tables.
pub const UNICODE: Unicode = Unicode {
    is_word: |character| {
        let utf8 = OnigEncoding(rb_utf8_encoding());
        utf8.has_character_type()(character.into(), onigmo::WORD_CHARACTER, utf8) != 0
    },
    fold_case: |character, folded| {
        let (utf8, mut buffer) = (OnigEncoding(rb_utf8_encoding()), [0; 4]);
        let mut text = character.encode_utf8(&mut buffer).as_bytes().as_ptr_range();
        utf8.fold_case()(onigmo::DEFAULT_CASE_FOLDING, &mut text.start, text.end, folded, utf8) as usize
    },
};

impl RRegexp {
    /// Compiles `source` with no options.
    pub(crate) fn new(source: &str) -> Self {
        Self(rb_reg_new(source.as_ptr().cast(), source.len() as _, 0).0)
    }

    /// Returns `None` until the Regexp has been initialized.
    #[inline]
    pub fn source(self) -> Option<RString> {
        self.source_or_false().is_heap().then(|| RString(self.source_or_false().0))
    }

    /// The pattern that CRuby would match `subject` with, if it has that already and would neither raise nor warn.
    #[inline]
    pub fn find_pattern_for(self, subject: RString) -> Option<Pattern> {
        let accepts_subject = |pattern: &Pattern| {
            let expected = pattern.encoding_index();
            expected == subject.encoding() || expected == encoding::US_ASCII && subject.is_known_ascii()
        };
        self.patterns().find(|pattern| subject.has_common_encoding() && subject.is_valid() && accepts_subject(pattern))
    }
}

impl Pattern {
    #[inline]
    pub(crate) fn encoding_index(self) -> u64 {
        u64::from(self.encoding().flagged_index() & 0xff_ffff)
    }

    /// The address of its bytecode, which no other pattern has until this one is freed.
    #[inline]
    pub fn get_identity(self) -> u64 {
        self.bytecode()
    }

    /// The number of groups, with group 0.
    #[inline]
    pub fn group_count(self) -> usize {
        self.own_group_count() as usize + 1
    }

    /// The timeout of its Regexp, or else `Regexp.timeout`.
    #[inline]
    pub(crate) fn get_timeout_ns(self) -> Option<NonZeroU64> {
        self.own_timeout_ns().or_else(get_default_regexp_timeout_ns)
    }

    /// Whether any of its groups has a name.
    #[inline]
    pub fn has_names(self) -> bool {
        self.name_table() != 0
    }

    fn get_subject_encoding(self) -> Result<Encoding, Unsupported> {
        if self.options() & onigmo::UNUSUAL_OPTIONS != 0 || self.case_folding() != onigmo::DEFAULT_CASE_FOLDING {
            return Err(Unsupported::Options);
        }
        match self.encoding_index() {
            encoding::UTF_8 => Ok(Encoding::Utf8),
            ..encoding::FIRST_UNCOMMON => Ok(Encoding::SingleByte),
            _ => Err(Unsupported::Encoding),
        }
    }

    /// Calls `visit`, which must not run the GC or Ruby, with all that determines its matches.
    pub fn with_source<T>(self, visit: impl FnOnce(&Source) -> T) -> T {
        let has_exact_text = onigmo::EXACT_TEXT.contains(&self.optimization());
        let exact_length = if has_exact_text { self.exact_text_end() - self.exact_text() } else { 0 };
        let map_length = if self.optimization() == onigmo::BYTE_MAP { 256 } else { 0 };
        let required_distance = (self.optimization() != 0).then(|| (self.min_distance(), self.max_distance()));
        // SAFETY: each array has that length, and lives as long as the pattern.
        visit(&unsafe {
            Source {
                bytecode: slice(self.bytecode(), self.bytecode_length() as usize).into(),
                repeat_ranges: slice(self.repeat_ranges(), self.repeat_count() as usize).into(),
                group_count: self.own_group_count() as usize,
                encoding: self.get_subject_encoding(),
                required_text: slice(self.exact_text(), exact_length as usize).into(),
                required_bytes: slice(self.0 + PATTERN_BYTE_MAP, map_length).into(),
                hints: Hints {
                    anchors: self.anchors(),
                    min_length: self.min_length(),
                    max_length: self.max_length(),
                    required_distance,
                },
            }
        })
    }

    /// Frees all that it owns, after calling `on_free` for it and for each pattern that is linked to it.
    pub fn free_contents(self, on_free: fn(Self)) {
        if self.0 != 0 {
            on_free(self);
            // SAFETY: each of these fields is null or points to memory from `malloc`.
            PATTERN_ALLOCATIONS.iter().for_each(|offset| ruby_mimfree(unsafe { read(self.0, *offset) }));
            self.next_pattern().free(on_free);
            onig_names_free(self);
        }
    }

    /// The same, and frees the pattern itself.
    pub fn free(self, on_free: fn(Self)) {
        self.free_contents(on_free);
        ruby_mimfree(self.0);
    }
}

impl Context {
    /// The Regexp of `pattern`, if that is an operand of the current call or instruction.
    pub fn find_regexp(self, pattern: Pattern) -> Option<RRegexp> {
        const MAX_DEPTH: u64 = 12;
        let depth = ((self.frame().sp() - self.stack_start()) / 8).min(MAX_DEPTH);
        let mut regexps = (0..depth as usize).filter_map(|depth| RRegexp::of(self.frame().peek(depth)));
        regexps.find(|regexp| regexp.patterns().any(|own| own == pattern))
    }
}
