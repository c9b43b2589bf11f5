//! The instruction set, one row for each instruction:
//!
//! ```text
//! Name(attributes) [operands] -> result, effects, properties;
//! ```
//!
//! The verifier, the printer, the parser and the GC root walk derive from the row. An attribute is a root if its type
//! is, or contains, an [`Object`]. The effects say whether the instruction needs a frame state.

use super::signature::*;
use super::syntax::derive_syntax;
use super::{CMethod, CalleeId, Compare, ExitReason, Field, FloatOp, FloatUnary, FrameId, IntOp, Repr, Slot};
use crate::bytecode::Pc;
use crate::effects::{Behaviour, Effects, Heap};
use crate::helper::Helper;
use crate::host::{AllocationTemplate, Assumption};
use crate::object::{Id, Object};
use crate::types::{Kinds, Range, Type};
use smallvec::SmallVec;

macro_rules! ops {
    ($(
        $(#[$doc:meta])*
        $name:ident $(($($field:ident: $type:ty),*))? $(as $prefix:literal $suffix:literal)?
        [$($operand_name:ident: $operand:expr),*]
        -> $result:expr, $effects:expr $(, $property:ident $(if $when:expr)?)*;
    )*) => {
        /// What an instruction does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {$(
            #[doc = concat!("`[", stringify!($($operand_name),*), "]`")]
            $(#[$doc])*
            $name $(($($type),*))?,
        )*}

        #[allow(unused_variables)]
        impl Op {
            /// The representation of its result, and the type that it has whatever the operands are.
            pub fn result(self) -> (Repr, Type) {
                match self { $(Self::$name $(($($field),*))? => $result,)* }
            }

            /// What it can read, write and cause.
            pub fn effects(self) -> Effects {
                match self { $(Self::$name $(($($field),*))? => $effects,)* }
            }

            /// Whether it has `property`.
            #[inline(always)]
            pub fn is(self, property: Properties) -> bool {
                match self {$(
                    Self::$name $(($($field),*))? => false $(|| property == Properties::$property $(&& $when)?)*,
                )*}
            }

            pub(super) fn operands(self) -> SmallVec<Operand, 3> {
                match self {
                    $(Self::$name $(($($field),*))? => SmallVec::from(&[$(Operand::from($operand)),*][..]),)*
                }
            }
        }

        derive_syntax!(Op { $($name $(($($field),*))? $(as $prefix $suffix)?;)* });
    };
}

const PURE: Effects = Effects::PURE;
const REQUIRED: Effects = Effects::REQUIRED;
const ALLOCATES: Effects = Effects::ALLOCATES;
const MAY_EXIT: Effects = REQUIRED.and(Behaviour::EXITS);

