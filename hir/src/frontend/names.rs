//! The objects that a function refers to, and their names for dumps.

use crate::analysis::Cfg;
use crate::host::Host;
use crate::ir::{Function, Names, Op, Reference, References};
use crate::object::Object;

pub fn references(function: &Function) -> Vec<Object> {
    function.gc_roots()
}

pub fn gather(host: &dyn Host, function: &Function) -> Names {
    let mut names = function.names.clone();
    let symbols = function.insts.keys().filter_map(|it| function.as_object(it)).filter(|it| it.is_static_symbol());
    names
        .objects
        .extend(function.references.iter().copied().chain(symbols).map(|object| (object, host.describe(object))));
    for value in Cfg::new(function).order.into_iter().flat_map(|block| &function.blocks[block].insts) {
        let inst = &function.insts[*value];
        let (frame, pc) = inst.origin;
        // Source locations annotate machine code, of which a patch point has none.
        if !matches!(inst.op, Op::PatchPoint(_)) {
            names.locations.entry(inst.origin).or_insert_with(|| {
                let (file, line) = host.source_location(function.frames[frame].iseq, pc);
                format!("{file}:{line}")
            });
        }
        inst.op.for_each_reference(&mut |reference| {
            if let Reference::Id(id) = reference {
                names.ids.insert(id, host.id_name(id));
            }
        });
    }
    names
}
