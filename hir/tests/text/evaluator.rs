//! Interprets the HIR that `generator` writes, at any stage of the pipeline, and checks each value against its type.

use crate::heap::Heap;
use cranelift_entity::SecondaryMap;
use std::collections::BTreeMap;
use tancho_hir::Object;
use tancho_hir::analysis::Cfg;
use tancho_hir::bytecode::Pc;
use tancho_hir::ir::*;
use tancho_hir::types::{Kinds, Range};

/// Runs `function`, and returns all that a Ruby program could observe: the frames and the heap at each call, at each
/// exit that could be taken whatever the values are, and at the end.
pub fn evaluate(function: &Function, arguments: [i64; 2]) -> Vec<String> {
    let mut heap = Heap::default();
    let array = heap.allocate(Kinds::ARRAY, &[Object::NIL.0, Object::fixnum(1).0]);
    let receiver = heap.allocate(Kinds::OBJECT, &[Object::fixnum(7).0, array]);
    let mut evaluator = Evaluator {
        function,
        cfg: Cfg::new(function),
        arguments,
        receiver,
        heap,
        block: Function::ENTRY,
        registers: SecondaryMap::new(),
        slots: BTreeMap::new(),
        control_frames: BTreeMap::new(),
        frame_count: 0,
        barrier_count: 0,
        trace: Vec::new(),
    };
    evaluator.run();
    evaluator.trace
}

struct ControlFrame {
    id: FrameId,
    receiver: u64,
    pc_and_top: Option<(Pc, Slot)>,
}

/// A frame as the interpreter would see it: its pc, then `self`, the locals and the operand stack.
type FrameContents = (FrameId, Pc, Vec<u64>);

struct Evaluator<'a> {
    function: &'a Function,
    cfg: Cfg,
    arguments: [i64; 2],
    receiver: u64,
    heap: Heap,
    block: Block,
    /// The machine word of each value, and the block that computed it.
    registers: SecondaryMap<Value, Option<(u64, Block)>>,
    slots: BTreeMap<Slot, u64>,
    /// The frames on the VM stack, by depth.
    control_frames: BTreeMap<u32, ControlFrame>,
    frame_count: u32,
    /// The write barriers that were given a heap object.
    barrier_count: usize,
    trace: Vec<String>,
}

