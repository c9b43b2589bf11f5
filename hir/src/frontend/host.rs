//! What the compiler asks of the VM, and what it assumes in return.

use crate::bytecode::{Code, Operator, Pc};
use crate::intrinsics::{Builtin, Intrinsic};
use crate::ir::{ExitReason, GuardSource};
use crate::object::{Id, Object};
use crate::types::Kinds;
use smallvec::SmallVec;
use std::rc::Rc;

/// The running program, as far as the compiler needs to know it. No answer may change while one function is built.
pub trait Host {
    /// Decodes `iseq`.
    fn code(&self, iseq: Object) -> Rc<Code>;
    /// Like [`Self::code`], but may omit the instructions and all that is found by reading them.
    fn code_header(&self, iseq: Object) -> Rc<Code> {
        self.code(iseq)
    }
    /// What the interpreter observed at `pc` in `iseq`.
    fn profile(&self, iseq: Object, pc: Pc) -> Profile;
    /// What `iseq` cost when an attempt to inline it was last rolled back.
    fn inline_cost(&self, _iseq: Object) -> Option<InlineCost> {
        None
    }
    /// Records that `cost`, so that later builds can skip the attempt.
    fn note_inline_cost(&self, _iseq: Object, _cost: InlineCost) {}
    /// The address of the word that holds the current entry point of `iseq`.
    fn entry_cell(&self, iseq: Object) -> u64;
    /// Describes `object` as a profile would.
    fn observe(&self, object: Object) -> ProfiledType;
    /// How far the class of an object can be relied on.
    fn class_stability(&self, class: Object) -> Stability;
    /// Whether `class` is the singleton class of some object.
    fn is_singleton(&self, class: Object) -> bool {
        matches!(self.class_stability(class), Stability::Singleton(_))
    }
    /// The flags that compiled code tests.
    fn object_flags(&self) -> ObjectFlags;
    /// A class or object that the compiler knows by name.
    fn well_known(&self, which: WellKnown) -> Object;
    /// Whether instances of `class` are a kind of `module`, if that can never change.
    fn is_kind_of(&self, class: Object, module: Object) -> Option<bool>;
    /// The method that instances of `class` have under `name`.
    fn find_method(&self, class: Object, name: Id) -> Option<Method>;
    /// The version of `method` that a call with `callinfo` runs, which for some builtins has only the required parameters.
    fn select_overload(&self, method: Method, _callinfo: Object) -> Method {
        method
    }
    /// The method that `super` reaches from `method`.
    fn find_super(&self, _method: Object) -> Option<Method> {
        None
    }
    /// What [`crate::helper::Helper::DefiningClass`] gives for a frame of `method`.
    fn defining_class(&self, _method: Object) -> Option<Object> {
        None
    }
    /// Whether a `new` of `class` that reaches `method` only allocates and then calls `initialize`.
    fn is_builtin_new(&self, _class: Object, _method: &Method) -> bool {
        false
    }
    /// The iseq of the self-hosted builtin that a row of the registry calls `name`.
    fn self_hosted_iseq(&self, _name: &str) -> Option<Object> {
        None
    }
    /// The iseq of stub frames: those of C methods that only call another, as Enumerable's call `each`.
    fn stub_iseq(&self) -> Option<Object> {
        None
    }
    /// Whether a `return` can unwind to a frame of the method or lambda `iseq`. A cfunc frame cannot call that directly.
    fn is_return_target(&self, _iseq: Object) -> bool {
        false
    }
    /// A Ruby method entry that imitates `method`, for a self-hosted builtin that needs an `ensure`.
    fn entry_for_cleanup(&self, _method: &Method) -> Option<Object> {
        None
    }
    /// What the inline constant `cache` holds.
    fn constant(&self, cache: u64) -> Option<Constant>;
    /// What the inline class variable `cache` holds.
    fn class_variable(&self, _cache: u64) -> Option<ClassVariable> {
        None
    }
    /// Whether `operator` has not been redefined.
    fn is_builtin(&self, operator: Operator) -> bool;
    /// The index of the instance variable `name` in objects of `shape`.
    fn ivar_index(&self, _shape: Shape, _name: Id) -> Option<u16> {
        None
    }
    /// The shape after adding the instance variable `name` to `shape`, and its index, if there is capacity for it.
    fn add_ivar(&self, _shape: Shape, _name: Id) -> Option<(Shape, u16)> {
        None
    }
    /// The template for a new instance of `class`, if one can be made without running its allocator.
    fn instance_template(&self, _class: Object) -> Option<AllocationTemplate> {
        None
    }
    /// The superclass from which `class` would inherit an allocator.
    fn superclass(&self, _class: Object) -> Option<Object> {
        None
    }
    /// The template for a copy of a short String `literal`.
    fn string_template(&self, _literal: Object, _chilled: bool) -> Option<FilledTemplate> {
        None
    }
    /// The template for a Range of fixnums. Its words follow the two ends.
    fn range_template(&self, _is_exclusive: bool) -> Option<FilledTemplate> {
        None
    }
    /// The template for a String of one ASCII character in `encoding`. Its length and its byte follow.
    fn character_template(&self, _encoding: i64) -> Option<AllocationTemplate> {
        None
    }
    /// The bytes of `object`, if it is a frozen String of ASCII.
    fn frozen_ascii(&self, _object: Object) -> Option<Vec<u8>> {
        None
    }
    /// The template for a small Hash whose `keys` are distinct Symbols. Its pairs follow.
    fn hash_template(&self, _keys: &[Object]) -> Option<FilledTemplate> {
        None
    }
    /// The keys and values of a Hash literal.
    fn pairs(&self, _hash: Object) -> Vec<(Object, Object)> {
        Vec::new()
    }
    /// Like [`Self::instance_template`], for an instance that has been frozen.
    fn frozen_instance_template(&self, _class: Object) -> Option<AllocationTemplate> {
        None
    }
    /// The names of the members of a Struct or Data class, as Symbols.
    fn members(&self, _class: Object) -> Vec<Object> {
        Vec::new()
    }
    /// Whether a Struct class takes its members as keywords if `by_name`, or else as positional arguments.
    fn takes_members(&self, _class: Object, _by_name: bool) -> bool {
        false
    }
    /// The elements of an Array literal.
    fn elements(&self, array: Object) -> Vec<Object>;
    /// The double in a Float.
    fn float_value(&self, float: Object) -> f64;
    /// The ID of `name`.
    fn intern(&self, name: &str) -> Id;
    /// The ID of a static `symbol`.
    fn symbol_name(&self, symbol: Object) -> Id;
    /// The Symbol for the ID `name`.
    fn symbol_for(&self, _name: Id) -> Option<Object> {
        None
    }
    /// Whether any allocation may move objects.
    fn compacts_automatically(&self) -> bool;
    /// Describes `object` for dumps.
    fn describe(&self, object: Object) -> String;
    /// The text of the ID `name`, for dumps.
    fn id_name(&self, name: Id) -> String;
    /// The file and line of `pc` in `iseq`.
    fn source_location(&self, iseq: Object, pc: Pc) -> (String, u32);
}

