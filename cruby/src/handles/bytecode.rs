//! Instructions. The VM's instruction table is read by name, so that no opcode number is assumed.

use crate::raw::{handles, read, write};
use crate::*;
use rustc_hash::FxHashMap;
use std::ffi::CStr;
use std::sync::OnceLock;
use tancho_hir::bytecode::Pc;
use tancho_hir::{Id, Object};

handles! {
    /// The operands of an instruction in the bytecode. Its name says how many there are, and of which types.
    Operands: Int;
}

/// One form of an instruction: the base form, the tracing form or the profiling form.
pub struct Opcode {
    /// The name of its base form.
    pub name: &'static str,
    /// Its length in words.
    pub length: Pc,
    /// Whether this is the form that fires trace events.
    pub traces: bool,
    /// Whether it is a jump or a conditional branch.
    pub branches: bool,
    base: u64,
    /// The word of the form that calls the profiling hook, if there is one and this form may be changed to it.
    profiling: Option<u64>,
}

fn get_opcode_table() -> &'static FxHashMap<u64, Opcode> {
    static TABLE: OnceLock<FxHashMap<u64, Opcode>> = OnceLock::new();
    TABLE.get_or_init(|| {
        // SAFETY: every opcode below the count has a name, in static memory.
        let get_name = |number: u32| unsafe { CStr::from_ptr(rb_insn_name(number.into())) }.to_str().unwrap_or("");
        // SAFETY: both tables have an entry for every opcode below the count.
        let (get_word, get_length) = unsafe {
            (
                |number: u32| read::<u64>(rb_vm_get_insns_address_table(), 8 * number as i32),
                |number: u32| read::<u8>(rb_vm_insn_len_info(), number as i32),
            )
        };
        let numbers = 0..rb_vm_instruction_size();
        let find_forms = |prefix| -> FxHashMap<_, _> {
            numbers
                .clone()
                .filter_map(|number| Some((get_name(number).strip_prefix(prefix)?, get_word(number))))
                .collect()
        };
        let (base, profiling) = (find_forms(""), find_forms("zjit_"));
        let describe = |number: u32| {
            let traces = get_name(number).starts_with("trace_");
            let name = get_name(number).trim_start_matches("trace_").trim_start_matches("zjit_");
            // A branch that skips the check for interrupts is otherwise the same.
            let common_name = name.trim_end_matches("_without_ints");
            Opcode {
                name: common_name,
                length: get_length(number).into(),
                traces,
                branches: common_name == "jump" || name.starts_with("branch"),
                base: base[name],
                profiling: profiling.get(name).copied().filter(|_| !traces),
            }
        };
        numbers.clone().map(|number| (get_word(number), describe(number))).collect()
    })
}

/// The names of all instructions of this Ruby, some of them more than once.
pub fn list_instruction_names() -> impl Iterator<Item = &'static str> {
    get_opcode_table().values().map(|opcode| opcode.name)
}

/// An instruction of an iseq.
#[derive(Clone, Copy)]
pub struct Instruction {
    body: IseqBody,
    /// Its offset in words.
    pub pc: Pc,
    /// Its form when it was read.
    pub opcode: &'static Opcode,
}

impl IseqBody {
    /// The instruction that starts at `pc`.
    #[inline]
    pub fn instruction_at(self, pc: Pc) -> Instruction {
        assert!(pc < self.size(), "pc {pc} is outside the bytecode");
        // SAFETY: `pc` is in bounds.
        let word: u64 = unsafe { read(self.code(), 8 * pc as i32) };
        Instruction { body: self, pc, opcode: &get_opcode_table()[&(word & OPCODE_MASK)] }
    }

    /// The instructions in order.
    #[inline]
    pub fn instructions(self) -> impl Iterator<Item = Instruction> {
        let find = move |pc: Pc| (pc < self.size()).then(|| self.instruction_at(pc));
        std::iter::successors(find(0), move |instruction| find(instruction.next_pc()))
    }
}

impl Instruction {
    /// The pc after it.
    #[inline]
    pub fn next_pc(self) -> Pc {
        self.pc + self.opcode.length
    }

