//! The checks of Ruby objects.

use super::{ProbeObjects, expect};
use crate::*;
use tancho_hir::Object;
use tancho_hir::helper::NO_CODE;
use tancho_hir::host::Storage;
use tancho_regexp::Hints;

/// Enough entries for a table to grow several times.
const TABLE_SIZE: i64 = 300;

pub fn check_symbols(_: &ProbeObjects) -> Option<()> {
    expect(get_static_symbol_id(rb_id2sym(intern("times"))) == intern("times"))
}

pub fn check_shapes(probes: &ProbeObjects) -> Option<()> {
    let (shape, name) = (get_shape(probes.object)?, intern("@second"));
    expect(shape.frozen && shape.storage == Storage::Embedded && probes.object.is_frozen())?;
    expect(find_ivar_index(shape, name) == Some(1) && get_ivar_at(probes.object, 1, name) == Object::fixnum(2))?;
    let probe = rb_obj_alloc(probes.object.class());
    rb_ivar_set(probe, intern("@first"), Object::NIL);
    let transition = add_ivar(get_shape(probe)?, name)?;
    rb_ivar_set(probe, name, Object::NIL);
    expect(transition == (get_shape(probe)?, 1))
}

pub fn check_classes(probes: &ProbeObjects) -> Option<()> {
    let (class, name) = (probes.object.class(), intern("@first"));
    let index = find_ivar_index(get_shape(class)?, name)?;
    expect(get_fields_object(class).heap_type() == T_IMEMO && get_ivar_at(class, index, name) == Object::fixnum(1))?;
    expect(rb_id_table_lookup(get_method_table(class), intern("method_missing"), &mut 0) != 0)?;
    // Giving it an ID would change those of the program's objects.
    expect(!has_object_id(class) && !has_object_id(probes.object))?;
    expect(find_allocator_offset())
}

pub fn check_arrays(_: &ProbeObjects) -> Option<()> {
    for length in [2, 200] {
        let elements: Vec<_> = (0..length).map(Object::fixnum).collect();
        expect(RArray::from_values(Values::of(&elements)).iter().eq(elements))?;
    }
    expect(RArray::cast(rb_ary_new_capa(200)).heap_capacity() == 200)?;
    let pair = RArray::from_values(Values::of(&[Object::NIL; 2]));
    let sizes = [rb_gc_obj_slot_size(pair.object()), get_slot_size(pair.object())];
    expect(pair.flags() == LAYOUT.array_header(2) && sizes == [LAYOUT.slot_for(2) as usize; 2])
}

pub fn check_strings(_: &ProbeObjects) -> Option<()> {
    for count in [2, 200] {
        let text = "tancho".repeat(count);
        let string = RString::new(&text);
        expect(string.to_vec() == text.as_bytes() && string.encoding() == encoding::UTF_8)?;
        expect(string.is_writable() && string.is_ascii() && string.is_known_ascii())?;
        expect(string.is_embedded() || string.heap_capacity() == rb_str_capacity(string.object()))?;
    }
    Some(())
}

pub fn check_structs(_: &ProbeObjects) -> Option<()> {
    let probe = rb_obj_alloc(rb_path2class(c"Process::Tms".as_ptr()));
    let (members, length) = (RStruct::of(probe)?.members(), rb_RSTRUCT_LEN(probe) as usize);
    let is_expected = members.len() == length && members.iter().all(|member| member == Object::NIL);
    rb_obj_hide(probe);
    expect(is_expected)
}

pub fn check_ranges(_: &ProbeObjects) -> Option<()> {
    let [begin, end] = [1, 2].map(Object::fixnum);
    expect([false, true].into_iter().all(|is_exclusive| {
        let range = RRange::cast(rb_range_new(begin, end, is_exclusive.into()));
        (range.begin(), range.end(), range.is_exclusive()) == (begin, end, is_exclusive)
    }))
}

pub fn check_regexps(_: &ProbeObjects) -> Option<()> {
    let regexp = RRegexp::new("tancho");
    expect(regexp.source_or_false().heap_type() == T_STRING && regexp.source()?.to_vec() == b"tancho")?;
    expect(regexp.patterns().next()?.encoding_index() == encoding::US_ASCII)?;
    let pattern = RRegexp::new("(?<name>.{2,30})bcd\\z").patterns().next()?;
    expect(pattern.has_names() && pattern.group_count() == 2 && pattern.next_pattern().0 == 0)?;
    expect(pattern.with_source(|source| {
        let Hints { min_length, max_length, required_distance, .. } = source.hints;
        (&*source.repeat_ranges, &*source.required_text) == (&[[2, 30]], b"bcd")
            && (min_length, max_length, required_distance) == (5, 33, Some((2, 30)))
            && tancho_regexp::is_decodable(source)
    }))
}

pub fn check_match_data(_: &ProbeObjects) -> Option<()> {
    let (regexp, subject, previous) = (RRegexp::new("(x)?(?<!x)(b)"), RString::new("abc").object(), rb_backref_get());
    rb_backref_set(Object::NIL);
    rb_reg_search(regexp.object(), rb_obj_freeze(subject), 0, 0);
    let found = RMatch::of(rb_backref_get())?;
    rb_backref_set(previous);
    expect((found.subject(), found.regexp()) == (subject, regexp.object()))?;
    expect([0, 1, 2, 3].map(|index| found.get_group(index)) == [Some(1..2), None, Some(1..2), None])?;
    let header = found.flags() & !FL_OLD;
    rb_match_busy(found.object());
    let bytes = LAYOUT.slot_for(RMatch::count_words(3));
    expect(header == LAYOUT.builtin_header(T_MATCH, bytes) && found.flags() & MATCH_IS_SEEN != 0)
}

pub fn check_hashes(_: &ProbeObjects) -> Option<()> {
    let hash = RHash::of(rb_hash_new_capa(0))?;
    let keys = || (0..TABLE_SIZE).map(Object::fixnum);
    for (index, key) in keys().enumerate() {
        rb_hash_aset(hash.object(), key, key);
        expect(hash.st_table().map_or(hash.ar_bound(), |table| table.count()) == index + 1)?;
        expect(hash.seek(index) == Some(index) && hash.pair_at(index) == [key; 2])?;
    }
    expect(keys().all(|key| matches!(hash.lookup(key, NO_CODE), Lookup::Found(value) if value == key)))?;
    expect(matches!(hash.lookup(Object::TRUE, NO_CODE), Lookup::Absent))?;
    expect(!hash.has_default_proc() && hash.default() == Object::NIL)
}

pub fn check_sets(_: &ProbeObjects) -> Option<()> {
    let set = RSet::of(rb_set_new())?;
    expect(!set.table().compares_by_identity() && set.table().bound() == 0)?;
    for (element, count) in (0..TABLE_SIZE).map(Object::fixnum).zip(1..) {
        rb_set_add(set.object(), element);
        expect(set.size() == count && set.table().bound() == count && set.try_include(element, NO_CODE)?)?;
    }
    expect(!set.try_include(Object::NIL, NO_CODE)?)
}
