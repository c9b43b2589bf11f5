//! Adds instructions to the current block, and folds them on the way.

use crate::analysis::type_rules::result_type;
use crate::bytecode::Pc;
use crate::effects::{Behaviour, Heap};
use crate::frontend::graph::{Graph, Work};
use crate::helper::Helper;
use crate::host::{Assumption, Stability, WellKnown};
use crate::ir::{Compare, ExitReason, Field, FrameId, IntOp, Op, Operands, Value};
use crate::object::Object;
use crate::passes::initial_content;
use crate::simplify::{Simplification, find_constant, simplify};
use crate::types::{Kinds, Type};

impl Graph<'_> {
    pub fn constant(&mut self, op: Op) -> Value {
        self.function.constant(op)
    }

    pub fn const_int(&mut self, integer: i64) -> Value {
        self.constant(Op::Int(integer))
    }

    pub fn const_float(&mut self, float: f64) -> Value {
        self.constant(Op::Float(float.to_bits()))
    }

    pub fn const_object(&mut self, object: Object) -> Value {
        let value = self.constant(Op::Const(object));
        if object.is_heap() && self.function.insts[value].ty.kinds == Kinds::HEAP {
            self.function.insts[value].ty = Type::of(self.host.observe(object).kind);
        }
        value
    }

    /// The address of the internal `object`, which becomes a GC reference of the function.
    pub(in crate::frontend) fn const_address(&mut self, object: Object) -> Value {
        self.function.references.push(object);
        self.const_int(object.0 as i64)
    }

    /// Whether `word` is the address of the internal `object`.
    pub(in crate::frontend) fn emit_is_address(&mut self, word: Value, object: Object) -> Value {
        let expected = self.const_address(object);
        self.emit_compare(Compare::Equal, word, expected)
    }

    pub fn well_known(&self, which: WellKnown) -> Object {
        self.host.well_known(which)
    }

    /// Adds an instruction, or returns an existing value that it folds to.
    pub fn emit(&mut self, mut op: Op, args: &[Value]) -> Value {
        self.fuel.spend(Work::Emit, 1);
        let mut args = Operands::from(args);
        let (repr, declared) = op.result();
        let mut ty = declared;
        while op.effects().is_removable() {
            ty = result_type(&self.function, &self.state, op, &args, ty);
            if let Some(known) = find_constant(&mut self.function, repr, ty).or_else(|| self.read_unescaped(op, &args))
            {
                return known;
            }
            match simplify(&mut self.function, &self.state, op, &args) {
                Some(Simplification::Value(same)) => return same,
                Some(Simplification::Op(simpler, its_args)) => (op, args) = (simpler, its_args),
                None => break,
            }
        }
        let origin = (self.state.frames.last().map_or(FrameId::ROOT, |frame| frame.frame), self.site.pc);
        let value = self.function.make(op, &args, origin);
        self.function.insts[value].ty = ty;
        if self.state.is_reachable {
            self.function.blocks[self.state.block].insts.push(value);
            self.state.has_side_effect |= cfg!(debug_assertions) && self.is_side_effect(op, &args);
            args.iter().for_each(|arg| _ = self.unescaped.remove(arg));
            // Without a handler, NoMemoryError pops all of the function's frames, so it does not matter what they hold.
            if op.may_fail_to_allocate() && self.is_protected[origin.0] {
                self.function.insts[value].state = Some(self.snapshot(self.site.next_pc));
            }
        }
        value
    }

    fn read_unescaped(&mut self, op: Op, args: &[Value]) -> Option<Value> {
        let object = args.first().filter(|object| self.unescaped.contains(object))?;
        initial_content(&mut self.function, *object, op, None)
    }

    /// Adds an instruction that may exit to the interpreter, which would run the current bytecode instruction again.
    pub(in crate::frontend) fn emit_exiting(&mut self, op: Op, args: &[Value]) -> Value {
        let value = self.emit(op, args);
        self.function.insts[value].state = Some(self.snapshot(self.site.pc));
        value
    }

    /// Intersects the type of the new `value` with `ty`.
    pub fn refine_type(&mut self, value: Value, ty: Type) -> Value {
        let inst = &mut self.function.insts[value];
        inst.ty = inst.ty.intersect(ty);
        value
    }

    /// Adds a call that may run Ruby, as the last step of the current bytecode instruction. Its result replaces the top
    /// `operand_count` operands. With `replay`, the interpreter would run the instruction at that pc on the result.
    pub(in crate::frontend) fn emit_call(
        &mut self,
        op: Op,
        args: &[Value],
        operand_count: usize,
        has_result: bool,
        replay: Option<Pc>,
    ) -> Value {
        let result = self.emit(op, args);
        self.function.insts[result].state = Some(self.snapshot(self.site.next_pc));
        self.top_mut().block = None;
        self.pop_many(operand_count);
        let slot = self.top().top(&self.frame());
        let results = &[result][..usize::from(has_result)];
        self.emit(Op::CheckInvalidation(self.top().frame, slot, replay), results);
        results.iter().for_each(|result| self.push(*result));
        self.unescaped.clear();
        self.state.has_side_effect &= replay.is_none();
        self.call_count += 1;
        self.state.calls += 1;
        result
    }

    /// Calls a `helper` that needs the frames, but runs no Ruby if it returns, so that no assumption can have broken.
    pub(in crate::frontend) fn emit_helper_with_frames(&mut self, helper: Helper, args: &[Value]) -> Value {
        let result = self.emit(Op::Helper(helper), args);
        self.function.insts[result].state = Some(self.snapshot(self.site.next_pc));
        self.unescaped.clear();
        result
    }

    /// Has the frames written as they are at `pc`, which costs as much as for a call.
    pub(in crate::frontend) fn emit_frame_sync(&mut self, pc: Pc) {
        let sync = self.emit(Op::SyncFrames, &[]);
        self.function.insts[sync].state = Some(self.snapshot(pc));
        self.unescaped.clear();
        self.call_count += 1;
        self.state.calls += 1;
    }

    /// [`Self::emit_call`] for a helper whose result is the instruction's.
    pub(in crate::frontend) fn emit_helper_call(
        &mut self,
        helper: Helper,
        args: &[Value],
        operand_count: usize,
    ) -> Value {
        self.emit_call(Op::Helper(helper), args, operand_count, true, None)
    }

    /// Calls a `helper` that runs no Ruby.
    pub fn emit_helper(&mut self, helper: Helper, args: &[Value]) -> Value {
        debug_assert!(!helper.effects().has(Behaviour::RUNS_RUBY));
        self.emit(Op::Helper(helper), args)
    }

    /// Calls a `helper` that returns undef, with no side effect, to request the fallback.
    #[track_caller]
    pub fn emit_try_helper(&mut self, helper: Helper, args: &[Value]) -> Value {
        let had_side_effect = self.state.has_side_effect;
        let result = self.emit_helper(helper, args);
        let has_side_effect = std::mem::replace(&mut self.state.has_side_effect, had_side_effect);
        let has_result = self.emit_has_kind(result, Kinds::ANY);
        self.guard_or_fallback(has_result, ExitReason::Uncommon);
        self.state.has_side_effect = has_side_effect;
        result
    }

    pub fn assume(&mut self, assumption: Assumption) {
        if self.state.is_reachable && self.assumptions.insert(assumption) {
            self.emit(Op::PatchPoint(assumption), &[]);
        }
    }

    /// The type of a new instance of the builtin `class`.
    pub fn instance_type(&mut self, kind: Kinds, class: Object) -> Type {
        if self.host.class_stability(class) != Stability::Stable {
            return Type::of(kind);
        }
        self.assume(Assumption::NoSingletons(class));
        Type::instance(kind, class)
    }

    pub fn emit_load(&mut self, field: Field, base: Value) -> Value {
        self.emit(Op::Load(field), &[base])
    }

    pub fn emit_has_kind(&mut self, value: Value, kinds: Kinds) -> Value {
        self.emit(Op::HasKind(kinds), &[value])
    }

    pub fn emit_is_object(&mut self, value: Value, object: Object) -> Value {
        let object = self.const_object(object);
        self.emit(Op::Same, &[value, object])
    }

    pub fn emit_not(&mut self, condition: Value) -> Value {
        self.emit(Op::Not, &[condition])
    }

    pub fn emit_int_op(&mut self, op: IntOp, left: Value, right: i64) -> Value {
        let right = self.const_int(right);
        self.emit(Op::IntOp(op), &[left, right])
    }

    pub fn emit_compare(&mut self, compare: Compare, left: Value, right: Value) -> Value {
        self.emit(Op::IntCompare(compare), &[left, right])
    }

    pub fn emit_equals(&mut self, word: Value, expected: i64) -> Value {
        let expected = self.const_int(expected);
        self.emit_compare(Compare::Equal, word, expected)
    }

    /// Whether `word & mask == expected`.
    pub fn emit_has_bits(&mut self, word: Value, mask: i64, expected: i64) -> Value {
        let masked = self.emit_int_op(IntOp::And, word, mask);
        self.emit_equals(masked, expected)
    }

    /// The address in a block handler or a previous EP.
    pub(in crate::frontend) fn emit_untag_pointer(&mut self, pointer: Value) -> Value {
        self.emit_int_op(IntOp::And, pointer, !i64::from(self.flags.pointer_tag_mask))
    }

    pub fn box_bool(&mut self, condition: Value) -> Value {
        self.emit(Op::BoxBool, &[condition])
    }

    pub fn box_int(&mut self, integer: Value) -> Value {
        self.emit(Op::BoxInt, &[integer])
    }

    pub fn unbox_int(&mut self, fixnum: Value) -> Value {
        self.emit(Op::UnboxInt, &[fixnum])
    }

    pub fn box_float(&mut self, float: Value) -> Value {
        self.emit(Op::BoxFloat, &[float])
    }

    pub fn unbox_float(&mut self, float: Value) -> Value {
        match self.function.as_object(float) {
            Some(object) if self.type_of(float).is(Kinds::FLOAT) => self.const_float(self.host.float_value(object)),
            _ => self.emit(Op::UnboxFloat, &[float]),
        }
    }

    /// Adds `barrier` for a reference from `holder` to `value`, unless that is an immediate.
    pub fn emit_write_barrier(&mut self, barrier: Op, holder: Value, value: Value) {
        if self.type_of(value).may_be(Kinds::HEAP) {
            self.emit(barrier, &[holder, value]);
        }
    }

    /// Has dumps show the C function at `address` under the name that `get_name` returns.
    pub fn name_function(&mut self, address: u64, get_name: impl FnOnce() -> String) {
        if self.with_names {
            self.function.names.objects.insert(Object(address), get_name());
        }
    }

    /// Whether the program could tell if `op` ran twice on `args`.
    fn is_side_effect(&self, op: Op, args: &[Value]) -> bool {
        // Unsharing a buffer or caching a code range changes only these.
        let writes = op.effects().writes - (Heap::FLAGS | Heap::BUFFER);
        let is_new = |value: &Value| {
            value.as_u32() as usize >= self.site.first_value_index
                && self.function.effects(*value).has(Behaviour::ALLOCATES)
        };
        op.effects().has(Behaviour::RUNS_RUBY) || !writes.is_empty() && !args.first().is_some_and(is_new)
    }
}
