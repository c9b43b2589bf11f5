//! Methods whose compile would take time or memory out of proportion to their size.

use tancho_tests::ruby;

/// Defines `f(a)` with the String that the Ruby expression `body` evaluates to.
fn define_generated(body: &str) -> String {
    format!(r#"eval("def f(a)\n" + ({body}) + "\nend", binding, __FILE__)"#)
}

#[test]
fn nested_inline_attempts_that_fail_are_bounded() {
    // Each level has four attempts that are rolled back, so unbounded work is 4 ** 24 and the test times out.
    let subject = ruby(
        r#"def level0(a) = yield(a.to_s.size)
           (1..24).each do |n|
             calls = Array.new(4) { |k| "when #{k} then level#{n - 1}(a) { yield it + #{k} }" }.join("\n")
             eval("def level#{n}(a)\n case a & 3\n#{calls}\nend\nend", binding, __FILE__)
           end
           def f(a) = level24(a) { it * 2 }"#,
    );
    subject.warm("f(it)").run("Array.new(8) { f(it) }").matches_interpreter().compiles("f");
}

#[test]
fn a_method_that_exhausts_the_fuel_continues_in_the_interpreter() {
    let subject = ruby(&define_generated(r#""a = a.itself.abs + 1\n" * 2600 + "a""#));
    subject.warm("f(1)").run("f(2)").matches_interpreter().compiles("f").counts("exit_unsupported");
}

#[test]
fn a_deeply_nested_virtual_object_is_allocated() {
    let subject = ruby(&define_generated(r#""list = nil\n" + "list = [list, a += 1]\n" * 400 + "a""#));
    let result = subject.warm("f(1)").run("f(2**62 - 200)").matches_interpreter();
    result.compiles("f").counts("exit_overflow").counts_at_most(1 << 20, "metadata_bytes");
}

#[test]
fn virtual_objects_that_share_their_elements_are_not_expanded() {
    let subject = ruby(&define_generated(r#""pair = nil\n" + "pair = [pair, pair]\n" * 60 + "a + 1""#));
    subject.warm("f(1)").run("f(2**62 - 1)").matches_interpreter().compiles("f").counts("exit_overflow");
}

#[test]
fn a_method_with_too_many_values_at_its_exits_stays_interpreted() {
    let many_operands = r#""[#{"a * 2, " * 400}g(a)].size""#;
    let callee = r#"eval("def g(a) = [a].each { #{"a += 1; " * 100} }", binding, __FILE__)"#;
    let subject = ruby(&format!("{callee}\n{}", define_generated(many_operands)));
    let result = subject.run("Array.new(100) { f(it) }.sum").matches_interpreter();
    result.counts_at_most(4 << 20, "metadata_bytes");
}
