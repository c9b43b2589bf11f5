//! The functions of CRuby that Tancho replaces, and the checks that it makes before it replaces any.

use tancho_tests::{RUNNER, script};

/// Prints the functions whose first bytes in memory differ from those in the file.
const LIST_REDIRECTED: &str = r#"
    mappings = File.readlines("/proc/self/maps").map(&:split)
    path = mappings.map(&:last).grep(/libruby/).first || File.realpath("/proc/self/exe")
    own_mappings = mappings.select { it.last == path }.map { [*it[0].split("-"), it[2]].map(&:hex) }
    symbols = IO.popen(["nm", "--print-size", path], &:readlines).map(&:split).to_h { [it.last, it] }
    puts(%w[rb_yield rb_yield_values2 rb_float_cmp].select do |name|
      address = own_mappings[0][0] + symbols[name][0].hex
      start, _, file_offset = own_mappings.find { |start, stop| (start...stop).cover?(address) }
      File.binread("/proc/self/mem", 12, address) != File.binread(path, 12, address - start + file_offset)
    end)
"#;

fn run_without(disabled_name: &str, source: &str) -> String {
    let output = script(RUNNER.command().env("TANCHO_DISABLE", disabled_name), source);
    assert!(output.succeeded() && output.stderr.is_empty(), "{output}");
    output.stdout
}

#[test]
fn a_disabled_function_is_not_redirected() {
    let redirected = run_without("", LIST_REDIRECTED);
    assert!(redirected.lines().any(|name| name == "rb_yield"), "{redirected}");
    for disabled_name in redirected.lines() {
        let expected: Vec<_> = redirected.lines().filter(|name| *name != disabled_name).collect();
        assert_eq!(run_without(disabled_name, LIST_REDIRECTED).split_whitespace().collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_disabled_array_comparison_is_that_of_cruby() {
    // CRuby's own allocates a table for its recursion check, once in each thread.
    let allocates = "def count_allocations(left, right)
                       before = GC.stat(:total_allocated_objects)
                       left <=> right
                       GC.stat(:total_allocated_objects) - before
                     end
                     count_allocations([1], [2])
                     p Thread.new { count_allocations([1], [2]) }.value > 0";
    assert_eq!(run_without("", allocates), "false\n");
    assert_eq!(run_without("Array#<=>", allocates), "true\n");
}

#[test]
fn a_failed_layout_check_declines_with_one_line_and_redirects_nothing() {
    // A probe object whose second variable has another value looks like a Ruby that stores it elsewhere.
    let source = format!(
        "Tancho.const_get(:Platform)::ProbeObject.prepend(Module.new {{ def method_missing(_) = 3 }})
         p [Tancho.enable, Tancho.enabled?]
         {LIST_REDIRECTED}"
    );
    let output = script(RUNNER.command().env("TANCHO", "lazy"), &source);
    assert_eq!(output.stdout.trim_end(), "[false, false]", "{output}");
    assert_eq!(
        output.stderr,
        "tancho: not starting: this Ruby lays out its shapes differently; use a newer Tancho or another release of Ruby\n"
    );
}
