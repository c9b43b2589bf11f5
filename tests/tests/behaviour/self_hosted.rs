//! Each iterator that has a self-hosted builtin behaves as the one written in C.

use std::collections::BTreeSet;
use tancho_hir::intrinsics::Intrinsic;
use tancho_hir::ir::ExitReason;
use tancho_tests::{RUNNER, ruby};

/// What happens in the block, on its second call.
const SIDE_EFFECTS: [&str; 7] = [
    "list.pop",
    "list.clear",
    "list << 9 if list.size < 8",
    "list.replace((5..90).to_a)",
    "list.map!(&:-@)",
    "puts caller",
    "raise 'in the block'",
];

/// Tests `call` with a block that has `parameters`, the first of which is `x`, and returns `result`.
#[track_caller]
fn check(self_hosted: &str, call: &str, parameters: &str, result: &str) {
    let is_ruby = Intrinsic::ArrayEachIndex.row().written_in_ruby_since.is_some_and(|it| it <= RUNNER.ruby.version);
    let self_hosted = if is_ruby && call == "list.each_index" { "each_index" } else { self_hosted };
    // A Float among the `steps` causes a side exit in that iteration.
    let subject = format!(
        "def f(list, hook, steps, stop)
           yielded = []
           result = {call} do |{parameters}|
             yielded << x
             steps[yielded.size & 3] + 1
             hook.call(yielded.size)
             break :stopped if yielded.size == stop
             {result}
           end
           [result, yielded, list]
         end
         NO_OP = [].method(:at)
         STEPS = [0, 0, 0, 0]"
    );
    let call =
        |list: &str, hook: &str, steps: &str, stop: u32| format!("list = {list}; f(list, {hook}, {steps}, {stop})");
    let usual = |list: &str, stop| call(list, "NO_OP", "STEPS", stop);
    let lists =
        [usual("[3, 1, 4, 2]", 99), usual("[3, 1, 4, 2]", 1), usual("[2]", 99), usual("[1]", 99), usual("[]", 99)];
    let warm = ruby(&subject).warm(&format!("[({})]", lists.join("), (")));

    let exiting = warm.clone().run(&call("[3, 1, 4, 2]", "NO_OP", "[0, 0, 0.5, 0]", 99));
    let exiting = exiting.run(&call("[3, 1, 4, 2]", "NO_OP", "[0, 0.5, 0, 0]", 2));
    let exiting = exiting.run(&call("[3, 1, 4, 2]", "NO_OP", "[0, 0, nil, 0]", 99));
    exiting
        .matches_interpreter()
        .inlines("f", &[self_hosted])
        .exits(ExitReason::Type)
        .prints(":stopped")
        .prints("NoMethodError");

    // Each is tried in compiled code, and then in a self-hosted builtin that has exited to the interpreter.
    for steps in ["STEPS", "[0, 0.5, 0, 0]"] {
        let call_with_effect =
            |action: &&str| call("[3, 1, 4, 2]", &format!("->(n) {{ ({action}) if n == 2 }}.method(:call)"), steps, 99);
        let case = SIDE_EFFECTS.iter().map(call_with_effect).fold(warm.clone(), |case, step| case.run(&step));
        case.matches_interpreter().inlines("f", &[self_hosted]).prints("in the block");
    }
}

