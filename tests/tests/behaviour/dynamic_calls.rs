//! Calls whose target is only known at run time stay in generated code.

use tancho_hir::helper::Helper;
use tancho_tests::{Case, ruby};

/// Twelve classes, which is more than a profile holds.
const ITEMS: &str = "
    class Item
      attr_reader :weight
      def initialize(weight) = @weight = weight
      def label(prefix) = [prefix, weight]
    end
    ITEMS = Array.new(12) { Class.new(Item) { def label(prefix) = super << 1 }.new(it) }
";

/// A case in which `f` is called with each item.
fn with_items(subject: &str) -> Case {
    let each_item = "ITEMS.map { f(it) }";
    ruby(&format!("{ITEMS}{subject}")).warm(each_item).run(each_item)
}

macro_rules! calls_without_fallback {
    ($($name:ident: $subject:literal,)*) => {$(
        #[test]
        fn $name() {
            with_items($subject).matches_interpreter().stays_compiled().avoids(&[Helper::Send, Helper::Super, Helper::Yield]);
        }
    )*};
}

calls_without_fallback! {
    many_classes_and_their_super: "def f(item) = item.label(:a)",
    send_of_many_names: "NAMES = %i[weight frozen? nil?]
        def f(item) = [item.send(NAMES[item.weight % 3]), item.public_send(NAMES[item.weight % 2])]",
    send_of_a_string: "def f(item) = [item.public_send(\"weig#{'ht'}\"), item.respond_to?('label')]",
    many_procs: "BLOCKS = Array.new(12) { eval('->(x) { x + 1 }') }
        def f(item) = BLOCKS[item.weight].call(2)",
    splat_and_keywords: "def take(*values, **options) = [values, options]
        def f(item) = take(*[1, item.weight], **{ k: 1 })",
}

#[test]
fn a_redefinition_reaches_a_cached_call() {
    let redefine = "ITEMS[9].class.define_method(:label) { |_| 0 }; ITEMS.map { f(it) }";
    with_items("def f(item) = item.label(:a)").run(redefine).matches_interpreter().prints("0, [:a, 10, 1]");
}

#[test]
fn a_method_object_is_called_directly() {
    with_items("METHODS = ITEMS.to_h { [it, it.method(:label)] }\ndef f(item, *rest) = METHODS[item].call(:a, *rest)")
        .run("f(ITEMS[0], :extra)")
        .matches_interpreter()
        .uses("f", Helper::BoundEntry)
        .prints("Method#call");
}

#[test]
fn instance_exec_gives_its_block_a_receiver_and_a_scope() {
    with_items("def f(item) = item.instance_exec(2) { |n| def own = 1 if @weight < 0; [@weight * n, caller(1, 1)] }")
        .run("item = Item.new(-1); f(item); item.singleton_methods")
        .matches_interpreter()
        .uses("f", Helper::NewEvalCref)
        .prints("[:own]");
}

#[test]
fn instance_exec_keeps_the_refinements_of_its_block() {
    let subject = "module Doubling; refine(Integer) { def double = self * 2 }; end
        using Doubling
        def f(item) = item.instance_eval { @weight.double }";
    with_items(subject).matches_interpreter().uses("f", Helper::NewEvalCref);
}

#[test]
fn a_method_whose_locals_are_captured_is_inlined() {
    ruby(
        "def count(start) = (bump = -> { start += 1 }; yield bump; start)\ndef f(n) = count(n) { it.call; n += 1 } + n",
    )
    .warm("f(1)")
    .run("f(5)")
    .matches_interpreter()
    .inlines("f", &["count"])
    .stays_compiled();
}

#[test]
fn a_method_that_stores_its_block_is_inlined() {
    ruby("def keep(&block) = @kept = block\ndef f(n) = (keep { n += 1 }; @kept.call; n)")
        .warm("f(1)")
        .run("[f(5), @kept.call]")
        .matches_interpreter()
        .inlines("f", &["keep"])
        .stays_compiled();
}

#[test]
fn a_shared_method_is_specialized_for_its_caller() {
    let subject = "def describe(item) = item.weight
        FIRST = [ITEMS[0]]
        def g = describe(FIRST[0])
        def f(item) = (describe(item); g)";
    with_items(subject).run("FIRST[0] = ITEMS[1]; g").matches_interpreter().counts("exit_type");
}
