//! The fields of iseqs. Most are packed into bits, and move to a record of their own when a value does not fit.

use crate::raw::{fields, read, write};
use crate::*;
use tancho_hir::Object;
use tancho_hir::bytecode::KnownBuiltin;

/// The bits of an instruction's word that identify it. The others hold its trace events and a line number.
pub(crate) const OPCODE_MASK: u64 = u32::MAX as u64;

/// The flags of an iseq that is being loaded or compiled, which uses the words of its JIT data for that.
const NOT_EXECUTABLE: u64 = 0b110 << IMEMO_USER_SHIFT;
const JIT_DATA_EXCEPTION_ENTRY: i32 = 0;
const JIT_DATA_PAYLOAD: i32 = 8;

const TYPE_MASK: u32 = 0x1f;
const HAS_PARENT: u32 = 1 << 21;
const HAS_LARGE_SIZES: u32 = 1 << 23;
const PACKED_SIZE_MASK: u32 = (1 << 13) - 1;
/// The offset of the size in the variable part of a body that has large sizes.
const LARGE_SIZE: i32 = 48;
/// A word with the parameters packed into it and its lowest bit set, or else a pointer to [`Parameters`].
const PARAMETERS: i32 = 24;
const PACKED_FLAGS_SHIFT: u32 = 8;
const SPECIAL_OBJECT_UNSET: u64 = 4;

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Parameters {
    flags: u16,
    size: u32,
    lead_count: u32,
    optional_count: u32,
    post_count: u32,
    block_index: u32,
}

#[derive(Default)]
#[repr(C)]
pub(crate) struct KeywordParameters {
    count: u32,
    required_count: u32,
    bits_index: u32,
    rest_index: u32,
}

impl Iseq {
    fields! {
        pub body: IseqBody = 8;
        pub targeted_hook_count: u32 = 16;
        jit_data: u64 = 24;
    }

    /// False before it has been compiled or loaded.
    #[inline]
    pub fn has_body(self) -> bool {
        self.body().0 != 0 && self.object().flags() & NOT_EXECUTABLE == 0
    }

    #[inline]
    pub(crate) fn parent(self) -> Self {
        if self.body().has_parent() { self.body().parent() } else { Self::NONE }
    }

    #[inline]
    pub fn local_iseq(self) -> Self {
        if self.body().has_parent() { self.body().local_iseq() } else { self }
    }

    #[inline]
    pub(crate) fn payload_address(self) -> u64 {
        // SAFETY: JIT data has this field.
        if self.jit_data() == 0 { 0 } else { unsafe { read(self.jit_data(), JIT_DATA_PAYLOAD) } }
    }

    fn ensure_jit_data(self) -> u64 {
        if self.jit_data() == 0 { rb_iseq_jit_data_alloc(self) } else { self.jit_data() }
    }

    pub(crate) fn set_payload_address(self, address: u64) {
        // SAFETY: JIT data has this field.
        unsafe { write(self.ensure_jit_data(), JIT_DATA_PAYLOAD, address) }
    }

    pub fn set_exception_entry(self, entry: ExceptionEntry) {
        // SAFETY: JIT data has this field.
        unsafe { write(self.ensure_jit_data(), JIT_DATA_EXCEPTION_ENTRY, entry) }
    }
}

impl IseqBody {
    fields! {
        pub jit_entry / pub(crate) set_jit_entry: u64 = 0;
        pub code: u64 = 8;
        pub stack_max: u32 = 16;
        pub local_count: u32 = 20;
        parameter_word: u64 = PARAMETERS;
        packed_flags: u16 = PARAMETERS + 1;
        packed_lead_count: u8 = PARAMETERS + 3;
        packed_param_size: u8 = PARAMETERS + 5;
        local_table: u64 = 32;
        pub(crate) catch_table / pub(crate) set_catch_table: u64 = 96;
        variable_part: u64 = 120;
        type_and_flags: u32 = 128;
        packed_sizes: u32 = 132;
        parent: Iseq = 144;
        local_iseq: Iseq = 152;
    }

