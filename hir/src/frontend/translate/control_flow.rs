//! Walks the basic blocks of a frame, and translates branches and loops.

use crate::bytecode::{CodeKind, Insn, Operator, Pc, When};
use crate::frontend::graph::{AbstractState, Work};
use crate::frontend::translate::Translator;
use crate::helper::Helper;
use crate::host::Assumption;
use crate::ir::{ExitReason, FrameState, Op, Terminator, Value};
use crate::object::Object;
use crate::types::Kinds;
use rustc_hash::FxHashSet;

/// A loop is built twice, so that the second copy can reuse the first one's checks and loads, up to this size.
const MAX_PEELED_INSTS: usize = 900;

impl Translator<'_> {
    /// Translates all that the pending states of the innermost frame reach.
    pub fn translate_frame(&mut self) {
        let basic_blocks = self.inline_frame().basic_blocks.clone();
        self.translate_blocks(&(0..basic_blocks.blocks.len()).collect::<Vec<_>>(), None);
        // What is left jumps back into the middle of a loop, as only `redo` and similar jumps can.
        let mut irreducible: Vec<_> = self.inline_frame_mut().pending.drain().collect();
        irreducible.sort_by_key(|(block, _)| *block);
        for (block, states) in irreducible {
            if self.graph.join(states) {
                self.graph.site.pc = self.inline_frame().code.pc_of(basic_blocks.blocks[block].start);
                self.graph.emit_exit(ExitReason::Unsupported);
            }
        }
    }

    fn take_pending(&mut self, block: usize) -> Vec<AbstractState> {
        self.inline_frame_mut().pending.remove(&block).unwrap_or_default()
    }

    /// Translates `blocks` in order. `header` is that of the loop whose iteration they make up.
    fn translate_blocks(&mut self, blocks: &[usize], header: Option<usize>) {
        let basic_blocks = self.inline_frame().basic_blocks.clone();
        let mut in_inner_loops = FxHashSet::<usize>::default();
        for &block in blocks {
            if Some(block) == header || in_inner_loops.contains(&block) {
                continue;
            }
            if basic_blocks.loops[block].is_empty() {
                let states = self.take_pending(block);
                self.translate_block(basic_blocks.blocks[block].clone(), states);
            } else {
                self.translate_loop(&basic_blocks.loops[block]);
                in_inner_loops.extend(&basic_blocks.loops[block]);
            }
        }
    }

    fn translate_loop(&mut self, body: &[usize]) {
        let header = body[0];
        let outer_call_count = self.call_count_before_loop.replace(self.graph.call_count);
        // A state that starts inside the loop finishes its iteration in a copy, which keeps the loop reducible.
        if body[1..].iter().any(|block| self.inline_frame().pending.contains_key(block)) {
            self.translate_blocks(body, Some(header));
        }
        let before = (self.graph.inst_count(), self.graph.call_count, self.graph.loop_count + 1);
        self.translate_iteration(body, |translator| {
            let is_small = translator.graph.inst_count() - before.0 <= MAX_PEELED_INSTS
                && translator.graph.fuel.allows_optional_work();
            translator.request.no_loop_peeling
                || !(is_small && (translator.graph.call_count, translator.graph.loop_count) == (before.1, before.2))
        });
        self.translate_iteration(body, |_| true);
        self.call_count_before_loop = outer_call_count;
    }

    /// Translates one copy of a loop's `body`. Unless `closes` then returns true, its back edges lead to the next copy.
    fn translate_iteration(&mut self, body: &[usize], closes: impl Fn(&Self) -> bool) {
        let entering = self.take_pending(body[0]);
        let Some(first) = entering.first() else { return };
        let (innermost, stack_start) =
            (self.inline_stack.len() - 1, FrameState::LOCALS + first.frames[self.inline_stack.len() - 1].locals);
        let assigned = self.list_loop_assignments(first, body);
        let changes = |depth, index| assigned.contains(&(depth, index)) || depth == innermost && index >= stack_start;
        let Some(slots) = self.graph.join_with_params(entering, Some(&changes)) else { return };
        let header = self.graph.state.block;
        self.graph.unescaped.clear();
        self.graph.loop_count += 1;

        let insns = self.inline_frame().basic_blocks.blocks[body[0]].clone();
        self.graph.site.pc = self.inline_frame().code.pc_of(insns.start);
        self.graph.emit_exiting(Op::Poll, &[]);
        let poll = self.graph.function.blocks[header].insts[0];
        let state = self.graph.take_state();
        self.translate_block(insns, vec![state]);
        self.translate_blocks(body, Some(body[0]));

        if self.inline_frame().pending.contains_key(&body[0]) && closes(self) {
            self.take_pending(body[0]).iter().for_each(|state| self.graph.emit_jump(state, header, &slots));
        } else {
            self.graph.function.blocks[header].insts.retain(|value| *value != poll);
        }
    }

    /// Translates `insns`, the rest of a basic block, for `states`.
    fn translate_block(&mut self, insns: std::ops::Range<usize>, mut states: Vec<AbstractState>) {
        let code = self.inline_frame().code.clone();
        for index in insns.clone() {
            if !states.is_empty() || !self.graph.state.is_reachable {
                states.extend(self.graph.state.is_reachable.then(|| self.graph.take_state()));
                states.retain(|state| state.is_reachable);
                // States that are about to branch or leave are not joined, so that each keeps the type of its value.
                if states.len() > 1 && code.insns[index..insns.end].iter().all(|(_, insn)| is_trivial(insn)) {
                    return states.into_iter().for_each(|state| self.translate_block(index..insns.end, vec![state]));
                }
                if !self.graph.join(states) {
                    return;
                }
            }
            if self.has_attempt_failed || self.is_over_budget() {
                self.has_attempt_failed = true;
                self.graph.state.is_reachable = false;
                return;
            }
            // The interpreter cannot take over at every instruction of a self-hosted builtin, and those are short.
            if self.graph.fuel.is_exhausted() && code.kind != CodeKind::SelfHosted {
                self.graph.site.pc = code.pc_of(index);
                return self.graph.emit_exit(ExitReason::Unsupported);
            }
            self.graph.fuel.spend(Work::Translate, 1);
            states = self.translate_instruction(&code, index);
            self.resume_rescued_states();
        }
        self.go_to(code.pc_of(insns.end));
        for state in states {
            self.graph.state = state;
            self.go_to(code.pc_of(insns.end));
        }
    }

    /// Makes the current state pending at the basic block that starts at `pc`.
    pub fn go_to(&mut self, pc: Pc) {
        let inline_frame = self.inline_frame();
        if let Some(block) =
            inline_frame.basic_blocks.block_at(inline_frame.code.index_of(pc)).filter(|_| self.graph.state.is_reachable)
        {
            let state = self.graph.take_state();
            self.inline_frame_mut().pending.entry(block).or_default().push(state);
        }
    }

    pub fn translate_branch(&mut self, when: When, target: Pc) {
        let value = self.graph.pop();
        let test = if when == When::Nil {
            self.graph.emit_has_kind(value, Kinds::NIL)
        } else {
            self.graph.emit(Op::TRUTHY, &[value])
        };
        let mut other = self.graph.fork(test);
        if when == When::Falsy {
            std::mem::swap(&mut self.graph.state, &mut other);
        }
        self.go_to(target);
        self.graph.state = other;
    }

    /// Jumps to the `when` for the key in `targets`, or falls through to the `===` tests.
    pub fn translate_case(&mut self, table: Object, targets: &[(Object, Pc)], otherwise: Pc, operator: Operator) {
        let key = self.graph.pop();
        if !self.host.is_builtin(operator) {
            return;
        }
        self.graph.assume(Assumption::Operator(operator));
        if let Some((code, cases)) = self.graph.emit_character_cases(key, targets) {
            return self.emit_switch(code, &cases, otherwise);
        }
        let by_identity = Kinds::IMMEDIATE - Kinds::FLONUM;
        let mut untested = Vec::new();
        let keys: Vec<(i64, Pc)>;
        let word =
            if targets.iter().all(|(key, _)| Kinds::of_immediate(*key).is_some_and(|it| by_identity.contains(it))) {
                let is_simple = self.graph.emit_has_kind(key, by_identity);
                untested.push(self.graph.fork(is_simple));
                self.exit_if_unexpected(&mut untested);
                keys = targets.iter().map(|(key, pc)| (key.0 as i64, *pc)).collect();
                self.graph.emit(Op::Bits, &[key])
            } else {
                let table = self.graph.const_object(table);
                let offset = self.graph.emit_helper(Helper::CaseOffset, &[table, key]);
                let has_result = self.graph.emit_has_kind(offset, Kinds::ANY);
                untested.push(self.graph.fork(has_result));
                self.exit_if_unexpected(&mut untested);
                let offset_of = |pc: Pc| Object::fixnum(i64::from(pc) - i64::from(self.graph.site.next_pc)).0 as i64;
                keys = targets
                    .iter()
                    .map(|(_, pc)| (offset_of(*pc), *pc))
                    .collect::<std::collections::BTreeSet<_>>()
                    .into_iter()
                    .collect();
                self.graph.emit(Op::Bits, &[offset])
            };
        self.emit_switch(word, &keys, otherwise);
        self.graph.join(untested);
    }

    /// Exits in the `untested` states, so that the `===` tests are not compiled until a key has needed them.
    fn exit_if_unexpected(&mut self, untested: &mut Vec<AbstractState>) {
        if self.graph.has_failed(ExitReason::Uncommon) {
            return;
        }
        for state in untested.drain(..) {
            let expected = std::mem::replace(&mut self.graph.state, state);
            // The key is still on the stack for the tests, so a copy of it restores the instruction's operand.
            self.graph.push(self.graph.peek(0));
            self.graph.emit_exit(ExitReason::Uncommon);
            self.graph.state = expected;
        }
    }

    fn emit_switch(&mut self, value: Value, keys: &[(i64, Pc)], otherwise: Pc) {
        if let Some(known) = self.graph.function.as_int(value) {
            return self.go_to(keys.iter().find(|(key, _)| *key == known).map_or(otherwise, |(_, pc)| *pc));
        }
        let from = self.graph.state.clone();
        let mut blocks = std::collections::BTreeMap::new();
        let mut block_for =
            |translator: &mut Self, pc| *blocks.entry(pc).or_insert_with(|| translator.graph.new_block());
        let cases = keys.iter().map(|&(key, pc)| (key, block_for(self, pc))).collect();
        let otherwise = block_for(self, otherwise);
        self.graph.end_block(Terminator::Switch { value, cases, otherwise });
        for (pc, block) in blocks {
            self.graph.spend_on_state();
            self.graph.state = from.clone();
            self.graph.state.block = block;
            self.go_to(pc);
        }
    }
}

fn is_trivial(insn: &Insn) -> bool {
    matches!(insn, Insn::Nop | Insn::Dup(_) | Insn::Pop(_) | Insn::Branch { .. } | Insn::Leave)
}
