//! Fills the dispatch cache for generated code, with the entry of the callee or with an adapter for the call's shape.

use crate::entry::call::run_pushed_frame;
use crate::payload::HasPayload;
use crate::return_targets::is_return_target;
use crate::state::jit;
use crate::{dispatch, dispatch_cache, ivar_cache, method_cache};
use tancho_cruby::*;
use tancho_hir::dispatch::{EntryTraits, Query, Selector};
use tancho_hir::ir::FrameKind;
use tancho_hir::{LAMBDA_TRAIT, Object};
use tancho_lower::DispatchEntry;

static NO_ENTRY: DispatchEntry = DispatchEntry::UNUSED;

/// It has the signature of compiled code.
type Adapter = extern "C" fn(Context, ControlFrame, Env, Object, Object, Object) -> Object;

/// Declares the entry cell of each adapter.
macro_rules! adapters {
    ($($(#[$doc:meta])* $name:ident($call:ident) $body:block)*) => {$(
        $(#[$doc])*
        static $name: Adapter = {
            extern "C" fn adapt(
                context: Context, frame: ControlFrame, env: Env, receiver: Object, first: Object, second: Object,
            ) -> Object {
                let $call = PendingCall { context, frame, env, receiver, params: [first, second] };
                $body
            }
            adapt
        };
    )*};
}

adapters! {
    CALL_C(call) {
        call.run_c_method()
    }
    READ_ATTRIBUTE(call) {
        ivar_cache::read_attribute(call.receiver, call.method())
    }
    /// For parameters that the arguments do not fill, for a block whose calls are counted, and for a return target.
    BIND_PARAMETERS(call) {
        call.push_frame();
        run_pushed_frame(call.context)
    }
    /// For any other method that may be called.
    SEND(call) {
        let (block, selector) = (call.block(), call.selector());
        call.push_operands();
        let info = pack_call_info(selector).expect("the callinfo was packed when the entry was filled");
        dispatch::send_without_site(call.context, info, block)
    }
}

fn pack_call_info(selector: Selector) -> Option<CallInfo> {
    CallInfo::pack(find_name_id(selector.name())?, call_flag::SELF_RECEIVER, selector.argc())
}

/// What [`tancho_lower::Services::fill_dispatch_cache`] must do.
pub extern "C" fn fill_entry(key: Object, selector: Selector) -> *const DispatchEntry {
    let is_by_class = key.is_heap() && !matches!(selector.query(), Query::Super | Query::Bound | Query::Block);
    let key = if is_by_class && dispatch_cache::find(key.0, selector.0).is_none() {
        dispatch_cache::choose_lookup_class(key)
    } else {
        key
    };
    let mut cell = dispatch_cache::find(key.0, selector.0);
    if cell.is_none() {
        try_allocating(&mut || cell = link(key, selector).map(dispatch_cache::insert));
    }
    cell.map_or(&raw const NO_ENTRY, |cell| cell.as_ptr())
}

/// Returns `None` if nothing would tell when the entry is stale.
fn link(key: Object, selector: Selector) -> Option<DispatchEntry> {
    let describe =
        |class, name| DispatchEntry { key: key.0, selector: selector.0, ..method_cache::look_up(class, name) };
    let (class, entry) = match selector.query() {
        Query::Block => return Some(link_block(Iseq::cast(key), selector)),
        Query::Bound => {
            let method = MethodEntry::cast(key);
            (Object::FALSE, DispatchEntry { key: key.0, selector: selector.0, ..method_cache::describe(method) })
        }
        Query::Super => {
            let current = MethodEntry::cast(key).present()?;
            let class = current.class_for_super()?;
            (class, describe(class, current.original_name()))
        }
        _ => {
            let class = if key.is_heap() { key } else { key.class() };
            (class, describe(class, find_name_id(selector.name())?))
        }
    };
    Some(is_call_allowed(class, entry).then(|| link_method(entry)).flatten().unwrap_or(entry))
}

fn is_call_allowed(class: Object, entry: DispatchEntry) -> bool {
    match Selector(entry.selector).query() {
        Query::Find | Query::Block => false,
        // Its iseq depends on the site.
        _ if MethodEntry::cast(entry.found).has_overload() => false,
        Query::Call | Query::Super | Query::Bound => entry.traits.contains(EntryTraits::RESPONDS_PRIVATELY),
        // The instruction may run their methods with no frame.
        Query::OperatorCall if [rb_cArray, rb_cFloat, rb_cHash, rb_cRegexp, rb_cString].contains(&class) => false,
        Query::OperatorCall | Query::PublicCall => entry.traits.contains(EntryTraits::RESPONDS),
    }
}

fn link_method(entry: DispatchEntry) -> Option<DispatchEntry> {
    let (method, selector) = (MethodEntry::cast(entry.method), Selector(entry.selector));
    let any_block = EntryTraits::CALLABLE | EntryTraits::CALLABLE_WITH_BLOCK;
    if method.is_c_method_for(selector.argc()) {
        return Some(adapt(entry, &CALL_C, FrameKind::C, any_block));
    }
    if method.method_type() == method_type::READER && selector.argc() == 0 {
        return Some(adapt(entry, &READ_ATTRIBUTE, FrameKind::C, any_block));
    }
    let frame = NewFrame::for_method(method, Object::NIL);
    // Whether the VM warns of an unused block depends on the site.
    let traits = if frame.is_none_or(NewFrame::takes_block) { any_block } else { EntryTraits::CALLABLE };
    let link_frame =
        |frame: NewFrame| link_frame(DispatchEntry { specval: frame.specval, ..entry }, frame, traits, false);
    frame.and_then(link_frame).or_else(|| {
        let has_name = !matches!(selector.query(), Query::Super | Query::Bound);
        let can_send = has_name && method.is_ordinary() && pack_call_info(selector).is_some();
        can_send.then(|| adapt(entry, &SEND, FrameKind::C, traits))
    })
}

fn link_block(iseq: Iseq, selector: Selector) -> DispatchEntry {
    let entry =
        DispatchEntry { key: iseq.address(), selector: selector.0, found: iseq.object(), ..DispatchEntry::UNUSED };
    let frame = NewFrame::for_code(iseq, selector.name().0 == LAMBDA_TRAIT as u64);
    link_frame(entry, frame, EntryTraits::CALLABLE, jit().needs_call_counts(iseq.object())).unwrap_or(entry)
}

fn link_frame(entry: DispatchEntry, frame: NewFrame, traits: EntryTraits, is_counted: bool) -> Option<DispatchEntry> {
    let needs_adapter = is_counted || is_return_target(frame.iseq, frame.kind != FrameKind::Block);
    Some(match (frame.choose_linkage(entry)?, frame.iseq.try_ensure_payload().filter(|_| !needs_adapter)) {
        (Linkage::Direct(entry), Some(payload)) => {
            DispatchEntry { entry_cell: payload.entry_cell(), traits: entry.traits | traits, ..entry }
        }
        (Linkage::Spread, _) => adapt(entry, &BIND_PARAMETERS, frame.kind, EntryTraits::CALLABLE_WITH_ARRAY),
        _ => adapt(entry, &BIND_PARAMETERS, frame.kind, traits),
    })
}

fn adapt(entry: DispatchEntry, cell: &'static Adapter, kind: FrameKind, traits: EntryTraits) -> DispatchEntry {
    let entry_cell = std::ptr::from_ref(cell) as u64;
    describe_adapter_frame(DispatchEntry { entry_cell, traits: entry.traits | traits, ..entry }, kind)
}
