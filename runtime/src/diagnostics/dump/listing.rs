//! Cranelift's listings for an HTML page, each line with the HIR instructions that it came from.

use cranelift_codegen::Context;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{self, DebugTag, InstBuilder};
use cranelift_codegen::isa::TargetIsa;
use tancho_hir::ir::Value;

/// A line of text and its origins.
pub type Line = (String, Vec<Value>);

/// Cranelift IR, in which lowering has made each instruction's source location the number of a HIR value.
pub fn clif(function: &ir::Function) -> Vec<Line> {
    let split = |line: &str| {
        let (location, text) = line.strip_prefix('@')?.split_once(' ')?;
        Some((format!("  {}", text.trim()), vec![Value::from_u32(u32::from_str_radix(location, 16).ok()?)]))
    };
    let unannotated =
        |line: &str| (line.strip_prefix("  ").map_or(line.into(), |rest| format!("  {}", rest.trim())), vec![]);
    function.to_string().lines().map(|line| split(line).unwrap_or_else(|| unannotated(line))).collect()
}

/// A function after Cranelift's own passes, and its machine instructions.
pub fn compile(function: &ir::Function, isa: &dyn TargetIsa) -> (Vec<Line>, Vec<Line>) {
    let (optimized, exact) = machine_blocks(function.clone(), isa);
    // The listing has no source locations, so they come from a second one of a copy with markers in it. Those can keep
    // a load from merging into its user. Where the two differ, a line gets all the origins of its block.
    let (_, marked) = machine_blocks(with_markers(function.clone()), isa);
    let mut lines = Vec::new();
    for (exact, marked) in exact.into_iter().zip(marked.into_iter().chain(std::iter::repeat(Vec::new()))) {
        let mut all: Vec<_> = marked.iter().flat_map(|(_, origins)| origins.clone()).collect();
        all.dedup();
        let is_alike = exact.len() == marked.len();
        for (index, (text, _)) in exact.into_iter().enumerate() {
            let is_label = text.starts_with("block");
            let origins = if is_alike { &marked[index].1 } else { &all };
            lines.push((text, if is_label { Vec::new() } else { origins.clone() }));
        }
    }
    (clif(&optimized), lines)
}

fn with_markers(mut function: ir::Function) -> ir::Function {
    let mut cursor = FuncCursor::new(&mut function);
    while cursor.next_block().is_some() {
        let mut previous = None;
        while let Some(inst) = cursor.next_inst() {
            let location = cursor.func.srcloc(inst);
            if previous.replace(location) != Some(location) {
                let marker = cursor.ins().sequence_point();
                cursor.func.debug_tags.set(marker, [DebugTag::User(location.bits())]);
            }
        }
    }
    function
}

fn machine_blocks(function: ir::Function, isa: &dyn TargetIsa) -> (ir::Function, Vec<Vec<Line>>) {
    let mut context = Context::for_function(function);
    context.set_disasm(true);
    let listing = context.compile(isa, &mut Default::default()).ok().and_then(|code| code.vcode.clone());
    let (mut blocks, mut origin) = (vec![Vec::new()], None);
    for line in listing.iter().flat_map(|text| text.lines()).filter(|line| line.trim() != "sequence_point") {
        if let Some((_, tag)) = line.split_once("[User(") {
            origin =
                tag.trim_end_matches([')', ']']).parse().ok().filter(|bits| *bits != u32::MAX).map(Value::from_u32);
            continue;
        }
        if line.starts_with("block") {
            blocks.push(Vec::new());
            origin = None;
        }
        if let Some(block) = blocks.last_mut() {
            block.push((line.into(), Vec::from_iter(origin)));
        }
    }
    (context.func, blocks)
}
