//! Scalar replacement: a load from an object that nothing can change becomes the operand of its allocation.
//!
//! An object that is only ever read is then needed by side exits alone, and `dead_code` defers it to them.

use super::dead_code;
use crate::analysis::Cfg;
use crate::analysis::uses;
use crate::ir::{Field, Function, Op, Properties, Replacements, Value};

pub fn run(function: &mut Function) {
    // Each iteration exposes the objects that those of the previous one held.
    while forward_reads(function) {
        dead_code::run(function);
    }
}

fn forward_reads(function: &mut Function) -> bool {
    let cfg = Cfg::new(function);
    let uses = uses::collect(function, &cfg);
    let mut replacements = Replacements::new();
    let mut changed = false;
    for (object, users) in uses.iter().filter(|(_, users)| !users.is_empty()) {
        if !function.insts[object].op.is(Properties::AGGREGATE) {
            continue;
        }
        let readers = users.iter().flat_map(|it| match it.by {
            Some(by) if function.insts[by].op == Op::ArrayBuffer => uses[by].iter().map(|it| it.by).collect(),
            by => vec![by],
        });
        let readers: Vec<_> = readers.collect();
        let reads: Option<Vec<_>> =
            readers.into_iter().map(|by| Some((by?, resolve_read(function, object, by?)?))).collect();
        for (reader, value) in reads.unwrap_or_default() {
            replacements[reader] = Some(value);
            changed = true;
        }
    }
    function.replace(&replacements);
    changed
}

fn resolve_read(function: &mut Function, object: Value, reader: Value) -> Option<Value> {
    let reader = function.insts[reader].clone();
    let index = reader.args.get(1).and_then(|index| function.as_int(*index));
    initial_content(function, object, reader.op, index)
}

/// The result of `read`, with a constant `index` if it has one, if `object` is unchanged since its allocation.
pub fn initial_content(function: &mut Function, object: Value, read: Op, index: Option<i64>) -> Option<Value> {
    let allocation = function.insts[object].clone();
    match (allocation.op, read) {
        (Op::NewObject(template), Op::Load(Field::Shape)) => Some(function.constant(Op::Int(template.shape.id.into()))),
        (Op::NewObject(template), Op::Load(Field::Flags)) => Some(function.constant(Op::Int(template.flags.into()))),
        (Op::NewObject(_), Op::Load(Field::Embedded(index, _) | Field::Member(index) | Field::RangePart(index))) => {
            allocation.args.get(usize::from(index)).copied()
        }
        // The word follows the two ends, unless it is the header.
        (Op::NewObject(template), Op::Load(Field::RangeFlags)) => {
            Some(allocation.args.get(2).copied().unwrap_or_else(|| function.constant(Op::Int(template.flags.into()))))
        }
        (Op::NewArray(_), Op::ArrayLength) => Some(function.constant(Op::Int(allocation.args.len() as i64))),
        (Op::NewArray(_), Op::LoadElement) => allocation.args.get(usize::try_from(index?).ok()?).copied(),
        _ => None,
    }
}