    #[inline]
    pub fn kind(self) -> u32 {
        self.type_and_flags() & TYPE_MASK
    }

    #[inline]
    fn has_parent(self) -> bool {
        self.type_and_flags() & HAS_PARENT != 0
    }

    #[inline]
    pub fn size(self) -> u32 {
        match self.type_and_flags() & HAS_LARGE_SIZES {
            0 => self.packed_sizes() & PACKED_SIZE_MASK,
            // SAFETY: with this flag, the variable part ends with the sizes.
            _ => unsafe { read(self.variable_part(), LARGE_SIZE) },
        }
    }

    #[inline]
    fn has_packed_parameters(self) -> bool {
        self.parameter_word() & 1 != 0
    }

    #[cold]
    fn unpack_parameters(self) -> Parameters {
        let mut parameters = Parameters::default();
        rb_iseq_param_get(self, &mut parameters);
        parameters
    }

    #[inline]
    pub(crate) fn param_flags(self) -> u32 {
        if self.has_packed_parameters() { self.packed_flags() } else { self.unpack_parameters().flags }.into()
    }

    #[inline]
    pub fn param_size(self) -> u32 {
        if self.has_packed_parameters() { self.packed_param_size().into() } else { self.unpack_parameters().size }
    }

    #[inline]
    pub fn lead_count(self) -> u32 {
        if self.has_packed_parameters() { self.packed_lead_count().into() } else { self.unpack_parameters().lead_count }
    }

    pub(crate) fn optional_count(self) -> u32 {
        self.unpack_parameters().optional_count
    }

    pub fn post_count(self) -> u32 {
        self.unpack_parameters().post_count
    }

    pub fn block_index(self) -> u32 {
        self.unpack_parameters().block_index
    }

    /// The table is just before the bytecode.
    pub(crate) fn optional_table(self) -> u64 {
        self.code() - 8 * u64::from(self.optional_count() + 1)
    }

    /// The address of an aligned word that has the [`param_flag`] `flag`, and its mask there.
    pub fn locate_param_flag(self, flag: u32) -> (u64, u64) {
        match self.has_packed_parameters() {
            true => (self.0 + PARAMETERS as u64, u64::from(flag) << PACKED_FLAGS_SHIFT),
            false => (self.parameter_word(), flag.into()),
        }
    }

    /// It must have keywords or a keyword rest parameter.
    pub(crate) fn keywords(self) -> Keywords {
        let mut parameters = KeywordParameters::default();
        rb_iseq_param_get_keyword(self, &mut parameters);
        let KeywordParameters { count, required_count, bits_index, rest_index } = parameters;
        // The defaults follow the names of the locals.
        let get_address = |index: u32| self.local_table() + 8 * u64::from(index);
        let (names, defaults) = (get_address(bits_index - count), get_address(self.local_count()));
        Keywords { count, required_count, rest_index, names, defaults }
    }
}

impl BuiltinFunction {
    /// What it computes, if the compiler knows that.
    pub fn identify(&self) -> Option<KnownBuiltin> {
        let known = [
            (rb_builtin_ary_at_end(), KnownBuiltin::IsPastArrayEnd),
            (rb_builtin_fixnum_inc(), KnownBuiltin::Increment),
        ];
        known.into_iter().find(|(address, _)| *address == self.address()).map(|(_, builtin)| builtin)
    }
}

/// What `putspecialobject` pushes for `kind`, if that is the same in every frame.
pub fn get_special_constant(kind: u64) -> Option<Object> {
    match kind {
        operand::SPECIAL_OBJECT_CORE => Some(get_frozen_core()),
        // SAFETY: the variable holds an object.
        SPECIAL_OBJECT_UNSET => Some(unsafe { read(rb_builtin_unset(), 0) }),
        _ => None,
    }
}
