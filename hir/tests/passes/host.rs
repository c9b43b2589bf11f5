//! A VM that is no more than a list of names.
//!
//! `TWO` is 2, `@x` is the first instance variable, the assembled methods belong to `Object`, and every other class
//! has whatever method it is asked for, written in C.

use crate::assembler::assemble;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use tancho_hir::bytecode::{Code, Operator, Pc};
use tancho_hir::host::*;
use tancho_hir::intrinsics::Builtin;
use tancho_hir::types::Kinds;
use tancho_hir::{Id, Object};

pub const SELF_CLASS: &str = "Object";

const CLASSES: [(&str, Kinds); 6] = [
    ("Integer", Kinds::FIXNUM),
    ("Float", Kinds::FLONUM),
    ("NilClass", Kinds::NIL),
    ("Array", Kinds::ARRAY),
    ("String", Kinds::STRING),
    (SELF_CLASS, Kinds::OBJECT),
];
const SLOT_BYTES: u64 = 40;

#[derive(Default)]
pub struct FakeHost {
    names: RefCell<Vec<String>>,
    methods: HashMap<Object, (Rc<Code>, Vec<Profile>)>,
}

impl FakeHost {
    pub fn new(source: &str) -> Self {
        let mut host = Self::default();
        for method in assemble(&host, source) {
            host.methods.insert(method.code.iseq, (Rc::new(method.code), method.profiles));
        }
        host
    }

    /// The heap object that stands for a name.
    pub fn object(&self, name: &str) -> Object {
        Object(SLOT_BYTES * (self.intern(name).0 + 1))
    }

    pub fn instance_of(&self, class: &str) -> ProfiledType {
        let (_, kind) = *CLASSES.iter().find(|(name, _)| *name == class).expect("no such class");
        let shape = (kind == Kinds::OBJECT).then_some(Shape { id: 7, storage: Storage::Embedded, frozen: false });
        ProfiledType { kind, class: self.object(class), shape, value_profile: Object::FALSE }
    }
}

impl Host for FakeHost {
    fn code(&self, iseq: Object) -> Rc<Code> {
        self.methods[&iseq].0.clone()
    }

    fn profile(&self, iseq: Object, pc: Pc) -> Profile {
        self.methods[&iseq].1[pc as usize].clone()
    }

    fn entry_cell(&self, iseq: Object) -> u64 {
        iseq.0
    }

    fn observe(&self, object: Object) -> ProfiledType {
        let class = CLASSES.iter().find(|(_, kind)| Some(*kind) == Kinds::of_immediate(object));
        self.instance_of(class.map_or(SELF_CLASS, |(name, _)| name))
    }

    fn class_stability(&self, _: Object) -> Stability {
        Stability::Stable
    }

    fn object_flags(&self) -> ObjectFlags {
        ObjectFlags { frozen: 1 << 11, shared_array: 1 << 12, ..ObjectFlags::default() }
    }

    fn well_known(&self, which: WellKnown) -> Object {
        self.object(&format!("{which:?}"))
    }

    fn is_kind_of(&self, _: Object, _: Object) -> Option<bool> {
        None
    }

    fn find_method(&self, class: Object, name: Id) -> Option<Method> {
        let full_name = format!("{}#{}", self.describe(class), self.id_name(name));
        let (entry, iseq) = (self.object(&full_name), self.object(&self.id_name(name)));
        let (body, builtin) = match class == self.object(SELF_CLASS) {
            true => (self.methods.get(&iseq).map(|_| MethodBody::Ruby { iseq, cref: 0 })?, None),
            false => (MethodBody::C { address: entry.0, arity: -1 }, Some(Builtin::resolve(&full_name))),
        };
        Some(Method { found: entry, entry, visibility: Visibility::Public, body, builtin })
    }

    fn constant(&self, cache: u64) -> Option<Constant> {
        let two = Constant { value: Object::fixnum(2), names: vec![Id(cache)], cref: None, cache_entry: Object::FALSE };
        (Id(cache) == self.intern("TWO")).then_some(two)
    }

    fn is_builtin(&self, _: Operator) -> bool {
        true
    }

    fn ivar_index(&self, _: Shape, name: Id) -> Option<u16> {
        (name == self.intern("@x")).then_some(0)
    }

    fn elements(&self, _: Object) -> Vec<Object> {
        unreachable!("there are no Array literals")
    }

    fn float_value(&self, float: Object) -> f64 {
        float.as_flonum().expect("there are no Floats on the heap")
    }

    fn intern(&self, name: &str) -> Id {
        let mut names = self.names.borrow_mut();
        let index = names.iter().position(|known| known == name).unwrap_or_else(|| {
            names.push(name.into());
            names.len() - 1
        });
        Id(index as u64)
    }

    fn symbol_name(&self, _: Object) -> Id {
        unreachable!("there are no Symbols")
    }

    fn compacts_automatically(&self) -> bool {
        false
    }

    fn describe(&self, object: Object) -> String {
        self.id_name(Id(object.0 / SLOT_BYTES - 1))
    }

    fn id_name(&self, name: Id) -> String {
        self.names.borrow()[name.0 as usize].clone()
    }

    fn source_location(&self, iseq: Object, pc: Pc) -> (String, u32) {
        (self.describe(iseq), pc)
    }
}
