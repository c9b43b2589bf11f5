//! The fields of iseqs.

use crate::raw::fields;
use crate::*;

/// The bits of an instruction's word that identify it.
pub(crate) const OPCODE_MASK: u64 = u64::MAX;

const PARAM_FLAGS: i32 = 16;

#[derive(Clone, Copy)]
struct KeywordTable(u64);

impl KeywordTable {
    fields! {
        count: u32 = 0;
        required_count: u32 = 4;
        rest_index: u32 = 12;
        names: u64 = 16;
        defaults: u64 = 24;
    }
}

impl Iseq {
    fields! {
        pub body: IseqBody = 16;
        pub targeted_hook_count: u32 = 24;
    }

    /// False before it has been compiled or loaded.
    #[inline]
    pub fn has_body(self) -> bool {
        self.body().0 != 0
    }

    #[inline]
    pub(crate) fn parent(self) -> Self {
        self.body().parent()
    }

    #[inline]
    pub fn local_iseq(self) -> Self {
        self.body().local_iseq()
    }

    #[inline]
    pub(crate) fn payload_address(self) -> u64 {
        self.body().payload()
    }

    pub(crate) fn set_payload_address(self, address: u64) {
        self.body().set_payload(address);
    }

    pub fn set_exception_entry(self, entry: ExceptionEntry) {
        self.body().set_jit_exception(entry);
    }
}

impl IseqBody {
    fields! {
        pub kind: u32 = 0;
        pub size: u32 = 4;
        pub code: u64 = 8;
        pub(crate) param_flags: u32 = PARAM_FLAGS;
        pub param_size: u32 = 20;
        pub lead_count: u32 = 24;
        pub(crate) optional_count: u32 = 28;
        pub post_count: u32 = 40;
        pub block_index: u32 = 44;
        pub(crate) optional_table: u64 = 48;
        keyword_table: KeywordTable = 56;
        pub(crate) catch_table / pub(crate) set_catch_table: u64 = 160;
        parent: Iseq = 168;
        local_iseq: Iseq = 176;
        pub local_count: u32 = 240;
        pub stack_max: u32 = 264;
        pub jit_entry / pub(crate) set_jit_entry: u64 = 304;
        jit_exception / set_jit_exception: ExceptionEntry = 320;
        payload / set_payload: u64 = 352;
    }

    /// The address of an aligned word that has the [`param_flag`] `flag`, and its mask there.
    pub fn locate_param_flag(self, flag: u32) -> (u64, u64) {
        (self.0 + PARAM_FLAGS as u64, flag.into())
    }

    /// It must have keywords or a keyword rest parameter.
    pub(crate) fn keywords(self) -> Keywords {
        let table = self.keyword_table();
        Keywords {
            count: table.count(),
            required_count: table.required_count(),
            rest_index: table.rest_index(),
            names: table.names(),
            defaults: table.defaults(),
        }
    }
}

impl BuiltinFunction {
    /// What it computes, if the compiler knows that. No such function is in a loop of CRuby 4.0's.
    pub fn identify(&self) -> Option<tancho_hir::bytecode::KnownBuiltin> {
        None
    }
}

/// What `putspecialobject` pushes for `kind`, if that is the same in every frame.
pub fn get_special_constant(kind: u64) -> Option<tancho_hir::Object> {
    (kind == operand::SPECIAL_OBJECT_CORE).then(get_frozen_core)
}
