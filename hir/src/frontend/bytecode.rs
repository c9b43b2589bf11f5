//! YARV bytecode, decoded. Every operator is an ordinary [`Insn::Send`] here.

use crate::object::{Id, Object};
use crate::types::Kinds;

/// An offset into bytecode, counted in words.
pub type Pc = u32;

/// A decoded iseq.
#[derive(Clone, Debug, Default)]
pub struct Code {
    /// The VM's handle for it.
    pub iseq: Object,
    /// Its iseq type.
    pub kind: CodeKind,
    /// The address of its first instruction.
    pub address: u64,
    /// The instructions, in order, each with its pc.
    pub insns: Vec<(Pc, Insn)>,
    /// Its length in words.
    pub size: Pc,
    /// Its parameters, which are its first locals.
    pub params: Params,
    /// The number of its locals.
    pub locals: u32,
    /// The greatest depth of its operand stack.
    pub stack_max: u32,
    /// How many environments lie between it and the enclosing method or script.
    pub nesting: u32,
    /// Whether it is a method or lies inside one, and so can have a block.
    pub in_method: bool,
    /// The iseqs that share its locals: blocks, and `rescue` and `ensure` clauses.
    pub children: Vec<Object>,
    /// Its `rescue` and `ensure` clauses, the innermost first.
    pub clauses: Vec<Clause>,
    /// Whether it has a `rescue` or `ensure` clause that could tell where a NoMemoryError was raised.
    pub has_handlers: bool,
    /// The pcs after calls whose block may `break`.
    pub break_targets: Vec<Pc>,
    /// Whether it reads a block parameter without making it a Proc, so that a call on that can be a `yield`.
    pub peeks_block_param: bool,
    /// Whether a frame of it has ever had its locals moved to the heap.
    pub escapes: bool,
    /// Whether it has instructions that fire trace events once a hook is enabled.
    pub traceable: bool,
    /// Whether the interpreter has profiled it, so that a site with no samples has never run.
    pub profiled: bool,
}

/// A `rescue` or `ensure` clause, as it runs when an exception or a jump leaves the code that it protects.
#[derive(Clone, Debug)]
pub struct Clause {
    /// Whether only exceptions run it. If it ends, its frame's caller goes on with its result.
    pub is_rescue: bool,
    /// That code, by the pc after each instruction.
    pub protects: std::ops::RangeInclusive<Pc>,
    /// The clause's own bytecode. Its one local is what is being thrown.
    pub iseq: Object,
    /// The pc of the frame around it while it runs.
    pub resume: Pc,
    /// The depth of that frame's operand stack then.
    pub stack_depth: usize,
}

/// The iseq type of a [`Code`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CodeKind {
    /// A method.
    #[default]
    Method,
    /// A block.
    Block,
    /// The Ruby version of a method that is written in C.
    SelfHosted,
    /// A script, class body or anything else.
    Other,
}

/// A parameter list. The parameters fill the first locals, in the order of these fields.
#[derive(Clone, Debug, Default)]
pub struct Params {
    /// The number of required parameters in front.
    pub lead: usize,
    /// Where to start when 0, 1, 2... optional arguments are given. Empty without optional parameters.
    pub optional_starts: Vec<Pc>,
    /// Whether there is a `*rest`.
    pub rest: bool,
    /// The number of required parameters behind.
    pub post: usize,
    /// The keyword parameters. A hidden local after them says which were omitted.
    pub keywords: Vec<Keyword>,
    /// The local that holds `**rest`.
    pub keyword_rest: Option<usize>,
    /// The local that holds `&block`.
    pub block: Option<usize>,
    /// The number of locals that the caller sets.
    pub size: usize,
    /// Whether a block destructures a single Array argument.
    pub spreads_array: bool,
    /// Whether its `**rest` has no name, so that it needs no Hash of its own.
    pub has_anonymous_keyword_rest: bool,
    /// Whether its `*` has no name, and so can only be passed on.
    pub has_anonymous_rest: bool,
    /// Whether it has `**nil`.
    pub refuses_keywords: bool,
    /// Whether `ruby2_keywords` has been applied to it.
    pub flags_keywords: bool,
    /// The address of a word and the bit in it that `ruby2_keywords` sets, which the VM does not always report.
    pub ruby2_keywords_flag: Option<(u64, u64)>,
    /// Whether the VM may warn of a block that is passed.
    pub ignores_block: bool,
    /// Whether the list ends in `&nil`.
    pub refuses_block: bool,
    /// Whether the list is `...`.
    pub forwards_all: bool,
}

