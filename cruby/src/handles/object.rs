//! What all Ruby objects have, and Symbols, Structs and Ranges.

use crate::raw::{object_handles, read, write};
use crate::*;
use tancho_hir::types::Kinds;
use tancho_hir::{Id, Object};

object_handles! {
    /// A Struct or Data.
    RStruct = T_STRUCT;
    /// A Range. Its type number is that of a Struct, so the caller must know its class.
    RRange = T_STRUCT;
}

/// The address of the C structure of `object`, which must be typed data.
#[inline]
pub(crate) fn locate_typed_data(object: Object) -> u64 {
    // SAFETY: typed data has its structure or the address of that.
    unsafe {
        let is_embedded = read::<u64>(object.0, TYPED_DATA_TYPE) & TYPED_DATA_EMBEDDED != 0;
        if is_embedded { object.0 + TYPED_DATA_POINTER as u64 } else { read(object.0, TYPED_DATA_POINTER) }
    }
}

/// The kind of the heap objects with `type_number`.
#[inline]
pub fn get_kind_of_type(type_number: u64) -> Kinds {
    match type_number {
        T_OBJECT => Kinds::OBJECT,
        T_CLASS | T_MODULE => Kinds::MODULE,
        T_FLOAT => Kinds::HEAP_FLOAT,
        T_STRING => Kinds::STRING,
        T_ARRAY => Kinds::ARRAY,
        T_HASH => Kinds::HASH,
        T_STRUCT => Kinds::STRUCT,
        T_BIGNUM => Kinds::BIGNUM,
        T_SYMBOL => Kinds::HEAP_SYMBOL,
        _ => Kinds::OTHER,
    }
}

/// The type numbers of `kinds`, as a bit set.
pub(crate) fn get_type_set(kinds: Kinds) -> u64 {
    let type_numbers = (0..=LAYOUT.object_type_mask).filter(|number| kinds.contains(get_kind_of_type(*number)));
    type_numbers.map(|number| 1 << number).sum()
}

/// The flags of a heap object.
pub(crate) trait Header: Inspect {
    #[inline]
    fn flags(self) -> u64 {
        // SAFETY: every heap object starts with its flags.
        unsafe { read(self.object().0, 0) }
    }

    #[inline]
    fn set_flags(self, flags: u64) {
        // SAFETY: every heap object starts with its flags.
        unsafe { write(self.object().0, 0, flags) }
    }
}

impl<T: Inspect> Header for T {}

/// What can be asked of any object without running Ruby.
pub trait Inspect: Copy {
    /// The tagged word.
    fn object(self) -> Object;

    /// The type number of a heap object, and zero for an immediate.
    #[inline]
    fn heap_type(self) -> u64 {
        if self.object().is_heap() { self.flags() & LAYOUT.object_type_mask } else { 0 }
    }

    /// Whether it is an internal object of `imemo_type`.
    #[inline]
    fn is_imemo(self, imemo_type: u64) -> bool {
        self.heap_type() == T_IMEMO && (self.flags() >> imemo::TYPE_SHIFT) & IMEMO_TYPE_MASK == imemo_type
    }

    /// Its kind in the compiler's type lattice.
    #[inline]
    fn kind(self) -> Kinds {
        Kinds::of_immediate(self.object()).unwrap_or_else(|| get_kind_of_type(self.heap_type()))
    }

    /// The class that methods are looked up in.
    #[inline]
    fn class(self) -> Object {
        match self.object() {
            // SAFETY: every heap object has this field.
            object if object.is_heap() => unsafe { read(object.0, LAYOUT.object_class) },
            object if object.as_fixnum().is_some() => rb_cInteger,
            object if object.is_static_symbol() => rb_cSymbol,
            Object::NIL => rb_cNilClass,
            Object::TRUE => rb_cTrueClass,
            Object::FALSE => rb_cFalseClass,
            _ => rb_cFloat,
        }
    }

    /// Whether a heap object is in the old generation.
    #[inline]
    fn is_old(self) -> bool {
        self.flags() & FL_OLD != 0
    }

    /// Whether a heap object is frozen.
    #[inline]
    fn is_frozen(self) -> bool {
        self.flags() & FL_FROZEN != 0
    }

    /// Whether a heap object has a finalizer.
    #[inline]
    fn has_finalizer(self) -> bool {
        self.flags() & FL_FINALIZE != 0
    }

    /// Whether it is a singleton class.
    #[inline]
    fn is_singleton_class(self) -> bool {
        self.heap_type() == T_CLASS && self.flags() & FL_SINGLETON != 0
    }

    /// Whether it is a static or a dynamic Symbol.
    #[inline]
    fn is_symbol(self) -> bool {
        self.object().is_static_symbol() || self.heap_type() == T_SYMBOL
    }

    /// Whether it is a String of no subclass or singleton class.
    #[inline]
    fn is_exact_string(self) -> bool {
        self.object().is_heap() && self.class() == rb_cString
    }

    /// The text of a String as far as it is UTF-8, and `?` for any other object.
    fn text(self) -> String {
        RString::of(self.object()).map_or("?".into(), |string| String::from_utf8_lossy(&string.to_vec()).into())
    }
}

impl Inspect for Object {
    #[inline]
    fn object(self) -> Object {
        self
    }
}

impl RStruct {
    /// The members, until the next call that may run the GC.
    #[inline]
    pub(crate) fn members<'a>(self) -> Values<'a> {
        match (self.flags() / STRUCT_LENGTH_UNIT) & STRUCT_LENGTH_MASK {
            0 => Values::new(self.heap_buffer(), self.heap_length()),
            length => Values::new(self.0 + STRUCT_MEMBERS as u64, length as usize),
        }
    }
}

impl RRange {
    /// `Range#exclude_end?`
    #[inline]
    pub fn is_exclusive(self) -> bool {
        self.range_flags() & RANGE_EXCLUSIVE != 0
    }
}

/// The ID of a static `symbol`.
#[inline]
pub fn get_static_symbol_id(symbol: Object) -> Id {
    Id(symbol.0 >> STATIC_SYMBOL_SHIFT)
}

/// The ID of `name`, if it is a Symbol or an ASCII String that has ever named a method or variable.
#[inline]
pub fn find_name_id(name: Object) -> Option<Id> {
    let look_up = || Some(rb_check_id(&mut { name })).filter(|id| id.0 != 0);
    match name.heap_type() {
        T_SYMBOL => look_up(),
        T_STRING => RString::cast(name).is_ascii().then(look_up)?,
        _ => name.is_static_symbol().then(|| get_static_symbol_id(name)),
    }
}

/// The ID of `name`.
pub fn intern(name: &str) -> Id {
    rb_intern2(name.as_ptr(), name.len() as _)
}

/// The ID of a string literal, which is interned once.
#[macro_export]
macro_rules! id {
    ($name:literal) => {{
        static ID: std::sync::OnceLock<tancho_hir::Id> = std::sync::OnceLock::new();
        *ID.get_or_init(|| $crate::intern($name))
    }};
}

/// Calls the method `name` of `receiver` with one argument.
#[inline]
pub fn call_method(receiver: Object, name: Id, argument: Object) -> Object {
    rb_funcallv(receiver, name, 1, Values::of(&[argument]).argv())
}