/// A lower bound on what an iseq costs when it is inlined.
#[derive(Clone, Copy, Debug)]
pub struct InlineCost {
    /// The number of instructions.
    pub size: u16,
    /// Whether it makes calls that need frames.
    pub calls: CallFrequency,
}

/// On how many of the paths through some code there is a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum CallFrequency {
    Never,
    Sometimes,
    Always,
}

/// Classes and objects that the compiler knows by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum WellKnown {
    Array,
    Enumerator,
    Float,
    Hash,
    Integer,
    Proc,
    Random,
    Range,
    Regexp,
    RuntimeError,
    /// A frozen one.
    EmptyArray,
    String,
    Symbol,
    NilClass,
    TrueClass,
    FalseClass,
    /// What `&block` evaluates to while the block is not a Proc.
    BlockProxy,
}

/// How far the class of an object can be relied on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stability {
    /// Its instances keep it until [`Assumption::NoSingletons`] breaks.
    Stable,
    /// Any call may change the class of an instance.
    Volatile,
    /// It is the singleton class of this object.
    Singleton(Object),
}

/// The layout of an ordinary object's instance variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// The VM's number for it.
    pub id: u32,
    /// Where the variables are.
    pub storage: Storage,
    /// Whether objects of this shape are frozen.
    pub frozen: bool,
}

/// Where an object keeps its instance variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    /// After its header.
    Embedded,
    /// Behind a pointer.
    Overflowed,
    /// In a fields object that it points to, which has a shape too.
    Extended,
    /// In an object of their own, as a class or module does.
    Apart,
}

