//! A speculation that fails exits to the interpreter, which finishes the method.

use tancho_hir::ir::ExitReason::*;
use tancho_tests::ruby;

#[test]
fn what_the_profile_covers_needs_no_exit() {
    let subject = ruby("def f(a, b) = (a + b) * 2");
    subject.warm("[f(1, 2), f(0.5, 1.5)]").run("f(40, -7)").run("f(1.25, 3.0)").matches_interpreter().stays_compiled();
}

#[test]
fn overflow() {
    for (body, argument) in [("a + 1", "2**62 - 1"), ("a - 1", "-(2**62)"), ("a * a", "2**32"), ("a << 8", "2**60")] {
        let subject = ruby(&format!("def f(a) = {body}"));
        subject.warm("f(1)").run(&format!("f({argument})")).matches_interpreter().exits(Overflow);
    }
}

#[test]
fn overflow_in_a_loop_keeps_unboxed_locals() {
    let subject = ruby(
        "def f(n)
           product, half = 1, 0.5
           product, half, n = product * 3, half + 0.25, n - 1 while n > 0
           [product, half, n]
         end",
    );
    subject.warm("f(5)").run("f(50)").matches_interpreter().exits(Overflow);
}

#[test]
fn division_by_zero_raises() {
    let result = ruby("def f(a, b) = a / b").warm("f(7, 2)").run("f(7, 0)").matches_interpreter();
    result.prints("ZeroDivisionError").counts("side_exit_count");
}

#[test]
fn a_new_class() {
    ruby("def f(a) = a + a").warm("f(1)").run("f(1.5)").run("f('a')").run("f(nil)").matches_interpreter().exits(Type);
}

#[test]
fn a_new_shape() {
    let subject = ruby(
        "class Box
           def initialize(padded) = (@padding = 0 if padded; @content = 7)
           def content = @content
         end",
    );
    subject.warm("Box.new(false).content").run("Box.new(true).content").matches_interpreter().exits(Shape);
}

#[test]
fn a_frozen_receiver_raises() {
    let subject = ruby("class Box; def inspect = 'box'; def fill = @content = 1; end");
    let result = subject.warm("Box.new.fill").run("Box.new.freeze.fill").matches_interpreter();
    result.prints("FrozenError").exits(Shape);
}

#[test]
fn an_index_out_of_range() {
    let subject = ruby("def f(list, index) = list[index]");
    subject.warm("f([1, 2], 1)").run("f([1, 2], 2)").run("f([1, 2], -3)").matches_interpreter().exits(Bounds);
}

#[test]
fn a_store_into_a_shared_array_does_not_change_the_other() {
    let subject = ruby("def f(list) = list[0] = :new").warm("f(Array.new(2))");
    subject.run("all = (1..200).to_a; f(part = all[1..]); [all[1], part[0]]").matches_interpreter().exits(Shared);
}

#[test]
fn a_branch_that_never_ran() {
    ruby("def f(a) = a > 0 ? a : a + 1").warm("f(1)").run("f(-1)").matches_interpreter().exits(Unreached);
}

#[test]
fn an_object_that_was_never_allocated_keeps_its_identity() {
    let subject = ruby("def f(a) = (pair = [a, a]; same = pair; a + 1; a == 1 ? 0 : [pair.equal?(same), pair])");
    subject.warm("f(1)").run("f(1.5)").matches_interpreter().prints("true").exits(Type);
}

#[test]
fn a_recursion_without_frames_is_rebuilt() {
    let subject = ruby("def f(n, last) = n == 0 ? last + 1 : f(n - 1, last) + n");
    subject.warm("f(9, 1)").run("f(50, 0.5)").run("f(7, nil)").matches_interpreter().exits(Type);
}

#[test]
fn stress_forces_exits() {
    let subject = ruby("def f(a) = (a + 1) * (a - 1)").option("TANCHO_STRESS", "exits");
    subject.warm("f(1)").run("(1..2000).sum { f(it) }").matches_interpreter().exits(Stress);
}
