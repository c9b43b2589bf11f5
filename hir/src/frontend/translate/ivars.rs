//! Instance and class variables, by shape.

use crate::bytecode::RuntimeCall;
use crate::dispatch::ivar_location;
use crate::frontend::graph::{AbstractState, Graph};
use crate::frontend::translate::Translator;
use crate::helper::Helper;
use crate::host::{AllocationTemplate, Shape, Storage};
use crate::ir::{ExitReason, Field, IntOp, Op, Repr, Value};
use crate::object::{Id, Object};
use crate::types::Kinds;

impl Translator<'_> {
    /// The profiled shapes of `object`, unless it has been observed with none or too many.
    fn predict_shapes(&mut self, object: Value) -> Option<Vec<Shape>> {
        if let Some(template) = self.graph.known_template(object).filter(|template| template.kind == Kinds::OBJECT) {
            return Some(vec![template.shape]);
        }
        let constant = self.graph.function.as_object(object).map(|it| self.host.observe(it));
        // A class or module seldom gains variables once it is in use.
        if let Some(shape) = constant.and_then(|it| it.shape).filter(|shape| shape.storage == Storage::Apart) {
            return Some(vec![shape]);
        }
        let class = constant.map(|it| it.class).or(self.graph.type_of(object).class);
        let profile = &self.graph.site.profile;
        let mut observed: Vec<_> = profile.at(0).filter(|observed| Some(observed.class) == class).collect();
        if observed.is_empty() && !profile.megamorphic {
            observed = profile.at(0).collect();
        }
        let mut shapes = Vec::new();
        for shape in observed.iter().map(|observed| observed.shape) {
            if !shapes.contains(&shape?) {
                shapes.push(shape?);
            }
        }
        (!shapes.is_empty()).then_some(shapes)
    }

    /// Runs `with_shape` for each profiled shape of `object` and `without` for any other, and joins the results.
    fn for_each_shape(
        &mut self,
        object: Value,
        mut with_shape: impl FnMut(&mut Self, Shape),
        without: impl FnOnce(&mut Self),
    ) {
        let shapes = self.predict_shapes(object).unwrap_or_default();
        let is_open =
            shapes.is_empty() || self.graph.site.profile.megamorphic || self.graph.has_failed(ExitReason::Shape);
        let mut others: Vec<AbstractState> = Vec::new();
        let mut continuations = Vec::new();
        let emit_test = |translator: &mut Self, test: Value, may_exit: bool| match may_exit && !is_open {
            true => {
                translator.graph.guard_or_exit(test, ExitReason::Shape);
                None
            }
            false => Some(translator.graph.fork(test)),
        };
        if !shapes.is_empty() {
            let is_heap = self.graph.emit_has_kind(object, Kinds::HEAP);
            others.extend(emit_test(self, is_heap, true));
        }
        for (index, &shape) in shapes.iter().enumerate() {
            let actual = self.graph.emit_load(Field::Shape, object);
            let mut matches = self.graph.emit_equals(actual, shape.id.into());
            let kind = match shape.storage {
                Storage::Apart => Some(Kinds::MODULE),
                Storage::Extended => Some(Kinds::OBJECT),
                Storage::Embedded | Storage::Overflowed => None,
            };
            if let Some(kind) = kind {
                // Builtin objects can have the same shapes.
                let has_kind = self.graph.emit_has_kind(object, kind);
                matches = self.graph.emit_and(matches, has_kind);
            }
            let rest = emit_test(self, matches, index + 1 == shapes.len());
            if self.graph.state.is_reachable {
                with_shape(self, shape);
            }
            continuations.push(self.graph.take_state());
            self.graph.state = rest.unwrap_or_else(|| self.graph.state.clone());
        }
        others.push(self.graph.take_state());
        if self.graph.join(others) {
            without(self);
            continuations.push(self.graph.take_state());
        }
        self.graph.join(continuations);
    }

    fn emit_ivar_base(&mut self, object: Value, shape: Shape, index: u16, name: Id) -> (Field, Value) {
        match shape.storage {
            Storage::Embedded => (Field::Embedded(index, name), object),
            Storage::Overflowed => (Field::Overflowed(index, name), self.graph.emit_load(Field::Overflow, object)),
            Storage::Extended => (Field::Embedded(index, name), self.graph.emit_load(Field::FieldsObject, object)),
            Storage::Apart => (Field::Overflowed(index, name), self.graph.emit(Op::ModuleFields, &[object])),
        }
    }

    /// Applies `present` to the instance variable `name` of `object`, or returns nil if that is not set.
    fn read_ivar(&mut self, object: Value, name: Id, present: impl Fn(Value) -> Value + Copy) -> Value {
        let nil = self.graph.const_object(Object::NIL);
        self.for_each_shape(
            object,
            |translator, shape| {
                let value = translator.host.ivar_index(shape, name).map_or(nil, |index| {
                    let (field, base) = translator.emit_ivar_base(object, shape, index, name);
                    present(translator.graph.emit_load(field, base))
                });
                translator.graph.push(value);
            },
            |translator| {
                let value = translator.emit_ivar_lookup(object, name);
                let is_set = translator.graph.emit_has_kind(value, Kinds::ANY);
                let value = translator.graph.emit(Op::Select(Repr::Object), &[is_set, present(value), nil]);
                translator.graph.push(value);
            },
        );
        if self.graph.state.is_reachable { self.graph.pop() } else { nil }
    }

    /// The instance variable `name` of an `object` of any shape, or undef.
    fn emit_ivar_lookup(&mut self, object: Value, name: Id) -> Value {
        let call_helper = |graph: &mut Graph| {
            let id = graph.const_int(name.0 as i64);
            graph.emit_helper(Helper::GetIvar, &[object, id])
        };
        // In code that is not hot, the probe's instruction cache misses would cost more than the call.
        if !self.request.is_hot || !self.graph.predict_kinds(object, 0).contains(Kinds::OBJECT) {
            return call_helper(&mut self.graph);
        }
        let is_ordinary = self.graph.emit_has_kind(object, Kinds::OBJECT);
        let locate = |graph: &mut Graph| {
            let shape = graph.emit_load(Field::Shape, object);
            graph.emit(Op::LocateIvar(name), &[shape])
        };
        let location = self.graph.emit_if_else(is_ordinary, locate, |graph| graph.const_int(0));
        let load = |graph: &mut Graph| {
            let is_embedded = graph.emit_has_bits(location, ivar_location::INDIRECT.into(), 0);
            let bases = [is_embedded, graph.emit(Op::Bits, &[object]), graph.emit_load(Field::Overflow, object)];
            let base = graph.emit(Op::Select(Repr::Int), &bases);
            let offset = graph.emit_int_op(IntOp::And, location, ivar_location::OFFSET_MASK.into());
            let address = graph.emit(Op::IntOp(IntOp::Add), &[base, offset]);
            graph.emit_load(Field::Overflowed(0, name), address)
        };
        let decide_absent = |graph: &mut Graph| {
            let is_absent = graph.emit_equals(location, ivar_location::ABSENT.into());
            graph.emit_if_else(is_absent, |graph| graph.const_object(Object::UNDEF), call_helper)
        };
        let is_not_present = self.graph.emit_has_bits(location, ivar_location::PRESENT.into(), 0);
        let is_present = self.graph.emit_not(is_not_present);
        self.graph.emit_if_else(is_present, load, decide_absent)
    }

    pub fn get_ivar(&mut self, object: Value, name: Id) -> Value {
        self.read_ivar(object, name, |value| value)
    }

    pub fn get_own_ivar(&mut self, name: Id) {
        let value = self.get_ivar(self.graph.receiver(), name);
        self.graph.push(value);
    }

    pub fn translate_defined_ivar(&mut self, name: Id, result: Object) {
        let result = self.graph.const_object(result);
        let value = self.read_ivar(self.graph.receiver(), name, |_| result);
        self.graph.push(value);
    }

    pub fn get_class_variable(&mut self, name: Id, cache: u64, fallback: &RuntimeCall) {
        let Some(variable) = self.host.class_variable(cache) else { return self.emit_runtime_call(fallback) };
        self.guard_cref(variable.cref);
        let address = self.graph.const_int(variable.version_address as i64);
        let version = self.graph.emit_load(Field::Version, address);
        let is_current = self.graph.emit_equals(version, variable.version as i64);
        self.graph.guard_or_fallback(is_current, ExitReason::Uncommon);
        let holder = self.graph.const_object(variable.holder);
        let with_helper = |translator: &mut Self| {
            let id = translator.graph.const_int(name.0 as i64);
            let value = translator.graph.emit_try_helper(Helper::GetIvar, &[holder, id]);
            translator.graph.push(value);
        };
        let with_shape = |translator: &mut Self, shape| match translator.host.ivar_index(shape, name) {
            Some(index) => {
                let (field, base) = translator.emit_ivar_base(holder, shape, index, name);
                let value = translator.graph.emit_load(field, base);
                translator.graph.push(value);
            }
            None => translator.graph.jump_to_fallback(),
        };
        self.for_each_shape(holder, with_shape, with_helper);
        self.join_with_runtime_call(fallback);
    }

    /// Sets the instance variable `name` of `object`, and lets `finish` end the instruction. What needs the VM falls
    /// back.
    pub fn set_ivar(&mut self, object: Value, name: Id, value: Value, finish: impl Fn(&mut Self)) {
        let with_helper = |translator: &mut Self| {
            let id = translator.graph.const_int(name.0 as i64);
            translator.graph.emit_try_helper(Helper::TrySetIvar, &[object, id, value]);
            finish(translator);
        };
        let with_shape = |translator: &mut Self, shape: Shape| {
            let existing = translator.host.ivar_index(shape, name).map(|index| (shape, index));
            match existing
                .or_else(|| translator.host.add_ivar(shape, name))
                .filter(|_| !shape.frozen && shape.storage != Storage::Apart)
            {
                Some((next, index)) => {
                    translator.store_ivar(object, (shape, next), index, name, value);
                    finish(translator);
                }
                None => translator.graph.jump_to_fallback(),
            }
        };
        self.for_each_shape(object, with_shape, with_helper);
    }

    fn store_ivar(&mut self, object: Value, (shape, next): (Shape, Shape), index: u16, name: Id, value: Value) {
        if let Some(template) = self.graph.known_template(object).filter(|_| value != object) {
            let mut fields = self.graph.function.insts[object].args.to_vec();
            fields.resize(fields.len().max(usize::from(index) + 1), value);
            fields[usize::from(index)] = value;
            return self.graph.reallocate(object, AllocationTemplate { shape: next, ..template }, &fields);
        }
        let (field, base) = self.emit_ivar_base(object, shape, index, name);
        self.graph.emit(Op::Store(field), &[base, value]);
        let holder = if shape.storage == Storage::Extended { base } else { object };
        if next != shape {
            if holder != object {
                // Its shape differs from that of `object` only in bits that a transition keeps.
                let id = self.graph.emit_load(Field::Shape, holder);
                let id = self.graph.emit_int_op(IntOp::Xor, id, (shape.id ^ next.id).into());
                self.graph.emit(Op::Store(Field::Shape), &[holder, id]);
            }
            let id = self.graph.const_int(next.id.into());
            self.graph.emit(Op::Store(Field::Shape), &[object, id]);
        }
        self.graph.emit_write_barrier(Op::WriteBarrier, holder, value);
    }

    pub fn set_own_ivar(&mut self, name: Id) {
        self.set_ivar(self.graph.receiver(), name, self.graph.peek(0), |translator| _ = translator.graph.pop());
        self.join_with_fallback(|translator| {
            let args =
                [translator.graph.receiver(), translator.graph.const_int(name.0 as i64), translator.graph.peek(0)];
            translator.graph.emit_call(Op::Helper(Helper::SetIvar), &args, 1, false, None);
        });
    }
}