impl Params {
    /// The number of optional parameters.
    pub fn optional(&self) -> usize {
        self.optional_starts.len().saturating_sub(1)
    }

    /// Whether there are only required parameters.
    pub fn is_simple(&self) -> bool {
        self.size == self.lead && !self.refuses_keywords && !self.forwards_all
    }

    /// Whether there is a keyword parameter or a `**rest`.
    pub fn takes_keywords(&self) -> bool {
        !self.keywords.is_empty() || self.keyword_rest.is_some()
    }
}

/// A function behind one of CRuby's iterators that the compiler can do without. Each takes one fixnum.
#[derive(Clone, Copy, Debug)]
pub enum KnownBuiltin {
    /// Whether the index is at least the length of `self`, an Array.
    IsPastArrayEnd,
    /// The next index.
    Increment,
}

/// A keyword parameter.
#[derive(Clone, Copy, Debug)]
pub struct Keyword {
    /// Its name, as a Symbol.
    pub name: Object,
    /// What happens when the caller omits it.
    pub default: KeywordDefault,
}

/// What a keyword parameter is when the caller omits it.
#[derive(Clone, Copy, Debug)]
pub enum KeywordDefault {
    /// An error.
    Required,
    /// A literal.
    Constant(Object),
    /// Whatever the callee's own bytecode computes.
    Computed,
}

/// A local variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Local {
    /// How many environments out it is.
    pub level: u32,
    /// How many slots below its environment pointer it is.
    pub offset: u32,
}

/// The slots between an environment's locals and its pointer, that one included.
pub const ENV_HEADER_SLOTS: u32 = 3;

bitflags::bitflags! {
    /// How a call passes its arguments.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct CallFlags: u8 {
        /// The last positional argument is `*array`.
        const SPLAT = 1;
        /// The last argument is `**hash`.
        const KEYWORD_SPLAT = 1 << 1;
        /// A `&block` operand follows the arguments.
        const BLOCK_ARGUMENT = 1 << 2;
        /// The receiver is `self`, so private methods can be called.
        const SELF_RECEIVER = 1 << 3;
        /// The interpreter has a shortcut for this operator that pushes no frame.
        const OPERATOR = 1 << 4;
        /// It is `super` without an argument list.
        const IMPLICIT_ARGUMENTS = 1 << 5;
        /// The `**hash` has been built for this call, so the callee may keep or change it.
        const OWNS_KEYWORDS = 1 << 6;
    }
}

/// A method call, `super` or `yield`.
#[derive(Clone, Debug, Default)]
pub struct CallSite {
    /// The method's name.
    pub name: Id,
    /// The number of arguments, keywords included.
    pub argc: usize,
    /// The names of the last arguments, as Symbols.
    pub keywords: Vec<Object>,
    /// How the arguments are passed.
    pub flags: CallFlags,
    /// The literal block.
    pub block: Option<Object>,
    /// The address of its call data.
    pub data: u64,
    /// The callinfo that a callee which takes `...` gets, if that is fixed.
    pub callinfo: Option<Object>,
}

impl CallSite {
    /// The number of operands above the receiver.
    pub fn operands(&self) -> usize {
        self.argc + usize::from(self.flags.contains(CallFlags::BLOCK_ARGUMENT))
    }
}

/// A group of basic operators that the bytecode assumes to be builtin until one is redefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operator {
    /// The VM's number for the operator.
    pub index: u8,
    /// The VM's bits for the classes.
    pub classes: u16,
}

/// When a branch is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum When {
    Truthy,
    Falsy,
    Nil,
}

/// A jump that leaves a frame, with the VM's number for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ThrowKind {
    /// The end of a clause, which passes on what was being thrown.
    Onward = 0,
    /// `return`.
    Return = 1,
    /// `break`.
    Break = 2,
    /// `retry`.
    Retry = 4,
    /// An exception. No instruction has this.
    Raise = 6,
}

/// An instruction that the VM runs through a function call.
#[derive(Clone, Copy, Debug)]
pub struct RuntimeCall {
    /// Its name in dumps.
    pub name: &'static str,
    /// A function of the context and the address of the instruction's operands. Its inputs are on the VM stack.
    pub address: u64,
    /// The number of inputs.
    pub pops: usize,
    /// The kinds of its result, if it has one.
    pub result: Option<Kinds>,
    /// Whether it may hand over to the interpreter, or run a block that this frame can reach.
    pub sends: bool,
    /// The literal block that it passes.
    pub block: Option<Object>,
}

