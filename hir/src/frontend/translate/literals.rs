//! Hash, Range and Array literals, and String interpolation.

use crate::bytecode::{CallSite, Operator, RuntimeCall};
use crate::frontend::call::{Arguments, Call};
use crate::frontend::graph::AbstractState;
use crate::frontend::graph::MAX_INLINE_PAIRS;
use crate::frontend::translate::Translator;
use crate::helper::Helper;
use crate::host::{Assumption, WellKnown};
use crate::intrinsics::Intrinsic;
use crate::ir::{ExitReason, Op, Value};
use crate::object::Object;
use crate::types::{Kinds, Type};

impl Translator<'_> {
    pub fn new_hash(&mut self, count: usize, fallback: &RuntimeCall) {
        let operands = self.graph.operands(count);
        let symbol = |key: Value| self.graph.function.as_object(key).filter(|key| key.is_static_symbol());
        let pairs: Option<Vec<_>> = operands.chunks(2).map(|pair| Some((symbol(pair[0])?, pair[1]))).collect();
        match pairs.filter(|pairs| pairs.len() <= MAX_INLINE_PAIRS) {
            Some(pairs) => {
                let hash = self.graph.new_symbol_hash(&pairs);
                self.graph.replace_operands(count, hash);
            }
            None => self.emit_runtime_call(fallback),
        }
    }

    pub fn copy_hash_literal(&mut self, literal: Object, fallback: &RuntimeCall) {
        let pairs = self.host.pairs(literal);
        if pairs.is_empty() || pairs.len() > MAX_INLINE_PAIRS || !pairs.iter().all(|(key, _)| key.is_static_symbol()) {
            return self.emit_runtime_call(fallback);
        }
        let pairs: Vec<_> = pairs.into_iter().map(|(key, value)| (key, self.graph.const_object(value))).collect();
        let hash = self.graph.new_symbol_hash(&pairs);
        self.graph.push(hash);
    }

    pub fn new_range(&mut self, exclusive: bool, fallback: &RuntimeCall) {
        let ends = self.graph.operands(2);
        let template = self.host.range_template(exclusive);
        let may_be_fixnum = |index: usize| self.graph.predict_kinds(ends[index], index).intersects(Kinds::FIXNUM);
        match template.filter(|_| may_be_fixnum(0) && may_be_fixnum(1)) {
            Some(filled) => {
                for &end in &ends {
                    let is_fixnum = self.graph.emit_has_kind(end, Kinds::FIXNUM);
                    self.graph.guard_or_fallback(is_fixnum, ExitReason::Uncommon);
                }
                let words = filled.words.iter().map(|word| self.graph.const_int(*word as i64));
                let fields: Vec<_> = ends.iter().copied().chain(words).collect();
                let range = self.graph.new_object(filled.template, &fields);
                self.graph.replace_operands(2, range);
            }
            None => self.graph.jump_to_fallback(),
        }
        self.join_with_runtime_call(fallback);
    }

    pub fn expand_array(&mut self, count: usize, splat: bool, from_end: bool) {
        if self.graph.never_converts_to_array(self.graph.peek(0)) {
            let wrapped = self.graph.new_array(&[self.graph.peek(0)]);
            self.graph.replace_operands(1, wrapped);
        }
        let is_array = self.graph.emit_has_kind(self.graph.peek(0), Kinds::ARRAY);
        self.graph.guard_or_fallback(is_array, ExitReason::Uncommon);
        self.join_with_fallback(|translator| {
            translator.graph.emit_call(
                Op::Helper(Helper::ToAry),
                &[translator.graph.peek(0)],
                1,
                true,
                Some(translator.graph.site.pc),
            );
        });
        if !self.graph.state.is_reachable {
            return;
        }
        let array = self.graph.peek(0);
        let mut values = if from_end {
            self.graph.emit_trailing_elements(array, count)
        } else {
            self.graph.emit_leading_elements(array, count)
        };
        if splat {
            let (skipped, none) = (self.graph.const_int(count as i64), self.graph.const_int(0));
            let args = if from_end { [array, none, skipped] } else { [array, skipped, none] };
            let rest = self.graph.emit_array_helper(Helper::ArrayMiddle, &args);
            values.insert(if from_end { 0 } else { count }, rest);
        }
        self.graph.pop();
        values.into_iter().rev().for_each(|value| self.graph.push(value));
    }

    pub fn splat_array(&mut self, copy: bool, fallback: &RuntimeCall) {
        let mut array = self.graph.peek(0);
        let is_array = self.graph.emit_has_kind(array, Kinds::ARRAY);
        self.graph.guard_or_fallback(is_array, ExitReason::Uncommon);
        if copy {
            array = match self.graph.known_elements(array) {
                Some(elements) => self.graph.new_array(&elements),
                None => self.graph.emit_array_helper(Helper::ArrayDuplicate, &[array]),
            };
        }
        self.graph.replace_operands(1, array);
        self.join_with_runtime_call(fallback);
    }

    /// `[a, b].max` and `.min`.
    pub fn translate_min_max(&mut self, count: usize, largest: bool, operator: Operator, fallback: &RuntimeCall) {
        let values = self.graph.operands(count);
        let are_floats = values.iter().any(|value| self.graph.type_of(*value).is(Kinds::FLOAT));
        let (kinds, class, compare) = match are_floats {
            true => (Kinds::FLOAT, WellKnown::Float, Intrinsic::FloatCompare),
            false => (Kinds::FIXNUM, WellKnown::Integer, Intrinsic::IntegerCompare),
        };
        if count == 0 || !self.host.is_builtin(operator) || !self.graph.assume_builtin_of(class, compare) {
            return self.emit_runtime_call(fallback);
        }
        self.graph.assume(Assumption::Operator(operator));
        for &value in &values {
            let has_kind = self.graph.emit_has_kind(value, kinds);
            self.graph.guard_or_fallback(has_kind, ExitReason::Uncommon);
        }
        let best = values[1..].iter().fold(values[0], |best, &other| {
            if are_floats {
                return self.graph.select_float(best, other, largest);
            }
            let (best, other) = (self.graph.unbox_int(best), self.graph.unbox_int(other));
            let picked = self.graph.select_integer(best, other, largest);
            self.graph.box_int(picked)
        });
        self.graph.replace_operands(count, best);
        self.join_with_runtime_call(fallback);
    }

    /// Converts a value for interpolation.
    pub fn translate_to_string(&mut self, site: &CallSite) -> Vec<AbstractState> {
        let value = self.graph.peek(0);
        let likely = self.graph.predict_kinds(value, 0);
        let mut continuations = Vec::new();
        if likely.contains(Kinds::STRING) {
            let is_string = self.graph.emit_has_kind(value, Kinds::STRING);
            if likely == Kinds::STRING {
                self.graph.guard_or_fallback(is_string, ExitReason::Type);
            }
            let rest = self.graph.fork(is_string);
            continuations.push(std::mem::replace(&mut self.graph.state, rest));
        }
        let has_shortcut = Kinds::STRING | Kinds::MODULE | Kinds::SYMBOL | (Kinds::IMMEDIATE - Kinds::FLONUM);
        if (Kinds::STRING | Kinds::SYMBOL | Kinds::FIXNUM | Kinds::NIL).contains(likely) {
            let string = self.graph.emit_try_helper(Helper::TryToString, &[value]);
            self.graph.refine_type(string, Type::of(Kinds::STRING | Kinds::UNDEF));
            self.graph.replace_operands(1, string);
            continuations.push(self.graph.take_state());
        } else if !likely.intersects(has_shortcut - Kinds::STRING) {
            continuations.extend(self.for_each_class(value, site.name, None, |translator, receiver, class, method| {
                if has_shortcut.intersects(class.kinds) {
                    translator.graph.jump_to_fallback();
                    return Vec::new();
                }
                let arguments = Arguments { operand_count: 1, ..Arguments::default() };
                let call = Call { site, receiver, class, arguments, block: translator.no_block(), first_operand: 1 };
                translator.call_if_allowed(&call, method, true)
            }));
        } else {
            self.graph.jump_to_fallback();
        }
        self.emit_fallback_send(Helper::SendToString, site, continuations)
    }

    pub fn translate_ensure_string(&mut self) {
        let string = self.graph.peek(0);
        let is_string = self.graph.emit_has_kind(string, Kinds::STRING);
        self.graph.guard_or_fallback(is_string, ExitReason::Uncommon);
        self.graph.replace_operands(2, string);
        self.join_with_fallback(|translator| {
            _ = translator.graph.emit_helper_call(Helper::Describe, &[translator.graph.peek(1)], 2)
        });
    }

    pub fn translate_concatenate(&mut self, count: usize, fallback: &RuntimeCall) {
        let most = Helper::StringTryJoin.arity();
        if !(2..=most).contains(&count) {
            return self.emit_runtime_call(fallback);
        }
        let mut parts = self.graph.operands(count);
        parts.resize(most, self.graph.const_object(Object::FALSE));
        let ty = self.graph.instance_type(Kinds::STRING, self.graph.well_known(WellKnown::String));
        let string = self.graph.emit_try_helper(Helper::StringTryJoin, &parts);
        self.graph.refine_type(string, ty.union(Type::of(Kinds::UNDEF)));
        self.graph.replace_operands(count, string);
        self.join_with_runtime_call(fallback);
    }
}