/// One type of value that the interpreter observed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProfiledType {
    /// Its layout.
    pub kind: Kinds,
    /// Its class. False if the class says nothing reliable about it.
    pub class: Object,
    /// Its shape, if it is an ordinary object, a class or a module with one.
    pub shape: Option<Shape>,
    /// What matters of the value at this site, or false: the code of a block, the Symbol given to `send`, true
    /// for an empty `**hash`, a [`SplatProfile`], or the number of the encoding of a String that characters are taken
    /// from.
    pub value_profile: Object,
}

impl ProfiledType {
    /// The words of `class` and `value_profile`, without tags. Either may be a heap object.
    pub fn references(self) -> [Object; 2] {
        [self.class, Object(self.value_profile.0 & !(crate::LAMBDA_TRAIT as u64))]
    }
}

/// What was observed of an `*array`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SplatProfile {
    /// The number of its elements.
    pub length: usize,
    /// Whether the last is a Hash that `ruby2_keywords` has flagged.
    pub ends_in_keywords: bool,
}

impl SplatProfile {
    /// Its form in [`ProfiledType::value_profile`].
    pub fn encode(self) -> Object {
        Object::fixnum((self.length as i64) << 1 | i64::from(self.ends_in_keywords))
    }

    /// The inverse of [`Self::encode`].
    pub fn decode(value_profile: Object) -> Option<Self> {
        value_profile.as_fixnum().map(|bits| Self { length: (bits >> 1) as usize, ends_in_keywords: bits & 1 == 1 })
    }
}

/// A [`ProfiledType`] at one operand of an instruction.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// What was observed.
    pub observed: ProfiledType,
    /// Where: 0 is the receiver, `self` or block, and the arguments follow.
    pub operand: u8,
    /// How often.
    pub count: u16,
}

/// What is known of one instruction from running it.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// The types observed, most frequent first.
    pub samples: SmallVec<Sample, 2>,
    /// Whether more classes of receiver were observed than fit.
    pub megamorphic: bool,
    /// Whether the interpreter would have recorded it, had it run.
    pub is_profiled: bool,
    /// The speculations that kept failing here.
    pub failures: Failures,
}

/// The speculations of one bytecode instruction that kept failing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Failures {
    /// The [`ExitReason::bit`] of each.
    pub reasons: u16,
    /// The [`GuardSource::bit`] of each. An exit that is not a guard sets all bits.
    pub guards: u32,
}

impl Failures {
    /// Whether any speculation failed for `reason`.
    pub fn has_reason(self, reason: ExitReason) -> bool {
        self.reasons & reason.bit() != 0
    }

    /// Whether the guard that `source` makes failed for `reason`.
    pub fn has_guard(self, reason: ExitReason, source: GuardSource) -> bool {
        self.has_reason(reason) && self.guards & source.bit() != 0
    }
}

impl Profile {
    /// A sample for `operand`, if all of them have one class.
    pub fn find_only_class(&self, operand: usize) -> Option<ProfiledType> {
        let first = self.at(operand).next().filter(|first| first.class.is_heap())?;
        self.at(operand).all(|other| (other.class, other.kind) == (first.class, first.kind)).then_some(first)
    }

    /// The types observed at `operand`.
    pub fn at(&self, operand: usize) -> impl Iterator<Item = ProfiledType> + '_ {
        self.samples.iter().filter(move |sample| usize::from(sample.operand) == operand).map(|sample| sample.observed)
    }
}

/// A method, as found for some class.
#[derive(Clone, Copy, Debug)]
pub struct Method {
    /// The entry that the lookup found.
    pub found: Object,
    /// The entry that its frames hold, which for an alias is that of the aliased method.
    pub entry: Object,
    /// Who may call it.
    pub visibility: Visibility,
    /// What calling it does.
    pub body: MethodBody,
    /// What the registry says of it, if it is CRuby's own.
    pub builtin: Option<Builtin>,
}

impl Method {
    /// Its row in the registry.
    pub fn intrinsic(&self) -> Option<Intrinsic> {
        self.builtin?.intrinsic
    }

    /// Its row, unless `TANCHO_DISABLE` names that.
    pub fn enabled_intrinsic(&self) -> Option<Intrinsic> {
        self.builtin?.enabled_intrinsic()
    }
}

/// Who may call a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    /// Anyone.
    Public,
    /// Only the object itself.
    Private,
    /// Instances of this module.
    Protected(Object),
}

