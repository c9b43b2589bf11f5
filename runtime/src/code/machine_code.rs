//! A function's machine code before it has an address.

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::{CompiledCode, MachReloc, RelocTarget, ir};

/// A direct call whose displacement depends on the address of the code.
struct Relocation {
    offset: usize,
    kind: Reloc,
    /// The callee's address, or `None` if the function calls itself.
    target: Option<u64>,
    addend: i64,
}

pub struct MachineCode {
    bytes: Vec<u8>,
    relocations: Vec<Relocation>,
}

impl MachineCode {
    /// `imports` has the addresses of the user functions of `function`, from index 1 on.
    pub fn new(compiled: &CompiledCode, function: &ir::Function, imports: &[u64]) -> Self {
        let resolve = |relocation: &MachReloc| match (relocation.kind, &relocation.target) {
            (
                kind @ (Reloc::X86CallPCRel4 | Reloc::Arm64Call),
                RelocTarget::ExternalName(ir::ExternalName::User(name)),
            ) => {
                let import_index = function.params.user_named_funcs()[*name].index.checked_sub(1);
                let target = import_index.map(|index| imports[index as usize]);
                Relocation { offset: relocation.offset as usize, kind, target, addend: relocation.addend }
            }
            _ => panic!("expected the relocation of a direct call, got {relocation:?}"),
        };
        Self {
            bytes: compiled.code_buffer().into(),
            relocations: compiled.buffer.relocs().iter().map(resolve).collect(),
        }
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// The bytes to copy to `address`.
    pub fn link(mut self, address: u64) -> Vec<u8> {
        const ARM64_DISPLACEMENT_MASK: i32 = (1 << 26) - 1;
        for Relocation { offset, kind, target, addend } in self.relocations {
            let displacement = target.unwrap_or(address) as i64 + addend - (address as i64 + offset as i64);
            let displacement = i32::try_from(displacement).expect("only functions within reach are called directly");
            let field = self.bytes[offset..].first_chunk_mut().expect("a relocation lies inside the code");
            *field = match kind {
                Reloc::Arm64Call => i32::from_le_bytes(*field) | (displacement >> 2) & ARM64_DISPLACEMENT_MASK,
                _ => displacement,
            }
            .to_le_bytes();
        }
        self.bytes
    }
}
