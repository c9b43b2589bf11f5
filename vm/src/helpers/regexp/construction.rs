//! Regexps that a program builds again and again from the same parts are compiled once, and copied after that.

use crate::method_cache;
use crate::state::ractor_local::CachedRegexp;
use crate::state::{jit, ractor};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use tancho_cruby::*;
use tancho_hir::Object;
use tancho_hir::intrinsics::{Conversion, Intrinsic};
use tancho_lower::get_cache_index;

const CACHE_SIZE: usize = 256;
const MAX_KEY_BYTES: usize = 8 << 10;
/// The most that the keys and compiled patterns may take in all, and in one slot.
const MAX_CACHE_BYTES: usize = 2 << 20;
const MAX_SLOT_BYTES: usize = MAX_CACHE_BYTES / 4;

/// A way of making a Regexp, with its options.
#[derive(Clone, Copy)]
pub enum Constructor {
    Literal(u64),
    New(Object),
    Union,
}

pub fn mark_cache() {
    ractor().regexps.borrow().iter().for_each(|slot| rb_gc_mark(slot.template));
}

/// All that determines the Regexp. Returns `None` if reading one of `parts` could run Ruby.
fn build_key(constructor: Constructor, parts: impl Iterator<Item = Object>) -> Option<Vec<u8>> {
    let options = match constructor {
        Constructor::Literal(options) => [0, options],
        Constructor::New(options) => [1, options.0],
        Constructor::Union => [2, 0],
    };
    let mut key: Vec<_> = options.into_iter().chain([get_verbosity().0]).flat_map(u64::to_ne_bytes).collect();
    for part in parts {
        let (text, options) = match part.class() {
            class if class == rb_cString => (RString::cast(part), -1),
            class if class == rb_cRegexp => (RRegexp::cast(part).source()?, rb_reg_options(part)),
            _ => return None,
        };
        if key.len() + text.len() > MAX_KEY_BYTES {
            return None;
        }
        key.extend([options, rb_enc_get_index(part), text.len() as i32].map(i32::to_ne_bytes).as_flattened());
        key.append(&mut text.to_vec());
    }
    Some(key)
}

fn with_slot<T>(key: &[u8], action: impl FnOnce(&mut CachedRegexp, u64) -> T) -> T {
    let (hash, mut cache) = (FxBuildHasher.hash_one(key), ractor().regexps.borrow_mut());
    cache.resize_with(CACHE_SIZE, CachedRegexp::default);
    action(&mut cache[get_cache_index(hash) % CACHE_SIZE], hash)
}

fn find_template(constructor: Constructor, parts: impl Iterator<Item = Object>) -> Option<Object> {
    let key = build_key(constructor, parts)?;
    with_slot(&key, |slot, _| (slot.key == key).then_some(slot.template))
}

/// Empties the cache first if `template` would take it past [`MAX_CACHE_BYTES`].
fn insert_template(key: Vec<u8>, template: Object) {
    let get_total_bytes = || ractor().regexps.borrow().iter().map(|slot| slot.bytes).sum::<usize>();
    let (bytes, previous_total) = (key.capacity() + rb_obj_memsize_of(template), get_total_bytes());
    if previous_total + bytes > MAX_CACHE_BYTES {
        ractor().regexps.borrow_mut().clear();
    }
    with_slot(&key.clone(), |slot, candidate| *slot = CachedRegexp { candidate, key, template, bytes });
    jit().adjust_metadata_bytes(get_total_bytes() as isize - previous_total as isize);
}

/// Copies the Regexp that `parts` gave before into the result of `allocate`, or else returns that of `compile`.
pub fn reuse<Parts: Iterator<Item = Object>>(
    constructor: Constructor,
    parts: impl Fn() -> Parts,
    allocate: impl FnOnce() -> Object,
    compile: impl FnOnce() -> Object,
) -> Object {
    if let Some(template) = find_template(constructor, parts()) {
        return rb_reg_init_copy(allocate(), template);
    }
    // A warning has to be given each time. It would push a frame, past that of the `initialize` that `union` calls.
    let mut unused_frame = Context::current().frame().callee();
    unused_frame = if matches!(constructor, Constructor::Union) { unused_frame.callee() } else { unused_frame };
    unused_frame.set_receiver(Object::UNDEF);
    let regexp = compile();
    let is_repeated = |key: Vec<u8>| with_slot(&key, |slot, hash| std::mem::replace(&mut slot.candidate, hash) == hash);
    let fits = || rb_obj_memsize_of(regexp) <= MAX_SLOT_BYTES && jit().has_memory();
    if unused_frame.receiver() == Object::UNDEF && build_key(constructor, parts()).is_some_and(is_repeated) && fits() {
        let template = rb_reg_init_copy(rb_reg_alloc(), regexp);
        if let Some(key) = build_key(constructor, parts()) {
            insert_template(key, template);
        }
    }
    regexp
}

/// Replaces `Regexp#initialize`.
pub extern "C" fn initialize(argc: i32, argv: Argv, regexp: Object) -> Object {
    let compile = || rb_reg_initialize_m(argc, argv, regexp);
    let arguments = argv.with_argc(argc);
    let (source, options) = match (arguments.get(0), arguments.get(1)) {
        (Some(source), None) => (source, Object::UNDEF),
        (Some(source), Some(options)) if argc == 2 && !options.is_heap() => (source, options),
        _ => return compile(),
    };
    let is_cacheable =
        source.heap_type() == T_STRING && regexp.class() == rb_cRegexp && RRegexp::cast(regexp).source().is_none();
    if is_cacheable {
        reuse(Constructor::New(options), || arguments.iter().take(1), || regexp, compile)
    } else {
        compile()
    }
}

/// Replaces `Regexp.union`.
pub extern "C" fn union(argc: i32, argv: Argv, class: Object) -> Object {
    let arguments = argv.with_argc(argc);
    let get_part = move |index| match arguments.get(0).and_then(RArray::of) {
        Some(list) if argc == 1 => list.get(index),
        _ => arguments.get(index),
    };
    let parts = || (0..).map_while(get_part);
    let compile = || rb_reg_s_union_m(class, rb_ary_new_from_values(argc.into(), argv));
    // It checks each part with warnings on, even if they are off.
    let is_cacheable = get_part(1).is_some()
        && get_verbosity() != Object::NIL
        && method_cache::has_own_builtin(rb_cRegexp, Intrinsic::RegexpInitialize)
        && method_cache::never_converts(rb_cString, Conversion::Regexp);
    if is_cacheable { reuse(Constructor::Union, parts, || rb_reg_alloc(), compile) } else { compile() }
}
