//! The operations that self-hosted builtins are written in.

use crate::bytecode::{CallSite, Primitive};
use crate::frontend::call::{Arguments, Call};
use crate::frontend::graph::{AbstractState, Graph};
use crate::frontend::translate::Translator;
use crate::helper::{Helper, NO_CODE};
use crate::host::WellKnown;
use crate::intrinsics::Intrinsic;
use crate::ir::{Compare, ExitReason, FloatOp, FloatUnary, IntOp, Op, Repr, Value};
use crate::types::Kinds;

impl Translator<'_> {
    pub fn translate_primitive(&mut self, primitive: Primitive, address: u64) -> Vec<AbstractState> {
        let get_operand = |depth| (primitive.arity() > 0).then(|| self.graph.peek(depth));
        let [first, middle, last] = [primitive.arity().saturating_sub(1), primitive.arity() / 2, 0]
            .map(|depth| get_operand(depth).unwrap_or_else(|| self.graph.receiver()));
        if primitive == Primitive::Finish && self.inline_stack.len() == 1 {
            self.graph.emit_exit(ExitReason::LoopDone);
            return Vec::new();
        }
        let result = match primitive {
            Primitive::Add | Primitive::Subtract => {
                let op = if primitive == Primitive::Add { IntOp::Add } else { IntOp::Sub };
                let operands = [self.graph.unbox_int(first), self.graph.unbox_int(last)];
                let result = self.graph.emit(Op::IntOp(op), &operands);
                self.graph.box_int(result)
            }
            Primitive::Less => {
                let (left, right) = (self.graph.unbox_int(first), self.graph.unbox_int(last));
                let less = self.graph.emit_compare(Compare::Less, left, right);
                self.graph.box_bool(less)
            }
            Primitive::Start => self.emit_first_index(first, last),
            Primitive::After => self.emit_next_index(first, self.graph.peek(1), last),
            Primitive::Limit => self.emit_limit(first, last),
            Primitive::SizeHint => self.emit_size_hint(first),
            Primitive::At => self.emit_yielded_value(first, self.graph.peek(1), last),
            Primitive::WithCapacity => {
                let capacity = self.graph.unbox_int(first);
                self.graph.emit_array_helper(Helper::ArrayWithCapacity, &[capacity])
            }
            Primitive::Push => {
                self.graph.emit_helper(Helper::ArrayPush, &[first, last]);
                first
            }
            Primitive::PushFlattened => {
                self.graph.guard_kind(last, Kinds::ARRAY);
                self.graph.emit_helper(Helper::ArrayConcat, &[first, last]);
                first
            }
            Primitive::Store => {
                let index = self.graph.unbox_int(self.graph.peek(1));
                self.graph.store_element(first, index, last);
                first
            }
            Primitive::HashWithCapacity => {
                let capacity = self.graph.unbox_int(first);
                self.graph.emit_hash_helper(Helper::HashWithCapacity, &[capacity])
            }
            Primitive::CopyPairs => self.graph.emit_hash_helper(Helper::HashCopyPairs, &[first]),
            Primitive::StoreValue => {
                let index = self.graph.unbox_int(self.graph.peek(1));
                self.graph.emit_helper(Helper::HashStoreValue, &[first, index, last]);
                first
            }
            Primitive::Group => {
                if !self.graph.assume_builtin_of(WellKnown::Hash, Intrinsic::HashDefault) {
                    self.graph.jump_to_fallback();
                }
                self.graph.emit_try_helper(Helper::HashTryGroup, &[first, self.graph.peek(1), last]);
                first
            }
            Primitive::StorePair => self.store_pair(first, self.graph.peek(1)),
            Primitive::SumTotal => emit_sum_step(&mut self.graph, first, middle, last, false),
            Primitive::SumError => emit_sum_step(&mut self.graph, first, middle, last, true),
            Primitive::SumResult => emit_sum_result(&mut self.graph, first, last),
            Primitive::Precedes => emit_precedes(&mut self.graph, first, last),
            Primitive::Follows => emit_precedes(&mut self.graph, last, first),
            Primitive::YieldNone | Primitive::YieldOne | Primitive::YieldTwo => {
                return self.emit_yield(address, primitive.arity());
            }
            Primitive::Order => return self.emit_order_call(address),
            Primitive::Sign => {
                let is_fixnum = self.graph.emit_has_kind(first, Kinds::FIXNUM);
                self.graph.guard_or_fallback(is_fixnum, ExitReason::Uncommon);
                first
            }
            Primitive::RaiseMisordered => {
                let never = self.graph.constant(Op::Bool(false));
                self.graph.guard_or_fallback(never, ExitReason::Uncommon);
                first
            }
            Primitive::Early => {
                let caller = &self.inline_stack[self.inline_stack.len() - 2];
                if Some(caller.code.iseq) == self.host.stub_iseq() {
                    self.clear_errinfo();
                }
                first
            }
            Primitive::Finish => first,
        };
        self.graph.replace_operands(primitive.arity(), result);
        self.join_with_fallback(|translator| translator.emit_builtin_call(address, primitive.arity(), None, false));
        Vec::new()
    }

    fn store_pair(&mut self, hash: Value, pair: Value) -> Value {
        self.graph.guard_kind(pair, Kinds::ARRAY);
        let length = self.graph.emit(Op::ArrayLength, &[pair]);
        let is_pair = self.graph.emit_equals(length, 2);
        self.graph.guard_or_fallback(is_pair, ExitReason::Uncommon);
        let operands = [
            hash,
            self.graph.emit_element_at(pair, 0),
            self.graph.const_int(NO_CODE as i64),
            self.graph.emit_element_at(pair, 1),
        ];
        self.graph.emit_try_helper(Helper::HashTrySet, &operands);
        hash
    }

    fn emit_yield(&mut self, address: u64, argc: usize) -> Vec<AbstractState> {
        let continuations = self.yield_to_own_block(&CallSite { argc, ..CallSite::default() }, argc);
        if self.graph.enter_fallback() {
            self.emit_builtin_call(address, argc, None, false);
        }
        continuations
    }

    fn emit_order_call(&mut self, address: u64) -> Vec<AbstractState> {
        let mut continuations = Vec::new();
        if let Some(class) = self.graph.known_class(self.graph.peek(1)) {
            let method = self.host.find_method(class.class, self.host.intern(Intrinsic::IntegerCompare.name()));
            let arguments =
                Arguments { positional: vec![self.graph.peek(0)], operand_count: 2, ..Arguments::default() };
            let (site, block) = (&CallSite::default(), self.no_block());
            let call = Call { site, receiver: self.graph.peek(1), class, arguments, block, first_operand: 1 };
            continuations = self.call_if_allowed(&call, method, true);
        }
        self.graph.jump_to_fallback();
        if self.graph.enter_fallback() {
            self.emit_builtin_call(address, 2, None, false);
        }
        continuations
    }
}

