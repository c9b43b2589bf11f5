//! What happens under three levels of inlined methods and blocks looks as if every frame had been pushed.

use tancho_hir::ir::ExitReason;
use tancho_tests::{Case, TestResult, ruby};

/// `probe.call` is a cfunc that calls the test's code, from the innermost block.
const NESTED_METHODS: &str = "
    def scale(a) = a * 2
    def inner(a) = yield(a + 1)
    def middle(a) = inner(a) { |b| yield(b) + a }
    def outer(a, last, probe)
      total = 10
      result = middle(a) do |c|
        total += c
        probe.call
        scale(c) + last
      end
      [result, total]
    end
    NO_OP = -> { 1 }.method(:call)";

fn nested_case() -> Case {
    ruby(NESTED_METHODS).warm("outer(1, 2, NO_OP)")
}

fn with_probe(probe: &str) -> String {
    format!("outer(1, 2, -> {{ {probe} }}.method(:call))")
}

#[track_caller]
fn check(case: Case) -> TestResult {
    case.matches_interpreter().inlines("outer", &["middle", "inner", "block in middle", "block in outer", "scale"])
}

#[test]
fn a_side_exit() {
    check(nested_case().run("outer(1, 0.5, NO_OP)")).exits(ExitReason::Type);
}

#[test]
fn an_exception() {
    check(nested_case().run(&with_probe("raise 'deep'"))).prints("'Object#inner'");
}

#[test]
fn an_exception_after_a_side_exit() {
    check(nested_case().run("outer(1, nil, NO_OP)")).prints("TypeError").counts("side_exit_count");
}

#[test]
fn a_throw() {
    check(nested_case().run(&format!("catch(:out) {{ {} }}", with_probe("throw :out, :thrown")))).prints(":thrown");
}

#[test]
fn caller() {
    check(nested_case().run(&with_probe("puts caller"))).prints("'block in Object#middle'").stays_compiled();
}

#[test]
fn a_binding_reads_and_writes_locals() {
    let source = NESTED_METHODS.replace("probe.call", "probe.call('p [a, c, total]; total = 0.5; c = 100')");
    let subject = ruby(&source).warm("outer(1, 2, [].method(:include?))");
    check(subject.run("outer(1, 2, method(:eval))")).prints("[203, 0.5]").invalidates();
}

#[test]
fn a_binding_outlives_its_frames() {
    let source = NESTED_METHODS.replace("probe.call", "$kept = probe.call('binding')");
    let subject = ruby(&source).warm("outer(1, 2, [].method(:include?))").run("outer(1, 2, method(:eval))");
    check(subject.run("GC.start; $kept.eval('[a, c, total, result]')")).prints("[1, 2, 12, 7]");
}

#[test]
fn a_redefinition() {
    check(nested_case().run(&with_probe("Object.define_method(:scale) { |_| 1000 }")))
        .prints("[1003, 12]")
        .invalidates();
}

#[test]
fn a_compaction() {
    check(
        nested_case()
            .run(&with_probe("GC.verify_compaction_references(toward: :empty); nil"))
            .run("outer(3, 4, NO_OP)"),
    );
}

#[test]
fn the_debug_inspector_sees_every_frame() {
    let inspect = "puts DebugInspector.frames.grep(/Object#/)";
    let subject =
        nested_case().run(&format!("load {:?}", concat!(env!("CARGO_MANIFEST_DIR"), "/src/debug_inspector.rb")));
    check(subject.run(&with_probe(inspect))).prints("block in Object#outer {c: 2, a: 1, last: 2, total: 12}");
}

fn ensure_case() -> tancho_tests::Case {
    let subject = "def guard(step, hook) = (begin; yield; ensure; STEPS[0] += step; hook&.call; end)
                   def f(a, step = 1, hook = nil) = [guard(step, hook) { break :break if a == 1; return :return if a == 2 }]
                   STEPS = [0]";
    ruby(subject).warm("(0..2).map { f(it, 1, it == 1 ? 0.method(:succ) : nil) }")
}

#[test]
fn jumps_inline_the_ensure_clauses_on_their_way() {
    let all = ensure_case().run("[(0..2).map { f(it) }, STEPS]");
    all.matches_interpreter().inlines("f", &["guard", "ensure in guard"]).stays_compiled();
}

#[test]
fn the_interpreter_finishes_a_jump_after_an_exit_in_its_clause() {
    let case = ensure_case().run("[f(1, 0.5), f(2, 0.5), STEPS]").run("f(2, nil)");
    case.matches_interpreter().inlines("f", &["ensure in guard"]).counts("side_exit_count").prints("TypeError");
}

#[test]
fn a_trace_hook_enabled_in_a_clause_sees_the_jump_end() {
    for how in [1, 2] {
        let steps = format!(
            "events = []; trace = TracePoint.new(:return) {{ events << [it.method_id, it.return_value] }}
             f({how}, 1, trace.method(:enable)); trace.disable; events"
        );
        ensure_case().run(&steps).matches_interpreter().inlines("f", &["ensure in guard"]).prints("[:guard, nil]");
    }
}

#[test]
fn break_next_and_return_become_jumps() {
    let subject = ruby(
        "def twice = (yield 1; yield 2; :finished)
         def f(a)
           result = twice { |n| next if a == 0; break [:break, n] if a == n; return :return if a == 3 }
           [result]
         end",
    );
    let all = "(0..4).map { f(it) }";
    subject.warm(all).run(all).matches_interpreter().inlines("f", &["twice", "block in f"]).stays_compiled();
}

#[test]
fn super_new_and_define_method() {
    let subject = ruby(
        "class Base; def initialize(a) = @a = a + 1; end
         class Derived < Base; def initialize(a) = super(a * 2); define_method(:a) { @a }; end
         def f(a) = Derived.new(a).send(:a)",
    );
    let result = subject.warm("f(1)").run("f(0.5)").run("f('a')").matches_interpreter();
    result.inlines("f", &["initialize", "block in <class:Derived>"]).exits(ExitReason::Type);
}

#[test]
fn super_is_inlined_under_an_alias_and_without_a_block() {
    let subject = ruby(
        "class Parent; def f(n) = n + 1; end
         class Child < Parent; def f(n) = super * 2; alias g f; end",
    );
    let subject =
        subject.warm("Array.new(20) { Child.new.f(it) + Child.new.g(it) }").run("Child.new.f(1) + Child.new.g(2)");
    subject.matches_interpreter().inlines("f", &["f"]).stays_compiled();
}

#[test]
fn method_missing_is_inlined() {
    let subject = ruby(
        "def self.method_missing(name, n) = name == :ghost ? n + 1 : super\ndef f(n) = n > 5 ? absent(n) : ghost(n)",
    );
    subject
        .warm("f(1)")
        .run("f(0.5)")
        .run("f(9) rescue $!.message")
        .matches_interpreter()
        .inlines("f", &["method_missing"]);
}

#[test]
fn forwarding_and_public_send_are_inlined() {
    let subject = ruby(
        "def add(n, by: 1) = n + by
         def relay(...) = add(...)
         public def double(n) = n * 2
         def f(n) = public_send(:double, relay(n, by: 2))",
    );
    subject.warm("f(1)").run("f(0.5)").matches_interpreter().inlines("f", &["relay", "add", "double"]);
}
