//! Answers the compiler's questions about the running program.

use crate::helpers::regexp;
use crate::payload::HasPayload;
use crate::profiler::observe;
use crate::state::{self, jit};
use crate::{builtin, decode, describe, gc, self_hosted};
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use tancho_cruby::*;
use tancho_hir::bytecode::{Code, Operator, Pc};
use tancho_hir::host::*;
use tancho_hir::intrinsics::Builtin;
use tancho_hir::types::Kinds;
use tancho_hir::{Id, Object};

/// The running program. It is valid for as long as the GC is disabled.
#[derive(Default)]
pub struct CRuby {
    decoded: RefCell<FxHashMap<Object, Rc<Code>>>,
    templates: RefCell<FxHashMap<Object, Option<AllocationTemplate>>>,
    /// A hook can make a second host during a build, which must leave the roots of the first alone.
    has_roots: Cell<bool>,
}

impl Drop for CRuby {
    fn drop(&mut self) {
        if self.has_roots.get() {
            gc::clear_build_roots();
        }
    }
}

/// What the VM's cache says of a call that has no profiling form, if its class tells the layout of its instances.
fn find_last_receiver(call: CallData) -> Option<ProfiledType> {
    let class =
        Some(call.cache().class()).filter(|class| class.is_heap() && rb_objspace_garbage_object_p(*class) == 0)?;
    // Unlike a profile, the cache does not record that its classes keep dying, which would invalidate the code.
    let named = if class.is_singleton_class() { rb_class_attached_object(class) } else { class };
    if named.kind() != Kinds::MODULE || rb_mod_name(named) == Object::NIL {
        return None;
    }
    if class.is_singleton_class() {
        return Some(observe(named));
    }
    let core = [(rb_cArray, Kinds::ARRAY), (rb_cHash, Kinds::HASH), (rb_cString, Kinds::STRING)];
    let kind = core.into_iter().find(|(known, _)| *known == class).map(|(_, kind)| kind);
    let kind = kind.or_else(|| templates::for_instance(class, false).map(|template| template.kind))?;
    Some(ProfiledType { kind, class, shape: None, value_profile: Object::FALSE })
}

fn convert_method(found: MethodEntry) -> Method {
    let visibility = match found.visibility() {
        visibility::PUBLIC => Visibility::Public,
        visibility::PROTECTED if found.method_type() != method_type::ALIAS => Visibility::Protected(found.owner()),
        _ => Visibility::Private,
    };
    let entry = found.resolve_alias();
    let body = get_method_body(entry).unwrap_or(MethodBody::Other);
    let builtin = builtin::identify(entry);
    let body = match (body, builtin.and_then(Builtin::enabled_intrinsic).and_then(regexp::find_replacement)) {
        (MethodBody::C { .. }, Some((address, arity))) => MethodBody::C { address, arity },
        _ => body,
    };
    Method { found: found.object(), entry: entry.object(), visibility, body, builtin }
}

fn get_method_body(entry: MethodEntry) -> Option<MethodBody> {
    Some(match entry.method_type() {
        method_type::RUBY => MethodBody::Ruby { iseq: entry.iseq()?.object(), cref: entry.cref()? },
        method_type::C => entry.c_function().map(|(address, arity)| MethodBody::C { address, arity })?,
        method_type::READER => MethodBody::Reader(rb_get_cme_def_body_attr_id(entry)),
        method_type::WRITER => MethodBody::Writer(rb_get_cme_def_body_attr_id(entry)),
        method_type::BLOCK => {
            entry.block().map(|block| MethodBody::Block { iseq: block.code().object(), env: block.env().address() })?
        }
        method_type::UNDEFINED if entry.is_negative() => MethodBody::Missing,
        method_type::OPTIMIZED => {
            let member = || u16::try_from(rb_get_cme_def_body_optimized_index(entry)).ok();
            match rb_get_cme_def_body_optimized_type(entry) {
                optimized_method_type::SEND => MethodBody::Send,
                optimized_method_type::CALL => MethodBody::CallProc,
                optimized_method_type::BLOCK_CALL => MethodBody::CallBlock,
                optimized_method_type::STRUCT_READER => MethodBody::StructReader(member()?),
                _ => MethodBody::StructWriter(member()?),
            }
        }
        _ => return None,
    })
}

impl Host for CRuby {
    fn code(&self, iseq: Object) -> Rc<Code> {
        self.decoded.borrow_mut().entry(iseq).or_insert_with(|| Rc::new(decode::decode(Iseq::cast(iseq)))).clone()
    }

    fn code_header(&self, iseq: Object) -> Rc<Code> {
        Rc::new(decode::decode_header(Iseq::cast(iseq)))
    }

