//! When code is compiled, entered and compiled again, and how much of it there can be.

use tancho_tests::ruby;

#[test]
fn a_site_that_keeps_exiting_is_recompiled_with_more_types() {
    let subject = ruby("def f(a) = a + a").warm("f(1)");
    let subject = subject.run("Array.new(5000) { [f(it), f(0.5), f('a'), f([it]), f(2**62 - 1), f(1r), f(1i)] }.last");
    subject.matches_interpreter().counts("recompile_count").counts_at_most(1000, "side_exit_count");
}

#[test]
fn endless_new_classes_cause_bounded_exits_and_compiles() {
    let subject = ruby("def f(a) = a.size").warm("f([])");
    let subject = subject.run("Array.new(3000) { |n| f(Class.new { define_method(:size) { n } }.new) }.sum");
    subject.matches_interpreter().counts_at_most(10, "compiled_iseq_count").counts_at_most(300, "side_exit_count");
}

#[test]
fn endless_redefinition_does_not_compile_for_ever() {
    let subject = ruby("def g = 0\ndef f = g").warm("f");
    let subject = subject.run("Array.new(1000) { |n| Object.define_method(:g) { n }; Array.new(30) { f }.sum }.sum");
    subject.matches_interpreter().invalidates().counts_at_most(60, "compiled_iseq_count");
}

#[test]
fn a_loop_is_entered_in_a_method_called_once() {
    for body in [
        "n = 0; (sum += n; n += 1) while n < 5000",
        "n = 0; (sum += n; n += 1) until n == 5000",
        "n = 0; sum = [:waiting, (while true do break n if (n += 1) == 5000 end)]",
    ] {
        let subject = ruby(&format!("def f = (sum = 0; {body}; sum)"));
        subject.run("f").matches_interpreter().counts("compiled_loop_count").counts("loop_entry_count");
    }
}

const WITH_SELF_HOSTED: &str = "subject.rb, <internal:";

#[test]
fn a_long_count_that_is_written_in_c_is_entered() {
    for count in ["(1..9000).each", "1.upto(9000)", "9000.downto(1)", "1.step(27_000, 3)"] {
        let subject = ruby(&format!("def f = (sum = 0; [{count} {{ sum += it }}, sum])"));
        subject.option("TANCHO_ONLY", WITH_SELF_HOSTED).run("f").matches_interpreter().counts("loop_entry_count");
    }
}

#[test]
fn loops_that_share_an_iterator_are_each_compiled_for_their_block() {
    let loops = "(1..9000).each { sum += it }; (1..9000).each { sum ^= it }; (1..9000).each { sum -= it }";
    let subject = ruby(&format!("def f = (sum = 0; {loops}; sum)")).option("TANCHO_CALL_THRESHOLD", "100");
    let result = subject.option("TANCHO_ONLY", WITH_SELF_HOSTED).run("f").matches_interpreter();
    assert_eq!(result.count("compiled_loop_count"), 3);
}

#[test]
fn the_block_of_a_loop_that_runs_once_is_compiled() {
    for body in ["for n in 0...5000 do sum += n end", "5000.times { sum += it }", "loop { break if (sum += 1) > 5000 }"]
    {
        ruby(&format!("def f = (sum = 0; {body}; sum)")).run("f").matches_interpreter().compiles("block in f");
    }
}

#[test]
fn a_loop_is_entered_at_the_top_level() {
    let subject = ruby("sum = n = 0; (sum += n; n += 1) while n < 5000; p sum");
    subject.matches_interpreter().compiles("<top (required)>");
}

#[test]
fn a_loop_is_entered_again_after_a_side_exit() {
    let subject = ruby("def f = (sum = n = 0; (sum += n == 2000 ? 0.5 : n; n += 1) while n < 50_000; sum)");
    let result =
        subject.run("f").matches_interpreter().counts("side_exit_count").counts_at_most(500, "side_exit_count");
    assert!(result.count("loop_entry_count") >= 2);
}

#[test]
fn a_hot_version_is_installed_while_only_compiled_code_runs() {
    let subject = ruby("def fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)").option("TANCHO_SYNC", "0");
    let subject =
        subject.option("TANCHO_CALL_THRESHOLD", "100").run("Array.new(4) { wait_for_compiler_thread; fib(30) }");
    subject.matches_interpreter().inlines("fib", &["fib"]);
}

#[test]
fn only_what_is_selected_is_compiled() {
    let subject = ruby("def chosen = 1\ndef other = 2").option("TANCHO_ONLY", "nothing, chosen");
    let result = subject.run("Array.new(100) { chosen + other }.sum").matches_interpreter();
    result.compiles("chosen").counts_at_most(1, "compiled_iseq_count");
}

#[test]
fn compiling_stops_at_the_memory_limit() {
    let subject = ruby(
        r#"BODY = Array.new(20) { "a = a * #{it + 2} % 1009 + a.to_s.size" }.join(";")
           400.times { eval("def m#{it}(a) = (#{BODY})", binding, __FILE__) }"#,
    );
    let subject = subject
        .option("TANCHO_MEM_SIZE", "1")
        .run(r#"Array.new(400) { |n| Array.new(12) { send("m#{n}", it) }.sum }.sum"#);
    subject.matches_interpreter().counts("out_of_memory_count").counts_at_most(1 << 20, "code_bytes");
}

#[test]
fn reloaded_classes_are_collected() {
    let subject = ruby(
        r#"class Model; end
           def reload(n)
             Object.send(:remove_const, :Order) if defined?(Order)
             eval("class Order < Model; def total = yield(#{n}); end", TOPLEVEL_BINDING, __FILE__)
             eval("def use#{n}(record) = record.total { it + 1 }", TOPLEVEL_BINDING, __FILE__)
             Array.new(30) { send("use#{n}", Order.new) }.sum
           end
           def collected? = (GC.start; Model.subclasses.size < 10)"#,
    );
    let subject = subject.run("Array.new(30) { reload(it) }.sum").run("collected?");
    subject.matches_interpreter().prints("true").compiles("use29").invalidates();
}

#[test]
fn the_code_of_collected_evals_is_freed() {
    let subject = ruby(
        r#"def churn(rounds)
             Array.new(rounds) do |n|
               GC.start if n % 50 == 0
               eval("->(a) { a * #{n} + a.to_s.size }", nil, __FILE__).then { |f| Array.new(15, &f).sum }
             end.sum
           end"#,
    );
    let [few, many] = [200, 2000].map(|rounds| subject.clone().run(&format!("churn({rounds})")).matches_interpreter());
    assert!(many.count("compiled_iseq_count") >= 2000);
    for memory in ["code_bytes", "metadata_bytes"] {
        assert!(
            many.count(memory) <= 2 * few.count(memory),
            "{memory}: {} to {}",
            few.count(memory),
            many.count(memory)
        );
    }
}
