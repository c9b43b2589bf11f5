//! StringScanner. It is a gem that can be upgraded, so its layout is checked at each compile instead of at start-up.

use crate::raw::{object_handles, read};
use crate::*;
use tancho_hir::{Id, Object};

object_handles! {
    /// A StringScanner. Its type number is that of any wrapped C structure, so the caller must know its class.
    Scanner = T_DATA;
}

#[derive(Clone, Copy)]
pub(crate) struct ScannerState(pub u64);

const MATCHED: u64 = 1;

/// Whether `prefix` can be compared with `text` byte by byte.
#[inline]
fn is_compatible(text: RString, prefix: RString) -> bool {
    text.has_encoding_of(prefix) || text.has_common_encoding() && prefix.is_known_ascii()
}

impl Scanner {
    #[inline]
    fn state(self) -> ScannerState {
        ScannerState(locate_typed_data(self.object()))
    }

    /// The String that it scans.
    #[inline]
    pub fn text(self) -> Option<RString> {
        RString::of(self.state().text())
    }

    /// The offset of the scan pointer.
    #[inline]
    pub fn offset(self) -> usize {
        self.state().offset()
    }

    /// The offset at which a pattern sees the text start, and from which the offsets of groups count.
    #[inline]
    pub fn get_origin(self) -> usize {
        if self.state().has_fixed_anchor() { 0 } else { self.offset() }
    }

    /// The groups of the last match.
    #[inline]
    pub fn groups(self) -> Region {
        Region(self.state().0 + SCANNER_GROUPS)
    }

    /// Whether the text at the scan pointer starts with `prefix`, if comparing them can neither raise nor warn.
    #[inline]
    pub fn starts_with(self, prefix: RString) -> Option<bool> {
        let text = self.text().filter(|text| is_compatible(*text, prefix))?;
        // SAFETY: nothing of the VM's is called meanwhile.
        let (rest, prefix) = unsafe { (text.bytes().get(self.offset()..)?, prefix.bytes()) };
        Some(rest.first() == Some(prefix.first()?) && rest.starts_with(prefix))
    }

    /// Whether a String that matches next has one group. Some versions let it keep those of the last Regexp.
    #[inline]
    pub fn has_one_group(self) -> bool {
        self.groups().group_count() == 1
    }

    #[inline]
    fn record_attempt(self, pattern: Object, has_matched: bool) {
        let state = self.state();
        state.set_status(state.status() & !MATCHED | if has_matched { MATCHED } else { 0 });
        let regexp = if pattern.heap_type() == T_REGEXP { pattern } else { Object::NIL };
        state.set_regexp(regexp);
        write_barrier(self.object(), regexp);
    }

    /// Changes the state as a failed match of `pattern` does.
    #[inline]
    pub fn record_miss(self, pattern: Object) {
        self.record_attempt(pattern, false);
        if pattern.heap_type() == T_REGEXP {
            // A String that matches next must not inherit the groups of an earlier match.
            self.groups().set_group_count(self.groups().group_count().min(1));
        }
    }

    /// Changes the state as a match of `pattern` does, but for the groups. The scan pointer moves by `distance`.
    #[inline]
    pub fn record_match(self, pattern: Object, distance: usize) {
        self.record_attempt(pattern, true);
        self.state().set_previous_offset(self.offset());
        self.state().set_offset(self.offset() + distance);
    }

    /// Runs the method `matcher` on a probe object. Returns `Some(true)` if it changes the state as the methods above
    /// assume.
    pub fn check_layout(matcher: MethodEntry, find_method: fn(Object, Id) -> MethodEntry) -> Option<bool> {
        let class = matcher.owner();
        let find_own = |name| {
            let method = find_method(class, name);
            method.unary_c_function().filter(|_| method.original_name() == name && method.owner() == class)
        };
        let try_pattern = matcher.unary_c_function()?;
        let (set_text, set_offset) = (find_own(id!("string="))?, find_own(id!("pos="))?);
        let (probe, text) = (rb_get_alloc_func(class)?(class), RString::new("ab").object());
        rb_obj_hide(probe);
        let scanner = Self::of(probe)?;
        let state = scanner.state();
        let misses_as_expected = |pattern: Object, expected_regexp: Object| {
            set_text(probe, text);
            let has_matched = try_pattern(probe, pattern).is_truthy() && state.status() & MATCHED != 0;
            set_offset(probe, Object::fixnum(1));
            has_matched
                && try_pattern(probe, pattern) == Object::NIL
                && (state.status() & MATCHED, state.offset()) == (0, 1)
                && (state.text(), state.regexp()) == (text, expected_regexp)
        };
        let matches_as_expected = |has_fixed_anchor: bool, pattern: Object, expected: (i32, Object)| {
            set_offset(probe, Object::fixnum(1));
            state.set_fixed_anchor(has_fixed_anchor);
            let (start, groups) = (usize::from(has_fixed_anchor), scanner.groups());
            try_pattern(probe, pattern).is_truthy()
                && (state.previous_offset(), (groups.group_count(), state.regexp())) == (1, expected)
                // SAFETY: the fields on both sides of these pointers are where they are expected.
                && unsafe { (read(groups.starts(), 0), read(groups.ends(), 0)) } == (start, start + 1)
        };
        let [absent, present] = ["a", "(b)"].map(|source| RRegexp::new(source).object());
        Some(
            misses_as_expected(absent, absent)
                && misses_as_expected(RString::new("a").object(), Object::NIL)
                && [false, true]
                    .into_iter()
                    .all(|it| matches_as_expected(it, RString::new("b").object(), (1, Object::NIL)))
                && [false, true].into_iter().all(|it| matches_as_expected(it, present, (2, present))),
        )
    }
}