    fn profile(&self, iseq: Object, pc: Pc) -> Profile {
        let iseq = Iseq::cast(iseq);
        let Some(payload) = iseq.payload() else { return Profile::default() };
        let instruction = iseq.body().instruction_at(pc);
        let mut profile = Profile {
            is_profiled: payload.is_profiling.get() && instruction.has_profiling_form(),
            ..payload.profile(pc)
        };
        if instruction.opcode.name == "sendforward" {
            let observed = find_last_receiver(instruction.operands().call_data(0));
            profile.samples.extend(observed.map(|observed| Sample { observed, operand: 0, count: 1 }));
        }
        self.has_roots.set(true);
        gc::add_build_roots(profile.samples.iter().flat_map(|sample| sample.observed.references()));
        profile
    }

    fn inline_cost(&self, iseq: Object) -> Option<InlineCost> {
        Iseq::cast(iseq).payload()?.inline_cost.get()
    }

    fn note_inline_cost(&self, iseq: Object, cost: InlineCost) {
        Iseq::cast(iseq).ensure_payload().inline_cost.set(Some(cost));
    }

    fn entry_cell(&self, iseq: Object) -> u64 {
        Iseq::cast(iseq).ensure_payload().entry_cell()
    }

    fn observe(&self, object: Object) -> ProfiledType {
        observe(object)
    }

    fn class_stability(&self, class: Object) -> Stability {
        // `IO#reopen` changes an object's class without calling a hook, and so does initializing a module.
        if !class.is_heap() || rb_class_inherited_p(class, rb_cIO) == Object::TRUE {
            Stability::Volatile
        } else if class.is_singleton_class() {
            Stability::Singleton(rb_class_attached_object(class))
        } else if jit().is_volatile(class) || rb_class_inherited_p(class, rb_cModule) == Object::TRUE {
            Stability::Volatile
        } else {
            track_singleton_classes(class);
            Stability::Stable
        }
    }

    fn is_singleton(&self, class: Object) -> bool {
        class.is_singleton_class()
    }

    fn well_known(&self, which: WellKnown) -> Object {
        match which {
            WellKnown::Array => rb_cArray,
            WellKnown::Enumerator => rb_cEnumerator,
            WellKnown::Float => rb_cFloat,
            WellKnown::Hash => rb_cHash,
            WellKnown::Integer => rb_cInteger,
            WellKnown::Proc => rb_cProc,
            WellKnown::Random => rb_cRandom,
            WellKnown::Range => rb_cRange,
            WellKnown::Regexp => rb_cRegexp,
            WellKnown::EmptyArray => get_empty_array(),
            WellKnown::RuntimeError => rb_eRuntimeError,
            WellKnown::String => rb_cString,
            WellKnown::Symbol => rb_cSymbol,
            WellKnown::NilClass => rb_cNilClass,
            WellKnown::TrueClass => rb_cTrueClass,
            WellKnown::FalseClass => rb_cFalseClass,
            WellKnown::BlockProxy => get_block_proxy(),
        }
    }

    fn is_kind_of(&self, class: Object, module: Object) -> Option<bool> {
        let is_below = (class.is_heap() && module.kind() == Kinds::MODULE)
            .then(|| rb_class_inherited_p(class, module) == Object::TRUE)?;
        // A module can always be included later.
        (is_below || module.heap_type() == T_CLASS).then_some(is_below)
    }

    fn find_method(&self, class: Object, name: Id) -> Option<Method> {
        let entry = class.is_heap().then(|| rb_callable_method_entry_or_negative(class, name))?;
        (entry != MethodEntry::NONE).then(|| convert_method(entry))
    }

    #[expect(unsafe_code, reason = "the compiler knows a callinfo by its word")]
    fn select_overload(&self, method: Method, callinfo: Object) -> Method {
        let found = MethodEntry::cast(method.found);
        // SAFETY: `callinfo` is that of a decoded instruction, whose iseq is alive during the build.
        let entry = found.select_overload(unsafe { CallInfo::from_address(callinfo.0) });
        match get_method_body(entry).filter(|_| entry != found) {
            Some(body) => Method { entry: entry.object(), body, ..method },
            None => method,
        }
    }

    fn find_super(&self, method: Object) -> Option<Method> {
        let entry = MethodEntry::cast(method);
        if !matches!(entry.method_type(), method_type::RUBY | method_type::C) || entry.is_invalidated() {
            return None;
        }
        self.find_method(entry.class_for_super()?, entry.original_name())
    }

    fn defining_class(&self, method: Object) -> Option<Object> {
        Some(MethodEntry::cast(method).defined_class())
    }

    fn is_builtin_new(&self, class: Object, method: &Method) -> bool {
        has_inline_new(class, MethodEntry::cast(method.found))
    }

