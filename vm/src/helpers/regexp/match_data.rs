//! Reads the groups of a MatchData.

use crate::state::ractor;
use tancho_cruby::*;
use tancho_hir::Object;
use tancho_lower::get_cache_index;

/// The index of the group whose name is the static Symbol `name`.
#[inline]
fn find_named_group(found: RMatch, name: Object) -> Option<usize> {
    let (key, cache) = ([found.regexp(), name], &ractor().named_groups);
    let entry = &cache[get_cache_index(key[0].0 ^ key[1].0) % cache.len()];
    if entry.get().is_none_or(|(cached_key, _)| cached_key != key) {
        entry.set(Some((key, found.find_named_group(RString::cast(rb_sym2str(name)))?)));
    }
    entry.get().map(|(_, index)| index)
}

#[inline(always)]
fn copy_group(found: Object, key: Object) -> Option<Object> {
    let found = RMatch::of(found)?;
    let index = match key.as_fixnum() {
        Some(index) => u16::try_from(index).ok()?.into(),
        None if key.is_static_symbol() => find_named_group(found, key)?,
        None => found.find_named_group(RString::of(key)?)?,
    };
    found.copy_group(index)
}

/// `MatchData#[]`, or undef.
pub extern "C" fn try_get_group(found: Object, key: Object) -> Object {
    copy_group(found, key).unwrap_or(Object::UNDEF)
}

/// `$1` and the like.
pub fn get_numbered_group(index: i32) -> Object {
    let found = rb_backref_get();
    copy_group(found, Object::fixnum(index.into())).unwrap_or_else(|| rb_reg_nth_match(index, found))
}

/// `Regexp.last_match`
pub extern "C" fn get_last_match(argc: i32, argv: Argv, class: Object) -> Object {
    let key = argv.with_argc(argc).get(0).filter(|_| argc == 1);
    key.and_then(|key| copy_group(rb_backref_get(), key)).unwrap_or_else(|| rb_reg_s_last_match(argc, argv, class))
}
