//! Compiled Regexps: who uses them, when they leave a search to Onigmo, and how long their code lasts.

use tancho_hir::helper::Helper;
use tancho_tests::{RUNNER, ruby, script};

/// Runs `source` with each pattern compiled at its tenth search.
fn run_eagerly(options: &[(&str, &str)], source: &str) -> String {
    let eager = [("TANCHO_SYNC", "1"), ("TANCHO_CALL_THRESHOLD", "10")];
    script(RUNNER.command().envs(eager).envs(options.iter().copied()), source).stdout
}

#[test]
fn compiled_code_tests_a_pattern_and_reads_its_groups_with_no_call() {
    let subject = ruby("def f(text) = text.match?(/\\A\\w+=/) && /(?<key>\\w+)=(?<value>\\d+)?/.match(text)[:value]");
    let all = "%w[a=1 b= é=2 c].map { f(it) }";
    let outcome = subject.warm(all).run(all).matches_interpreter().counts_at_most(1, "regexp_fallback_count");
    outcome.uses("f", Helper::RegexpTryTest).uses("f", Helper::MatchTryGetGroup).counts("regexp_search_count");
}

#[test]
fn every_caller_uses_the_code_of_a_hot_pattern() {
    let source = r#"
        require "strscan"
        pattern, text = /b(\d)/, "b1 ab2"
        20.times { pattern.match(text) }
        [[pattern, :=~, text], [pattern, :===, text], [pattern, :match?, text], [text, :[], pattern], [text, :index, pattern],
         [text, :start_with?, pattern], [text, :partition, pattern], [text, :sub, pattern, ""], [text, :gsub, pattern, ""],
         [text, :scan, pattern], [text, :split, pattern], [[text], :grep, pattern], [StringScanner.new(text), :scan, pattern],
         [StringScanner.new(text), :scan_until, pattern], [text, :match, Regexp.new("b(\\d)")]].each do |receiver, *call|
          Tancho.reset_stats!
          receiver.send(*call)
          print Tancho.stats(:regexp_search_count).clamp(0, 1), Tancho.stats(:regexp_fallback_count)
        end"#;
    assert_eq!(run_eagerly(&[], source), "10".repeat(15));
    assert!(!run_eagerly(&[("TANCHO_DISABLE", "Regexps")], source).contains('1'));
}

#[test]
fn equal_patterns_share_their_code() {
    let source = "200.times { |index| Regexp.new('a+' + 'b').match?('aab'); GC.start if index % 50 == 0 }
                  p Tancho.stats(:compiled_regexp_count), Tancho.stats(:regexp_search_count) > 150";
    assert_eq!(run_eagerly(&[], source), "1\ntrue\n");
}

#[test]
fn code_is_freed_with_its_regexp() {
    let source = "def create_patterns = Array.new(200) { |index| Regexp.new(\"a{#{index}}(b|c)*d\").tap { |it| 11.times { _ = it =~ 'abd' } } }
                  def measure = 4.times { GC.start }.then { Tancho.stats(:code_bytes) }
                  Thread.new { $patterns = create_patterns; nil }.join
                  live_bytes, $patterns = measure, nil
                  p Tancho.stats(:compiled_regexp_count), measure < live_bytes / 4";
    assert_eq!(run_eagerly(&[("TANCHO_ONLY", "Regexp")], source), "200\ntrue\n");
}

#[test]
fn a_new_pattern_at_the_address_of_a_freed_one_gets_its_own_code() {
    let source = "p((0...300).count do |index|
                    pattern = Regexp.new(format('%03d', index))
                    Array.new(12) { pattern =~ format('x%03d', index) }.uniq.tap { GC.start(full_mark: false) } == [1]
                  end)";
    assert_eq!(run_eagerly(&[], source), "300\n");
}

