//! Code is invalidated when one of its assumptions breaks, even while it runs.

use tancho_tests::{load_extension, ruby};

/// Breaks an assumption of `expression` between calls, and then in the middle of a call that goes on to use it.
#[track_caller]
fn assert_invalidates(definitions: &str, expression: &str, change: &str) {
    let subject = format!("{definitions}\ndef f(hook) = [{expression}, hook.call, {expression}]");
    let warm = ruby(&subject).warm("f(:itself.method(:to_s))");
    let live = format!("f(-> {{ {change}; nil }}.method(:call))");
    warm.clone().run(&format!("{change}; f(:itself.method(:to_s))")).matches_interpreter().invalidates();
    warm.run(&live).matches_interpreter().invalidates();
}

const BOX: &str = "class Box; def size = 1; end; class Crate < Box; end; CRATE = Crate.new";

#[test]
fn a_method_is_redefined() {
    assert_invalidates(BOX, "CRATE.size", "Box.define_method(:size) { 2 }");
}

#[test]
fn a_method_is_overridden() {
    assert_invalidates(BOX, "CRATE.size", "Crate.define_method(:size) { 2 }");
}

#[test]
fn a_method_is_removed() {
    assert_invalidates(BOX, "CRATE.size", "Box.remove_method(:size)");
}

#[test]
fn a_method_becomes_private() {
    assert_invalidates(BOX, "CRATE.size", "Crate.send(:private, :size)");
}

#[test]
fn a_module_is_prepended() {
    assert_invalidates(BOX, "CRATE.size", "Box.prepend(Module.new { def size = super + 1 })");
}

#[test]
fn an_object_gains_a_singleton_method() {
    assert_invalidates(BOX, "CRATE.size", "def CRATE.size = 2");
}

#[test]
fn a_constant_is_replaced() {
    assert_invalidates("LIMIT = 1", "LIMIT", "Object.send(:remove_const, :LIMIT); Object.const_set(:LIMIT, 2)");
}

#[test]
fn a_constant_is_shadowed() {
    assert_invalidates(
        "class Box; LIMIT = 1; end; class Crate < Box; end",
        "Crate::LIMIT",
        "Crate.const_set(:LIMIT, 2)",
    );
}

#[test]
fn an_operator_is_redefined() {
    assert_invalidates("", "6 & 3", "Integer.define_method(:&) { |_| :redefined }");
}

#[test]
fn an_operator_that_the_bytecode_specializes_is_redefined() {
    assert_invalidates("", "[6, 3].max", "Array.define_method(:max) { :redefined }");
}

#[test]
fn an_iterator_is_redefined() {
    assert_invalidates("", "[1, 2].map { it + 1 }", "Array.define_method(:map) { :redefined }");
}

#[test]
fn the_each_behind_an_enumerable_method_is_redefined() {
    assert_invalidates("", "(1..3).inject { |a, b| a + b }", "Range.define_method(:each) { |&block| block.call(9) }");
}

#[test]
fn a_c_extension_changes_an_allocator() {
    let definitions = format!("{BOX}; {}", load_extension("allocator"));
    for change in ["define_allocator(Crate)", "define_allocator(Box)", "undefine_allocator(Crate)"] {
        assert_invalidates(&definitions, "Crate.new.instance_variables", change);
    }
}

#[test]
fn a_class_is_garbage_collected() {
    let subject = ruby(
        "def f(a) = a.size
         def call_new_class = Thread.new { Class.new(Array).new.then { |a| 50.times { f(a) } } }.join && nil",
    );
    let subject = subject.run("call_new_class").run("3.times { GC.start }; f([1])");
    subject.matches_interpreter().compiles("f").invalidates();
}

#[test]
fn a_constant_cache_outlives_its_cref() {
    // The inline cache does not mark its cref, so compiled code must not either.
    let subject = ruby(
        "LIMIT = 1
         READER = proc { LIMIT }
         def f = Object.new.instance_eval(&READER)
         def g = Class.new.then { |klass| class << klass; def read = LIMIT; end; Array.new(20) { klass.read }.sum }",
    );
    let subject = subject.option("TANCHO_STRESS", "gc").option("TANCHO_CALL_THRESHOLD", "2");
    subject.run("Array.new(20) { f + g }.sum").matches_interpreter().compiles("read");
}

#[test]
fn locals_escape() {
    let subject = ruby(
        "def poke(&block) = $poking && block.binding.local_variable_set(:a, 'changed')
         def f = (a = 1; poke {}; a * 2)",
    );
    subject.warm("f").run("$poking = true; f").matches_interpreter().prints("changedchanged").invalidates();
}

#[test]
fn tracing_sees_every_event() {
    let subject = ruby("def g(a) = a.abs\ndef f(a)\n  g(a)\n  g(a + 1)\nend").warm("f(1)");
    let trace = "events = []; TracePoint.new(:line, :call, :c_call) { events << [it.event, it.lineno] }.enable { f(1) }; events";
    subject.run(trace).run("100.times { f(1) }").run(trace).matches_interpreter().prints(":c_call").invalidates();
}

#[test]
fn a_second_ractor_starts() {
    let subject = ruby("Warning[:experimental] = false; NAMES = [+'a']; def f = NAMES.size").warm("f");
    let result = subject.run("Ractor.new { f rescue $!.class }.value").matches_interpreter();
    result.prints("Ractor::IsolationError").invalidates();
}

#[test]
fn invalidated_code_is_compiled_again() {
    let subject = ruby("def g = 1\ndef f = g + 1").warm("f");
    let subject = subject.run("Object.define_method(:g) { 2 }; Array.new(100) { f }.uniq");
    subject.matches_interpreter().invalidates().counts("compiled_iseq_count");
}

#[test]
fn stress_invalidates_code() {
    let subject = ruby("def f(a) = a + 1").option("TANCHO_STRESS", "invalidate");
    subject.warm("f(1)").run("(1..2000).sum { f(it) }").matches_interpreter().invalidates();
}
