# Calls that Ruby 4.1 makes differently from 4.0.
def repeat(count = 600) = Array.new(count) { yield it }.last

def describe_error
  yield
rescue StandardError => e
  [e.class, e.message, e.backtrace_locations.first(4).map(&:label)]
end

# `new` allocates a Hash or String with its capacity, and has no frame.
def new_hash(capacity) = Hash.new(0, capacity:)
def new_string(encoding, **options) = [String.new("é", encoding:, capacity: 900), String.new(**options)]
p(repeat { [new_hash(it)[:absent], new_string("UTF-8", encoding: "UTF-16LE").map(&:encoding)] })
p(describe_error { new_hash(:many) }, describe_error { new_string("unknown") })
p(describe_error { new_string("UTF-8", other: 1) })

# Each name of `Proc#call` yields to a block parameter, which may assign the caller's locals.
def call_each_way(&block) = [block.call(1), block[2], block.yield(3), block === 4, block[*[5]], block.yield(*[6])]
def add_up
  sum = 0
  call_each_way { sum += it } << sum
end
p(repeat { add_up })
Proc.prepend(Module.new { def [](_value) = :redefined })
p add_up

# A class has to ask for the hook that reports singleton classes.
class Plain
  def name = :plain
end
def read_twice(object) = [object.name, yield(object), object.name]
p(repeat { read_twice(Plain.new) { nil } })
p read_twice(Plain.new) { |object| object.define_singleton_method(:name) { :singleton } }

# Iterators that are written in Ruby call the methods of their counter.
def count_up(limit) = [].tap { |numbers| 1.upto(limit) { numbers << it } }
def list_indices(array) = [].tap { |indices| array.each_index { array.pop if (indices << it).size == 2 } }
p(repeat { [count_up(3), list_indices([5, 6, 7, 8]), [nil, 1].include?(it), nil == it] })
p(describe_error { count_up("many") }, describe_error { [1].each_index(&:fetch) })
p(describe_error { [1.0, Float::NAN].min_by { it } })

# Methods that the VM keeps out of its call caches.
def define_reader(module_or_struct) = module_or_struct.attr_reader(:name)
mimic = Class.new { def attr_reader(name) = name }.new
p(repeat { define_reader(it.even? ? mimic : Module.new) })

if RUBY_VERSION >= "4.1"
  eval <<~RUBY
    def refuse_block(value, &nil) = value
    def pass_block(&) = refuse_block(1, &)
    def pass_literal(flag) = flag ? refuse_block(2) { 3 } : refuse_block(2)
  RUBY
  p(repeat { [pass_block, pass_literal(false), describe_error { pass_literal(true) }] }, describe_error { pass_block {} })

  module Shouting
    refine(String) { def upcase = "refined" }
  end
  plain = ->(text) { text.upcase }
  def apply(function, text) = [function.call(text), [text].map(&function), [text].each_slice(1).flat_map { it.map(&function) }]
  p repeat { apply(plain, "a") }, repeat { apply(plain.refined(Shouting), "a") }, apply(plain, "a")
end
Integer.prepend(Module.new { def succ = self + 2 })
p count_up(6)