/// What calling a method does.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum MethodBody {
    Ruby {
        iseq: Object,
        cref: u64,
    },
    /// A block made a method by `define_method`, with the environment that it closes over.
    Block {
        iseq: Object,
        env: u64,
    },
    /// A C function. A negative arity means that it takes a count and an array.
    C {
        address: u64,
        arity: i32,
    },
    Reader(Id),
    Writer(Id),
    StructReader(u16),
    StructWriter(u16),
    /// `send` and `__send__`.
    Send,
    /// `Proc#call`.
    CallProc,
    /// `call` on a block parameter that is not a Proc yet.
    CallBlock,
    /// Nothing: the class has no such method.
    Missing,
    /// Something that only the VM knows how to call.
    Other,
}

/// Bits of the flags in an object's header, and the tags of the VM's pointers.
#[derive(Clone, Copy, Debug, Default)]
pub struct ObjectFlags {
    /// Set in a frozen object.
    pub frozen: u32,
    /// Set in an Array whose elements belong to another.
    pub shared_array: u32,
    /// Set in a Hash that `ruby2_keywords` has flagged.
    pub keyword_hash: u32,
    /// The code range of a String.
    pub code_range: u32,
    /// The encoding index of a String.
    pub encoding: u32,
    /// Under that mask, the encodings below this one all agree on ASCII.
    pub first_uncommon_encoding: u32,
    /// Set in [`crate::ir::Field::RangeFlags`] if the Range excludes its end.
    pub exclusive_range: u32,
    /// The low bits of a block handler or a previous EP that are not part of the address.
    pub pointer_tag_mask: u8,
    /// Those bits in the handler of a block that is written in Ruby and is not a Proc yet.
    pub iseq_block_tag: u8,
    /// Those bits in a previous EP.
    pub prev_ep_tag: u8,
}

/// The value of a constant reference.
#[derive(Clone, Debug)]
pub struct Constant {
    /// What it found.
    pub value: Object,
    /// The names on its path.
    pub names: Vec<Id>,
    /// The cref that the answer is for, if it depends on one. The cache does not keep that alive, so this
    /// address may only be compared.
    pub cref: Option<u64>,
    /// The object in the cache's first word, which the VM replaces whenever it fills the cache.
    pub cache_entry: Object,
}

/// The location of a class variable.
#[derive(Clone, Copy, Debug)]
pub struct ClassVariable {
    /// The class or module that keeps it as an instance variable.
    pub holder: Object,
    /// The cref that the answer is for.
    pub cref: u64,
    /// The address of a word that changes when the answer may have.
    pub version_address: u64,
    /// What that word was.
    pub version: u64,
}

/// The header of an object as its allocator returns it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AllocationTemplate {
    /// Its class.
    pub class: Object,
    /// Its layout.
    pub kind: Kinds,
    /// The flags in its header.
    pub flags: u32,
    /// Its shape.
    pub shape: Shape,
    /// The size of its slot.
    pub bytes: u16,
    /// The number of its Struct members.
    pub members: u16,
}

/// An object that can be made by copying words.
#[derive(Clone, Debug)]
pub struct FilledTemplate {
    /// Its header.
    pub template: AllocationTemplate,
    /// What follows that.
    pub words: Vec<u64>,
}

/// A fact that compiled code relies on, and whose end the VM reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Assumption {
    /// Lookups that found this method entry still do.
    Method(Object),
    /// No constant of this name has been defined or removed.
    Constant(Id),
    /// An operator has not been redefined.
    Operator(Operator),
    /// No instance of this class has gained a singleton class.
    NoSingletons(Object),
    /// No allocator has been defined or undefined for this class itself.
    Allocator(Object),
    /// No frame of this iseq has had its locals moved to the heap or read by `eval`.
    NoEscape(Object),
}

impl Assumption {
    /// What broke it, for reports.
    pub fn failure(self) -> &'static str {
        match self {
            Self::Method(_) => "a method was defined, removed or overridden",
            Self::Constant(_) => "a constant was defined or removed",
            Self::Operator(_) => "a core operator was redefined",
            Self::NoSingletons(_) => "an object gained a singleton class",
            Self::Allocator(_) => "a C extension changed the allocator of a class",
            Self::NoEscape(_) => "a Proc, Binding or eval captured local variables",
        }
    }
}