/// What a self-hosted builtin takes from each index of its receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum YieldKind {
    /// An element, a byte, a number, or a key and its value in an Array.
    Element,
    /// The key of a Hash.
    Key,
    /// The value of a Hash.
    Value,
    /// The index itself.
    Index,
    /// An element and its index in an Array.
    Indexed,
    /// A character. Instead of this variant's number, a self-hosted builtin holds a frozen copy of the String.
    Character,
    /// An element in an Array after some of those before it, which a self-hosted builtin holds in an Array of its own.
    Window,
}

impl YieldKind {
    /// The yield kind that a self-hosted builtin's `operand`, which has `kinds`, stands for.
    pub fn of(operand: Option<Object>, kinds: Kinds) -> Self {
        let numbered = [Self::Key, Self::Value, Self::Index, Self::Indexed];
        match kinds {
            Kinds::STRING => Self::Character,
            Kinds::ARRAY => Self::Window,
            _ => numbered
                .into_iter()
                .find(|yield_kind| Some(Object::fixnum(*yield_kind as i64)) == operand)
                .unwrap_or(Self::Element),
        }
    }
}

/// The operations that self-hosted builtins are written in. None depends on what a program may redefine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    /// Adds fixnums whose sum is known to be one.
    Add,
    /// Subtracts fixnums whose difference is known to be one.
    Subtract,
    /// Compares fixnums.
    Less,
    /// `(source, yield_kind)`: the first index of an Array, Hash, Set, String or Range, or 0 for a fixnum.
    Start,
    /// `(source, index, yield_kind)`: the index that follows one.
    After,
    /// `(source, yield_kind)`: the index after the last.
    Limit,
    /// `(source, index, yield_kind)`: what is at an index that is known to be in bounds.
    At,
    /// The number of elements, if that is small enough to allocate in advance.
    SizeHint,
    /// An empty Array with room for some elements.
    WithCapacity,
    /// Appends to an Array that the self-hosted builtin made.
    Push,
    /// Appends the elements of what is or converts to an Array, and anything else as it is.
    PushFlattened,
    /// `(array, index, value)`: stores into any Array.
    Store,
    /// An empty Hash with room for some pairs.
    HashWithCapacity,
    /// A Hash with the same pairs as another and no default, which counts as being iterated.
    CopyPairs,
    /// `(hash, index, value)`: replaces a value in such a copy.
    StoreValue,
    /// `(hash, key, element)`: appends to the Array under a key of a Hash that the self-hosted builtin made.
    Group,
    /// `(hash, pair, index)`: stores what is or converts to a key and a value. Errors give the index, unless it is nil.
    StorePair,
    /// `(total, term, error)`: the next total of a `sum`. The error is nil while the total is exact, a Float while it
    /// is compensated, and false once it has to be computed with `+`.
    SumTotal,
    /// `(total, term, error)`: the next error of a `sum`.
    SumError,
    /// `(total, error)`: the result of a `sum`.
    SumResult,
    /// Whether `<=>` puts one value before another.
    Precedes,
    /// Whether `<=>` puts one value after another.
    Follows,
    /// Calls `<=>`.
    Order,
    /// `(order, left, right)`: a fixnum with the sign of what `<=>` gave.
    Sign,
    /// Raises the error of `clamp` for limits in the wrong order.
    RaiseMisordered,
    /// Gives its operand. The methods of Enumerable end early by a `break`, whose effect on `$!` this has.
    Early,
    /// Ends the self-hosted builtin with its operand as the result.
    Finish,
    /// Yields its operand.
    YieldOne,
    /// Yields its two operands.
    YieldTwo,
    /// Yields no value.
    YieldNone,
}

impl Primitive {
    /// The number of its operands.
    pub fn arity(self) -> usize {
        match self {
            Self::SizeHint | Self::WithCapacity | Self::HashWithCapacity | Self::CopyPairs => 1,
            Self::YieldNone => 0,
            Self::RaiseMisordered | Self::Early | Self::Finish | Self::YieldOne => 1,
            Self::Store | Self::StoreValue | Self::Group | Self::StorePair => 3,
            Self::After | Self::At | Self::SumTotal | Self::SumError | Self::Sign => 3,
            _ => 2,
        }
    }
}

