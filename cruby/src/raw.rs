//! Raw access to the VM's memory, and the macros that wrap it in typed handles.

/// # Safety
/// A `T` must lie `offset` bytes from `base`.
#[inline]
pub unsafe fn read<T: Copy>(base: u64, offset: i32) -> T {
    // SAFETY: passed on from the caller.
    unsafe { (base.wrapping_add_signed(offset.into()) as *const T).read_unaligned() }
}

/// # Safety
/// There must be an aligned, writable `T` at `offset` bytes from `base`.
#[inline]
pub unsafe fn write<T: Copy>(base: u64, offset: i32, value: T) {
    // SAFETY: passed on from the caller.
    unsafe { (base.wrapping_add_signed(offset.into()) as *mut T).write(value) }
}

/// # Safety
/// `length` values must lie at `address`, and the result must not be used after a call that may run the GC or Ruby.
#[inline]
pub unsafe fn slice<'a, T>(address: u64, length: usize) -> &'a [T] {
    // SAFETY: passed on from the caller.
    if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(address as *const T, length) } }
}

/// Declares handles, each with the type of helper parameter that it can be, if any.
macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident $(: $parameter:ident)?;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct $name(pub(crate) u64);

        impl $name {
            /// The inverse of [`Self::address`].
            ///
            /// # Safety
            /// `address` must be that of a live structure of this type.
            #[inline]
            pub const unsafe fn from_address(address: u64) -> Self {
                Self(address)
            }

            /// The word by which the compiler and generated code refer to it.
            #[inline]
            pub const fn address(self) -> u64 {
                self.0
            }
        }

        $(impl tancho_hir::helper::Represents<tancho_hir::helper::types::$parameter> for $name {})?
    )*};
}

/// Declares handles of Ruby objects, each with its type number.
macro_rules! object_handles {
    ($($(#[$doc:meta])* $name:ident = $type:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct $name(pub(crate) u64);

        impl $name {
            /// Returns `None` if `object` has another type.
            #[inline]
            pub fn of(object: tancho_hir::Object) -> Option<Self> {
                ($crate::Inspect::heap_type(object) == $type).then_some(Self(object.0))
            }

            /// For an `object` whose type is known. Only debug builds check it.
            #[inline]
            pub fn cast(object: tancho_hir::Object) -> Self {
                debug_assert!(Self::of(object).is_some(), "expected {}, got {object:?}", stringify!($name));
                Self(object.0)
            }
        }

        impl $crate::Inspect for $name {
            #[inline]
            fn object(self) -> tancho_hir::Object {
                tancho_hir::Object(self.0)
            }
        }

        impl tancho_hir::helper::Represents<tancho_hir::helper::types::Object> for $name {}
    )*};
}

/// Gives handles of internal objects their conversions, each with its imemo type.
macro_rules! imemo_conversions {
    ($name:ident = $type:expr) => {
        impl $name {
            /// The null pointer.
            pub const NONE: Self = Self(0);

            /// Returns `None` if `object` has another type.
            #[inline]
            pub fn of(object: tancho_hir::Object) -> Option<Self> {
                $crate::Inspect::is_imemo(object, $type).then_some(Self(object.0))
            }

            /// The inverse of [`Self::object`].
            #[inline]
            pub fn cast(object: tancho_hir::Object) -> Self {
                Self(object.0)
            }

            /// The word by which the GC and the compiler refer to it.
            #[inline]
            pub fn object(self) -> tancho_hir::Object {
                tancho_hir::Object(self.0)
            }

            /// Returns `None` for [`Self::NONE`].
            #[inline]
            pub fn present(self) -> Option<Self> {
                (self != Self::NONE).then_some(self)
            }
        }
    };
}

/// Declares a getter, and a setter if one is named, for each field at an offset from a handle.
macro_rules! fields {
    ($($visibility:vis $name:ident $(/ $setter_visibility:vis $setter:ident)?: $type:ty = $offset:expr;)*) => {$(
        #[inline]
        #[allow(dead_code, reason = "some fields are only written")]
        $visibility fn $name(self) -> $type {
            // SAFETY: the handle is live, and its structure has this field.
            unsafe { $crate::raw::read(self.0, $offset) }
        }
        $(
            #[inline]
            $setter_visibility fn $setter(self, value: $type) {
                // SAFETY: the handle is live, and its structure has this field.
                unsafe { $crate::raw::write(self.0, $offset, value) }
            }
        )?
    )*};
}

/// Declares functions, and then other symbols, that `resolve_symbols` finds in the symbol table and lists in `$table`.
macro_rules! hidden {
    (
        $table:ident;
        $($visibility:vis fn $function:ident($($parameter:ident: $type:ty),*) $(-> $result:ty)?;)*
        ; $($variable:ident),* $(,)?
    ) => {
        #[allow(non_upper_case_globals)]
        mod addresses {
            use std::sync::atomic::AtomicUsize;
            $(pub static $function: AtomicUsize = AtomicUsize::new(0);)*
            $(pub static $variable: AtomicUsize = AtomicUsize::new(0);)*
        }

        pub(crate) static $table: &[(&str, &std::sync::atomic::AtomicUsize)] =
            &[$((stringify!($function), &addresses::$function),)* $((stringify!($variable), &addresses::$variable),)*];

        $(
            #[inline]
            #[allow(non_snake_case, clippy::too_many_arguments)]
            $visibility fn $function($($parameter: $type),*) $(-> $result)? {
                let address = addresses::$function.load(std::sync::atomic::Ordering::Relaxed);
                let function =
                    // SAFETY: `resolve_symbols` has run, and this is the signature of the function.
                    unsafe { std::mem::transmute::<usize, extern "C" fn($($type),*) $(-> $result)?>(address) };
                function($($parameter),*)
            }
        )*
        $(
            /// The address of the symbol.
            #[inline]
            #[allow(non_snake_case)]
            pub(crate) fn $variable() -> u64 {
                addresses::$variable.load(std::sync::atomic::Ordering::Relaxed) as u64
            }
        )*
    };
}

pub(crate) use {fields, handles, hidden, imemo_conversions, object_handles};
