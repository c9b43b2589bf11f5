//! Decodes one instruction.

use super::runtime_calls;
use crate::self_hosted;
use std::collections::BTreeSet;
use tancho_cruby::*;
use tancho_hir::bytecode::*;
use tancho_hir::types::Kinds;
use tancho_hir::{Id, Object};

/// The instructions that always exit to the interpreter. They define something, or only run in a flip-flop.
const INTERPRETED_NAMES: &[&str] = &["defineclass", "definemethod", "definesmethod", "setconstant", "setspecial"];

pub fn decode(iseq: Iseq, instruction: Instruction) -> Insn {
    let decoder = Decoder { iseq, instruction };
    decode_by_name(&decoder).or_else(|| decoder.runtime_call().map(Insn::RuntimeCall)).unwrap_or(Insn::Unsupported)
}

/// The instructions of this Ruby that no table has a row for. They exit to the interpreter too.
pub fn list_unknown_instructions() -> BTreeSet<&'static str> {
    let is_known =
        |name: &&str| [NAMES, runtime_calls::NAMES, INTERPRETED_NAMES].iter().any(|names| names.contains(name));
    list_instruction_names().filter(|name| !is_known(name)).collect()
}

/// Declares a `match` on the name of an instruction, and the list of its names. A `?` tries the runtime calls next.
macro_rules! instructions {
    ($decoder:ident; $($($name:literal)|+ $(if $condition:expr)? => $insn:expr,)*) => {
        const NAMES: &[&str] = &[$($($name,)+)*];

        fn decode_by_name($decoder: &Decoder) -> Option<Insn> {
            Some(match $decoder.instruction.opcode.name {
                $($($name)|+ $(if $condition)? => $insn,)*
                _ => return None,
            })
        }
    };
}