    /// Its operands.
    #[inline]
    pub fn operands(self) -> Operands {
        Operands(self.body.code() + 8 * u64::from(self.pc + 1))
    }

    /// The target of a jump by `offset` from this instruction.
    #[inline]
    pub fn jump_target(self, offset: u64) -> Pc {
        self.next_pc().wrapping_add(offset as Pc)
    }

    /// The block that it passes, or runs once.
    pub fn literal_block(self) -> Option<Iseq> {
        match self.opcode.name {
            "send" | "sendforward" | "invokesuper" | "invokesuperforward" => self.operands().iseq(1).present(),
            "once" => self.operands().iseq(0).present(),
            _ => None,
        }
    }

    #[inline]
    fn set_word(self, index: Pc, word: u64) {
        assert!(index < self.opcode.length);
        // SAFETY: the word is part of this instruction.
        unsafe { write(self.body.code(), 8 * (self.pc + index) as i32, word) }
    }

    #[inline]
    fn set_opcode(self, opcode: u64) {
        // SAFETY: the word is part of this instruction.
        let word: u64 = unsafe { read(self.body.code(), 8 * self.pc as i32) };
        self.set_word(0, word & !OPCODE_MASK | opcode);
    }

    /// Whether it can be switched to a profiling form.
    #[inline]
    pub fn has_profiling_form(self) -> bool {
        self.opcode.profiling.is_some()
    }

    /// Switches it to its profiling form, if it has one.
    #[inline]
    pub fn use_profiling_form(self) {
        if let Some(word) = self.opcode.profiling {
            self.set_opcode(word);
        }
    }

    /// Switches it to the form that neither profiles nor traces.
    #[inline]
    pub fn use_base_form(self) {
        self.set_opcode(self.opcode.base);
    }

    /// Turns an instruction with one operand into an `invokebuiltin` of `function`.
    pub fn replace_with_builtin(self, function: &'static BuiltinFunction) {
        static INVOKEBUILTIN: OnceLock<u64> = OnceLock::new();
        let find_opcode = || get_opcode_table().values().find(|opcode| opcode.name == "invokebuiltin");
        self.set_opcode(*INVOKEBUILTIN.get_or_init(|| find_opcode().expect("CRuby has `invokebuiltin`").base));
        self.set_word(1, std::ptr::from_ref(function) as u64);
    }
}

macro_rules! typed_operands {
    ($($name:ident: $type:ident;)*) => {$(
        #[doc = concat!("The operand at `index`, which is of type [`", stringify!($type), "`].")]
        #[inline]
        pub fn $name(self, index: usize) -> $type {
            $type(self.word(index))
        }
    )*};
}

impl Operands {
    /// The operand at `index`, which is a number or an address.
    #[inline]
    pub fn word(self, index: usize) -> u64 {
        // SAFETY: callers match the name of the instruction first, which determines the number of operands.
        unsafe { read(self.0, 8 * index as i32) }
    }

    typed_operands! {
        object: Object;
        id: Id;
        iseq: Iseq;
        call_data: CallData;
        constant_cache: ConstantCache;
        class_variable_cache: ClassVariableCache;
        once_storage: OnceStorage;
        case_table: CaseTable;
    }

    /// The operand at `index`, which is a builtin function.
    pub fn builtin_function(self, index: usize) -> &'static BuiltinFunction {
        // SAFETY: builtin functions are described in static memory.
        unsafe { &*(self.word(index) as *const BuiltinFunction) }
    }
}

// SAFETY: it points at code and at a constant string.
unsafe impl Sync for BuiltinFunction {}

impl BuiltinFunction {
    /// Describes the function at `address`, which takes a context, `self` and `argc` more objects.
    pub const fn new(address: *const (), argc: usize, name: &'static CStr) -> Self {
        Self { address, argc: argc as i32, index: 0, name: name.as_ptr() }
    }

    /// The address of the function.
    pub fn address(&self) -> u64 {
        self.address as u64
    }

    /// The number of arguments after the context and `self`.
    pub fn argc(&self) -> usize {
        self.argc as usize
    }
}
