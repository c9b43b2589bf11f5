//! Generated from the registry: each row names real methods, and each overload fires and agrees with the interpreter.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use tancho_hir::intrinsics::{Implementation, Intrinsic};
use tancho_tests::{RUNNER, assert_agreement, script};
use xtask::{Output, dumps};

/// What the examples of the rows refer to.
const PRELUDE: &str = r#"
require "monitor"
require "strscan"
OBJECT = Object.new.tap { it.instance_variable_set(:@id, 1) }
LENIENT_HASH = Class.new(Hash) { def default(*) = 0 }[a: 1]
Pair = Struct.new(:left, :right)
Point = Data.define(:x, :y)
class Version
  include Comparable
  attr_reader :number
  def initialize(number) = @number = number
  def <=>(other) = @number <=> other.number
end
srand(1)
def show(value) = puts(value.inspect.gsub(/0x\h+/, ""))
"#;

struct Example {
    receiver: &'static str,
    /// Ruby in which `r` is the receiver.
    expression: String,
    /// The name of the method, if this Ruby writes it in Ruby. That version must be inlined instead.
    ruby_method: Option<&'static str>,
}

fn list_examples() -> Vec<Example> {
    let mut examples = Vec::new();
    for row in Intrinsic::ALL.iter().map(|intrinsic| intrinsic.row()) {
        let is_ruby = row.written_in_ruby_since.is_some_and(|version| version <= RUNNER.ruby.version);
        for overload in row.overloads {
            let is_self_hosted = matches!(overload.implementation, Implementation::SelfHosted(_));
            let ruby_method = (is_ruby && is_self_hosted).then_some(row.names[0]);
            let expressions = match overload.example.strip_prefix("=> ") {
                Some(expression) => vec![expression.to_owned()],
                None => row.names.iter().map(|name| format!("r.{name}{}", overload.example)).collect(),
            };
            let receiver = row.example_receiver;
            examples.extend(expressions.into_iter().map(|expression| Example { receiver, expression, ruby_method }));
        }
    }
    examples
}

/// Runs `subject.rb` in `directory` with `disabled` in `TANCHO_DISABLE`. Returns the HIR of all versions of each
/// function, by name.
fn compile_examples(directory: &std::path::Path, expected: &Output, disabled: &str) -> BTreeMap<String, String> {
    let dump_directory = tempfile::tempdir().unwrap();
    let outcome = RUNNER.compile(|ruby| {
        ruby.envs([("TANCHO_SYNC", "1"), ("TANCHO_CALL_THRESHOLD", "10"), ("TANCHO_ONLY", "example_")]);
        ruby.envs([("TANCHO_DISABLE", disabled), ("TANCHO_DUMP", "hir")]).env("TANCHO_DUMP_DIR", dump_directory.path());
        ruby.current_dir(directory).arg("subject.rb")
    });
    assert_agreement(expected, &outcome.unwrap());
    let mut functions = BTreeMap::<String, String>::new();
    for dump in dumps(dump_directory.path()).unwrap() {
        functions.entry(dump.title.split(' ').next().unwrap_or_default().into()).or_default().push_str(&dump.text);
    }
    functions
}

/// Operations are the capitalized words of `hir`. Value numbers and addresses differ between runs.
fn list_operations(hir: &str) -> Vec<&str> {
    hir.split(|c: char| !c.is_alphabetic()).filter(|word| word.starts_with(char::is_uppercase)).collect()
}

#[test]
fn each_overload_fires_and_agrees_with_the_interpreter() {
    let (examples, mut source) = (list_examples(), PRELUDE.to_owned());
    for (index, Example { receiver, expression, .. }) in examples.iter().enumerate() {
        writeln!(source, "def example_{index}(r) = ({expression})").unwrap();
        writeln!(source, "show Array.new(40) {{ example_{index}({receiver}) }}.last(2)").unwrap();
    }
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("subject.rb"), source).unwrap();
    let expected = RUNNER.interpret(|ruby| ruby.current_dir(&directory).arg("subject.rb")).unwrap();

    let all_names: Vec<_> = Intrinsic::ALL.iter().map(|intrinsic| intrinsic.full_name()).collect();
    let [enabled, disabled] =
        ["", &all_names.join(",")].map(|names| compile_examples(directory.path(), &expected, names));
    let has_fired = |index: usize| {
        let [enabled, disabled] = [&enabled, &disabled].map(|functions| &functions[&format!("example_{index}")]);
        match examples[index].ruby_method {
            Some(name) => enabled.contains(&format!("= Method {name} ")),
            None => list_operations(enabled) != list_operations(disabled),
        }
    };
    let unfired: Vec<_> = (0..examples.len())
        .filter(|index| !has_fired(*index))
        .map(|index| format!("r = {}; {}", examples[index].receiver, examples[index].expression))
        .collect();
    assert!(unfired.is_empty(), "no intrinsic fired in these examples: {unfired:#?}");
}

#[test]
fn each_name_is_the_original_name_of_a_method_of_its_owner() {
    let mut source = format!(
        r##"{PRELUDE}
        MODULES = ObjectSpace.each_object(Module).to_h {{ [it.name, it] }}.merge("Monitor" => Monitor)
        # Whether these have an `==` of their own depends on the Ruby version.
        BASE_OWNERS = [NilClass, TrueClass, FalseClass].to_h {{ [it, BasicObject] }}
        def check(prefix, name)
          owner = prefix == "Data." ? Point : MODULES.fetch(prefix.chop)
          owner = owner.singleton_class if prefix.end_with?(".")
          method = owner.instance_method(name)
          puts "#{{prefix}}#{{name}} is #{{method.inspect}}" unless [owner, *BASE_OWNERS[owner]].include?(method.owner) && method.original_name == name.to_sym
        rescue NameError
          puts "#{{prefix}}#{{name}} is undefined"
        end
        "##
    );
    for (owner, name) in Intrinsic::ALL.iter().flat_map(|intrinsic| intrinsic.list_names()) {
        writeln!(source, "check('{owner}', '{name}')").unwrap();
    }
    let mismatches = script(&mut RUNNER.ruby.command(), &source).stdout;
    assert!(mismatches.is_empty(), "{mismatches}");
}

#[test]
fn no_name_has_two_rows() {
    let mut names: Vec<_> = Intrinsic::ALL.iter().flat_map(|intrinsic| intrinsic.list_names()).collect();
    names.sort_unstable();
    let duplicates: Vec<_> = names.array_windows().filter(|[left, right]| left == right).collect();
    assert!(duplicates.is_empty(), "{duplicates:?}");
}