instructions! { it;
    "getlocal" => Insn::GetLocal(it.local(it.word(1))),
    "getlocal_WC_0" => Insn::GetLocal(it.local(0)),
    "getlocal_WC_1" => Insn::GetLocal(it.local(1)),
    "setlocal" => Insn::SetLocal(it.local(it.word(1))),
    "setlocal_WC_0" => Insn::SetLocal(it.local(0)),
    "setlocal_WC_1" => Insn::SetLocal(it.local(1)),
    "getblockparam" => Insn::GetBlockParam(it.local(it.word(1))),
    "setblockparam" => Insn::SetBlockParam(it.local(it.word(1)), it.runtime_call()?),
    "getblockparamproxy" => Insn::PeekBlockParam(it.local(it.word(1))),
    "checkkeyword" => Insn::CheckKeyword { bits: it.local(0), index: it.word(1) as u32 },
    "getinstancevariable" => Insn::GetIvar(Id(it.word(0))),
    "setinstancevariable" => Insn::SetIvar(Id(it.word(0))),
    "definedivar" => Insn::DefinedIvar { name: Id(it.word(0)), result: it.object(2) },
    "defined" if it.word(0) == operand::DEFINED_YIELD => Insn::DefinedYield { result: it.object(2) },
    "defined" if it.word(0) == operand::DEFINED_METHOD => {
        Insn::DefinedMethod { name: find_name_id(it.object(1))?, result: it.object(2), otherwise: it.runtime_call()? }
    },
    "getglobal" => {
        Insn::GetGlobal(GlobalEntry::find_unhooked(Id(it.word(0)))?.address(), it.runtime_call()?)
    },
    "setglobal" => {
        Insn::SetGlobal(GlobalEntry::find_unhooked(Id(it.word(0)))?.address(), it.runtime_call()?)
    },
    "getclassvariable" => {
        Insn::GetClassVariable { name: Id(it.word(0)), cache: it.word(1), otherwise: it.runtime_call()? }
    },
    "checkmatch" if matches!(it.word(0), operand::CHECKMATCH_CASE | operand::CHECKMATCH_RESCUE) => {
        Insn::Match { is_rescue: it.word(0) == operand::CHECKMATCH_RESCUE, otherwise: it.runtime_call()? }
    },
    "opt_getconstant_path" => Insn::GetConstant { cache: it.word(0) },
    "nop" => Insn::Nop,
    "putnil" => Insn::Put(Object::NIL),
    "putself" => Insn::PutSelf,
    "putobject" => Insn::Put(it.object(0)),
    "putobject_INT2FIX_0_" => Insn::Put(Object::fixnum(0)),
    "putobject_INT2FIX_1_" => Insn::Put(Object::fixnum(1)),
    "putspecialobject" => Insn::Put(get_special_constant(it.word(0))?),
    "putstring" | "dupstring" => Insn::PutString { literal: it.object(0), chilled: false },
    "putchilledstring" | "dupchilledstring" => Insn::PutString { literal: it.object(0), chilled: true },
    "opt_str_freeze" => it.decode_literal(operator::FREEZE, operator::STRING),
    "opt_ary_freeze" => it.decode_literal(operator::FREEZE, operator::ARRAY),
    "opt_hash_freeze" => it.decode_literal(operator::FREEZE, operator::HASH),
    "opt_str_uminus" => it.decode_literal(operator::NEGATE, operator::STRING),
    "once" => it.operands().once_storage(1).get().map_or(Insn::NotRunYet, Insn::Put),
    "objtostring" => Insn::ToString(it.decode_call(0, CallFlags::empty())?),
    "concatstrings" => Insn::Concatenate(it.count(), it.runtime_call()?),
    "anytostring" => Insn::EnsureString,
    "newarray" => Insn::NewArray(it.count()),
    "duparray" => Insn::CopyArray(it.object(0)),
    "duphash" => Insn::CopyHash(it.object(0), it.runtime_call()?),
    "newhash" => Insn::NewHash(it.count(), it.runtime_call()?),
    "newrange" => Insn::NewRange { exclusive: it.word(0) != 0, otherwise: it.runtime_call()? },
    "opt_newarray_send" if matches!(it.word(1), operand::NEWARRAY_MAX | operand::NEWARRAY_MIN) => {
        let largest = it.word(1) == operand::NEWARRAY_MAX;
        let operator = operator::of(if largest { operator::MAX } else { operator::MIN }, operator::ARRAY);
        Insn::Extreme { count: it.count(), largest, operator, otherwise: it.runtime_call()? }
    },
    "expandarray" => Insn::ExpandArray {
        count: it.count(),
        splat: it.word(1) & operand::EXPAND_SPLAT != 0,
        from_end: it.word(1) & operand::EXPAND_FROM_END != 0,
    },
    "splatarray" => Insn::SplatArray { copy: it.object(0).is_truthy(), otherwise: it.runtime_call()? },
    "splatkw" => Insn::SplatKeywords,
    "checktype" => Insn::CheckKinds(
        Some(get_kind_of_type(it.word(0)))
            .filter(|kind| (Kinds::STRING | Kinds::ARRAY | Kinds::HASH).contains(*kind))?,
    ),
    "pop" => Insn::Pop(1),
    "adjuststack" => Insn::Pop(it.count()),
    "dup" => Insn::Dup(1),
    "dupn" => Insn::Dup(it.count()),
    "swap" => Insn::Reverse(2),
    "opt_reverse" => Insn::Reverse(it.count()),
    "topn" => Insn::Pick(it.count()),
    "setn" => Insn::Place(it.count()),
    "send" | "opt_send_without_block" => Insn::Send(it.decode_call(0, CallFlags::empty())?),
    "opt_plus" | "opt_minus" | "opt_mult" | "opt_div" | "opt_mod" | "opt_eq" | "opt_lt" | "opt_le"
    | "opt_gt" | "opt_ge" | "opt_ltlt" | "opt_and" | "opt_or" | "opt_aref" | "opt_aset" | "opt_length"
    | "opt_size" | "opt_empty_p" | "opt_succ" | "opt_not" | "opt_nil_p" | "opt_regexpmatch2" => {
        Insn::Send(it.decode_call(0, it.operator_flags())?)
    },
    "opt_neq" => Insn::Send(it.decode_call(1, it.operator_flags())?),
    "sendforward" => Insn::Forward(it.decode_call(0, CallFlags::empty())?, it.runtime_call()?),
    "invokesuper" => Insn::Super(it.decode_call(0, CallFlags::empty())?),
    "invokeblock" => Insn::Yield(it.decode_call(0, CallFlags::empty())?),
    "opt_new" => Insn::New { call: it.decode_call(0, CallFlags::empty())?, otherwise: it.target(1) },
    "invokebuiltin" => self_hosted::find_primitive(it.operands().builtin_function(0))
        .unwrap_or_else(|| it.decode_builtin(None)),
    // The second form is followed by a `leave` of its own.
    "opt_invokebuiltin_delegate" | "opt_invokebuiltin_delegate_leave" => {
        it.decode_builtin(Some(it.word(1) as usize))
    },
    "jump" => Insn::Jump(it.target(0)),
    "branchif" => it.decode_branch(When::Truthy),
    "branchunless" => it.decode_branch(When::Falsy),
    "branchnil" => it.decode_branch(When::Nil),
    "opt_case_dispatch" => it.decode_case(),
    "leave" => Insn::Leave,
    "throw" => Insn::Throw(
        [ThrowKind::Onward, ThrowKind::Return, ThrowKind::Break, ThrowKind::Retry]
            .into_iter()
            .find(|kind| *kind as u64 == it.word(0))?,
    ),
}

