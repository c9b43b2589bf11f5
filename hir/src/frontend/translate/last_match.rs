//! Finds the matches whose `$~` nothing can read.
//!
//! Any cfunc can read the `$~` of its caller, and a side exit can lead to any path. So the rest of the method's bytecode
//! must make no call whose target is unknown.

use crate::bytecode::{CallSite, Code, CodeKind, Insn};
use crate::frontend::translate::Translator;
use crate::host::WellKnown;
use crate::intrinsics::Intrinsic;
use rustc_hash::FxHashSet;

const MAX_VISITED_INSTRUCTIONS: usize = 200;

impl Translator<'_> {
    /// Whether the method ends before anything could read the `$~` that the current instruction sets.
    pub fn is_last_match_dead(&mut self) -> bool {
        let code = self.inline_frame().code.clone();
        if code.kind != CodeKind::Method || code.escapes || !code.children.is_empty() {
            return false;
        }
        let mut first = code.index_of(self.graph.site.next_pc);
        while matches!(&code.insns[first].1, Insn::Send(site) if self.is_test_of_result(site)) {
            first += 1;
        }
        let (mut pending, mut visited) = (vec![first], FxHashSet::default());
        while let Some(index) = pending.pop() {
            if !visited.insert(index) {
                continue;
            }
            match &code.insns[index].1 {
                _ if visited.len() > MAX_VISITED_INSTRUCTIONS => return false,
                Insn::Leave => {}
                Insn::Jump(target) => pending.push(code.index_of(*target)),
                Insn::Branch { target, .. } => pending.extend([index + 1, code.index_of(*target)]),
                Insn::Send(site) if self.is_regexp_case(&code, index, site) => pending.push(index + 1),
                Insn::Nop | Insn::Pop(_) | Insn::Dup(_) | Insn::Pick(_) | Insn::GetLocal(_) | Insn::SetLocal(_) => {
                    pending.push(index + 1)
                }
                Insn::Put(_) | Insn::PutSelf | Insn::PutString { .. } | Insn::GetIvar(_) | Insn::GetConstant { .. } => {
                    pending.push(index + 1)
                }
                _ => return false,
            }
        }
        true
    }

    /// Whether `site` is a builtin `!` or `nil?` for every result that a match can have.
    fn is_test_of_result(&mut self, site: &CallSite) -> bool {
        let classes = [WellKnown::NilClass, WellKnown::TrueClass, WellKnown::FalseClass, WellKnown::Integer];
        site.argc == 0
            && classes.into_iter().all(|class| {
                let intrinsic = self.find_intrinsic(class, site);
                matches!(intrinsic, Some(Intrinsic::BasicObjectNot | Intrinsic::KernelIsNil | Intrinsic::NilIsNil))
            })
    }

    /// Whether `site`, which is at `index`, is the builtin `===` of a `when` with a Regexp literal.
    fn is_regexp_case(&mut self, code: &Code, index: usize, site: &CallSite) -> bool {
        let [.., (_, Insn::Put(pattern)), (_, Insn::Pick(_))] = code.insns[..index] else { return false };
        (index - 1..=index).all(|index| self.inline_frame().basic_blocks.block_at(index).is_none())
            && site.argc == 1
            && self.host.observe(pattern).class == self.graph.well_known(WellKnown::Regexp)
            && self.find_intrinsic(WellKnown::Regexp, site) == Some(Intrinsic::RegexpCaseEqual)
    }

    fn find_intrinsic(&mut self, class: WellKnown, site: &CallSite) -> Option<Intrinsic> {
        self.graph.assume_public_intrinsic(self.graph.well_known(class), site.name)?.intrinsic()
    }
}