impl Evaluator<'_> {
    fn run(&mut self) {
        let function = self.function;
        loop {
            let data = &function.blocks[self.block];
            // An exit must not find what an earlier iteration computed further down this block.
            for &value in &data.insts {
                self.registers[value] = None;
            }
            for &value in &data.insts {
                let (inst, operands) = (&function.insts[value], self.read_all(&function.insts[value].args));
                if matches!(inst.op, Op::Guard(_)) && operands == [0] {
                    return self.record_exit("exit", inst.state.unwrap());
                } else if inst.repr == Repr::Void {
                    self.execute(inst, &operands);
                } else {
                    let word = self.compute(inst, &operands);
                    self.write(value, word);
                }
            }
            let operands = self.read_all(data.terminator.args());
            self.block = match data.terminator {
                Terminator::Jump(target, _) => target,
                Terminator::Branch { then, otherwise, .. } => [otherwise, then][operands[0] as usize],
                Terminator::Exit(_, state) => return self.record_exit("exit", state),
                Terminator::Return(_) => {
                    return self.record(&format!("return with {} frames", self.frame_count), &operands);
                }
                ref other => panic!("{other:?} was reached in\n{function}"),
            };
            for (&param, word) in function.blocks[self.block].params.iter().zip(operands) {
                self.write(param, word);
            }
        }
    }

    fn read(&self, value: Value) -> u64 {
        match self.function.insts[value].op {
            Op::Const(Object(word)) | Op::Float(word) => word,
            Op::Int(integer) => integer as u64,
            Op::Bool(condition) => condition.into(),
            Op::InPlace => Object::UNDEF.0,
            _ => self.registers[value].unwrap_or_else(|| panic!("{value} is not defined in\n{}", self.function)).0,
        }
    }

    fn read_all(&self, values: &[Value]) -> Vec<u64> {
        values.iter().map(|value| self.read(*value)).collect()
    }

    fn write(&mut self, value: Value, word: u64) {
        let Inst { repr, ty, .. } = self.function.insts[value];
        let is_in_range = |integer| ty.range.contains(Range::new(integer, integer));
        let has_type = match repr {
            Repr::Object => ty.may_be(self.heap.get_kind(word)) && Object(word).as_fixnum().is_none_or(is_in_range),
            _ => is_in_range(word as i64),
        };
        assert!(has_type, "{value} is {word:#x}, which is not in {ty:?}, in\n{}", self.function);
        self.registers[value] = Some((word, self.block));
    }

    fn compute(&mut self, inst: &Inst, operands: &[u64]) -> u64 {
        let (int, float) = (|word: u64| word as i64, f64::from_bits);
        match (inst.op, operands) {
            (Op::Receiver, _) => self.receiver,
            (Op::Argument(index), _) => Object::fixnum(self.arguments[usize::from(index)]).0,
            (Op::IntOp(op), &[left, right]) => apply_int_op(op, int(left), int(right)) as u64,
            (Op::IntCompare(Compare::Below), &[left, right]) => (left < right).into(),
            (Op::IntCompare(compare), &[left, right]) => apply_compare(compare, int(left), int(right)),
            (Op::Within(range), &[word]) => range.contains(Range::new(int(word), int(word))).into(),
            (Op::FloatOp(op), &[left, right]) => apply_float_op(op, float(left), float(right)).to_bits(),
            (Op::FloatCompare(compare), &[left, right]) => apply_compare(compare, float(left), float(right)),
            (Op::IntToFloat, &[word]) => (int(word) as f64).to_bits(),
            (Op::Not, &[condition]) => 1 - condition,
            (Op::BoxInt, &[word]) => Object::fixnum(int(word)).0,
            (Op::UnboxInt, &[word]) => Object(word).as_fixnum().expect("the operand is a fixnum") as u64,
            (Op::BoxBool, &[condition]) => Object::boolean(condition == 1).0,
            (Op::ReboxFloat, &[original, _]) if Object(original).as_flonum().is_none() => original,
            (Op::BoxFloat, &[bits]) | (Op::ReboxFloat, &[_, bits]) => self.heap.box_float(bits),
            (Op::UnboxFloat, &[word]) => self.heap.unbox_float(word).expect("the operand is a Float"),
            (Op::UnboxAny, &[word]) => self.heap.unbox_float(word).unwrap_or(0),
            (Op::HasKind(kinds), &[word]) => kinds.contains(self.heap.get_kind(word)).into(),
            (Op::Same, &[left, right]) => (left == right).into(),
            (Op::NewObject(_), _) => self.heap.allocate(Kinds::OBJECT, operands),
            (Op::NewArray(_), _) => self.heap.allocate(Kinds::ARRAY, operands),
            (Op::Load(Field::Embedded(index, _)), &[object]) => self.heap.get_words(object)[usize::from(index)],
            (Op::ArrayLength, &[array]) => self.heap.get_words(array).len() as u64,
            (Op::ArrayBuffer, &[array]) => array,
            (Op::LoadElement, &[buffer, index]) => self.heap.get_words(buffer)[index as usize],
            (Op::CallAddress(..), _) => self.call(inst.state),
            (op, _) => panic!("{op:?} cannot be applied to {operands:?}"),
        }
    }

    fn execute(&mut self, inst: &Inst, operands: &[u64]) {
        let get_depth = |frame: FrameId| self.function.frames[frame].depth;
        match (inst.op, operands) {
            (Op::Store(Field::Embedded(index, _)), &[object, word]) => {
                self.heap.get_words(object)[usize::from(index)] = word;
            }
            (Op::StoreElement, &[buffer, index, word]) => self.heap.get_words(buffer)[index as usize] = word,
            (Op::WriteBarrier, &[_, word]) => self.barrier_count += usize::from(Object(word).is_heap()),
            (Op::MaybeExit | Op::Poll, _) => self.record_exit("checkpoint", inst.state.unwrap()),
            (Op::PushFrame(id, _), &[receiver, _]) => {
                self.control_frames.insert(get_depth(id), ControlFrame { id, receiver, pc_and_top: None });
            }
            (Op::SavePc(id, pc, top), _) => {
                self.control_frames.get_mut(&get_depth(id)).expect("the frame is pushed").pc_and_top = Some((pc, top));
            }
            (Op::StoreSlot(slot), &[word]) => _ = self.slots.insert(slot, word),
            (Op::SetFrameCount(count), _) => self.frame_count = count,
            (Op::LimitFrameCount(count), _) => self.frame_count = self.frame_count.min(count),
            (Op::Guard(_) | Op::CheckInvalidation(..) | Op::LeaveFrame(_), _) => {}
            (op, _) => panic!("{op:?} cannot be applied to {operands:?}"),
        }
    }

    /// Does the worst that a callee can: changes each object in a frame, and overwrites the VM stack above them.
    fn call(&mut self, state: Option<StateId>) -> u64 {
        let frames = match state {
            Some(state) => self.rebuild_frames(state),
            None => self.read_vm_frames(self.frame_count),
        };
        self.record_frames("call", &frames);
        let result = Object::fixnum(self.trace.len() as i64).0;
        for &word in frames.iter().flat_map(|(.., words)| words) {
            if (Kinds::OBJECT | Kinds::ARRAY).contains(self.heap.get_kind(word)) {
                self.heap.get_words(word)[0] = result;
            }
        }
        self.control_frames.split_off(&self.frame_count);
        if let Some((_, top)) = self.control_frames.values_mut().last().and_then(|frame| frame.pc_and_top.take()) {
            self.slots.split_off(&top);
        }
        result
    }

    /// The outermost `count` frames on the VM stack.
    fn read_vm_frames(&self, count: u32) -> Vec<FrameContents> {
        let read_frame = |depth| {
            let ControlFrame { id, receiver, pc_and_top } = self.control_frames[&depth];
            let (frame, (pc, top)) = (self.function.frames[id], pc_and_top.expect("the pc is saved"));
            let slots = (frame.local_slot(0)..).take(frame.locals as usize).chain(frame.env + 1..top);
            (id, pc, [receiver].into_iter().chain(slots.map(|slot| self.slots[&slot])).collect())
        };
        (0..count).map(read_frame).collect()
    }

    /// The frames after an exit to `state`, outermost first.
    fn rebuild_frames(&mut self, state: StateId) -> Vec<FrameContents> {
        let function = self.function;
        let chain: Vec<_> = function.chain(state).collect();
        let mut frames = self.read_vm_frames(function.frames[chain[chain.len() - 1].frame].depth);
        let mut materialized = BTreeMap::new();
        for state in chain.into_iter().rev() {
            let frame = &function.frames[state.frame];
            let is_in_place = |value: Value| function.insts[value].op == Op::InPlace;
            let mut words = vec![match state.values[FrameState::RECEIVER] {
                value if is_in_place(value) => self.control_frames[&frame.depth].receiver,
                value => self.materialize(value, &mut materialized),
            }];
            for (slot, value) in state.slots(frame) {
                words.push(if is_in_place(value) {
                    self.slots[&slot]
                } else {
                    self.materialize(value, &mut materialized)
                });
            }
            frames.push((state.frame, state.pc, words));
        }
        frames
    }

    /// Like lowering, this allocates a deferrable value unless its instruction dominates the exit.
    fn materialize(&mut self, value: Value, materialized: &mut BTreeMap<Value, u64>) -> u64 {
        let inst = &self.function.insts[value];
        let exists = self.registers[value].is_some_and(|(_, def_block)| self.cfg.dominates(def_block, self.block));
        if exists || !inst.op.is_deferrable() {
            return self.read(value);
        }
        if !materialized.contains_key(&value) {
            let operands: Vec<_> = inst.args.iter().map(|arg| self.materialize(*arg, materialized)).collect();
            materialized.insert(value, self.compute(inst, &operands));
        }
        materialized[&value]
    }

    fn record_exit(&mut self, event: &str, state: StateId) {
        let frames = self.rebuild_frames(state);
        self.record_frames(event, &frames);
    }

    fn record_frames(&mut self, event: &str, frames: &[FrameContents]) {
        let pcs: Vec<_> = frames.iter().map(|(id, pc, _)| format!("{id}@{pc}")).collect();
        let words: Vec<_> = frames.iter().flat_map(|(.., words)| words.iter().copied()).collect();
        self.record(&format!("{event} at {}", pcs.join(" ")), &words);
    }

    fn record(&mut self, event: &str, words: &[u64]) {
        let heap = self.heap.describe(&[words, &[self.receiver]].concat());
        self.trace.push(format!("{event}, after {} barriers: {heap}", self.barrier_count));
    }
}

fn apply_compare<T: PartialOrd>(compare: Compare, left: T, right: T) -> u64 {
    u64::from(match compare {
        Compare::Equal => left == right,
        Compare::Less | Compare::Below => left < right,
        Compare::LessOrEqual => left <= right,
    })
}

fn apply_float_op(op: FloatOp, left: f64, right: f64) -> f64 {
    match op {
        FloatOp::Add => left + right,
        FloatOp::Sub => left - right,
        FloatOp::Mul => left * right,
        FloatOp::Div => left / right,
    }
}

fn apply_int_op(op: IntOp, left: i64, right: i64) -> i64 {
    let rounds_down = || left % right != 0 && (left < 0) != (right < 0);
    match op {
        IntOp::Add => left.wrapping_add(right),
        IntOp::Sub => left.wrapping_sub(right),
        IntOp::Mul => left.wrapping_mul(right),
        IntOp::Div => left / right - i64::from(rounds_down()),
        IntOp::Mod => left % right + i64::from(rounds_down()) * right,
        IntOp::And => left & right,
        IntOp::Or => left | right,
        IntOp::Xor => left ^ right,
        IntOp::Shl => left << right,
        IntOp::Shr => left >> right,
    }
}