struct Decoder {
    iseq: Iseq,
    instruction: Instruction,
}

impl Decoder {
    fn operands(&self) -> Operands {
        self.instruction.operands()
    }

    fn word(&self, operand: usize) -> u64 {
        self.operands().word(operand)
    }

    fn object(&self, operand: usize) -> Object {
        Object(self.word(operand))
    }

    fn count(&self) -> usize {
        self.word(0) as usize
    }

    fn local(&self, level: u64) -> Local {
        Local { level: level as u32, offset: self.word(0) as u32 }
    }

    fn target(&self, operand: usize) -> Pc {
        self.instruction.jump_target(self.word(operand))
    }

    fn runtime_call(&self) -> Option<RuntimeCall> {
        let block = self.instruction.literal_block().map(Iseq::object);
        runtime_calls::find(self.instruction.opcode.name, self.operands())
            .map(|runtime_call| RuntimeCall { block, ..runtime_call })
    }

    fn decode_call(&self, operand: usize, extra: CallFlags) -> Option<CallSite> {
        const FLAGS: [(u32, CallFlags); 6] = [
            (call_flag::SPLAT, CallFlags::SPLAT),
            (call_flag::KEYWORD_SPLAT, CallFlags::KEYWORD_SPLAT),
            (call_flag::BLOCK_ARGUMENT, CallFlags::BLOCK_ARGUMENT),
            (call_flag::SELF_RECEIVER, CallFlags::SELF_RECEIVER),
            (call_flag::IMPLICIT_ARGUMENTS, CallFlags::IMPLICIT_ARGUMENTS),
            (call_flag::OWNS_KEYWORDS, CallFlags::OWNS_KEYWORDS),
        ];
        let data = self.operands().call_data(operand);
        let info = data.info();
        (!info.has(call_flag::TAIL_CALL)).then(|| CallSite {
            name: info.name(),
            argc: info.argc(),
            keywords: info.list_keywords(),
            flags: FLAGS.iter().filter(|(flag, _)| info.has(*flag)).fold(extra, |all, (_, flag)| all | *flag),
            block: self.instruction.literal_block().map(Iseq::object),
            data: data.address(),
            callinfo: (self.instruction.opcode.name != "invokesuper" && !info.has(call_flag::KEYWORD_SPLAT))
                .then_some(Object(info.address())),
        })
    }

    fn decode_literal(&self, index: u8, classes: u16) -> Insn {
        Insn::PutUnlessRedefined(self.object(0), operator::of(index, classes))
    }

    fn decode_branch(&self, when: When) -> Insn {
        Insn::Branch { when, target: self.target(0) }
    }

    /// Once an operator has been made to fire trace events, it is an ordinary call for good.
    fn operator_flags(&self) -> CallFlags {
        if self.instruction.opcode.traces { CallFlags::empty() } else { CallFlags::OPERATOR }
    }

    fn decode_builtin(&self, first_local: Option<usize>) -> Insn {
        let function = self.operands().builtin_function(0);
        Insn::Builtin {
            address: function.address(),
            argc: function.argc(),
            first_local,
            is_leaf: self.iseq.is_leaf_builtin(),
            known: function.identify(),
        }
    }

    fn decode_case(&self) -> Insn {
        let offsets = self.operands().case_table(0).list_offsets();
        Insn::Case {
            table: self.object(0),
            targets: offsets.map(|(key, offset)| (key, self.instruction.jump_target(offset as u64))).collect(),
            otherwise: self.target(1),
            operator: operator::of(operator::CASE_EQUAL, operator::LITERALS),
        }
    }
}
