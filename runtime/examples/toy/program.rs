//! The program, as the compiler and the runtime see it.

use std::cell::Cell;
use std::rc::Rc;
use tancho_hir::bytecode::{CallSite, Code, Insn, Local, Operator, Params, Pc};
use tancho_hir::host::*;
use tancho_hir::types::Kinds;
use tancho_hir::{Id, Object};
use tancho_runtime::{Entry, IseqPayload, Vm};

// The compiler never looks behind a handle, so any multiple of eight will do.
pub const ADD: Object = Object(0x100);
pub const PLUS_ENTRY: Object = Object(0x108);
const FIRST_CLASS: u64 = 0x200;

pub struct Program {
    pub code: Rc<Code>,
    pub payload: IseqPayload,
    pub plus_subtracts: Cell<bool>,
}

impl Program {
    pub fn new(stub: Entry) -> Self {
        let params = Params { lead: 2, size: 2, ..Params::default() };
        let mut code = Code { iseq: ADD, size: 4, params, locals: 2, stack_max: 2, profiled: true, ..Code::default() };
        let get = |index| Insn::GetLocal(Local { level: 0, offset: code.local_offset(index) });
        code.insns =
            (0..).zip([get(0), get(1), Insn::Send(CallSite { argc: 1, ..CallSite::default() }), Insn::Leave]).collect();
        Self { code: Rc::new(code), payload: IseqPayload::new(ADD, stub), plus_subtracts: Cell::new(false) }
    }
}

/// Questions about what this language lacks are answered with "unknown", or cannot come up.
impl Host for Program {
    fn code(&self, _: Object) -> Rc<Code> {
        self.code.clone()
    }
    fn profile(&self, _: Object, pc: Pc) -> Profile {
        self.payload.profile(pc)
    }
    fn entry_cell(&self, _: Object) -> u64 {
        self.payload.entry_cell()
    }
    fn observe(&self, _: Object) -> ProfiledType {
        let class = self.well_known(WellKnown::Integer);
        ProfiledType { kind: Kinds::FIXNUM, class, shape: None, value_profile: Object::FALSE }
    }
    fn class_stability(&self, _: Object) -> Stability {
        Stability::Stable
    }
    fn object_flags(&self) -> ObjectFlags {
        ObjectFlags { frozen: 1 << 11, shared_array: 1 << 12, ..ObjectFlags::default() }
    }

    fn well_known(&self, which: WellKnown) -> Object {
        Object(FIRST_CLASS + 8 * which as u64)
    }
    /// The core name is what makes the compiler use a machine instruction, so the function is never called.
    fn find_method(&self, _: Object, _: Id) -> Option<Method> {
        let name = if self.plus_subtracts.get() { "Integer#-" } else { "Integer#+" };
        let body = MethodBody::C { address: 0, arity: 1 };
        Some(Method {
            found: PLUS_ENTRY,
            entry: PLUS_ENTRY,
            visibility: Visibility::Public,
            body,
            builtin: Some(tancho_hir::intrinsics::Builtin::resolve(name)),
        })
    }
    fn is_kind_of(&self, _: Object, _: Object) -> Option<bool> {
        None
    }
    fn constant(&self, _: u64) -> Option<Constant> {
        None
    }
    fn is_builtin(&self, _: Operator) -> bool {
        !self.plus_subtracts.get()
    }
    fn elements(&self, _: Object) -> Vec<Object> {
        unreachable!("there are no Arrays")
    }
    fn float_value(&self, _: Object) -> f64 {
        unreachable!("there are no Floats")
    }
    fn intern(&self, name: &str) -> Id {
        Id((name != "+").into())
    }
    fn symbol_name(&self, _: Object) -> Id {
        unreachable!("there are no Symbols")
    }
    fn compacts_automatically(&self) -> bool {
        false
    }
    fn describe(&self, object: Object) -> String {
        format!("{object:?}")
    }
    fn id_name(&self, _: Id) -> String {
        "+".into()
    }
    fn source_location(&self, _: Object, _: Pc) -> (String, u32) {
        ("toy".into(), 1)
    }
}

/// The interpreter profiles all the time and has no GC, so most of this has nothing to do.
pub struct Embedding(pub Rc<Program>);

impl Vm for Embedding {
    fn with_host(&self, visit: &mut dyn FnMut(&dyn Host)) {
        visit(&*self.0);
    }
    fn payload(&self, _: Object) -> Option<&IseqPayload> {
        Some(&self.0.payload)
    }
    fn start_profiling(&self, _: Object) {}
    fn reprofile_instruction(&self, _: Object, _: Pc) {}
    fn parent_iseq(&self, _: Object) -> Option<Object> {
        None
    }
    fn references_changed(&self, _: Object) {}
    fn can_compile(&self) -> bool {
        true
    }
    fn size(&self, _: Object) -> usize {
        self.0.code.size as usize
    }
    fn allocate(&self, _: Object, _: u64, _: u32) -> Object {
        unreachable!("there are no objects")
    }
    fn heap_float(&self, _: f64) -> Object {
        unreachable!("there are no Floats")
    }
}