    fn object_flags(&self) -> ObjectFlags {
        OBJECT_FLAGS
    }

    fn self_hosted_iseq(&self, name: &str) -> Option<Object> {
        self_hosted::find_named(name).map(Iseq::object)
    }

    fn stub_iseq(&self) -> Option<Object> {
        self_hosted::find_named("stub_frame").map(Iseq::object)
    }

    fn is_return_target(&self, iseq: Object) -> bool {
        crate::return_targets::is_return_target(Iseq::cast(iseq), true)
    }

    fn entry_for_cleanup(&self, method: &Method) -> Option<Object> {
        self_hosted::cleanup::ensure_entry_for(MethodEntry::cast(method.entry)).map(MethodEntry::object)
    }

    #[expect(unsafe_code, reason = "the compiler knows a cache by its address")]
    fn constant(&self, cache: u64) -> Option<Constant> {
        // SAFETY: `cache` is the operand of a decoded instruction, whose iseq is alive during the build.
        unsafe { ConstantCache::from_address(cache) }.get()
    }

    #[expect(unsafe_code, reason = "the compiler knows a cache by its address")]
    fn class_variable(&self, cache: u64) -> Option<ClassVariable> {
        // SAFETY: as for `constant`.
        unsafe { ClassVariableCache::from_address(cache) }.get()
    }

    fn is_builtin(&self, operator: Operator) -> bool {
        is_builtin(operator)
    }

    fn ivar_index(&self, shape: Shape, name: Id) -> Option<u16> {
        find_ivar_index(shape, name)
    }

    fn add_ivar(&self, shape: Shape, name: Id) -> Option<(Shape, u16)> {
        add_ivar(shape, name)
    }

    fn instance_template(&self, class: Object) -> Option<AllocationTemplate> {
        *self.templates.borrow_mut().entry(class).or_insert_with(|| templates::for_instance(class, false))
    }

    fn superclass(&self, class: Object) -> Option<Object> {
        Some(rb_class_superclass(class)).filter(|superclass| superclass.is_heap())
    }

    fn frozen_instance_template(&self, class: Object) -> Option<AllocationTemplate> {
        templates::for_instance(class, true)
    }

    fn members(&self, class: Object) -> Vec<Object> {
        let is_struct = self.instance_template(class).is_some_and(|template| template.kind == Kinds::STRUCT);
        if is_struct { self.elements(rb_struct_s_members(class)) } else { Vec::new() }
    }

    fn string_template(&self, literal: Object, chilled: bool) -> Option<FilledTemplate> {
        templates::for_string(RString::cast(literal), chilled)
    }

    fn range_template(&self, is_exclusive: bool) -> Option<FilledTemplate> {
        templates::for_range(is_exclusive)
    }

    fn character_template(&self, encoding: i64) -> Option<AllocationTemplate> {
        templates::for_character(encoding)
    }

    fn frozen_ascii(&self, object: Object) -> Option<Vec<u8>> {
        RString::of(object).filter(|string| string.is_frozen() && string.is_ascii()).map(RString::to_vec)
    }

    fn hash_template(&self, keys: &[Object]) -> Option<FilledTemplate> {
        templates::for_hash(keys)
    }

    fn pairs(&self, hash: Object) -> Vec<(Object, Object)> {
        RHash::cast(hash).to_vec()
    }

    fn takes_members(&self, class: Object, by_name: bool) -> bool {
        let setting = rb_struct_s_keyword_init(class);
        setting == Object::NIL || setting.is_truthy() == by_name
    }

    fn elements(&self, array: Object) -> Vec<Object> {
        RArray::cast(array).iter().collect()
    }

    fn float_value(&self, float: Object) -> f64 {
        rb_num2dbl(float)
    }

    fn intern(&self, name: &str) -> Id {
        intern(name)
    }

    fn symbol_name(&self, symbol: Object) -> Id {
        get_static_symbol_id(symbol)
    }

    fn symbol_for(&self, name: Id) -> Option<Object> {
        Some(rb_id2sym(name))
    }

    fn compacts_automatically(&self) -> bool {
        state::compacts_automatically()
    }

    fn describe(&self, object: Object) -> String {
        describe::describe_object(object)
    }

    fn id_name(&self, name: Id) -> String {
        rb_id2str(name).text()
    }

    fn source_location(&self, iseq: Object, pc: Pc) -> (String, u32) {
        if rb_objspace_garbage_object_p(iseq) != 0 {
            return ("(collected)".into(), 0);
        }
        (rb_iseq_path(Iseq::cast(iseq)).text(), rb_iseq_line_no(Iseq::cast(iseq), pc as usize + 1))
    }
}