macro_rules! self_hosted {
    ($($test:ident: $self_hosted:literal, $call:literal, $parameters:literal => $result:literal;)*) => {
        const COVERED: &[&str] = &[$($self_hosted),*];
        $(#[test] fn $test() { check($self_hosted, $call, $parameters, $result) })*
    };
}

self_hosted! {
    each: "each", "list.each", "x" => "x";
    range_each: "each_in_range", "(1..list.size).each", "x" => "x";
    each_pair: "each", "list.to_h { [it, -it] }.each", "x, value" => "yielded[-1] = [x, value]";
    each_key: "each", "list.to_h { [it, -it] }.each_key", "x" => "x";
    each_value: "each", "list.to_h { [it, -it] }.each_value", "x" => "x";
    hash_map: "map", "list.to_h { [it, -it] }.map", "x, value" => "x * value";
    hash_sum: "sum", "list.to_h { [it, -it] }.sum", "x, value" => "x * value";
    transform_values: "transform_values", "list.to_h { [it, -it] }.transform_values", "x" => "x * 2";
    hash_select: "select_pairs", "list.to_h { [it, -it] }.select", "x, value" => "value.odd?";
    hash_reject: "reject_pairs", "list.to_h { [it, -it] }.reject", "x" => "x > 2";
    each_index: "each", "list.each_index", "x" => "x";
    reverse_each: "reverse_each", "list.reverse_each", "x" => "x";
    each_with_index: "each_with_index", "list.each_with_index", "x, index" => "yielded[-1] = [x, index]";
    range_each_with_index: "each_with_index", "(5...5 + list.size).each_with_index", "x, i" => "yielded[-1] = [x, i]";
    each_with_object: "each_with_object", "list.each_with_object([])", "x, memo" => "memo << x";
    map: "map", "list.map", "x" => "x * 2";
    range_map: "stub_frame", "(1..list.size).map", "x" => "x * 2";
    flat_map: "flat_map", "list.flat_map", "x" => "x.odd? ? [x, [x]] : x";
    filter_map: "filter_map", "list.filter_map", "x" => "x.odd? && x * 2";
    select: "select_again", "list.select", "x" => "x.odd?";
    find_all: "select", "list.find_all", "x" => "x.odd?";
    reject: "reject", "list.reject", "x" => "x > 2";
    partition: "partition", "list.partition", "x" => "x.odd?";
    indexed_select: "select", "list.each_with_index.select", "x, index" => "x > index";
    indexed_max_by: "max_by", "list.each_with_index.max_by", "x, index" => "x * index";
    indexed_with_object: "each_with_object", "list.each_with_index.with_object([0])", "(x, index), memo" => "memo << index";
    value_sum: "sum", "list.to_h { [it, -it] }.each_value.sum", "x" => "x * 2";
    character_inject: "inject_from", "list.join('é').each_char.inject(stop)", "memo, x" => "[memo, x]";
    character_with_index: "each_with_index_from", "list.join.each_char.with_index(stop)", "x, index" => "yielded[-1] = [x, index]";
    each_cons: "each", "(list + list).each_cons(3)", "x" => "x.pop";
    each_cons_of_changing_list: "each", "(list << 5).each_cons(2)", "x, following" => "yielded[-1] = [x, following]";
    window_map: "map", "(list + list).each_cons(2).map", "x" => "x.sum";
    map_in_place: "map_in_place", "list.map!", "x" => "x * 2";
    group_by: "group_by", "list.group_by", "x" => "x == 4 ? [x] : x % 2";
    hash_group_by: "group_by", "list.to_h { [it, -it] }.group_by", "x, value" => "(value % 2).to_s";
    to_h: "to_h_by_position", "list.to_h", "x" => "x > 5 ? x : [x % 3, x]";
    range_to_h: "to_h", "(1..list.size).to_h", "x" => "[x.to_s, x]";
    indexed_to_h: "to_h", "list.each_with_index.to_h", "x, index" => "x < 0 ? [x] : [x, index]";
    set_each: "each", "list.to_set.each", "x" => "x";
    set_map: "map", "list.to_set.map", "x" => "x * 2";
    set_sum: "sum", "list.to_set.sum", "x" => "x * 0.5";
    range_step: "step_in_range", "(1..list.size * 3).step(3)", "x" => "x";
    range_reverse_each: "reverse_each", "(5...5 + list.size).reverse_each", "x" => "x";
    count: "count", "list.count", "x" => "x.odd?";
    any: "any", "list.any?", "x" => "x == 2";
    all: "all", "list.all?", "x" => "x != 2";
    none: "none", "list.none?", "x" => "x == 2";
    find: "find", "list.find", "x" => "x == 2";
    index: "index", "list.index", "x" => "x == 2";
    inject: "inject", "list.inject", "memo, x" => "memo * 10 + x";
    inject_from: "inject_from", "list.inject(7)", "memo, x" => "memo * 10 + x";
    sum: "sum", "list.sum", "x" => "x * 2";
    sum_of_floats: "sum", "list.sum", "x" => "x == 1 ? 1e16 : x * 0.1";
    min_by: "min_by", "list.min_by", "x" => "x % 2";
    max_by: "max_by", "list.max_by", "x" => "x % 2";
    each_with_index_from: "each_with_index_from", "list.each.with_index(5)", "x, index" => "yielded[-1] = [x, index]";
    map_with_index: "map_with_index", "list.map.with_index", "x, index" => "x * index";
    map_with_index_from: "map_with_index_from", "list.map.with_index(1)", "x, index" => "x * index";
    times_map: "map", "list.size.times.map", "x" => "x * 2";
    each_char: "each", "list.join('é').each_char", "x" => "x";
    each_byte: "each", "list.join.each_byte", "x" => "x";
    upto: "upto", "1.upto(list.size)", "x" => "x";
    downto: "downto", "list.size.downto(1)", "x" => "x";
    step: "step", "1.step(list.size * 3, 3)", "x" => "x";
    new_array: "new_array", "Array.new(list.size)", "x" => "x * 2";
}

const COMPARISONS: [(&str, &str); 4] = [("less", "<"), ("at_most", "<="), ("greater", ">"), ("at_least", ">=")];

#[test]
fn comparable_inlines_the_comparison() {
    for (self_hosted, operator) in COMPARISONS {
        let subject = format!(
            "Order = Struct.new(:sign) do
               include Comparable
               def <=>(other) = other == :trace ? raise(caller.inspect) : sign
             end
             def f(sign, other = 0) = Order.new(sign) {operator} other"
        );
        let warm = ruby(&subject).warm("[f(-3), f(0), f(1)]");
        let others = ["f(0.5)", "f(-2**70)", "f(nil)", "f(1, :trace)"];
        let case = others.iter().fold(warm, |case, other| case.run(other));
        case.matches_interpreter().inlines("f", &[self_hosted, "<=>"]).prints("comparison of Order with 0 failed");
    }
}

#[test]
fn limits_are_compared_inline() {
    for (self_hosted, method) in [("between", "between?"), ("clamp", "clamp")] {
        let subject = format!(
            "Level = Struct.new(:height) do
               include Comparable
               def <=>(other) = (COMPARED << [height, other.height]; height == :trace ? raise(caller.inspect) : height <=> other.height)
             end
             COMPARED = []
             def f(*heights) = heights.map {{ it && Level.new(it) }}.then {{ |a, b, c| [g(a, b, c), COMPARED.slice!(0..)] }}
             def g(level, low, high) = level.{method}(low, high)"
        );
        let warm = ruby(&subject).warm("(0..4).map { f(it, 1, 3) }");
        let others = ["f(2, 3, 1)", "f(2, nil, 1)", "f(2, 3, nil)", "f(2, 1, :top)", "f(:trace, 1, 3)", "f(0.5, 0, 1)"];
        let case = others.iter().fold(warm, |case, other| case.run(other));
        case.matches_interpreter().inlines("g", &[self_hosted, "<=>"]).prints("comparison of Level with Level failed");
    }
}

#[test]
fn fetch_inlines_its_block() {
    let warm = ruby("def f(key) = { a: 1 }.merge.fetch(key) { it == :trace ? raise(caller.inspect) : it + 1 }")
        .warm("[f(:a), f(2)]");
    let case = warm.run("f(:trace)").run("f(0.5)").run("f(nil)");
    case.matches_interpreter().inlines("f", &["fetch_absent"]).prints("Hash#fetch");
}

#[test]
fn every_self_hosted_builtin_is_covered() {
    let definitions =
        include_str!("../../../vm/lib/tancho/self_hosted.rb").lines().filter_map(|line| line.strip_prefix("def "));
    let names: BTreeSet<_> = definitions.filter_map(|signature| signature.split(['(', ' ']).next()).collect();
    let others = ["between", "catch", "clamp", "fetch_absent", "synchronize", "unwinding"];
    assert_eq!(
        names,
        COVERED.iter().copied().chain(COMPARISONS.map(|(self_hosted, _)| self_hosted)).chain(others).collect()
    );
}

#[test]
fn reflection_shows_the_builtin_method() {
    let subject = ruby("def f(list) = list.map { it + 1 }").warm("f([1])");
    let subject = subject.run("[].method(:map).then { [it.owner, it.source_location, it.arity] }");
    subject.matches_interpreter().inlines("f", &["map"]).prints("[Array, nil, 0]");
}

/// A Float among the values makes the iteration exit to the interpreter.
fn hash_iteration_case() -> tancho_tests::Case {
    let subject = "def f(hash, hook) = hash.each_value { |value| hook.call(value + 1) }
                   def open?(hash) = (hash[:new] = 0; true) rescue false";
    ruby(subject).warm("f({ a: 1, b: 2 }, [].method(:at))")
}

#[test]
fn a_trace_hook_sees_an_iteration_over_a_hash_end() {
    let traced = |ending: &str| {
        format!(
            "hash, events = {{ a: 1, b: 2 }}, []
             trace = TracePoint.new(:c_return, :return) {{ events << [it.event, it.method_id] if it.self.equal?(hash) }}
             (f(hash, ->(_) {{ trace.enable unless trace.enabled?; {ending} }}.method(:call)) rescue nil)
             trace.disable
             [events, open?(hash)]"
        )
    };
    for ending in ["nil", "raise 'stop'"] {
        hash_iteration_case()
            .run(&traced(ending))
            .matches_interpreter()
            .inlines("f", &["each"])
            .prints(":c_return, :each_value");
    }
}

#[test]
fn a_continuation_leaves_an_iteration_over_a_hash_intact() {
    let steps = "$VERBOSE = nil; require 'continuation'; hash, yielded = { a: 1, b: 2, c: 3 }, []
                 f(hash, ->(value) { yielded << callcc { it.call(value) } }.method(:call)); [yielded, open?(hash)]";
    hash_iteration_case()
        .run(steps)
        .run(steps)
        .matches_interpreter()
        .inlines("f", &["each"])
        .prints("[[2, 3, 4], true]");
}

#[test]
fn a_trap_can_be_evaluated_in_an_iteration_over_a_hash() {
    let subject =
        ruby("def f(hash) = (total = 0; hash.each_value { total += it } until STOP[0]; :stopped); STOP = [true]");
    let subject = subject.warm("STOP[0] = false; Thread.new { STOP[0] = true }; f({ a: 1 })");
    let steps = "hash = (1..100_000).to_h { [it, 1] }; trap(:USR1, 'STOP[0] = Comparable'); STOP[0] = false
                 Thread.new { sleep 0.05; Process.kill(:USR1, $$) }; [f(hash), STOP]";
    subject.run(steps).matches_interpreter().inlines("f", &["each"]).prints("[:stopped, [Comparable]]");
}