ops! {
    /// A Ruby value.
    Const(value: Object) []
        -> (Repr::Object, Type::of_immediate(value).unwrap_or(Type::of(Kinds::HEAP))), PURE, FLOATING;
    /// A machine integer.
    Int(value: i64) [] -> int(Range::new(value, value)), PURE, FLOATING;
    /// The double with these `bits`.
    Float(bits: u64) [] -> FLOAT, PURE, FLOATING;
    /// A constant condition.
    Bool(value: bool) [] -> (Repr::Bool, Type::condition(Some(value))), PURE, FLOATING;
    /// The VM's execution context.
    Context [] -> INT, PURE, FLOATING;
    /// The address of the control frame at `depth`.
    FrameAddress(depth: u32) [] -> INT, PURE, FLOATING;
    /// The address of `slot`.
    SlotAddress(slot: Slot) [] -> INT, PURE, FLOATING;
    /// The block handler for the literal block of the frame at `depth`.
    BlockHandler(depth: u32) [] -> INT, PURE, FLOATING;
    /// The tagged EP that points at `slot`.
    PrevEp(slot: Slot) [] -> INT, PURE, FLOATING;
    /// In a frame state: the VM stack already holds the value.
    InPlace [] -> ANY, PURE, FLOATING;

    /// A parameter of a basic block.
    Param(repr: Repr) [] -> unknown(repr), REQUIRED;
    /// The `self` that the function was called with.
    Receiver [] -> ANY, PURE;
    /// One of the parameters that arrive in registers.
    Argument(index: u8) [] -> ANY, PURE;

    /// Integer arithmetic.
    IntOp(op: IntOp) as "Int" "" [left: INT, right: INT] -> INT, PURE;
    /// The number of zero bits above the highest set bit.
    LeadingZeros [integer: INT] -> int(Range::new(0, 64)), PURE;
    /// An integer comparison.
    IntCompare(compare: Compare) as "Int" "" [left: INT, right: INT] -> BOOL, PURE;
    /// Whether `integer` is in `range`.
    Within(range: Range) [integer: INT] -> BOOL, PURE;
    /// Whether the product fits a machine word.
    ProductFits [left: INT, right: INT] -> BOOL, PURE;
    /// Floating-point arithmetic.
    FloatOp(op: FloatOp) as "Float" "" [left: FLOAT, right: FLOAT] -> FLOAT, PURE;
    /// A function of one double.
    FloatUnary(op: FloatUnary) as "Float" "" [float: FLOAT] -> FLOAT, PURE;
    /// False if either operand is NaN.
    FloatCompare(compare: Compare) as "Float" "" [left: FLOAT, right: FLOAT] -> BOOL, PURE;
    /// The nearest double.
    IntToFloat [integer: INT] -> FLOAT, PURE;
    /// Rounds towards zero. The result is known to fit.
    FloatToInt [float: FLOAT] -> INT, PURE;
    /// Negates `condition`.
    Not [condition: BOOL] -> BOOL, PURE;
    /// `then` if `condition` holds, and else `otherwise`.
    Select(repr: Repr) [condition: BOOL, then: unknown(repr), otherwise: unknown(repr)] -> unknown(repr), PURE;

    /// Tags an integer that is known to fit.
    BoxInt [integer: INT] -> object(Kinds::FIXNUM), PURE, DEFERRABLE;
    /// Untags a fixnum.
    UnboxInt [fixnum: ANY] -> int(Range::FIXNUM), PURE;
    /// A flonum, or a new Float on the heap.
    BoxFloat [float: FLOAT] -> object(Kinds::FLOAT), ALLOCATES, DEFERRABLE;
    /// `float` boxed if `original` is a flonum, and else `original`, which keeps its identity.
    ReboxFloat [original: ANY, float: FLOAT] -> unknown(Repr::Object), ALLOCATES, DEFERRABLE;
    /// The double in a Float.
    UnboxFloat [float: ANY] -> FLOAT, PURE, INSPECTS_BOX;
    /// Like `UnboxFloat`, but zero if `object` is not a Float.
    UnboxAny [object: ANY] -> FLOAT, PURE, INSPECTS_BOX;
    /// `true` or `false`.
    BoxBool [condition: BOOL] -> object(Kinds::BOOLEAN), PURE, DEFERRABLE;
    /// The tagged word itself.
    Bits [object: ANY] -> INT, PURE;
    /// The object that `word` is the tagged word of.
    FromBits [word: INT] -> ANY, PURE;

    /// Whether `object` has one of `kinds`.
    HasKind(kinds: Kinds) [object: ANY] -> BOOL, PURE, INSPECTS_BOX;
    /// Whether `heap_object` is an instance of exactly `class`, whose instances have `kind` and keep their class.
    HasClass(class: Object, kind: Kinds) [heap_object: ANY] -> BOOL, PURE;
    /// Like `HasClass`, for a class whose instances may gain a singleton class.
    HasClassNow(class: Object, kind: Kinds) [heap_object: ANY] -> BOOL, PURE.reading(Heap::CLASS);
    /// Whether the operands are the same object.
    Same [left: ANY, right: ANY] -> BOOL, PURE;

    /// The class of a heap `object`. For an immediate, a small immediate of the same class.
    ClassKey [object: ANY] -> INT, PURE.reading(Heap::CLASS);
    /// The address of the dispatch cache's entry for `key` and `selector`, which is valid until the next probe.
    Probe [key: INT, selector: INT] -> INT, ALLOCATES;
    /// Where ordinary objects of `shape` keep the instance variable `name`: see [`crate::dispatch::ivar_location`].
    LocateIvar(name: Id) [shape: INT] -> int(Range::new(0, u16::MAX as i64)), PURE.reading(Heap::OTHER);

    /// Reads `field`.
    Load(field: Field) [base: WORD] -> field.result(), PURE.reading(field.heap()),
        INTERIOR_POINTER if matches!(field, Field::Overflow);
    /// Writes `field`.
    Store(field: Field) [base: WORD, value: WORD] -> VOID, PURE.writing(field.heap());
    /// Tells the GC that `object` now refers to `value`.
    WriteBarrier [object: ANY, value: ANY] -> VOID, REQUIRED, BARRIER;
    /// The same for an environment that may be on the heap.
    EnvBarrier [env: INT, value: ANY] -> VOID, REQUIRED, BARRIER;
    /// Keeps `object` alive and pinned until this runs again or the function returns.
    KeepAlive [object: ANY] -> VOID, REQUIRED;
    /// The address of the instance variables of `module`, which has some.
    ModuleFields [module: ANY] -> INT, PURE.reading(Heap::BUFFER), INTERIOR_POINTER;
    /// The number of elements.
    ArrayLength [array: ANY] -> LENGTH, PURE.reading(Heap::LENGTH);
    /// The address of the elements.
    ArrayBuffer [array: ANY] -> INT, PURE.reading(Heap::BUFFER), INTERIOR_POINTER;
    /// The element at an `index` that is known to be in bounds.
    LoadElement [buffer: INT, index: INT] -> ANY, PURE.reading(Heap::ELEMENTS);
    /// Writes such an element.
    StoreElement [buffer: INT, index: INT, value: ANY] -> VOID, PURE.writing(Heap::ELEMENTS);
    /// The byte at an `index` that is known to be in bounds.
    LoadByte [string: ANY, index: INT] -> int(Range::new(0, 255)), PURE.reading(Heap::STRING);
    /// Allocates an object with the header of `template`.
    NewObject(template: AllocationTemplate) [fields: many(WORD)]
        -> (Repr::Object, Type::instance(template.kind, template.class)), ALLOCATES, DEFERRABLE, AGGREGATE;
    /// Allocates an Array that embeds its elements.
    NewArray(class: Object) [elements: many(ANY)]
        -> (Repr::Object, Type::instance(Kinds::ARRAY, class)), ALLOCATES, DEFERRABLE, AGGREGATE;

    /// Exits unless `condition` holds.
    Guard(reason: ExitReason) [condition: BOOL] -> VOID, Effects::GUARD;
    /// Exits at random, to test exits.
    MaybeExit [] -> VOID, MAY_EXIT;
    /// Exits if an interrupt is pending.
    Poll [] -> VOID, MAY_EXIT;
    /// Exits if either stack is too full for this function, or a trace hook must see it.
    CheckEntry [] -> VOID, MAY_EXIT;
    /// The code relies on `assumption` from here on. It has no machine code.
    PatchPoint(assumption: Assumption) as "PatchPoint " "" [] -> VOID, REQUIRED;
    /// Follows every call, which is where assumptions break. If one has, the interpreter resumes in `frame` with
    /// `result` in `slot`, at `replay` or else after the call.
    CheckInvalidation(frame: FrameId, slot: Slot, replay: Option<Pc>) [result: optional(WORD)] -> VOID, REQUIRED;

    /// Calls one of the embedder's functions.
    Helper(helper: Helper) as "Call(" ")" [arguments: exactly(helper.arity(), C_ARGUMENT)]
        -> helper.returns(), helper.effects(), CALLS_C;
    /// Calls the C function at `address`.
    CallAddress(address: u64, effects: Effects) as "Call(" ")" [arguments: many(C_ARGUMENT)] -> ANY, effects, CALLS_C;
    /// Calls a cfunc, in a frame at `depth` that starts at slot `base`.
    CallC(method: CMethod, depth: u32, base: Slot) [block_handler: WORD, receiver: ANY, arguments: many(ANY)]
        -> ANY, Effects::CALL;
    /// Calls an iseq.
    CallRuby(callee: CalleeId) [specval: WORD, receiver: ANY, parameters: many(ANY)] -> ANY, Effects::SEND;
    /// Calls what a cache `entry` has found, in a frame at `depth` that starts at slot `base`. `method` is a method
    /// entry or, if `is_block`, a cref or zero.
    CallCached(depth: u32, base: Slot, is_block: bool)
        [entry: INT, method: INT, specval: WORD, receiver: ANY, arguments: many(ANY)] -> ANY, Effects::SEND;

    /// Has the frames written to the VM stack, as a call would.
    SyncFrames [] -> VOID, REQUIRED.and(Behaviour::RUNS_RUBY).writing(Heap::LOCALS.union(Heap::OTHER)), FRAME_MARKER;
    /// Marks the end of the frames at `depth` and deeper. Its origin is the frame at `depth`.
    LeaveFrame(depth: u32) [] -> VOID, REQUIRED, FRAME_MARKER;
    /// Writes the fixed parts of `frame`. If `maybe_pushed`, a frame that is there already keeps its method entry.
    PushFrame(frame: FrameId, maybe_pushed: bool) [receiver: ANY, specval: WORD] -> VOID, REQUIRED;
    /// Writes the pc and the stack pointer of `frame`.
    SavePc(frame: FrameId, pc: Pc, top: Slot) [] -> VOID, REQUIRED;
    /// Writes the literal block of the frame at `depth`.
    SaveBlock(depth: u32, block: Object) [] -> VOID, REQUIRED;
    /// Makes `count` frames visible to the VM.
    SetFrameCount(count: u32) [] -> VOID, REQUIRED;
    /// Makes at most `count` frames visible to the VM.
    LimitFrameCount(count: u32) [] -> VOID, REQUIRED;
    /// Reads the VM stack.
    LoadSlot(slot: Slot) [] -> ANY, REQUIRED;
    /// Writes the VM stack.
    StoreSlot(slot: Slot) [value: ANY] -> VOID, REQUIRED;
}

impl Op {
    /// The test of a conditional.
    pub const TRUTHY: Self = Self::HasKind(Kinds::ANY.union(Kinds::UNDEF).difference(Kinds::FALSY));

    /// Whether it is [`Properties::FLOATING`].
    #[inline]
    pub fn is_floating(self) -> bool {
        self.is(Properties::FLOATING)
    }

    /// Whether it is [`Properties::DEFERRABLE`].
    #[inline]
    pub fn is_deferrable(self) -> bool {
        self.is(Properties::DEFERRABLE)
    }

    /// Whether it must have a frame state. Once `frames_placed`, a call has written its frames and needs none.
    pub fn needs_frame_state(self, frames_placed: bool) -> bool {
        self.effects().has(Behaviour::EXITS) || self.effects().has(Behaviour::RUNS_RUBY) && !frames_placed
    }

    /// Whether it may raise NoMemoryError although it writes no frames. CRuby aborts if it cannot allocate a heap slot,
    /// so only functions that may call `malloc` do. Those that return a double allocate nothing once profiled.
    pub fn may_fail_to_allocate(self) -> bool {
        self.is(Properties::CALLS_C) && self.effects().has(Behaviour::ALLOCATES) && self.result().0 != Repr::Float
    }
}
