//! Every kind of parameter gets what the interpreter would give it, from every kind of call.

use tancho_tests::ruby;

const ARGUMENTS: [&str; 18] = [
    "",
    "1",
    "1, 2",
    "1, 2, 3",
    "1, 2, 3, 4, 5, 6, 7",
    "[1, 2]",
    "[1, [2, 3]], 4",
    "*list",
    "0, *list, 3",
    "k: 1",
    "1, k: 2",
    "1, j: 3, k: 2",
    "1, other: 4",
    "{k: 1}",
    "**options",
    "1, **{}",
    "*list, **options",
    "1, 'text' => 2",
];

/// A copy of `code` for each of the `ARGUMENTS`, whose index replaces `NUMBER`.
fn expand_for_arguments(code: &str) -> String {
    let copy = |(index, arguments)| code.replace("ARGUMENTS", arguments).replace("NUMBER", &format!("{index}")) + "\n";
    ARGUMENTS.into_iter().enumerate().map(copy).collect()
}

/// Makes `call` with each of the `ARGUMENTS`, from a method of its own.
#[track_caller]
fn check_calls(definitions: &str, call: &str) {
    let callers = expand_for_arguments(&format!(
        "def callNUMBER(list, options)
           {call}
         rescue ArgumentError => e
           [e, e.backtrace.first(2)]
         end"
    ));
    let all = |values: &str| format!("Array.new({}) {{ send(\"call#{{it}}\", {values}) }}", ARGUMENTS.len());
    let case = ruby(&format!("{definitions}\n{callers}")).warm(&all("[1, 2], {k: 5}"));
    let result = case.run(&all("[1, 2], {k: 5}")).run(&all("[], {}")).matches_interpreter();
    (0..ARGUMENTS.len()).fold(result, |result, index| result.compiles(&format!("call{index}")));
}

#[track_caller]
fn check(parameters: &str, result: &str) {
    check_calls(&format!("def callee({parameters}) = {result}"), "callee(ARGUMENTS)");
    check_calls(&format!("Object.define_method(:callee) {{ |{parameters}| {result} }}"), "callee(ARGUMENTS)");
    check_calls(&format!("CALLEE = lambda {{ |{parameters}| {result} }}"), "CALLEE.call(ARGUMENTS)");
    let yielding = format!("passNUMBER(list, options) {{ |{parameters}| {result} }}");
    check_calls(&expand_for_arguments("def passNUMBER(list, options) = yield(ARGUMENTS)"), &yielding);
}

macro_rules! parameter_lists {
    ($($test:ident: $parameters:literal => $result:literal;)*) => {
        $(#[test] fn $test() { check($parameters, $result) })*
    };
}

parameter_lists! {
    none: "" => ":none";
    one: "a" => "[a]";
    required: "a, b" => "[a, b]";
    more_than_fit_in_registers: "a, b, c, d, e, f, g" => "[a, b, c, d, e, f, g]";
    optional: "a, b = [a], c = :c" => "[a, b, c]";
    rest: "a, *rest" => "[a, rest]";
    post: "a = :a, *rest, z" => "[a, rest, z]";
    destructuring: "(a, (b, c)), d = :d" => "[a, b, c, d]";
    required_keyword: "a = :a, k:" => "[a, k]";
    optional_keywords: "a = :a, k: :k, j: [a, k]" => "[a, k, j]";
    keyword_rest: "*rest, k: :k, **others" => "[rest, k, others]";
    no_keywords: "a = :a, **nil" => "[a]";
}

#[test]
fn block() {
    let definitions = "def callee(*rest, &block) = [rest, block&.call(1), block_given?]";
    for call in ["callee(ARGUMENTS)", "callee(ARGUMENTS) { it + list.size }", "callee(*[ARGUMENTS], &:succ)"] {
        check_calls(definitions, call);
    }
}

#[test]
fn forwarding() {
    let target = "def target(*rest, **keywords) = [rest, keywords, yield]";
    for callee in [
        "def callee(...) = target(...)",
        "def callee(a, ...) = [a, target(0, ...)]",
        "def callee(*, **, &) = target(*, **, &)",
        "ruby2_keywords def callee(*rest, &block) = target(*rest, &block)",
    ] {
        check_calls(&format!("{target}\n{callee}"), "callee(ARGUMENTS) { :block }");
    }
}

#[test]
fn implicit_super() {
    let classes = "class Base; def callee(*rest, **keywords) = [rest, keywords]; end
                   class Derived < Base; def callee(a, b = :b, *rest, k: :k) = super; end";
    check_calls(classes, "Derived.new.callee(ARGUMENTS)");
}

#[test]
fn the_variable_of_a_for_loop_gets_a_whole_element() {
    let subject = "
        class Pairs
          def each = (yield [1, 2]; yield 3, 4; yield)
          def to_ary = [5, 6]
        end
        def f(source) = [].tap { |seen| for element in source do seen << element end }.map(&:class)";
    let sources = "[[[1, 2], [3], [], Pairs.new], { a: 1 }, Pairs.new, [1, 2].each_slice(2), [7].each_with_index]";
    let call = format!("{sources}.map {{ f(it) }}");
    ruby(subject).warm(&call).run(&call).matches_interpreter().prints("[[Array, Array, Array, Pairs], [Array]");
}

#[test]
fn an_anonymous_rest_parameter_shares_a_splatted_array_where_the_interpreter_does() {
    let subject = "
        def collect(*values, **) = values
        def plain(*) = (yield; collect(*))
        def leading(_, *) = (yield; collect(*))
        def keywords(*, **) = (yield; collect(*, **))
        def f(list, options)
          grow = proc { list << 1 }
          [plain(*list, &grow), plain(0, *list, &grow), leading(0, *list, &grow), keywords(*list, &grow),
           keywords(*list, **options, &grow), plain(*list, **options, &grow), plain(&grow)]
        end";
    let calls = "[f([2], {}), f([2], { k: 1 })]";
    ruby(subject).warm("f([2], {})").run(calls).matches_interpreter().prints("[[[2, 1], [0, 2, 1], ");
}
