//! Compares the offsets that this crate uses with the VM's own accessors, or with objects whose contents are known.

mod internals;
mod objects;

use crate::*;
use internals::*;
use objects::*;
use tancho_hir::Object;

/// Objects made in Ruby for [`check_layouts`].
pub struct ProbeObjects {
    /// A lambda that has been called. It has the keyword `key: nil`, a call of `itself`, a `rescue` clause, the
    /// constant `Object`, and a Regexp that is built once.
    pub lambda: Object,
    /// A frozen object with `@first = 1` and `@second = 2`, of a class with `@first = 1`. Making it has just sent a
    /// bare name to `method_missing`.
    pub object: Object,
    /// A Proc that was made in a block which `instance_exec` ran on `true`.
    pub evaluated: Object,
}

type Check = fn(&ProbeObjects) -> Option<()>;

/// Each check may follow the pointers whose offsets the earlier ones have checked.
const CHECKS: &[(&str, Check)] = &[
    ("execution contexts", check_contexts),
    ("frames", check_frames),
    ("methods", check_methods),
    ("Symbols", check_symbols),
    ("Procs", check_procs),
    ("bytecode", check_bytecode),
    ("call sites", check_call_sites),
    ("call handlers", check_call_handlers),
    ("special variables", check_svars),
    ("throw data", check_throw_data),
    ("catch tags", check_tags),
    ("backtraces", check_backtraces),
    ("trace events", check_trace_events),
    ("builtin functions", check_builtin_functions),
    ("lexical scopes", check_crefs),
    ("shapes", check_shapes),
    ("classes", check_classes),
    ("size pools", |_| expect(check_size_pools())),
    ("Arrays", check_arrays),
    ("Strings", check_strings),
    ("inline caches", check_inline_caches),
    ("Structs", check_structs),
    ("Ranges", check_ranges),
    ("Regexps", check_regexps),
    ("MatchData", check_match_data),
    ("Hashes", check_hashes),
    ("Sets", check_sets),
];

/// Returns the name of the first structure that this Ruby lays out differently. It must run in the frame of a cfunc.
pub fn check_layouts(probes: &ProbeObjects) -> Result<(), &'static str> {
    CHECKS.iter().try_for_each(|(name, check)| check(probes).ok_or(*name))
}

fn expect(condition: bool) -> Option<()> {
    condition.then_some(())
}

impl ProbeObjects {
    fn block(&self) -> CapturedBlock {
        CapturedBlock::in_any_proc(self.lambda)
    }

    fn find_operands(&self, instruction_name: &str) -> Option<Operands> {
        let mut instructions = self.block().code().body().instructions();
        instructions.find(|instruction| instruction.opcode.name == instruction_name).map(Instruction::operands)
    }
}
