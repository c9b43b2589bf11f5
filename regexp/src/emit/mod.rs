//! From a [`Graph`] to Cranelift IR: a block for each node, inside a loop over the start positions.

mod assertions;
mod backtracking;
mod characters;
mod groups;
mod scan;

use crate::byte_set::ByteSet;
use crate::first_bytes::FirstBytesMap;
use crate::graph::{FAIL, Graph, MultibyteSet, Node, NodeId, Op, Slot};
use crate::helpers::{self, Constant};
use crate::interface::{Bailout, SLOT_COUNT, Scratch, Status, Subject};
use crate::{Encoding, Unicode, Unsupported, optimize};
use backtracking::Backtracking;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, AbiParam, Block, InstBuilder, MemFlagsData, Signature, Value, types};
use cranelift_codegen::isa::TargetIsa;
use cranelift_entity::SecondaryMap;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use indexmap::IndexSet;
use std::any::Any;
use std::mem::offset_of;
use std::sync::Arc;

/// Cranelift takes about a second and 50 MB for this many.
const MAX_INSTRUCTIONS: usize = 50_000;
const WORD: ir::Type = types::I64;
const TRUSTED: MemFlagsData = MemFlagsData::trusted();
const UNALIGNED: MemFlagsData = MemFlagsData::new().with_notrap();

/// The data that generated code refers to by address.
#[derive(Default)]
pub struct Tables {
    /// For each byte, a bit for each of eight sets.
    #[expect(clippy::vec_box, reason = "their addresses must not change")]
    membership: Vec<Box<[u8; 256]>>,
    constants: Vec<Box<dyn Any + Send>>,
    pub bytes: usize,
}

struct Emitter<'a> {
    b: FunctionBuilder<'a>,
    graph: &'a Graph,
    first_bytes: &'a FirstBytesMap,
    unicode: Unicode,
    tables: Tables,
    /// The sets in `tables.membership`, in order.
    byte_sets: IndexSet<ByteSet>,
    slots: IndexSet<Slot>,
    blocks: SecondaryMap<NodeId, Option<Block>>,
    backtracking: Backtracking,
    leading_run: Option<NodeId>,
    /// Returns its parameter, which is a [`Status`].
    exit: Block,
    scratch: Value,
    subject: Value,
    subject_end: Value,
    position: Variable,
    attempt_start: Variable,
    /// No attempt before this position can match, if the current one does not.
    next_attempt: Variable,
    budget: Variable,
}

fn create_signature(function: &ir::Function, parameter_count: usize) -> Signature {
    let mut signature = Signature::new(function.signature.call_conv);
    (signature.params, signature.returns) = (vec![AbiParam::new(WORD); parameter_count], vec![AbiParam::new(WORD)]);
    signature
}

pub fn emit(
    graph: &Graph,
    first_bytes: &FirstBytesMap,
    unicode: Unicode,
    isa: &dyn TargetIsa,
) -> Result<(ir::Function, Tables), Unsupported> {
    let mut function =
        ir::Function::with_name_signature(ir::UserFuncName::user(0, 0), Signature::new(isa.default_call_conv()));
    function.signature = create_signature(&function, 4);
    let mut context = FunctionBuilderContext::new();
    let mut b = FunctionBuilder::new(&mut function, &mut context);
    let (entry, exit) = (b.create_block(), b.create_block());
    b.append_block_params_for_function_params(entry);
    b.append_block_param(exit, WORD);
    b.switch_to_block(entry);
    let &[scratch, subject, first_start, last_start] = b.block_params(entry) else { unreachable!("it has four") };
    let groups = (0..=graph.group_count as u16).flat_map(|group| [Slot::GroupStart(group), Slot::GroupEnd(group)]);
    let mut emitter = Emitter {
        graph,
        first_bytes,
        unicode,
        tables: Tables::default(),
        byte_sets: IndexSet::new(),
        slots: groups.collect(),
        blocks: SecondaryMap::new(),
        backtracking: Backtracking::new(&mut b),
        leading_run: optimize::find_leading_run(graph),
        exit,
        scratch,
        subject,
        subject_end: b.ins().load(WORD, TRUSTED, subject, offset_of!(Subject, end) as i32),
        position: b.declare_var(WORD),
        attempt_start: b.declare_var(WORD),
        next_attempt: b.declare_var(WORD),
        budget: b.declare_var(WORD),
        b,
    };
    emitter.emit_attempts(first_start, last_start)?;
    let Emitter { mut b, tables, .. } = emitter;
    b.switch_to_block(exit);
    let status = b.block_params(exit)[0];
    b.ins().return_(&[status]);
    b.seal_all_blocks();
    b.finalize(isa.frontend_config());
    Ok((function, tables))
}

