//! Method lookup for helpers, through the dispatch cache, which is cheaper to probe than the VM's.

use crate::dispatch_cache;
use crate::method_names::HasMethodName;
use tancho_cruby::*;
use tancho_hir::dispatch::{EntryTraits, Query, Selector};
use tancho_hir::intrinsics::{Conversion, Intrinsic};
use tancho_hir::{Id, Object};
use tancho_lower::DispatchEntry;

/// The result of a lookup.
#[derive(Clone, Copy)]
pub struct Resolution {
    pub found: MethodEntry,
    /// The entry for the method's frame.
    pub method: MethodEntry,
    pub traits: EntryTraits,
}

impl From<DispatchEntry> for Resolution {
    #[inline(always)]
    fn from(entry: DispatchEntry) -> Self {
        Self { found: MethodEntry::cast(entry.found), method: MethodEntry::cast(entry.method), traits: entry.traits }
    }
}

#[inline(always)]
pub fn resolve(class: Object, name: Id) -> Resolution {
    let selector = Selector::new(Query::Find, 0).with_name(name);
    dispatch_cache::find(class.0, selector.0)
        .map_or_else(|| resolve_after_miss(class, name), |entry| entry.get().into())
}

#[cold]
fn resolve_after_miss(class: Object, name: Id) -> Resolution {
    let (class, selector) = (dispatch_cache::choose_lookup_class(class), Selector::new(Query::Find, 0).with_name(name));
    let fill = || dispatch_cache::insert(DispatchEntry { key: class.0, selector: selector.0, ..look_up(class, name) });
    dispatch_cache::find(class.0, selector.0).unwrap_or_else(fill).get().into()
}

/// An entry with no key or selector that describes the method `name` of `class`.
pub fn look_up(class: Object, name: Id) -> DispatchEntry {
    describe(rb_callable_method_entry_or_negative(class, name))
}

/// An entry with no key or selector that describes `found`.
pub fn describe(found: MethodEntry) -> DispatchEntry {
    let mut traits = match found.method_type() {
        method_type::REFINED | method_type::NOT_IMPLEMENTED | method_type::SUPERCLASS => EntryTraits::empty(),
        method_type::UNDEFINED => EntryTraits::IS_RESOLVED,
        _ if found.is_public() => EntryTraits::IS_RESOLVED | EntryTraits::RESPONDS_PRIVATELY | EntryTraits::RESPONDS,
        _ => EntryTraits::IS_RESOLVED | EntryTraits::RESPONDS_PRIVATELY,
    };
    traits.set(EntryTraits::IS_BUILTIN, found.is_basic());
    traits.set(EntryTraits::IS_CLASS_NEW, found.is_class_new());
    traits.set(EntryTraits::IS_IDENTITY_HASH, found.is_basic() && found.has_c_function(cfunc::identity_hash()));
    DispatchEntry { found: found.object(), method: found.resolve_alias().object(), traits, ..DispatchEntry::UNUSED }
}

#[inline]
pub fn find_in(class: Object, name: Id) -> MethodEntry {
    resolve(class, name).found
}

#[inline]
pub fn find(receiver: Object, name: Id) -> MethodEntry {
    find_in(receiver.class(), name)
}

/// Whether `class` has its own builtin method with the name of `intrinsic`. Once that is removed, a superclass's is
/// builtin too.
#[inline]
pub fn has_own_builtin(class: Object, intrinsic: Intrinsic) -> bool {
    let method = find_in(class, intrinsic.id());
    method.is_basic() && method.owner() == class
}

/// Whether the implicit `conversion` of an instance of `class` finds no such method, without running any Ruby.
pub fn never_converts(class: Object, conversion: Conversion) -> bool {
    find_in(class, conversion.id()).is_negative() && has_builtin_hooks(class)
}

/// Whether the methods that `rb_check_funcall` consults for an instance of `class` are builtin.
#[inline]
pub fn has_builtin_hooks(class: Object) -> bool {
    Conversion::HOOKS.into_iter().all(|hook| resolve(class, hook.id()).traits.contains(EntryTraits::IS_BUILTIN))
}

/// The method entry that a `super` in `env` starts from, unless the VM would raise.
#[inline]
pub fn find_method_for_super(env: Env, receiver: Object, is_implicit: bool) -> Option<MethodEntry> {
    let method = env.chain().find_map(Env::method_entry)?;
    let is_allowed = match method.method_type() {
        method_type::RUBY => true,
        method_type::BLOCK => !is_implicit,
        _ => false,
    };
    // `instance_eval` can give a block any `self`.
    let has_receiver = || env.has(frame_flag::LOCAL) || rb_obj_is_kind_of(receiver, method.defined_class()).is_truthy();
    (is_allowed && method.defined_class().is_heap() && has_receiver()).then_some(method)
}

/// The method that `super` reaches from `frame`.
pub fn find_super(frame: ControlFrame) -> Option<MethodEntry> {
    let current = frame.method_entry().filter(|method| method.defined_class().is_heap())?;
    Some(find_in(current.class_for_super()?, current.original_name()))
}
