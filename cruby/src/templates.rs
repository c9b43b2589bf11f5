//! Learns the initial words of new objects from probe objects, which the program never sees.

use crate::raw::slice;
use crate::*;
use std::sync::OnceLock;
use tancho_hir::Object;
use tancho_hir::host::{AllocationTemplate, FilledTemplate, Storage};
use tancho_hir::types::Kinds;

/// Larger Structs may or may not embed their members, depending on their instance variables.
const MAX_MEMBERS: i64 = 64;
/// Longer Strings are copied by the VM.
const MAX_STRING_BYTES: usize = 55;

/// One Hash serves for all templates, so that compiling adds none to what `ObjectSpace.count_objects` finds. It comes
/// with the template of an empty Hash for each capacity.
static PROBE_HASH: OnceLock<(Object, [Option<AllocationTemplate>; AR_TABLE_CAPACITY + 1])> = OnceLock::new();

/// Must be called before the program runs any further, since it allocates and looks a class up by name.
pub fn initialize() {
    find_struct_allocator();
    PROBE_HASH.get_or_init(|| {
        let hash = rb_obj_hide(rb_hash_new_capa(AR_TABLE_CAPACITY as _));
        rb_gc_register_mark_object(hash);
        (hash, std::array::from_fn(|capacity| read_and_hide(rb_hash_new_capa(capacity as _))))
    });
}

/// The template of a new instance of `class`, if that can be made without running its allocator.
pub fn for_instance(class: Object, is_frozen: bool) -> Option<AllocationTemplate> {
    if class.heap_type() != T_CLASS || class.is_singleton_class() || !is_class_initialized(class) {
        return None;
    }
    let allocator = rb_get_alloc_func(class)?;
    let probe =
        (rb_zjit_class_has_default_allocator(class) || is_struct_allocator(allocator)).then(|| allocator(class))?;
    let probe = if is_frozen { rb_obj_freeze(probe) } else { probe };
    let kind = probe.kind();
    let members = if kind == Kinds::STRUCT { rb_RSTRUCT_LEN(probe) } else { 0 };
    let is_embedded = kind == Kinds::OBJECT || (1..=MAX_MEMBERS).contains(&members);
    read_and_hide(probe)
        .filter(|template| is_embedded && template.shape.storage == Storage::Embedded)
        .map(|template| AllocationTemplate { members: members as u16, ..template })
}

/// The template of a Range of fixnums, with the words that follow its two ends.
pub fn for_range(is_exclusive: bool) -> Option<FilledTemplate> {
    let probe = RStruct::cast(rb_range_new(Object::fixnum(0), Object::fixnum(0), is_exclusive.into()));
    let words = probe.members().iter().skip(2).map(|member| member.0).collect();
    let template = AllocationTemplate { members: probe.members().len() as u16, ..read_and_hide(probe.object())? };
    Some(FilledTemplate { template, words })
}

fn read_and_hide(probe: Object) -> Option<AllocationTemplate> {
    let (class, kind, flags, bytes) =
        (probe.class(), probe.kind(), probe.flags() as u32, rb_gc_obj_slot_size(probe) as u16);
    rb_obj_hide(probe);
    get_shape(probe).map(|shape| AllocationTemplate { class, kind, flags, shape, bytes, members: 0 })
}

/// Copies the words after the header of `probe`, up to `word_count` or the end of its slot.
fn read_contents(probe: Object, word_count: usize) -> Vec<u64> {
    let available_count = (rb_gc_obj_slot_size(probe) - LAYOUT.object_contents as usize) / 8;
    // SAFETY: the words are inside the slot, and are copied at once.
    unsafe { slice(probe.0 + LAYOUT.object_contents as u64, word_count.min(available_count)) }.to_vec()
}

/// The template of a copy of a short `literal`.
pub fn for_string(literal: RString, is_chilled: bool) -> Option<FilledTemplate> {
    if literal.len() > MAX_STRING_BYTES {
        return None;
    }
    let copy = RString::cast(rb_ec_str_resurrect(Context::current(), literal.object(), is_chilled));
    // The length, the bytes, and a terminator of up to four.
    let words = read_contents(copy.object(), 1 + (copy.len() + 4).div_ceil(8));
    let template = read_and_hide(copy.object()).filter(|_| !has_fields(copy.object()) && copy.is_embedded())?;
    Some(FilledTemplate { template, words })
}

/// The template of a String of one ASCII character in a common `encoding`.
pub fn for_character(encoding: i64) -> Option<AllocationTemplate> {
    let probe = (encoding < encoding::FIRST_UNCOMMON as i64).then(|| RString::new("a").object())?;
    rb_enc_str_coderange(rb_enc_associate_index(probe, encoding as _));
    read_and_hide(probe)
}

/// The template of a Hash with distinct `keys`, up to its pairs.
pub fn for_hash(keys: &[Object]) -> Option<FilledTemplate> {
    let (hash, templates) = PROBE_HASH.get()?;
    let (hash, empty) = (*hash, (*templates.get(keys.len())?)?);
    rb_hash_clear(hash);
    keys.iter().for_each(|key| _ = rb_hash_aset(hash, *key, Object::NIL));
    let template = AllocationTemplate { flags: empty.flags | (hash.flags() & hash_flag::AR_COUNTS) as u32, ..empty };
    let words = read_contents(hash, (AR_TABLE_PAIRS - LAYOUT.object_contents) as usize / 8);
    (rb_hash_size_num(hash) == keys.len()).then_some(FilledTemplate { template, words })
}
