# frozen_string_literal: true

# Sites that see many classes, names or blocks reach the right callee, also after it has changed.
DEFINITIONS = [
  "def run(first) = [:required, first]",
  "def run(first, second = first + 1, third = :none) = [first, second, third]",
  "def run(*rest) = rest",
  "def run(first, key: first * 2, other: 3, **rest) = [key, other, rest]",
  "def run(first, &block) = block ? block.call(first) : :no_block",
  "def run(first) = block_given? && yield(first, 2)",
  "def run(first = 0, last) = [first, last]",
  "def run(...) = [7].push(...)",
  "def run(key:) = key",
  "define_method(:run) { |first, second = 5| [first, second] }",
  "def original(first) = [__method__, __callee__, first]; alias run original",
  "alias run equal?",
  "alias run Integer; public :run",
  "attr_writer :run; alias run run=",
  "attr_reader :run",
  "private def run(first) = [:private, first]",
  "protected def run(first) = [:protected, first]",
  "def method_missing(name, *rest) = name == :run ? [:missing, rest] : super; def respond_to_missing?(*) = true",
  "def run(first) = [first].each { return [:returned, it] }",
  "def run = :too_few",
  ""
].freeze
CLASSES = DEFINITIONS.map { |source| Class.new { class_eval(source, __FILE__, __LINE__) } }
SUBCLASSES = CLASSES.map { Class.new(it) }
Forwarding = Module.new do
  def run(first) = super.itself
end
SUBCLASSES.each { it.include(Forwarding) }
RECEIVERS = [*CLASSES.map(&:new), 3, nil, :symbol, 1.5, Struct.new(:run).new(4), Object.new.extend(Forwarding)].freeze
BLOCKS = [proc { :none }, proc { |a| a }, proc { |a, b| [a, b] }, proc { |a, b = 9, c = 8| [a, b, c] }, proc { |*rest| rest },
          proc { |a, *rest| [a, rest] }, proc { |a, &block| [a, block] }, proc { |a, key: 1| [a, key] }, ->(a) { a },
          ->(a, b = 2) { [a, b] }, -> { :none }, :itself.to_proc, 5.method(:+).to_proc].freeze
NAMES = [:run, "frozen?", :nil?, %w[equal ?].join.to_sym, :missing, :puts_nothing, :Integer, :initialize_copy].freeze

def attempt
  yield
rescue NameError, ArgumentError, TypeError, LocalJumpError => e
  [e.class, e.message.gsub(/0x\h+/, "")[0, 30], e.backtrace_locations.first(2).map(&:base_label)]
end

def yield_one(value) = yield(value)
def yield_three = yield(1, 2, 3)

def call_methods(receiver, block)
  [attempt { receiver.run(1) }, attempt { receiver.run(1, 2) }, attempt { receiver.run(1, 2, 3) }, attempt { receiver.run },
   attempt { receiver.run(1) { |*values| values } }, attempt { receiver.run(1, &block) }, attempt { receiver.run(*[1]) }]
end

def call_by_name(receiver, name)
  [attempt { receiver.send(name, 1) }, attempt { receiver.public_send(name, 1) }, attempt { receiver.public_send(name) },
   attempt { receiver.public_send(name, 1) { it } }, receiver.respond_to?(name), receiver.respond_to?(name, true)]
end

def call_blocks(block)
  [1, [2, 3]].map { |value| [attempt { yield_one(value, &block) }, attempt { block.call(value) }] } +
    [attempt { yield_three(&block) }, attempt { block.call }]
end

def run_all
  [RECEIVERS.each_with_index.map { |receiver, index| call_methods(receiver, index.even? ? nil : BLOCKS[1]) },
   RECEIVERS.first(12).flat_map { |receiver| NAMES.map { call_by_name(receiver, it) } },
   SUBCLASSES.map { |subclass| attempt { subclass.new.run(1) } }, BLOCKS.map { call_blocks(it) }].inspect.gsub(/0x\h+/, "")
end

puts Array.new(12) { run_all }.uniq
changes = [
  -> { CLASSES[0].class_eval { private :run } },
  -> { CLASSES[1].prepend(Module.new { def run(*) = [:prepended, super] }) },
  -> { CLASSES[2].undef_method(:run) },
  -> { CLASSES.last.define_method(:run) { |first| [:added, first] } },
  -> { SUBCLASSES[4].include(Module.new { def run(first) = [:included, first] }) },
  -> { RECEIVERS.last.define_singleton_method(:run) { |*| :singleton } },
  -> { Integer.define_method(:run) { |first| self + first } },
  -> { GC.compact }
]
changes.each do |change|
  change.call
  puts run_all.hash == run_all.hash, run_all.sum
end
