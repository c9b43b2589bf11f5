//! What a failed guard switches off, and what `TANCHO_DISABLE` does in the front end.

use tancho_hir::ir::ExitReason;
use tancho_tests::{RUNNER, ruby, script};

/// The HIR of the method `f` in `source`, which is called as `call`, with `disabled` in `TANCHO_DISABLE`.
fn dump_hir(source: &str, call: &str, disabled: &str) -> String {
    let mut command = RUNNER.command();
    command.envs([("TANCHO_SYNC", "1"), ("TANCHO_CALL_THRESHOLD", "10"), ("TANCHO_DISABLE", disabled)]);
    let output = script(&mut command, &format!("{source}; 20.times {{ {call} }}; puts Tancho.dump(method(:f))"));
    assert_eq!(output.stderr, "");
    output.stdout
}

#[test]
fn a_failing_guard_leaves_the_others_of_its_instruction() {
    // `sort!` guards that the receiver is not frozen, and then that its helper can compare the elements.
    let subject = ruby("def f(list) = list.sort!").warm("f(%w[b a])");
    subject.clone().run("f(%w[d c])").matches_interpreter().compiles("f").stays_compiled();
    subject.run("f([2, 1].freeze)").matches_interpreter().exits(ExitReason::Uncommon).prints("FrozenError");
}

#[test]
fn a_dump_names_the_compiler_line_of_each_guard() {
    let hir = dump_hir("def f(list) = list.sort!", "f([2, 1])", "");
    assert!(hir.lines().any(|line| line.contains("Guard") && line.contains("intrinsics/array.rs:")), "{hir}");
}

#[test]
fn an_intrinsic_is_disabled_by_any_of_its_names() {
    let calls_method = |disabled| dump_hir("def f(list) = list.length", "f([1])", disabled).contains("CallC");
    assert_eq!(["", "Array#first", " array#SIZE "].map(calls_method), [false, false, true]);
}

#[test]
fn loop_peeling_is_disabled() {
    let source = "def f(count) = (sum = 1; sum ^= count while (count -= 1) > 0; sum)";
    let count_copies = |disabled| dump_hir(source, "f(6)", disabled).matches("IntXor").count();
    assert_eq!(["", "peel_loops"].map(count_copies), [2, 1]);
}
