//! Tancho in a VM that is not CRuby: one method, `add(a, b) = a + b`, over integers that saturate.
//!
//! `program` tells the compiler about the program, `machine` runs it, and `target` says where its data lies.

mod machine;
mod program;
mod target;

use machine::Machine;
use tancho_hir::object::FIXNUM_MAX;

/// Takes `add` through compilation, a side exit and invalidation.
pub fn main() -> anyhow::Result<()> {
    let machine = Machine::new()?;
    // Compiles, side exits and invalidations so far.
    let expect = |step: &str, result: i64, expected: (i64, [u64; 3])| {
        let stats = machine.jit.stats.borrow();
        println!("{step}: {result}");
        assert_eq!((result, [stats.compiled_iseq_count, stats.side_exit_count, stats.invalidation_count]), expected);
    };

    expect("interpreted", machine.add(1, 2), (3, [0, 0, 0]));
    (0..20).for_each(|number| _ = machine.add(number, 1));
    let steps_before = machine.steps.get();
    expect("compiled", machine.add(20, 22), (42, [1, 0, 0]));
    assert_eq!(machine.steps.get(), steps_before, "the interpreter had no part in that");

    expect("after a side exit", machine.add(FIXNUM_MAX, 1), (FIXNUM_MAX, [1, 1, 0]));
    assert_eq!(machine.steps.get(), steps_before + 2, "the interpreter went on from the `+`");

    machine.make_plus_subtract();
    expect("after invalidation", machine.add(20, 22), (-2, [1, 1, 1]));
    (0..20).for_each(|number| _ = machine.add(number, 1));
    expect("compiled again", machine.add(20, 22), (-2, [2, 1, 1]));
    Ok(())
}
