//! Functions that the embedder provides to compiled code.

use crate::effects::{Behaviour, Effects, Heap};
use crate::ir::Repr;
use crate::types::{Kinds, Range, Type};

/// The `code` that helpers take with a key whose hash code compiled code has not computed.
pub const NO_CODE: u64 = 0;

const PURE: Effects = Effects::PURE;
const CALL: Effects = Effects::CALL;
const SEND: Effects = Effects::SEND;
const ALLOCATES: Effects = Effects::ALLOCATES;
const ARRAY: Heap = Heap::LENGTH.union(Heap::BUFFER).union(Heap::ELEMENTS).union(Heap::FLAGS);
const FIELDS: Heap = Heap::FIELDS.union(Heap::SHAPE);

const ANY: Type = Type::of(Kinds::ANY);
const ANY_OR_UNDEF: Type = or_undef(Kinds::ANY);
const BOOLEAN: Type = Type::of(Kinds::BOOLEAN);
const RAW: Type = Type::RAW;
const LENGTH: Type = Type::raw(Range::LENGTH);
const INDEX: Type = Type::raw(Range::new(0, crate::MAX_COUNTER));

const fn or_undef(kinds: Kinds) -> Type {
    Type::of(kinds.union(Kinds::UNDEF))
}

macro_rules! parameter_types {
    ($($(#[$doc:meta])* $name:ident: $repr:ident;)*) => {
        /// The types of parameters. An embedder says with [`Represents`] which of its own types stand for each.
        pub mod types {
            $(
                $(#[$doc])*
                pub enum $name {}

                impl super::ParameterType for $name {
                    const REPR: super::Repr = super::Repr::$repr;
                }
            )*
        }
    };
}

parameter_types! {
    /// A tagged Ruby value.
    Object: Object;
    /// An integer or an address.
    Int: Int;
    /// An unboxed double.
    Float: Float;
    /// An interned name.
    Id: Int;
    /// The VM's execution context.
    Context: Int;
    /// A call site.
    CallData: Int;
    /// An iseq, or zero.
    Iseq: Int;
    /// An EP.
    Env: Int;
}

/// One of [`types`].
pub trait ParameterType {
    /// The representation of its HIR values.
    const REPR: Repr;
}

/// A Rust type that the C calling convention passes as compiled code passes a `T`.
pub trait Represents<T: ParameterType> {}

macro_rules! represents {
    ($($type:ident: $($rust_type:ty),*;)*) => {$($(impl Represents<types::$type> for $rust_type {})*)*};
}

represents! {
    Object: crate::Object;
    Id: crate::Id;
    Float: f64;
    // `()` is for a result that compiled code does not use.
    Int: u64, i64, usize, i32, bool, (), extern "C" fn(crate::Object) -> crate::Object;
}

macro_rules! helpers {
    ($(
        $(#[$doc:meta])*
        $name:ident($($parameter:ident: $type:ident),*) -> $result:ident($result_type:expr), $effects:expr;
    )*) => {
        /// A function that the embedder provides.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Helper {
            $(#[doc = concat!("`(", stringify!($($parameter: $type),*), ")`")] $(#[$doc])* $name,)*
        }

        impl Helper {
            /// Every helper.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// What a call can do.
            pub fn effects(self) -> Effects {
                match self { $(Self::$name => $effects,)* }
            }

            /// The representation and type of the result.
            pub fn returns(self) -> (Repr, Type) {
                match self { $(Self::$name => (<types::$result as ParameterType>::REPR, $result_type),)* }
            }

            /// The representation of each parameter.
            pub fn parameters(self) -> &'static [Repr] {
                match self { $(Self::$name => &[$(<types::$type as ParameterType>::REPR),*],)* }
            }

            /// The number of parameters.
            pub fn arity(self) -> usize {
                self.parameters().len()
            }
        }

        /// For each [`Helper`], a function that returns the address of an implementation with a matching signature.
        #[allow(non_snake_case, non_camel_case_types, missing_docs, reason = "the names are those of the table")]
        pub mod signatures {
            use super::{Represents, types};

            $(pub fn $name<$($parameter: Represents<types::$type>,)* R: Represents<types::$result>>(
                function: extern "C" fn($($parameter),*) -> R,
            ) -> u64 {
                function as usize as u64
            })*
        }
    };
}

impl Helper {
    /// A helper that does its work in the cases that need no `malloc`, and otherwise returns undef.
    pub fn in_place_variant(self) -> Option<Self> {
        match self {
            Self::ArrayPush => Some(Self::ArrayPushInPlace),
            Self::HashTrySet => Some(Self::HashTrySetInPlace),
            Self::StringTryAppend => Some(Self::StringTryAppendInPlace),
            _ => None,
        }
    }
}

helpers! {
    /// Calls any method with the operands on the VM stack.
    Send(context: Context, call_data: CallData, block: Iseq) -> Object(ANY), SEND;
    /// Like `Send`, but leaves out the frames that the interpreter's operator instructions leave out.
    SendOperator(context: Context, call_data: CallData) -> Object(ANY), SEND;
    /// Like `Send`, for the `to_s` of interpolation.
    SendToString(context: Context, call_data: CallData) -> Object(ANY), SEND;
    /// Tells the VM what kind of call has found no method, for the error that `super` in `method_missing` raises.
    NoteMissingMethod(context: Context, call_data: CallData) -> Int(RAW), Effects::REQUIRED;
    /// The method entry that a `super` in the block with `env` starts from, or zero if the VM would raise.
    MethodForSuper(env: Env, receiver: Object, is_implicit: Int) -> Int(RAW), PURE.reading(Heap::all());
    /// Like `Send`, for `super`.
    Super(context: Context, call_data: CallData, block: Iseq) -> Object(ANY), SEND;
    /// Like `Send`, for `yield`.
    Yield(context: Context, call_data: CallData) -> Object(ANY), SEND;
    /// Has the VM carry out a `break` or `return`. Never returns.
    Throw(context: Context, state: Int, value: Object) -> Object(ANY), CALL;
    /// Has the VM go on unwinding for `thrown`, which is an exception or what a clause was given. Never returns.
    Rethrow(context: Context, thrown: Object) -> Object(ANY), CALL;
    /// Gives an exception its backtrace as `raise` does, and returns it. It runs Ruby only if it raises that itself.
    PrepareException(context: Context, exception: Object) -> Object(Type::of(Kinds::OBJECT)), CALL;
    /// The same for a new instance of `class`, which has the `initialize` of Exception.
    NewException(context: Context, class: Object, message: Object) -> Object(Type::of(Kinds::OBJECT)), CALL;
    /// The throw data of a `break` or `return` in progress, for an `ensure` clause to pass on.
    NewJump(value: Object, catch_frame: Int, state: Int, has_left_frames: Int) -> Object(ANY), ALLOCATES;
    /// Looks a constant up and fills its cache.
    GetConstant(context: Context, cache: Int) -> Object(ANY), CALL;
    /// A global variable, or undef if it has gained hooks.
    TryGetGlobal(entry: Int) -> Object(ANY_OR_UNDEF), PURE.reading(Heap::GLOBALS);
    /// Sets a global variable, on the same terms.
    TrySetGlobal(entry: Int, value: Object) -> Object(ANY_OR_UNDEF), PURE.writing(Heap::GLOBALS);
    /// The Symbol for a Symbol or ASCII String, or undef unless that has ever named a method or variable.
    FindSymbol(name: Object) -> Object(ANY_OR_UNDEF), PURE.reading(Heap::STRING.union(Heap::OTHER));
    /// The receiver of a Method.
    BoundReceiver(method: Object) -> Object(ANY), PURE.reading(Heap::OTHER);
    /// The method entry of a Method.
    BoundEntry(method: Object) -> Int(RAW), PURE.reading(Heap::OTHER);
    /// The cref with which `instance_exec` runs a block that is written in `outer_env`.
    NewEvalCref(receiver: Object, outer_env: Env) -> Int(RAW), ALLOCATES.and(Behaviour::RUNS_RUBY);
    /// The cref of an environment.
    Cref(env: Env) -> Int(RAW), PURE;
    /// The class or inclusion of a module in which the method of an environment was found.
    DefiningClass(env: Env) -> Int(RAW), PURE;
    /// Makes the block parameter a Proc, once.
    GetBlockParam(context: Context, env: Env, offset: Int) -> Object(ANY), CALL;
    /// The block parameter, or the proxy for a block that is not a Proc yet.
    PeekBlockParam(env: Env, offset: Int) -> Object(ANY), ALLOCATES.reading(Heap::all());
    /// The same, for a block parameter known to be untouched.
    BlockFromHandler(handler: Int) -> Object(ANY), ALLOCATES;
    /// The block handler for `&value`, or undef if finding it would run Ruby.
    BlockHandlerFor(value: Object, own_handler: Int) -> Int(RAW), PURE.reading(Heap::OTHER);
    /// Whether `Class#new` is what this call would run.
    HasBuiltinNew(receiver: Object, name: Id) -> Object(BOOLEAN), ALLOCATES.reading(Heap::OTHER);
    /// Runs the allocator of the class that `call` is sent to, and puts the object in its slot and the one below.
    Allocate(context: Context, call: CallData) -> Object(ANY), CALL;
    /// Reads an instance variable of any object; undef if it is not set.
    GetIvar(object: Object, name: Id) -> Object(ANY_OR_UNDEF), PURE.reading(FIELDS);
    /// Sets an instance variable if that needs no more than a store; else returns undef.
    TrySetIvar(object: Object, name: Id, value: Object) -> Object(ANY_OR_UNDEF), PURE.writing(FIELDS);
    /// The ID that `name` stands for, if it is a Symbol and valid for an instance variable, and otherwise zero.
    IvarName(name: Object) -> Int(RAW), PURE.reading(Heap::OTHER);
    /// Sets any instance variable.
    SetIvar(object: Object, name: Id, value: Object) -> Object(ANY), CALL;
    /// `Kernel#kind_of?` for a module known to be one.
    KindOf(object: Object, module: Object) -> Object(BOOLEAN), PURE.reading(Heap::CLASS.union(Heap::OTHER));
    /// `Kernel#class`.
    ClassOf(object: Object) -> Object(Type::of(Kinds::MODULE)), PURE;
    /// A copy of an Array or Hash, or undef if it has instance variables or a finalizer.
    TryDup(object: Object) -> Object(ANY_OR_UNDEF),
        ALLOCATES.reading(ARRAY.union(Heap::HASH).union(FIELDS)).writing(Heap::FLAGS.union(Heap::BUFFER));
    /// `Kernel#dup` of an ordinary object, or undef if that would run Ruby or the object is not stored simply.
    TryDupObject(context: Context, object: Object) -> Object(or_undef(Kinds::OBJECT)), ALLOCATES.reading(Heap::all());
    /// Converts with `to_ary`, or wraps in an Array.
    ToAry(object: Object) -> Object(Type::of(Kinds::ARRAY)), CALL;
    /// A copy of an Array's elements.
    ArrayCopy(array: Object) -> Object(Type::of(Kinds::ARRAY)),
        ALLOCATES.reading(ARRAY).writing(Heap::FLAGS.union(Heap::BUFFER));
    /// The same with a buffer of its own, for an Array that is about to grow.
    ArrayDuplicate(array: Object) -> Object(Type::of(Kinds::ARRAY)), ALLOCATES.reading(ARRAY);
    /// An empty Array with room for `capacity` elements.
    ArrayWithCapacity(capacity: Int) -> Object(Type::of(Kinds::ARRAY)), ALLOCATES;
    /// An Array of all elements but the first `before` and the last `after`.
    ArrayMiddle(array: Object, before: Int, after: Int) -> Object(Type::of(Kinds::ARRAY)), ALLOCATES.reading(ARRAY);
    /// The element at any index, or nil.
    ArrayEntry(array: Object, index: Int) -> Object(ANY), PURE.reading(ARRAY);
    /// `Array#index`, or undef if that would call an `==` that might do more than compare identities or bytes.
    ArrayTryIndex(array: Object, value: Object) -> Object(or_undef(Kinds::FIXNUM.union(Kinds::NIL))),
        ALLOCATES.reading(Heap::all());
    /// `Array#count`, on the same terms.
    ArrayTryCount(array: Object, value: Object) -> Object(or_undef(Kinds::FIXNUM)), ALLOCATES.reading(Heap::all());
    /// `==` of an Array, Struct or Data, or undef unless it compares immediates or exact Strings with each other.
    TryEqualParts(left: Object, right: Object) -> Object(or_undef(Kinds::BOOLEAN)),
        PURE.reading(ARRAY.union(FIELDS).union(Heap::STRING).union(Heap::CLASS));
    /// `Array#<=>` with another Array, or undef unless it compares pairs of fixnums, flonums or exact Strings.
    ArrayTryOrder(left: Object, right: Object) -> Object(or_undef(Kinds::FIXNUM)), ALLOCATES.reading(Heap::all());
    /// `Array#sort!` of an unfrozen Array, or undef unless it holds only fixnums or only flonums.
    ArrayTrySort(array: Object) -> Object(ANY_OR_UNDEF), ALLOCATES.writing(ARRAY);
    /// `Array#sort`, on the same terms.
    ArrayTrySortedCopy(array: Object) -> Object(or_undef(Kinds::ARRAY)), ALLOCATES.reading(ARRAY);
    /// An Array of `count` fixnums from `first` upwards.
    ArrayCounting(first: Int, count: Int) -> Object(Type::of(Kinds::ARRAY)), ALLOCATES;
    /// `Array#zip` with one other Array.
    ArrayZip(left: Object, right: Object) -> Object(Type::of(Kinds::ARRAY)), ALLOCATES.reading(ARRAY);
    /// `Array#flatten`, or undef if that might raise or run Ruby.
    ArrayTryFlatten(array: Object) -> Object(or_undef(Kinds::ARRAY)), ALLOCATES.reading(Heap::all());
    /// `Array#sum`, or undef unless it holds only fixnums or only flonums.
    ArrayTrySum(array: Object) -> Object(or_undef(Kinds::INTEGER.union(Kinds::FLOAT))), ALLOCATES.reading(ARRAY);
    /// `Array#join` with a String or nil, or undef unless it holds only Strings of compatible encodings.
    ArrayTryJoin(array: Object, separator: Object) -> Object(or_undef(Kinds::STRING)), ALLOCATES.reading(Heap::all());
    /// `Array#any?`
    ArrayAnyTruthy(array: Object) -> Object(BOOLEAN), PURE.reading(ARRAY);
    /// Gives an unfrozen Array a buffer of its own.
    ArrayUnshare(array: Object) -> Int(RAW), ALLOCATES.writing(Heap::FLAGS.union(Heap::BUFFER));
    /// Stores past the end of an unfrozen Array.
    ArrayGrow(array: Object, index: Int, value: Object) -> Int(RAW), ALLOCATES.writing(ARRAY);
    /// Appends to an unfrozen Array.
    ArrayPush(array: Object, value: Object) -> Object(ANY), ALLOCATES.writing(ARRAY);
    /// The same, or undef if the Array would have to grow.
    ArrayPushInPlace(array: Object, value: Object) -> Object(ANY_OR_UNDEF), PURE.writing(ARRAY);
    /// Appends the elements of another Array to an unfrozen one.
    ArrayConcat(array: Object, other: Object) -> Object(ANY), ALLOCATES.writing(ARRAY);
    /// Removes an unfrozen Array's last element.
    ArrayPop(array: Object) -> Object(ANY), ALLOCATES.writing(ARRAY);
    /// Removes an unfrozen Array's first element.
    ArrayShift(array: Object) -> Object(ANY), ALLOCATES.writing(ARRAY);
    /// An empty Hash with room for `capacity` pairs.
    HashWithCapacity(capacity: Int) -> Object(Type::of(Kinds::HASH)), ALLOCATES;
    /// A Hash with the same pairs as another and no default, which counts as being iterated.
    HashCopyPairs(hash: Object) -> Object(Type::of(Kinds::HASH)), ALLOCATES.reading(Heap::HASH);
    /// The Hash, or undef if deleting from a copy of it might call `eql?`.
    HashTryPrimitiveKeys(hash: Object) -> Object(ANY_OR_UNDEF), PURE.reading(Heap::HASH.union(Heap::CLASS));
    /// Replaces the value at `index` in such a copy.
    HashStoreValue(hash: Object, index: Int, value: Object) -> Object(ANY), PURE.writing(Heap::HASH);
    /// Adds a Symbol key to a Hash that is being built.
    HashInitialize(hash: Object, key: Object, value: Object) -> Object(ANY), ALLOCATES.writing(Heap::HASH);
    /// The number of keys.
    HashSize(hash: Object) -> Int(LENGTH), PURE.reading(Heap::HASH);
    /// Whether `**value` passes nothing, and would give a `**rest` parameter a Hash like `{}`.
    HasNoKeywords(value: Object) -> Object(BOOLEAN), PURE.reading(Heap::all());
    /// The Hash that a callee gets for `**hash`: a copy, unless the call owns it. Undef unless its keys are primitive.
    HashTryTakeKeywords(hash: Object, is_owned: Int) -> Object(or_undef(Kinds::HASH)), ALLOCATES.reading(Heap::all());
    /// Deletes a Symbol from such a Hash.
    HashDeleteKeyword(hash: Object, key: Object) -> Object(ANY_OR_UNDEF), PURE.writing(Heap::HASH);
    /// Flags a new Hash as `ruby2_keywords` does.
    HashFlagAsKeywords(hash: Object) -> Int(RAW), PURE.writing(Heap::FLAGS);
    /// The `code` that the helpers below take with a `key` whose `hash` may be `Kernel#hash`, or else [`NO_CODE`].
    IdentityKeyCode(key: Object, has_identity_hash: Int) -> Int(RAW), PURE.reading(Heap::all());
    /// The `code` that the helpers below take with an Array, Struct or Data, or else [`NO_CODE`].
    CompoundKeyCode(key: Object, hash_method: Int) -> Int(RAW), ALLOCATES.reading(Heap::all());
    /// The value under a key; undef if there is none; `if_unknown` if finding out would run Ruby.
    HashFind(hash: Object, key: Object, code: Int, if_unknown: Object) -> Object(ANY_OR_UNDEF),
        PURE.reading(Heap::HASH.union(Heap::STRING));
    /// `Hash#[]`, or undef if that would run Ruby.
    HashTryGet(hash: Object, key: Object, code: Int) -> Object(ANY_OR_UNDEF),
        PURE.reading(Heap::HASH.union(Heap::STRING));
    /// The default of the Hash on the VM stack, for the absent key above it.
    HashDefault(context: Context) -> Object(ANY), SEND;
    /// `Hash#[]=`, or undef if that might raise or run Ruby.
    HashTrySet(hash: Object, key: Object, code: Int, value: Object) -> Object(ANY_OR_UNDEF),
        ALLOCATES.reading(Heap::STRING).writing(Heap::HASH);
    /// The same, or undef if the Hash would have to grow or to copy the key.
    HashTrySetInPlace(hash: Object, key: Object, code: Int, value: Object) -> Object(ANY_OR_UNDEF),
        PURE.reading(Heap::STRING).writing(Heap::HASH);
    /// Adds an element to the Array under a key, as `group_by` does, or returns undef if that might run Ruby.
    HashTryGroup(hash: Object, key: Object, element: Object) -> Object(ANY_OR_UNDEF),
        ALLOCATES.reading(Heap::STRING).writing(Heap::HASH.union(ARRAY));
    /// Locks a Mutex or Monitor, or returns undef if that would wait or raise.
    TryLock(context: Context, lock: Object) -> Object(ANY_OR_UNDEF), ALLOCATES.and(Behaviour::REQUIRED);
    /// Has `throw` find `label`. Returns a fixnum for [`Helper::ReleaseTag`], or undef if only the VM's `catch` can.
    TryClaimTag(context: Context, label: Object) -> Object(ANY_OR_UNDEF), Effects::REQUIRED;
    /// Undoes that.
    ReleaseTag(claim: Object) -> Object(ANY), Effects::REQUIRED;
    /// Has a Hash or Set refuse new keys, or returns undef if only the VM can keep count.
    TableTryStartIterating(table: Object) -> Object(ANY_OR_UNDEF), Effects::REQUIRED;
    /// Undoes that.
    TableStopIterating(table: Object) -> Int(RAW), Effects::REQUIRED;
    /// The index of the first entry from `index` on, or else [`crate::MAX_COUNTER`].
    TableSeek(table: Object, index: Int) -> Int(INDEX), PURE.reading(Heap::HASH);
    /// The address of the key at such an `index`, which in a Hash its value follows.
    TableEntry(table: Object, index: Int) -> Int(RAW), PURE.reading(Heap::HASH);
    /// The number of elements.
    SetSize(set: Object) -> Int(LENGTH), PURE.reading(Heap::HASH);
    /// `Set#include?`, or undef if that would run Ruby.
    SetTryInclude(set: Object, element: Object, code: Int) -> Object(or_undef(Kinds::BOOLEAN)),
        PURE.reading(Heap::HASH.union(Heap::STRING));
    /// `Set#add?`, or undef if that might raise or run Ruby.
    SetTryAdd(set: Object, element: Object, code: Int) -> Object(ANY_OR_UNDEF),
        ALLOCATES.reading(Heap::STRING).writing(Heap::HASH);
    /// A fresh copy of a String literal.
    StringCopy(context: Context, literal: Object, chilled: Int) -> Object(Type::of(Kinds::STRING)), ALLOCATES;
    /// Whether two Strings are equal.
    StringEqual(left: Object, right: Object) -> Object(BOOLEAN), PURE.reading(Heap::STRING);
    /// `String#<<`, or undef if that might raise or warn.
    StringTryAppend(string: Object, suffix: Object) -> Object(ANY_OR_UNDEF),
        ALLOCATES.writing(Heap::STRING.union(Heap::BUFFER).union(Heap::FLAGS));
    /// The same, or undef if the String would have to grow or to be scanned.
    StringTryAppendInPlace(string: Object, suffix: Object) -> Object(ANY_OR_UNDEF), PURE.writing(Heap::STRING);
    /// `String#setbyte`, or undef if that might raise or warn.
    StringTrySetByte(string: Object, index: Int, byte: Int) -> Object(ANY_OR_UNDEF),
        ALLOCATES.writing(Heap::STRING.union(Heap::BUFFER).union(Heap::FLAGS));
    /// The character at an index, or nil.
    StringCharacter(string: Object, index: Int) -> Object(Type::of(Kinds::STRING.union(Kinds::NIL))),
        ALLOCATES.reading(Heap::STRING).writing(Heap::FLAGS);
    /// `String#ord`, or undef if that might raise.
    StringTryOrd(string: Object) -> Object(ANY_OR_UNDEF), PURE.reading(Heap::STRING);
    /// Joins up to six Strings, with false for those left out; undef unless the result is known to be UTF-8.
    StringTryJoin(a: Object, b: Object, c: Object, d: Object, e: Object, f: Object) -> Object(or_undef(Kinds::STRING)),
        ALLOCATES.reading(Heap::STRING);
    /// A fixnum's decimal digits.
    FixnumToString(fixnum: Object) -> Object(Type::of(Kinds::STRING)), ALLOCATES;
    /// `String#+`, or undef if the encodings differ.
    StringTryAdd(left: Object, right: Object) -> Object(or_undef(Kinds::STRING)), ALLOCATES.reading(Heap::STRING);
    /// A frozen String with the same contents.
    StringSnapshot(string: Object) -> Object(Type::of(Kinds::STRING)),
        ALLOCATES.reading(Heap::STRING).writing(Heap::FLAGS.union(Heap::BUFFER));
    /// The character that starts at a byte of such a String.
    StringCharacterAtByte(string: Object, offset: Int) -> Object(Type::of(Kinds::STRING)), ALLOCATES;
    /// Where that character ends.
    StringCharacterEnd(string: Object, offset: Int) -> Int(INDEX), PURE;
    /// `String#chars`
    StringCharacters(string: Object) -> Object(Type::of(Kinds::ARRAY)),
        ALLOCATES.reading(Heap::STRING).writing(Heap::FLAGS.union(Heap::BUFFER));
    /// `String#split` at a String or nil, or undef unless both are short and ASCII.
    StringTrySplit(string: Object, separator: Object) -> Object(or_undef(Kinds::ARRAY)), ALLOCATES.reading(Heap::all());
    /// `MatchData#[]`, or undef.
    MatchTryGetGroup(found: Object, key: Object) -> Object(or_undef(Kinds::STRING.union(Kinds::NIL))),
        ALLOCATES.reading(Heap::all());
    /// What `Regexp#=~` returns, or undef. It does not set `$~`.
    RegexpTryFind(regexp: Object, subject: Object) -> Object(or_undef(Kinds::FIXNUM.union(Kinds::NIL))),
        PURE.reading(Heap::all());
    /// `Regexp#match?`, or undef.
    RegexpTryTest(regexp: Object, subject: Object) -> Object(or_undef(Kinds::BOOLEAN)), PURE.reading(Heap::all());
    /// The method of StringScanner that has the [`scan_mode`](crate::intrinsics::scan_mode) flags in `mode`, or undef.
    ScannerTryScan(scanner: Object, pattern: Object, mode: Int)
        -> Object(or_undef(Kinds::FIXNUM.union(Kinds::STRING).union(Kinds::NIL))),
        ALLOCATES.and(Behaviour::REQUIRED).reading(Heap::all());
    /// `String#ascii_only?`
    StringIsAscii(string: Object) -> Object(BOOLEAN), PURE.reading(Heap::STRING);
    /// `String#valid_encoding?`
    StringIsValid(string: Object) -> Object(BOOLEAN), PURE.reading(Heap::STRING);
    /// What interpolation makes of a value without calling `to_s`, or undef.
    TryToString(value: Object) -> Object(ANY_OR_UNDEF), ALLOCATES.reading(Heap::all());
    /// The default description of an object whose `to_s` returned no String.
    Describe(object: Object) -> Object(Type::of(Kinds::STRING)), CALL;
    /// The jump offset for a key of a `case`, as a fixnum; nil to take the `else`; undef to test each `when`.
    CaseOffset(table: Object, key: Object) -> Object(ANY_OR_UNDEF), ALLOCATES.reading(Heap::STRING);
    /// The next number from 0 up to 1 from a Random, or from the default one for that class.
    RandomFraction(generator: Object) -> Float(RAW), ALLOCATES.and(Behaviour::REQUIRED);
    /// The same for an integer.
    RandomUpTo(generator: Object, largest: Int) -> Int(RAW), ALLOCATES.and(Behaviour::REQUIRED);
    /// The product of two integers, of any size, modulo a positive fixnum.
    ProductModulo(left: Int, right: Int, modulus: Int) -> Int(Type::raw(Range::new(0, Range::FIXNUM.max))), PURE;
    /// C's `pow`.
    Pow(base: Float, exponent: Float) -> Float(RAW), PURE;
    /// Ruby's floored float modulo.
    FloatMod(dividend: Float, divisor: Float) -> Float(RAW), PURE;
    /// C's `sin`.
    Sin(angle: Float) -> Float(RAW), PURE;
    /// C's `cos`.
    Cos(angle: Float) -> Float(RAW), PURE;
    /// C's `tan`.
    Tan(angle: Float) -> Float(RAW), PURE;
    /// C's `tanh`.
    Tanh(number: Float) -> Float(RAW), PURE;
    /// C's `atan`.
    Atan(slope: Float) -> Float(RAW), PURE;
    /// C's `atan2`.
    Atan2(y: Float, x: Float) -> Float(RAW), PURE;
    /// C's `hypot`.
    Hypot(x: Float, y: Float) -> Float(RAW), PURE;
    /// C's `log`.
    Log(number: Float) -> Float(RAW), PURE;
    /// C's `log2`.
    Log2(number: Float) -> Float(RAW), PURE;
    /// C's `log10`.
    Log10(number: Float) -> Float(RAW), PURE;
    /// C's `exp`.
    Exp(power: Float) -> Float(RAW), PURE;
}
