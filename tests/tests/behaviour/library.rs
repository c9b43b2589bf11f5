//! Methods of the library that compiled code leaves to a helper. `tests/programs` has their rare cases.

use tancho_hir::helper::Helper;
use tancho_hir::ir::ExitReason::Overflow;
use tancho_tests::ruby;

#[test]
fn primitive_values_need_no_send() {
    let calls = [
        ("[n, 1].sort", Helper::ArrayTrySortedCopy),
        ("[n * 0.5, 1.5].sort!", Helper::ArrayTrySort),
        ("[0.5, n.to_s] <=> [0.5, 'b']", Helper::ArrayTryOrder),
        ("[n].zip([1])", Helper::ArrayZip),
        ("[n, [:a]].flatten", Helper::ArrayTryFlatten),
        ("[Kernel, self].index(self)", Helper::ArrayTryIndex),
        ("(1..n).to_a", Helper::ArrayCounting),
        ("[n * 0.5, 0.1].sum", Helper::ArrayTrySum),
        ("[n.to_s, 'é'].join(', ')", Helper::ArrayTryJoin),
        ("\"a #{n}\".split", Helper::StringTrySplit),
        ("n.to_s.chars", Helper::StringCharacters),
    ];
    for (call, helper) in calls {
        let subject = ruby(&format!("def f(n) = {call}")).warm("f(2)");
        subject.run("f(12)").matches_interpreter().uses("f", helper).stays_compiled();
    }
}

#[test]
fn the_bundled_string_scanner_is_recognized() {
    let subject = ruby("require 'strscan'; def f(scanner) = scanner.scan(/\\d+/) || scanner.skip('a')");
    let all = "%w[12 a b].map { f(StringScanner.new(it)) }";
    let outcome = subject.warm(all).run(all).matches_interpreter();
    outcome.uses("f", Helper::ScannerTryScan).prints("[\"12\", 1, nil]");
}

#[test]
fn a_block_that_c_calls_without_an_interpreter_can_exit_to_one() {
    let subject = ruby("def f(values) = values.take_while { |value| value * value > 0 }").warm("f([1, 2])");
    subject.run("f([3, 2**40, 0, 4])").matches_interpreter().exits(Overflow).prints("[3, 1099511627776]");
}
