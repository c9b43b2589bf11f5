//! Reads the instructions after the current one, for calls that are translated together with what follows them.

use crate::bytecode::{CallFlags, CallSite, Insn, Pc};
use crate::frontend::translate::Translator;
use crate::host::Assumption;
use crate::ir::Value;

impl Translator<'_> {
    /// What `insn` pushes, if it does nothing else and cannot exit.
    pub fn evaluate_simple_instruction(&mut self, insn: &Insn) -> Option<Value> {
        Some(match *insn {
            Insn::Put(object) => self.graph.const_object(object),
            Insn::GetLocal(local) => self.get_local(local),
            Insn::GetConstant { cache } => {
                let constant = self.host.constant(cache).filter(|constant| constant.cref.is_none())?;
                constant.names.iter().for_each(|name| self.graph.assume(Assumption::Constant(*name)));
                self.graph.const_object(constant.value)
            }
            Insn::NewArray(0) => self.graph.new_array(&[]),
            Insn::NewHash(0, _) => self.graph.new_symbol_hash(&[]),
            Insn::CopyArray(literal) => self.graph.copy_array_literal(literal),
            _ => return None,
        })
    }

    /// The call with a literal block that is made on the current instruction's result, the one instruction for its
    /// argument if it has one, and the pc after it.
    pub fn find_following_call(&self) -> Option<(Option<Insn>, CallSite, Pc)> {
        let code = &self.inline_frame().code;
        let next = code.index_of(self.graph.site.next_pc);
        let (argument, index) = match &code.insns.get(next)?.1 {
            Insn::Send(_) => (None, next),
            insn => (Some(insn.clone()), next + 1),
        };
        let Insn::Send(call) = &code.insns.get(index)?.1 else { return None };
        let is_positional = call.block.is_some()
            && call.argc == index - next
            && call.flags == CallFlags::empty()
            && call.keywords.is_empty();
        let is_straight = (next..=index).all(|index| self.inline_frame().basic_blocks.block_at(index).is_none());
        (is_positional && is_straight && self.inline_frame().basic_blocks.block_at(index + 1).is_some())
            .then(|| (argument, call.clone(), code.pc_of(index + 1)))
    }
}