/// One instruction.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Insn {
    Nop,
    GetLocal(Local),
    SetLocal(Local),
    GetBlockParam(Local),
    SetBlockParam(Local, RuntimeCall),
    PeekBlockParam(Local),
    /// Whether the caller passed a keyword.
    CheckKeyword {
        bits: Local,
        index: u32,
    },
    GetIvar(Id),
    SetIvar(Id),
    DefinedIvar {
        name: Id,
        result: Object,
    },
    DefinedMethod {
        name: Id,
        result: Object,
        otherwise: RuntimeCall,
    },
    DefinedYield {
        result: Object,
    },
    /// With the global entry of a variable that has no hooks.
    GetGlobal(u64, RuntimeCall),
    SetGlobal(u64, RuntimeCall),
    GetClassVariable {
        name: Id,
        cache: u64,
        otherwise: RuntimeCall,
    },
    /// `pattern === target`, with the pattern on top. That of a `rescue` must be a module.
    Match {
        is_rescue: bool,
        otherwise: RuntimeCall,
    },
    GetConstant {
        cache: u64,
    },
    PutSelf,
    Put(Object),
    /// A literal that stands for itself while an operator is unchanged: `"text".freeze`.
    PutUnlessRedefined(Object, Operator),
    PutString {
        literal: Object,
        chilled: bool,
    },
    NewArray(usize),
    CopyArray(Object),
    NewHash(usize, RuntimeCall),
    CopyHash(Object, RuntimeCall),
    NewRange {
        exclusive: bool,
        otherwise: RuntimeCall,
    },
    /// `[a, b].max` or `.min`.
    Extreme {
        count: usize,
        largest: bool,
        operator: Operator,
        otherwise: RuntimeCall,
    },
    /// Destructures an Array for multiple assignment.
    ExpandArray {
        count: usize,
        splat: bool,
        from_end: bool,
    },
    SplatArray {
        copy: bool,
        otherwise: RuntimeCall,
    },
    /// Converts a value for interpolation.
    ToString(CallSite),
    /// Picks the result of `to_s` if it is a String, and else describes the object.
    EnsureString,
    /// Concatenates this many Strings.
    Concatenate(usize, RuntimeCall),
    CheckKinds(Kinds),
    Pop(usize),
    Dup(usize),
    Reverse(usize),
    /// Pushes the value that many slots below the top.
    Pick(usize),
    /// Copies the top to that many slots below it.
    Place(usize),
    Send(CallSite),
    /// A call that ends in `...`.
    Forward(CallSite, RuntimeCall),
    Super(CallSite),
    Yield(CallSite),
    /// Allocates for `new` if that is `Class#new`, and else jumps to an ordinary call.
    New {
        call: CallSite,
        otherwise: Pc,
    },
    /// Calls a C function behind a builtin method written in Ruby, with operands from the stack or from locals.
    Builtin {
        address: u64,
        argc: usize,
        first_local: Option<usize>,
        is_leaf: bool,
        known: Option<KnownBuiltin>,
    },
    /// With the address of a builtin that does the same.
    Primitive(Primitive, u64),
    RuntimeCall(RuntimeCall),
    Jump(Pc),
    Branch {
        when: When,
        target: Pc,
    },
    /// Jumps by a table of literals, or falls through to a test of each.
    Case {
        table: Object,
        targets: Vec<(Object, Pc)>,
        otherwise: Pc,
        operator: Operator,
    },
    Leave,
    Throw(ThrowKind),
    /// Makes sure that the value under the top is a Hash or nil.
    SplatKeywords,
    /// Something that can only be compiled once the interpreter has run it.
    NotRunYet,
    /// Something too rare to compile. The interpreter takes over.
    Unsupported,
}

impl Insn {
    /// The pcs that it may jump to.
    pub fn targets(&self) -> Vec<Pc> {
        match self {
            Self::Jump(target) | Self::Branch { target, .. } | Self::New { otherwise: target, .. } => vec![*target],
            Self::Case { targets, otherwise, .. } => targets.iter().map(|(_, pc)| *pc).chain([*otherwise]).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether the next instruction can follow it.
    pub fn falls_through(&self) -> bool {
        !matches!(self, Self::Jump(_) | Self::Leave | Self::Throw(_) | Self::NotRunYet | Self::Unsupported)
    }
}

impl Code {
    /// The index in [`Self::insns`] of the instruction at `pc`.
    pub fn index_of(&self, pc: Pc) -> usize {
        self.insns.partition_point(|(start, _)| *start < pc)
    }

    /// The pc of the instruction at `index`, or the size.
    pub fn pc_of(&self, index: usize) -> Pc {
        self.insns.get(index).map_or(self.size, |(pc, _)| *pc)
    }

    /// The index among the locals of the one at `offset` from the environment pointer.
    pub fn local_index(&self, offset: u32) -> usize {
        (self.locals + ENV_HEADER_SLOTS - 1 - offset) as usize
    }

    /// The offset from the environment pointer of the local at `index`.
    pub fn local_offset(&self, index: usize) -> u32 {
        self.locals + ENV_HEADER_SLOTS - 1 - index as u32
    }
}