#[test]
fn code_counts_against_the_memory_limit() {
    let source = "words = ('aaa'..'bzz').to_a
                  p((0...150).count { |index| pattern = Regexp.union(words.rotate(index * 7).first(200)); ($all ||= []) << pattern
                                              Array.new(12) { pattern =~ \" #{words[index * 7]}\" }.uniq == [1] })
                  p Tancho.stats(:code_bytes) <= 1 << 20, (1...150).cover?(Tancho.stats(:compiled_regexp_count))";
    assert_eq!(run_eagerly(&[("TANCHO_MEM_SIZE", "1")], source), "150\ntrue\ntrue\n");
}

#[test]
fn a_pattern_that_onigmo_matches_in_linear_time_finishes() {
    let subject =
        ruby("def f(text) = [/\\A(a*)*\\z/, /(?:a|aa)+\\d/, /a*a*a*a*\\d/, /^(?:a|a?)+$/].map { it =~ text }");
    let outcome = subject.warm("f('ac')").run("f('a' * 100_000 + 'b1')").matches_interpreter();
    outcome.prints("[nil, nil, 100001, nil]").counts("regexp_fallback_count");
}

#[test]
fn a_search_with_many_choice_points_goes_to_onigmo() {
    let subject = ruby("def f(text) = Fiber.new { text[/\\A(?:(a)|ab?)*?(?:(ab)|a|b)*\\z/, 2] }.resume");
    let outcome = subject.warm("f('abab')").run("f('ab' * 100_000)").matches_interpreter();
    outcome.prints("\"ab\"").counts("regexp_fallback_count");
}

#[test]
fn timeouts_and_interrupts_end_an_exponential_search() {
    let source = r#"
        require "timeout"
        pattern = /\A(a*)*\1b?\z/
        20.times { pattern.match?("aa") }
        [-> { Timeout.timeout(0.05) { pattern.match?("a" * 100 + "x") } },
         -> { Regexp.timeout = 0.05; pattern.match?("a" * 100 + "x") }].each { it.call rescue p $!.class }
        p Tancho.stats(:compiled_regexp_count) > 0"#;
    assert_eq!(run_eagerly(&[], source), "Timeout::Error\nRegexp::TimeoutError\ntrue\n");
}

#[test]
fn the_report_names_a_pattern_that_is_left_to_onigmo() {
    let source = r#"20.times { /\((?:[^()]|\g<0>)*\)/.match?("(a(b))") }; puts Tancho.stats_string"#;
    let report = run_eagerly(&[("TANCHO_STATS", "1")], source);
    assert!(report.contains(r"Regexp /\((?:[^()]|\g<0>)*\)/ -e:1: it has a recursive group"), "{report}");
}

#[test]
fn a_regexp_can_be_dumped() {
    let source = "puts Tancho.dump(/a+b/).include?('brif'), Tancho.dump(/a+b/, ' ASM').include?('ret')
                  [[/a/, :hir], [/(?~a)/], [Regexp.allocate]].each { Tancho.dump(*it) rescue puts $!.message }";
    let expected = "true\ntrue\nunknown format :hir: expected one of clif, asm\n\
                    the Regexp is not compiled: it has an absence operator\nthe Regexp is not initialized\n";
    assert_eq!(run_eagerly(&[], source), expected);
}

#[test]
fn patterns_work_in_a_forked_child_and_in_other_ractors() {
    let source = "def count = 2000.times.count { /(\\d)5\\z/ =~ it.to_s && $1 == '3' }
                  Process.wait(fork { p count })
                  p count
                  Warning[:experimental] = false
                  p Array.new(2) { Ractor.new { count.tap { GC.start } } }.map(&:value), count";
    assert_eq!(script(&mut RUNNER.command(), source).stdout, "20\n20\n[20, 20]\n20\n");
}

#[test]
fn timeouts_end_a_long_series_of_searches_and_a_long_pattern() {
    let source = r#"
        require "timeout"
        pattern = Regexp.new("[ab]" * 1500 + "[cd]", timeout: 0.05)
        20.times { pattern.match?("abc") }
        [-> { Timeout.timeout(0.05) { ("a" * 400_000).scan(/\w+@|\w/) } }, -> { pattern.match?("a" * 90_000_000) }]
          .each { it.call rescue p $!.class }
        p Tancho.stats(:compiled_regexp_count) > 1"#;
    assert_eq!(run_eagerly(&[], source), "Timeout::Error\nRegexp::TimeoutError\ntrue\n");
}

#[test]
fn a_search_that_could_outlast_its_timeout_goes_to_onigmo() {
    let source = r##"
        [Regexp.new("^(a*)x$", timeout: 0.001), /^(a*)x$/].each do |pattern|
          20.times { pattern =~ "ax" }
          Regexp.timeout = (0.001 unless pattern.timeout)
          Tancho.reset_stats!
          pattern =~ "#{"a" * 1_000_000}x" rescue nil
          p Tancho.stats.values_at(:regexp_search_count, :regexp_fallback_count)
        end
        p(/^(a*)x$/ =~ "ax" && Tancho.stats(:regexp_search_count))"##;
    assert_eq!(run_eagerly(&[], source), "[0, 1]\n[0, 1]\n1\n");
}

#[test]
fn a_short_pattern_whose_code_would_be_huge_is_left_to_onigmo() {
    let source = r#"source = "(?<g>#{"(?:" * 55}#{"(?<h>a?)" * 100}#{"b?)*" * 55}){0}#{'\g<g>' * 4}"
                    Tancho.dump(Regexp.new(source)) rescue puts $!.message"#;
    assert_eq!(run_eagerly(&[], source), "the Regexp is not compiled: it is too large\n");
}

#[test]
fn no_match_data_is_made_where_nothing_can_read_it() {
    let subject = ruby(
        r"def classify(text) = case text when /\A\d+\z/ then :number when /(a)b/ then :word else :other end
          def has_digit(text) = !!(text =~ /\d/)
          def find_digit(text) = /\d/ =~ text",
    );
    let all = "%w[12 ab é1 -].map { [classify(it), has_digit(it), find_digit(it)] }";
    let count_match_data = format!(
        "GC.disable; before = ObjectSpace.count_objects[:T_MATCH]; 100.times {{ {all} }}
         [!defined?(Tancho) || ObjectSpace.count_objects[:T_MATCH] == before, GC.enable]"
    );
    let outcome = subject.warm(all).run(all).run(&count_match_data).matches_interpreter();
    outcome.uses("classify", Helper::RegexpTryTest).uses("has_digit", Helper::RegexpTryFind);
}

#[test]
fn a_later_call_can_read_the_last_match_under_any_name() {
    let subject = ruby(
        r"Regexp.singleton_class.alias_method :===, :last_match
          def by_alias(text) = case (text =~ /(a)/) when Regexp then :matched else :other end
          def by_branch(text, is_rare) = text =~ /(a)/ && is_rare ? $1 : nil
          def by_binding(text) = (scope = binding; text =~ /(a)/; scope)
          def by_negation(text) = !(text =~ /(a)/)",
    );
    let all = "[by_alias('a'), by_branch('a', false), by_binding('a').eval('$1'), by_negation('a')]";
    let outcome = subject.warm(all).run(all).run("by_branch('a', true)");
    let outcome =
        outcome.run("Integer.define_method(:!, Kernel.instance_method(:binding)); by_negation('a').eval('$1')");
    outcome.matches_interpreter().prints("[:matched, nil, \"a\", false]").invalidates();
}