impl Emitter<'_> {
    fn emit_attempts(&mut self, first_start: Value, last_start: Value) -> Result<(), Unsupported> {
        let budget = self.b.ins().load(WORD, TRUSTED, self.scratch, offset_of!(Scratch, budget) as i32);
        self.b.def_var(self.budget, budget);
        self.b.def_var(self.position, first_start);
        let [seek, attempt, next_attempt, mismatch] = [(); 4].map(|()| self.b.create_block());
        let first = self.first_bytes[self.graph.entry];
        if !self.graph.reads_groups {
            self.clear_groups();
        }
        // Most anchored attempts fail here.
        self.branch_on_first_bytes(first, attempt, next_attempt);

        self.b.switch_to_block(attempt);
        let start = self.get_position();
        self.b.def_var(self.attempt_start, start);
        self.b.def_var(self.next_attempt, start);
        self.store_slot(Slot::GroupStart(0), start);
        if self.graph.reads_groups {
            self.clear_groups();
        }
        self.reset_stack();
        let entry = self.get_block(self.graph.entry);
        self.jump(entry);
        for id in self.graph.list_reachable().into_iter().filter(|id| *id != FAIL) {
            let block = self.get_block(id);
            self.b.switch_to_block(block);
            self.emit_node(id);
            if self.b.func.dfg.num_insts() > MAX_INSTRUCTIONS || self.slots.len() > SLOT_COUNT {
                return Err(Unsupported::TooLarge);
            }
        }
        self.emit_backtracking();
        let start = self.b.use_var(self.attempt_start);
        self.b.def_var(self.position, start);
        if self.leading_run.is_some() {
            let skip = self.b.use_var(self.next_attempt);
            let (has_skipped, has_not_skipped) = (self.b.create_block(), self.b.create_block());
            self.branch(IntCC::UnsignedGreaterThan, skip, start, has_skipped, has_not_skipped);
            self.b.switch_to_block(has_skipped);
            self.b.def_var(self.position, skip);
            self.branch(IntCC::UnsignedLessThanOrEqual, skip, last_start, seek, mismatch);
            self.b.switch_to_block(has_not_skipped);
        }
        self.jump(next_attempt);

        self.b.switch_to_block(next_attempt);
        self.emit_next_start(last_start, seek, mismatch);
        self.b.switch_to_block(seek);
        if first.bytes != ByteSet::ALL {
            self.emit_scan(!first.bytes, last_start);
        }
        self.branch_on_first_bytes(first, attempt, mismatch);

        self.b.switch_to_block(mismatch);
        self.store_budget();
        self.return_status(Status::MISMATCH);
        Ok(())
    }

    /// Moves past a start position that has failed, and goes to `seek` unless that passes `last_start`.
    fn emit_next_start(&mut self, last_start: Value, seek: Block, mismatch: Block) {
        let position = self.get_position();
        self.require(IntCC::UnsignedLessThan, position, last_start, mismatch);
        let may_start_inside_character = !self.first_bytes[self.graph.entry].bytes.is_disjoint(ByteSet::CONTINUATION);
        if self.is_utf8() && may_start_inside_character {
            let [is_ascii, is_multibyte, has_advanced] = [(); 3].map(|()| self.b.create_block());
            let byte = self.load_byte(position, 0);
            self.branch_on_set(byte, ByteSet::ASCII, is_ascii, is_multibyte);
            self.b.switch_to_block(is_multibyte);
            let any = Arc::new(MultibyteSet { is_negated: true, ranges: Some(Vec::new()) });
            self.skip_multibyte(&any, 1, has_advanced, mismatch);
            self.b.switch_to_block(has_advanced);
            let position = self.get_position();
            self.branch(IntCC::UnsignedLessThanOrEqual, position, last_start, seek, mismatch);
            self.b.switch_to_block(is_ascii);
        }
        self.advance(1);
        self.jump(seek);
    }

    fn emit_node(&mut self, id: NodeId) {
        let Node { ref op, next: next_id, other: other_id } = self.graph.nodes[id];
        let (next, other) = (self.get_block(next_id), self.get_block(other_id));
        match *op {
            Op::Match => return self.emit_match(),
            Op::Split => return self.emit_split(next_id, other_id),
            Op::Character(ref set) => return self.emit_character(set, next),
            Op::Literal(ref text) => return self.emit_literal(text, false, next),
            Op::FoldedLiteral(ref text) => return self.emit_literal(text, true, next),
            Op::Assert(assertion) => return self.emit_assertion(assertion, next),
            Op::StepBack(count) => return self.emit_step_back(count, next),
            Op::Backreference { group, ignores_case } => {
                return self.emit_backreference(group, ignores_case, next, other);
            }
            Op::Count { id, min, max, is_greedy } => {
                return self.emit_count(id, min..=max, is_greedy, next_id, other_id);
            }
            Op::Fail | Op::Jump => {}
            Op::BackEdge => self.charge_step(),
            Op::Run { ref set, min, max, is_possessive } => self.emit_run(id, set, min..=max, is_possessive),
            Op::StartGroup { group, is_undoable, ref loops } => self.emit_group_start(group, is_undoable, loops),
            Op::EndGroup(group) => self.store_position(Slot::GroupEnd(group)),
            Op::Keep => {
                self.save_slots(&[Slot::GroupStart(0)]);
                self.store_position(Slot::GroupStart(0));
            }
            Op::HasGroup(group) => self.require_group(group, other),
            Op::ResetCount(id) => {
                self.save_slots(&[Slot::Count(id)]);
                self.store_constant(Slot::Count(id), 0);
            }
            Op::StartIteration { id, has_groups } => self.emit_iteration_start(id, has_groups),
            Op::EndIteration { id, has_groups } => return self.emit_iteration_end(id, has_groups, next, other),
            Op::EnterRegion { region, is_lookahead } => self.enter_region(region, is_lookahead),
            Op::LeaveRegion { region, is_lookahead } => self.leave_region(region, is_lookahead),
        }
        self.jump(next);
    }

    fn emit_match(&mut self) {
        let (position, start) = (self.get_position(), self.b.use_var(self.attempt_start));
        self.store_slot(Slot::GroupEnd(0), position);
        // A lookbehind can have a `\K`, or match fewer characters than it steps back. What Onigmo does then varies.
        if self.graph.nodes.values().any(|node| matches!(node.op, Op::StepBack(_) | Op::Keep)) {
            let (kept, bailout) = (self.load_slot(Slot::GroupStart(0)), self.get_bailout_block(Bailout::Lookbehind));
            // A `\K` in a lookahead can lie after the end.
            let kept = self.b.ins().umin(kept, position);
            self.require(IntCC::UnsignedGreaterThanOrEqual, kept, start, bailout);
            self.store_slot(Slot::GroupStart(0), kept);
        }
        self.store_budget();
        self.b.ins().return_(&[start]);
    }

    fn is_utf8(&self) -> bool {
        self.graph.encoding == Encoding::Utf8
    }

    fn get_block(&mut self, id: NodeId) -> Block {
        if self.graph.nodes[id].op == Op::Fail {
            return self.backtracking.fail;
        }
        *self.blocks[id].get_or_insert_with(|| self.b.create_block())
    }

    fn create_cold_block(&mut self) -> Block {
        let block = self.b.create_block();
        self.b.set_cold_block(block);
        block
    }

    fn get_position(&mut self) -> Value {
        self.b.use_var(self.position)
    }

    fn advance(&mut self, byte_count: i64) -> Value {
        let position = self.get_position();
        let position = self.b.ins().iadd_imm_s(position, byte_count);
        self.b.def_var(self.position, position);
        position
    }

    fn load_byte(&mut self, address: Value, offset: i32) -> Value {
        self.b.ins().uload8(WORD, TRUSTED, address, offset)
    }

    fn load_subject_start(&mut self) -> Value {
        self.b.ins().load(WORD, TRUSTED, self.subject, offset_of!(Subject, start) as i32)
    }

    fn constant(&mut self, value: i64) -> Value {
        self.b.ins().iconst(WORD, value)
    }

    fn jump(&mut self, target: Block) {
        self.b.ins().jump(target, &[]);
    }

    fn branch(&mut self, condition: IntCC, left: Value, right: Value, then: Block, otherwise: Block) {
        let holds = self.b.ins().icmp(condition, left, right);
        self.b.ins().brif(holds, then, &[], otherwise, &[]);
    }

    /// Goes on in a new block if the comparison holds.
    fn require(&mut self, condition: IntCC, left: Value, right: Value, otherwise: Block) {
        let then = self.b.create_block();
        self.branch(condition, left, right, then, otherwise);
        self.b.switch_to_block(then);
    }

    fn require_constant(&mut self, condition: IntCC, left: Value, right: i64, otherwise: Block) {
        let right = self.constant(right);
        self.require(condition, left, right, otherwise);
    }

    fn return_status(&mut self, status: Status) {
        let status = self.constant(status.0 as i64);
        self.b.ins().jump(self.exit, &[status.into()]);
    }

    fn store_budget(&mut self) {
        let budget = self.b.use_var(self.budget);
        self.b.ins().store(TRUSTED, budget, self.scratch, offset_of!(Scratch, budget) as i32);
    }

    fn charge(&mut self, step_count: Value) {
        let budget = self.b.use_var(self.budget);
        let budget = self.b.ins().isub(budget, step_count);
        self.b.def_var(self.budget, budget);
        let bailout = self.get_bailout_block(Bailout::Budget);
        self.require_constant(IntCC::SignedGreaterThanOrEqual, budget, 0, bailout);
    }

    fn charge_step(&mut self) {
        let step_count = self.constant(1);
        self.charge(step_count);
    }

    /// The address of a new operand for a helper, which owns `heap_bytes` besides itself.
    fn add_constant<T: Send + 'static>(&mut self, value: T, heap_bytes: usize) -> Value {
        let constant = Box::new(Constant { unicode: self.unicode, value });
        let address = self.constant((&raw const *constant) as i64);
        self.tables.bytes += size_of_val(&*constant) + heap_bytes;
        self.tables.constants.push(constant);
        address
    }

    /// Calls one of [`helpers`] with `operands` after the position, and goes to `next` at the position that it returns.
    fn call_helper(&mut self, helper: *const (), operands: &[Value], next: Block, mismatch: Block) {
        let arguments = [&[self.subject, self.get_position()], operands].concat();
        let signature = self.b.import_signature(create_signature(self.b.func, arguments.len()));
        let helper = self.constant(helper as i64);
        let call = self.b.ins().call_indirect(signature, helper, &arguments);
        let status = self.b.inst_results(call)[0];
        let (has_matched, has_not_matched) = (self.b.create_block(), self.b.create_block());
        let is_position = self.b.ins().icmp_imm_s(IntCC::SignedGreaterThan, status, 0);
        self.b.ins().brif(is_position, has_matched, &[], has_not_matched, &[]);
        let is_cold = self.b.current_block().is_some_and(|block| self.b.func.layout.is_cold(block));
        [has_matched, has_not_matched].into_iter().filter(|_| is_cold).for_each(|block| self.b.set_cold_block(block));
        self.b.switch_to_block(has_not_matched);
        self.b.ins().brif(status, self.exit, &[status.into()], mismatch, &[]);
        self.b.switch_to_block(has_matched);
        self.b.def_var(self.position, status);
        self.jump(next);
    }

    fn skip_multibyte(&mut self, set: &Arc<MultibyteSet>, max_count: i64, next: Block, mismatch: Block) {
        self.b.set_cold_block(self.b.current_block().expect("a block is being filled"));
        let heap_bytes = set.ranges.as_deref().map_or(0, size_of_val);
        let operands = [self.add_constant(set.clone(), heap_bytes), self.constant(max_count)];
        self.call_helper(helpers::skip_characters as _, &operands, next, mismatch);
    }
}
