//! Exceptions, `throw` and locks in compiled code.

use tancho_hir::helper::Helper;
use tancho_tests::{Case, ruby};

#[test]
fn a_raise_is_a_branch_to_its_rescue() {
    ruby("def check(n) = n.odd? ? raise(IOError, 'odd') : n\ndef f(n) = (check(n) rescue [$!, $!.backtrace[0, 2]])")
        .warm("[f(1), f(2)]")
        .run("[f(3), $!]")
        .matches_interpreter()
        .uses("f", Helper::NewException)
        .stays_compiled();
}

#[test]
fn a_frame_goes_on_in_compiled_code_after_a_rescue() {
    ruby("def f(text) = (Integer(text) rescue 1) + 2")
        .warm("f('x')")
        .run("f('y')")
        .matches_interpreter()
        .compiles("rescue in f")
        .stays_compiled();
}

const CATCH: &str = "
    def leave(label) = throw(label, :far)
    def f(n) = catch(:done) { [1, 2].each { throw :done, it if it == n }; n > 2 ? yield : :end }
";

fn with_catch() -> Case {
    ruby(CATCH).warm("[f(0), f(1), f(3) { 1 }]")
}

#[test]
fn a_throw_is_a_branch_to_its_catch() {
    with_catch().run("f(2)").matches_interpreter().uses("f", Helper::TryClaimTag).stays_compiled();
}

#[test]
fn a_throw_from_a_callee_finds_the_innermost_catch() {
    with_catch()
        .run("f(3) { leave(:done) }")
        .run("f(3) { [catch(:done) { leave(:done) }, f(3) { leave(:done) }] }")
        .run("catch(:outer) { f(3) { leave(:outer) }; 1 }")
        .run("f(3) { begin; leave(:done); ensure; p f(1), catch(:done) { throw :done, 7 }; end }")
        .run("f(3) { [1].each_slice(1) { eval('leave(:done)') } }")
        .run("f(3) { Fiber.new { leave(:done) }.resume }")
        .matches_interpreter()
        .prints("UncaughtThrowError");
}

#[test]
fn a_catch_that_has_ended_catches_nothing() {
    let subject = "def f(n) = [(catch(:done) { 1 / n } rescue 0), (throw :done rescue $!.class)]";
    ruby(subject).warm("f(1)").run("f(0)").matches_interpreter().uses("f", Helper::TryClaimTag);
}

/// Runs `steps` for each kind of lock, which `held?` inspects.
fn check_locks(steps: &[&str]) {
    for (class, test) in [("Mutex", "locked?"), ("Monitor", "mon_locked?")] {
        let subject = format!(
            "require 'monitor'
            LOCK = {class}.new
            def held? = LOCK.{test}
            def f(n) = LOCK.synchronize {{ return :early if n == 1; n > 1 ? yield : held? }}"
        );
        let case = ruby(&subject).warm("[f(0), f(1), f(2) { 1 }]");
        let case = steps.iter().fold(case, |case, step| case.run(step).run("held?"));
        case.matches_interpreter().uses("f", Helper::TryLock);
    }
}

#[test]
fn a_lock_is_released_however_its_block_ends() {
    check_locks(&[
        "f(0)",
        "f(1)",
        "f(2) { break 1 }",
        "f(2) { raise 'failed' }",
        "catch(:done) { f(2) { throw :done } }",
        "f(2) { Integer.define_method(:>) { |_| true }; caller(0, 4) }",
        "thread = Thread.new { f(2) { sleep } }; Thread.pass until thread.stop?; thread.kill.join; nil",
    ]);
}

#[test]
fn a_lock_that_is_held_or_lost_behaves_as_in_the_interpreter() {
    check_locks(&[
        "f(2) { f(0) }",
        "f(2) { LOCK.respond_to?(:unlock) ? LOCK.unlock : LOCK.exit; 1 }",
        "f(2) { Thread.new { f(0) }.tap { |thread| Thread.pass until thread.stop? } }.value",
        "result = nil; trap(:USR1) { result = (f(0) rescue $!) }; Process.kill(:USR1, $$); Thread.pass until result; result",
    ]);
}

#[test]
fn a_trace_that_starts_in_a_block_sees_its_method_return() {
    let trace = |call: &str| {
        format!(
            "events = []; trace = TracePoint.new(:return, :c_return) {{ events << [it.event, it.method_id, it.path, it.lineno, it.return_value] if %i[synchronize catch].include?(it.method_id) }}
            {call} rescue nil
            trace.disable; events"
        )
    };
    check_locks(&[&trace("f(2) { trace.enable; 1 }")]);
    check_locks(&[&trace("f(2) { trace.enable; raise 'failed' }")]);
    with_catch().run(&trace("f(3) { trace.enable; leave(:done) }")).matches_interpreter().prints(":far");
}

#[test]
fn a_break_from_a_cfunc_that_a_helper_calls_leaves_only_its_value() {
    let subject = "
        class List < Array
          def cycle(*) = [:super, super { break 7 }]
        end
        def f(name, arguments) = [:send, [1, 2].send(name, *arguments) { break 7 }, List[1].cycle(*arguments)]
        def g = [:catch, catch(:outer) { catch(:inner) { break 1 } }]";
    let calls = "[f(:each_slice, [2]), f(:cycle, []), g]";
    ruby(subject).warm(calls).run(calls).matches_interpreter().uses("f", Helper::Send);
}

#[test]
fn a_killed_fiber_runs_its_ensure_clauses() {
    ruby("def f(log) = begin; Fiber.yield; ensure; log << 1; end")
        .warm("[].tap { |log| Fiber.new { f(log); log << 2 }.tap(&:resume).kill }")
        .matches_interpreter()
        .compiles("ensure in f");
}

#[test]
fn raise_takes_an_argument_that_converts_to_a_string_for_a_message() {
    ruby("class Refused < StandardError; end\ndef f = [(raise Refused rescue $!), (raise Refused.new rescue $!)]")
        .warm("f")
        .run("Refused.define_method(:to_str) { 'instance' }; def Refused.to_str = 'class'; Array.new(40) { f }.last")
        .matches_interpreter()
        .invalidates()
        .prints("RuntimeError: instance");
}
