//! Probes of the dispatch cache, for classes and names that are not known while compiling.

use crate::dispatch::{EntryTraits, Query, Selector};
use crate::frontend::Call;
use crate::frontend::graph::Graph;
use crate::helper::Helper;
use crate::ir::{ExitReason, Field, IntOp, Op, Repr, Value};
use crate::object::Id;
use crate::types::Kinds;

impl Graph<'_> {
    /// The entry for `selector` in the class of `object`.
    pub fn emit_probe(&mut self, object: Value, selector: Value) -> Value {
        let key = self.emit(Op::ClassKey, &[object]);
        self.emit(Op::Probe, &[key, selector])
    }

    pub fn const_selector(&mut self, selector: Selector) -> Value {
        self.const_int(selector.0 as i64)
    }

    /// The entry that describes the method `name` of `object`.
    pub fn emit_find_method(&mut self, object: Value, name: Id) -> Value {
        let selector = self.const_selector(Selector::new(Query::Find, 0).with_name(name));
        self.emit_probe(object, selector)
    }

    /// Guards that `object` has a public method `name`.
    pub fn guard_public_method(&mut self, object: Value, name: Id) {
        let entry = self.emit_find_method(object, name);
        let is_public = self.emit_has_traits(entry, EntryTraits::RESPONDS);
        self.guard_or_fallback(is_public, ExitReason::Uncommon);
    }

    /// `selector` with the word `name` for its name.
    pub fn emit_selector(&mut self, selector: Selector, name: Value) -> Value {
        let shifted = self.emit_int_op(IntOp::Shl, name, Selector::NAME_SHIFT.into());
        self.emit_int_op(IntOp::Or, shifted, selector.0 as i64)
    }

    /// `selector` for the method that the first argument of `call` names, unless that is unlikely to be a name.
    #[track_caller]
    pub fn emit_name_selector(&mut self, selector: Selector, call: &Call) -> Option<Value> {
        let symbol = match self.predict_argument(call, 0) {
            kinds if kinds.contains(Kinds::STRING) => self.emit_try_helper(Helper::FindSymbol, &[call.argument(0)]),
            _ => self.guard_argument(call, 0, Kinds::SYMBOL)?,
        };
        let name = self.emit(Op::Bits, &[symbol]);
        Some(self.emit_selector(selector, name))
    }

    /// Whether `entry` has all of `expected`.
    pub fn emit_has_traits(&mut self, entry: Value, expected: EntryTraits) -> Value {
        let traits = self.emit_load(Field::EntryTraits, entry);
        self.emit_has_bits(traits, expected.bits().into(), expected.bits().into())
    }

    /// Whether both conditions hold.
    pub fn emit_and(&mut self, left: Value, right: Value) -> Value {
        let otherwise = self.constant(Op::Bool(false));
        self.emit(Op::Select(Repr::Bool), &[left, right, otherwise])
    }

    /// Whether either condition holds.
    pub fn emit_or(&mut self, left: Value, right: Value) -> Value {
        let then = self.constant(Op::Bool(true));
        self.emit(Op::Select(Repr::Bool), &[left, then, right])
    }
}
