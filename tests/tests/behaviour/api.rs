//! The `Tancho` module, and what becomes of the other JITs' modules.

use tancho_tests::{HEAT, RUNNER, script};

/// Asserts what a script prints under Tancho, and that it prints no warning.
#[track_caller]
fn assert_prints(mode: &str, source: &str, expected: &str) {
    let output = script(RUNNER.command().arg("-w").env("TANCHO", mode).env("TANCHO_SYNC", "1"), source);
    assert_eq!((output.stdout.trim_end(), &*output.stderr), (expected, ""));
}

const COMPILED: &str = "Tancho.stats(:compiled_iseq_count) > 0";

#[test]
fn lazy_waits_for_enable() {
    let source = format!("{HEAT}; p [{COMPILED}, Tancho.enable, Tancho.enable]; 999.times {{ hot(it) }}; p {COMPILED}");
    assert_prints("lazy", &source, "[false, true, false]\ntrue");
}

#[test]
fn enabling_late_respects_what_has_changed_already() {
    let source = format!(
        "class Integer; alias both &; def &(_) = :redefined; end
         TEXT = +'text'; def TEXT.size = :singleton
         def f(a, text) = [a & 1, text.size]
         999.times {{ f(it, 'plain') }}
         Tancho.enable(call_threshold: 2)
         999.times {{ f(it, 'plain') }}
         p f(1, TEXT), {COMPILED}"
    );
    assert_prints("lazy", &source, "[:redefined, :singleton]\ntrue");
}

#[test]
fn a_loop_that_is_running_when_tancho_starts_is_entered() {
    let source = "n = 0; (Tancho.enable if n == 5; n += 1) while n < 9999; p n, Tancho.stats(:loop_entry_count) > 0";
    assert_prints("lazy", source, "9999\ntrue");
}

#[test]
fn enable_does_nothing_when_switched_off() {
    assert_prints("0", "p [Tancho.enable, Tancho.enabled?]", "[false, false]");
}

#[test]
fn enable_checks_its_arguments() {
    let source =
        "[{ call_threshold: 0 }, { mem_size: '1' }].each { Tancho.enable(**it) rescue p $!.class }; p Tancho.enabled?";
    assert_prints("lazy", source, "ArgumentError\nArgumentError\nfalse");
}

#[test]
fn stats_can_be_reset() {
    let source = format!("{HEAT}; p {COMPILED}; Tancho.reset_stats!; p {COMPILED}, Tancho.stats[:code_bytes] > 0");
    assert_prints("1", &source, "true\nfalse\ntrue");
}

#[test]
fn the_report_at_exit_names_where_exits_happened() {
    let output =
        script(RUNNER.command().env("TANCHO_STATS", "1").env("TANCHO_SYNC", "1"), &format!("{HEAT}; hot(0.5)"));
    assert!(output.stderr.contains("-e:1: a value had a class not seen before"), "{output}");
}

#[test]
fn dump_shows_each_stage() {
    let stages = "{ hir: 'Return', passes: 'after fold', clif: 'function', asm: 'ret' }";
    let source =
        format!("{HEAT}; p({stages}.reject {{ |stage, word| Tancho.dump(method(:hot), stage).include?(word) }})");
    assert_prints("1", &source, "{}");
}

#[test]
fn dump_checks_its_arguments() {
    let source = "[[method(:puts)], [-> {}, :pdf], [nil]].each { Tancho.dump(*it) rescue p $!.class }";
    assert_prints("1", source, "ArgumentError\nArgumentError\nArgumentError");
}

#[test]
fn the_other_jits_stay_off() {
    let source = format!(
        "p [RubyVM::YJIT.enable, RubyVM::ZJIT.enable, RubyVM::YJIT.enabled?, RubyVM::ZJIT.enabled?, RubyVM::ZJIT.stats]
         {HEAT}; p {COMPILED}"
    );
    assert_prints("1", &source, "[false, false, false, false, nil]\ntrue");
}

#[test]
fn every_method_of_the_other_jits_is_safe_to_call() {
    let source = format!(
        "[RubyVM::ZJIT, RubyVM::YJIT].each do |jit|
           jit.singleton_methods.each {{ |name| jit.public_send(name, *(1 if name.end_with?('='))) rescue nil }}
         end
         {HEAT}; p {COMPILED}"
    );
    assert_eq!(script(RUNNER.command().env("TANCHO_SYNC", "1"), &source).stdout, "true\n");
}
