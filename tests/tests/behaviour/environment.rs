//! Compiled code among threads, signals, processes, fibers and the GC.

use tancho_tests::{Case, load_extension, ruby};

/// Only an interrupt can end `spin(-1)`, unless something sets `$stop`.
fn spin_loop_case() -> Case {
    ruby("def spin(count) = (n = 0; n = (n + 1) & 0xffff until n == count || STOP[0]; :stopped); STOP = [false]")
        .warm("spin(30)")
}

#[test]
fn threads_share_compiled_code() {
    let subject = ruby("def f(n) = (1..n).sum { |k| Thread.pass if k % 16 == 0; k * n }").warm("f(20)");
    let threads = "Array.new(8) { |id| Thread.new { Array.new(100) { f(it + id) }.sum } }.map(&:value)";
    subject.clone().run(threads).matches_interpreter().compiles("f");
    subject.option("TANCHO_SYNC", "0").warm("nil").run(threads).matches_interpreter();
}

#[test]
fn a_loop_sees_what_another_thread_stores() {
    let subject = spin_loop_case().run("Thread.new { sleep 0.05; STOP[0] = true }; spin(-1)");
    subject.matches_interpreter().compiles("spin").prints(":stopped");
}

#[test]
fn timeout_ends_a_loop() {
    let subject = spin_loop_case().run("require 'timeout'; Timeout.timeout(0.05) { spin(-1) } rescue $!.class");
    subject.matches_interpreter().compiles("spin").prints("Timeout::Error");
}

#[test]
fn killing_a_thread_runs_its_ensure() {
    let thread =
        "started = Queue.new; thread = Thread.new { begin; started << 1; spin(-1); ensure; puts 'ensured'; end }";
    let subject = spin_loop_case().run(&format!("{thread}; started.pop; thread.kill.join.status"));
    subject.matches_interpreter().compiles("spin").prints("ensured");
}

#[test]
fn a_trap_runs_in_a_loop() {
    let subject = spin_loop_case()
        .run("trap(:USR1) { STOP[0] = true }; Thread.new { sleep 0.05; Process.kill(:USR1, $$) }; spin(-1)");
    subject.matches_interpreter().compiles("spin").prints(":stopped");
}

#[test]
fn another_thread_invalidates_a_running_loop() {
    let subject =
        ruby("def done?(n) = n == 30\ndef spin(n) = (n = (n + 2) & 0xff until done?(n); :stopped)").warm("spin(0)");
    let subject = subject.run("Thread.new { sleep 0.05; Object.define_method(:done?) { |_| true } }; spin(1)");
    subject.matches_interpreter().inlines("spin", &["done?"]).invalidates();
}

#[test]
fn a_child_does_not_invalidate_its_parent() {
    let subject = ruby("$stdout.sync = true\ndef g = 1\ndef f = g + 1").warm("f");
    let subject = subject.run("Process.wait2(fork { Object.define_method(:g) { 5 }; p f }).last.success?").run("f");
    subject.matches_interpreter().prints("6\ntrue\n2").stays_compiled();
}

