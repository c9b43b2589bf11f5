# `super` and `...` reach the right method, with the same arguments and block, from sites that see many classes.
module Traced
  def run(value) = [:traced, super]
  def each_twice(value) = super(value) { yield it * 2 }
  def pass(*values, &block) = super.itself
  def to_s = "traced #{super[0, 2]}"
  def size = super.itself
  def absent = super.itself
end

CLASSES = Array.new(12) do |index|
  base = Class.new do
    class_eval "def run(value) = value + #{index}; def each_twice(value) = yield(value + #{index})"
    def pass(first, second = :default) = [first, second, block_given? && yield]
    attr_reader :size
    define_method(:initialize) { @size = index }
    def search(list) = list.each { return [:found, it] if it > 1 }
    def keywords(first, key: :none) = [first, key]
    def chained(...) = pass(:chained, ...)
    private def hidden = :hidden
  end
  Class.new(base) { include Traced }
end

class Delegator
  def initialize(target) = @target = target
  %i[run each_twice pass size search keywords chained hidden missing].each do |name|
    class_eval "def #{name}(...) = @target.#{name}(...)"
  end
  def prefixed(...) = @target.pass(:prefix, ...)
  def splatted(list, ...) = @target.pass(*list, ...)
  def from_block(...) = [1].map { @target.run(...) }
  def captured(...) = (proc {}; @target.run(...))
  def bare(...) = undefined_name(...)
  def call_bare = bare
end

def attempt
  yield
rescue NameError, ArgumentError => e
  [e.class, e.message[0, 24], e.backtrace_locations.first(2).map(&:lineno)]
end

CALLS = ["run(1)", "run", "each_twice(3) { it + 1 }", "pass(1)", "pass(1, 2) { :block }", "pass(*[1, 2])", "pass(1, &-> { 2 })",
         "size", "search([1, 2, 3])", "keywords(1)", "keywords(1, key: 2)", "keywords(1, **{})", "keywords(1, { key: 2 })",
         "chained", "chained(5) { 6 }", "hidden", "missing(1)", "prefixed", "prefixed(2)", "splatted([1], 2)", "from_block(4)",
         "captured(4)", "call_bare"].freeze
# A site with receivers of many classes inlines none of them, so the forwarding method gets a frame of its own.
DELEGATORS = CLASSES.map { Class.new(Delegator).new(it.new) }
CALLERS = CALLS.map { |call| eval "->(delegator) { attempt { delegator.#{call} } }" }

def run_all
  targets = CLASSES.map(&:new)
  [CALLERS.map { |caller| DELEGATORS.map(&caller) }, targets.map(&:to_s), targets.map { |target| attempt { target.absent } }]
end

pp Array.new(70) { run_all }.uniq
CLASSES[3].superclass.class_eval { remove_method :run; def run(value) = [:redefined, value] }
CLASSES[4].superclass.class_eval { undef_method :pass }
CLASSES[5].superclass.prepend(Module.new { def run(value) = [:prepended, super] })
pp Array.new(5) { GC.start; run_all }.uniq
