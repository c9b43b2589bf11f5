//! Replaces Onigmo's entry points, so that every search with a hot pattern runs its compiled code.

use crate::state::{REGEXP_SCRATCH, is_running, jit, ractor};
use tancho_cruby::*;
use tancho_regexp::{Source, Unicode};
use tancho_runtime::{NotSearched, SearchMode, VmPattern};

/// Searching this many bytes brings a pattern as much closer to being compiled as one more search does.
const BYTES_PER_CALL: u64 = 256;
const MAX_CALLS_PER_SEARCH: u64 = 64;
const MAX_DESCRIBED_CHARACTERS: usize = 80;

/// They must all be installed or none, since code is only right for as long as its pattern is not freed.
pub fn list_replacements() -> [Replacement; 5] {
    [
        Replacement::onig_search(search),
        Replacement::onig_match(match_at),
        Replacement::onig_free(free_pattern),
        Replacement::onig_free_body(free_pattern_contents),
        Replacement::onig_region_free(free_region),
    ]
}

pub struct OnigmoPattern(pub Pattern);

impl VmPattern for OnigmoPattern {
    fn get_address(&self) -> u64 {
        self.0.get_identity()
    }

    fn with_source<T>(&self, visit: impl FnOnce(&Source) -> T) -> T {
        self.0.with_source(visit)
    }

    fn describe(&self) -> String {
        let context = Context::current();
        let source = context.find_regexp(self.0).and_then(RRegexp::source).map(|source| source.text());
        let source =
            source.map(|text| format!(" /{}/", text.chars().take(MAX_DESCRIBED_CHARACTERS).collect::<String>()));
        let frame = context.frames().find(|frame| frame.pc() != 0 && Iseq::of(frame.iseq().object()).is_some());
        let location = frame.map(|frame| format!(" {}:{}", rb_iseq_path(frame.iseq()).text(), rb_sourceline()));
        format!("Regexp{}{}", source.unwrap_or_default(), location.unwrap_or_default())
    }

    fn get_unicode(&self) -> Unicode {
        UNICODE
    }
}

extern "C" fn search(
    pattern: Pattern,
    start: TextPosition,
    end: TextPosition,
    from: TextPosition,
    last_start: TextPosition,
    region: Region,
    options: u32,
) -> isize {
    let call = SearchCall { pattern, start, end, from, region, options };
    try_search::<false>(call, last_start == end).unwrap_or_else(|NotSearched| call.search_with_onigmo(last_start))
}

extern "C" fn match_at(
    pattern: Pattern,
    start: TextPosition,
    end: TextPosition,
    from: TextPosition,
    region: Region,
    options: u32,
) -> isize {
    let call = SearchCall { pattern, start, end, from, region, options };
    try_search::<true>(call, true).unwrap_or_else(|NotSearched| call.match_with_onigmo())
}

#[inline(always)]
fn try_search<const IS_ANCHORED: bool>(call: SearchCall, reaches_end: bool) -> Result<isize, NotSearched> {
    if !is_running() {
        return Err(NotSearched);
    }
    let result = if reaches_end { run_code(call, IS_ANCHORED) } else { Err(NotSearched) };
    result.or_else(|_| heat(call, IS_ANCHORED, reaches_end))
}

#[inline(never)]
fn heat(call: SearchCall, is_anchored: bool, reaches_end: bool) -> Result<isize, NotSearched> {
    let searched_bytes = if is_anchored { 0 } else { call.get_remaining_length() };
    let cost = 1 + (searched_bytes / BYTES_PER_CALL).min(MAX_CALLS_PER_SEARCH) as u32;
    let has_code = reaches_end && jit().heat_pattern(&OnigmoPattern(call.pattern), !call.region.is_null(), cost);
    let result = if has_code { run_code(call, is_anchored) } else { Err(NotSearched) };
    result.inspect_err(|_| jit().stats.borrow_mut().regexp_fallback_count += 1)
}

/// Returns the length of the match if `is_anchored`, and else its offset.
#[inline(always)]
fn run_code(call: SearchCall, is_anchored: bool) -> Result<isize, NotSearched> {
    let scratch = &mut *REGEXP_SCRATCH.borrow_mut();
    let mode = SearchMode { is_anchored, needs_groups: !call.region.is_null() };
    let start =
        jit().search_pattern(call.pattern.get_identity(), scratch, &call.get_subject().ok_or(NotSearched)?, mode)?;
    let get_group = |index| start.and_then(|_| scratch.get_group(index));
    if mode.needs_groups && !call.region.store(call.pattern.group_count(), get_group, &ractor().regions) {
        return Ok(SearchCall::OUT_OF_MEMORY);
    }
    Ok(start.map_or(
        SearchCall::MISMATCH,
        |start| if is_anchored { scratch.get_match().end - start } else { start } as isize,
    ))
}

fn forget_pattern(pattern: Pattern) {
    if is_running() {
        jit().forget_pattern(pattern.get_identity());
    }
}

extern "C" fn free_pattern(pattern: Pattern) {
    pattern.free(forget_pattern);
}

extern "C" fn free_pattern_contents(pattern: Pattern) {
    pattern.free_contents(forget_pattern);
}

extern "C" fn free_region(region: Region, frees_itself: i32) {
    if !region.is_null() {
        region.free_arrays(is_running().then(|| &ractor().regions));
        if frees_itself != 0 {
            region.free();
        }
    }
}