#[test]
fn the_background_compiler_survives_fork() {
    let subject = ruby(
        "def compiled = defined?(Tancho) ? Tancho.stats(:compiled_iseq_count) : ($fake_count += 1)
         def warm_up(name)
           before = compiled
           eval(\"def #{name} = 1\", binding, __FILE__)
           (send(name); wait_for_compiler) until compiled > before
         end
         $fake_count = 0",
    );
    let subject = subject.option("TANCHO_SYNC", "0").option("TANCHO_ONLY", "in_parent,in_child");
    let subject =
        subject.run("warm_up(:in_parent); Process.wait2(fork { warm_up(:in_child); exit!(0) }).last.success?");
    subject.matches_interpreter().compiles("in_parent").compiles("in_child").prints("true");
}

#[test]
fn allocation_under_gc_stress() {
    let subject = ruby(
        r#"Pair = Struct.new(:left, :right)
           class Node; attr_reader :value; def initialize(value) = @value = value; end
           def f(n) = (1..3).map { |k| [Pair.new("n#{k}", k * 1e300), Node.new([n, k]).value, { k => n + k }, k..n] }"#,
    );
    let subject = subject.warm("f(2)").run("GC.stress = true; objects = [f(3), f(4.5)]; GC.stress = false; objects");
    subject.matches_interpreter().compiles("f").counts("side_exit_count");
}

#[test]
fn an_old_object_keeps_what_is_stored_into_it() {
    let subject = ruby(
        "class Box; attr_accessor :content; end
         BOX, LIST = Box.new, [nil]
         def f(n) = (BOX.content = n.to_s; LIST[0] = n.to_s; nil)",
    );
    let subject = subject.warm("f(1)").run("4.times { GC.start }; f(2); GC.verify_internal_consistency");
    subject.run("GC.start(full_mark: false); [BOX.content, LIST]").matches_interpreter().compiles("f").stays_compiled();
}

#[test]
fn deep_recursion_on_small_stacks_raises() {
    let subject = ruby(
        "def direct(n) = n == 0 ? 0 : direct(n - 1) + 1
         def through_c(n) = n == 0 ? 0 : { n => 1 }.sum { through_c(n - 1) + 1 }",
    );
    let subject = subject.warm("direct(5) + through_c(5)");
    let overflow = |start: &str, finish: &str| {
        format!(
            "%i[direct through_c].map {{ |name| {start} {{ begin; send(name, -1); rescue SystemStackError; [$!.class, send(name, 50)]; end }}.{finish} }}"
        )
    };
    let subject = subject.run(&overflow("Fiber.new", "resume")).run(&overflow("Thread.new", "value"));
    subject.matches_interpreter().compiles("direct").compiles("through_c").prints("[SystemStackError, 50]");
}

#[test]
fn an_enumerator_suspends_inlined_frames() {
    let subject = ruby("def f(out) = [1, 2].each { |a| 1.upto(2) { |b| out << [a, b] } }")
        .warm("f([]); Enumerator.new { f(it) }.to_a");
    let subject = subject.run("pairs = Enumerator.new { f(it) }; Array.new(4) { GC.compact; pairs.next }");
    subject.matches_interpreter().inlines("f", &["each", "upto"]);
}

#[test]
fn coverage_counts_every_line() {
    let subject = ruby(
        r#"require "coverage"
           File.write("covered.rb", "def counted(a)\n a.odd? ? 1 : 0\nend")
           def f(n) = n.times.sum { respond_to?(:counted, true) ? counted(it) : it }"#,
    );
    let subject = subject.warm("f(5)").run("Coverage.start(:all); load './covered.rb'; Array.new(100) { f(5) }.sum");
    subject.run("Coverage.result.values.first[:lines]").matches_interpreter().compiles("f").prints("[1, 500]");
}

#[test]
fn a_sampler_can_read_frames_at_any_moment() {
    let subject = ruby(
        "def leaf(n) = n % 97 == 0 ? n * 0.5 : n
         def middle(n) = { a: n, b: 2 }.sum { |_, value| [value, 1].map { leaf(it).abs.to_s.size }.first }
         def f(n) = n.times.sum { middle(it) + (Integer(n > 40 ? 'x' : '1') rescue 0) }",
    );
    let subject = subject.warm("f(20)").run(&load_extension("sampler")).run("f(42) until $samples > 10_000; f(100)");
    subject.clone().matches_interpreter().inlines("middle", &["sum", "map"]);
    subject.clone().option("TANCHO_STRESS", "exits").matches_interpreter().counts("exit_stress");
    subject.option("TANCHO_SYNC", "0").matches_interpreter().compiles("middle");
}

#[test]
fn the_debugger_sees_and_changes_inlined_frames() {
    let subject =
        ruby("def g(n, hook) = (doubled = n * 2; hook.call; doubled)\ndef f(hook) = [1, 2].sum { |n| g(n, hook) + n }");
    let stop = "ENV.update('RUBY_DEBUG_NO_COLOR' => '1', 'RUBY_DEBUG_NO_HINT' => '1'); require 'debug'
                f(-> { binding.break(do: 'up;; up;; p doubled;; eval doubled = 100;; up;; p n') }.method(:call))";
    let subject = subject.warm("f([].method(:size))").run(stop);
    subject.matches_interpreter().inlines("f", &["g"]).invalidates().prints("203");
}

#[test]
fn a_process_can_end_during_a_compile() {
    let subject = ruby("def f = 1").warm("f").option("TANCHO_SYNC", "0");
    let child =
        "fork { eval(\"def big(n) = (#{'n += n.abs; ' * 900})\", binding, 'subject.rb'); 10.times { big(0) }; exit 7 }";
    let subject = subject.run(&format!("$stdout.flush; Array.new(5) {{ Process.wait2({child}).last.exitstatus }}"));
    subject.matches_interpreter().compiles("f").prints("[7, 7, 7, 7, 7]");
}