/// Emits `with_fixnum`, `with_float` or both, by the known or profiled kind of `value`.
fn emit_by_number_kind(
    graph: &mut Graph,
    value: Value,
    with_fixnum: impl FnOnce(&mut Graph) -> Value,
    with_float: impl FnOnce(&mut Graph) -> Value,
) -> Value {
    let is_fixnum = graph.emit_has_kind(value, Kinds::FIXNUM);
    if graph.type_of(value).may_be(Kinds::FIXNUM) && !graph.has_failed(ExitReason::Uncommon) {
        graph.guard_or_exit(is_fixnum, ExitReason::Uncommon);
    }
    graph.emit_if_else(is_fixnum, with_fixnum, |graph| {
        graph.guard_kind(value, Kinds::FLOAT);
        with_float(graph)
    })
}

fn emit_sum_step(graph: &mut Graph, total: Value, term: Value, error: Value, wants_error: bool) -> Value {
    let exactly = |graph: &mut Graph| {
        graph.guard_kind(error, Kinds::NIL);
        graph.guard_kind(total, Kinds::FIXNUM);
        let (total, term) = (graph.unbox_int(total), graph.unbox_int(term));
        if wants_error { error } else { graph.emit_fixnum_op(IntOp::Add, total, term) }
    };
    emit_by_number_kind(graph, term, exactly, |graph| {
        let (sum, error) = emit_compensated_sum(graph, total, term, error);
        graph.box_float(if wants_error { error } else { sum })
    })
}

/// One step of Kahan-Babuska summation.
fn emit_compensated_sum(graph: &mut Graph, total: Value, term: Value, error: Value) -> (Value, Value) {
    graph.guard_kind(error, Kinds::NIL | Kinds::FLOAT);
    let total = graph.convert_to_float(total, Kinds::FIXNUM | Kinds::FLOAT);
    let (term, error) = (graph.unbox_float(term), graph.emit(Op::UnboxAny, &[error]));
    let sum = graph.emit(Op::FloatOp(FloatOp::Add), &[total, term]);
    graph.guard_magnitude_below(sum, f64::INFINITY);
    let sizes = [term, total].map(|it| graph.emit(Op::FloatUnary(FloatUnary::Abs), &[it]));
    let total_is_larger = graph.emit(Op::FloatCompare(Compare::LessOrEqual), &sizes);
    let larger = graph.emit(Op::Select(Repr::Float), &[total_is_larger, total, term]);
    let smaller = graph.emit(Op::Select(Repr::Float), &[total_is_larger, term, total]);
    let excess = graph.emit(Op::FloatOp(FloatOp::Sub), &[larger, sum]);
    let lost = graph.emit(Op::FloatOp(FloatOp::Add), &[excess, smaller]);
    (sum, graph.emit(Op::FloatOp(FloatOp::Add), &[error, lost]))
}

fn emit_sum_result(graph: &mut Graph, total: Value, error: Value) -> Value {
    let is_compensated = graph.emit_has_kind(error, Kinds::FLOAT);
    let corrected = |graph: &mut Graph| {
        let terms = [graph.emit(Op::UnboxAny, &[total]), graph.unbox_float(error)];
        let sum = graph.emit(Op::FloatOp(FloatOp::Add), &terms);
        graph.box_float(sum)
    };
    graph.emit_if_else(is_compensated, corrected, |_| total)
}

fn emit_precedes(graph: &mut Graph, left: Value, right: Value) -> Value {
    let is_builtin = graph.assume_builtin_of(WellKnown::Integer, Intrinsic::IntegerCompare)
        && graph.assume_builtin_of(WellKnown::Float, Intrinsic::FloatCompare);
    if !is_builtin {
        graph.jump_to_fallback();
    }
    let (known, other) = if graph.type_of(right).is(Kinds::FLOAT) { (right, left) } else { (left, right) };
    let fixnums = |graph: &mut Graph| {
        graph.guard_kind(other, Kinds::FIXNUM);
        let (left, right) = (graph.unbox_int(left), graph.unbox_int(right));
        let less = graph.emit_compare(Compare::Less, left, right);
        graph.box_bool(less)
    };
    emit_by_number_kind(graph, known, fixnums, |graph| {
        graph.guard_kind(other, Kinds::FLOAT);
        let floats = [graph.unbox_float(left), graph.unbox_float(right)];
        floats.iter().for_each(|float| graph.guard_not_nan(*float));
        let less = graph.emit(Op::FloatCompare(Compare::Less), &floats);
        graph.box_bool(less)
    })
}
