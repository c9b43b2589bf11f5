//! Cranelift IR as text, with comments that say where each part came from.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{self, SourceLoc};
use cranelift_codegen::write::{FuncWriter, PlainWriter, decorate_function};
use std::fmt::{self, Write};
use tancho_hir::ir::{Function, Value};

/// The text of `lowered`, which `cranelift-reader` can parse, commented with the HIR and Ruby line of each part.
pub fn commented(lowered: &ir::Function, hir: &Function) -> String {
    let mut text = String::new();
    let mut writer = Commenter { hir, previous: SourceLoc::default() };
    decorate_function(&mut writer, &mut text, lowered).expect("writing to a String cannot fail");
    text
}

struct Commenter<'a> {
    hir: &'a Function,
    previous: SourceLoc,
}

impl FuncWriter for Commenter<'_> {
    fn write_block_header(
        &mut self,
        w: &mut dyn Write,
        func: &ir::Function,
        block: ir::Block,
        indent: usize,
    ) -> fmt::Result {
        PlainWriter.write_block_header(w, func, block, indent)
    }

    fn write_instruction(
        &mut self,
        w: &mut dyn Write,
        func: &ir::Function,
        aliases: &SecondaryMap<ir::Value, Vec<ir::Value>>,
        inst: ir::Inst,
        indent: usize,
    ) -> fmt::Result {
        let location = func.srcloc(inst);
        if std::mem::replace(&mut self.previous, location) != location && !location.is_default() {
            let value = Value::from_u32(location.bits());
            let ruby_line = self.hir.names.locations.get(&self.hir.insts[value].origin).map_or("", String::as_str);
            let comment = format!("{}  {ruby_line}", self.hir.show_inst(value));
            writeln!(w, "{:indent$}; {}", "", comment.trim_end().replace(char::is_control, " "))?;
        }
        PlainWriter.write_instruction(w, func, aliases, inst, indent)
    }
}
