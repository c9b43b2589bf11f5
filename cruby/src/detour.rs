//! Redirects functions of the running CRuby by writing a jump over their entry.
//!
//! That happens once, while attaching. A redirected function never runs again, so its replacement does all of its work.

use crate::{Replacement, Symbols};
use anyhow::{Context, Result, ensure};
use target_lexicon::{Architecture, HOST};

const IS_AARCH64: bool = matches!(HOST.architecture, Architecture::Aarch64(_));
const JUMP_SIZE: usize = if IS_AARCH64 { 16 } else { 12 };

fn encode_jump(target: usize) -> [u8; JUMP_SIZE] {
    let target = target.to_le_bytes();
    let parts: [&[u8]; 3] = match IS_AARCH64 {
        // ldr x16, .+8; br x16
        true => [&[0x50, 0x00, 0x00, 0x58], &[0x00, 0x02, 0x1f, 0xd6], &target],
        // mov rax, target; jmp rax
        false => [&[0x48, 0xb8], &target, &[0xff, 0xe0]],
    };
    parts.concat().try_into().expect("the parts make one jump")
}

/// Overwrites the instructions at an address, or fails and writes nothing.
pub type CodeWriter = unsafe fn(usize, &[u8]) -> std::io::Result<()>;

/// A function, and its first bytes with and without the jump.
pub struct Detour {
    address: usize,
    original: [u8; JUMP_SIZE],
    jump: [u8; JUMP_SIZE],
    write_code: CodeWriter,
}

impl Detour {
    /// Changes nothing yet, but finds out whether the function that `replacement` names can be written.
    pub fn prepare(symbols: &Symbols, replacement: Replacement, write_code: CodeWriter) -> Result<Self> {
        let (name, function) = (replacement.symbol, symbols.get(replacement.symbol)?);
        ensure!(
            function.size >= JUMP_SIZE,
            "`{name}` is too short to redirect in this build of Ruby; use another build"
        );
        // SAFETY: the symbol table says that the function has this many bytes.
        let original = unsafe { (function.address as *const [u8; JUMP_SIZE]).read() };
        let detour = Self { address: function.address, original, jump: encode_jump(replacement.address), write_code };
        detour.write(original)?;
        Ok(detour)
    }

    /// Writes all the jumps, or restores the functions if one cannot be written.
    pub fn apply_all(detours: &[Self]) -> Result<()> {
        for (index, detour) in detours.iter().enumerate() {
            if let Err(error) = detour.write(detour.jump) {
                return detours[..index].iter().try_for_each(|it| it.write(it.original)).and(Err(error));
            }
        }
        Ok(())
    }

    fn write(&self, bytes: [u8; JUMP_SIZE]) -> Result<()> {
        // SAFETY: there is one Ractor, and the function is only called under its lock, which this thread holds.
        unsafe { (self.write_code)(self.address, &bytes) }
            .context("the system forbids changing Ruby's code; allow writable code for this process")
    }
}
