# Objects whose layout differs between Ruby versions.
require "strscan"

def repeat(count = 600) = Array.new(count) { yield it }.last

# Variables beyond the slot: a buffer in Ruby 4.0, and a fields object with a shape of its own in 4.1.
class Wide
  def fill(value) = (@a = @b = @c = @d = @e = value)
  def extend_with(value) = (@f = value; @g = [value])
  def replace(value) = (@e = value)
  def values = [@a, @e, @f, @g]
end
wides = Array.new(600) { Wide.allocate }
wides.each { it.fill(1) }
4.times { GC.start }
wides.each_with_index { |wide, index| wide.extend_with("young #{index}") && wide.replace(+"other #{index}") }
GC.start(full_mark: false)
Array.new(20_000) { "garbage #{it}" }
p wides.map(&:values).last(2), wides.last.instance_variables, wides.last.dup.values

# A Struct has a word for its variables, before or after its members.
Triple = Struct.new(:left, :middle, :right) do
  def tag = (@tag ||= left + right)
end
p(repeat { |index| Triple.new(index, 1, 2).then { [it.tag, it.to_a, it.instance_variables] } })

def describe(range) = [range.begin, range.end, range.exclude_end?, range.frozen?, range.cover?(5), range.to_a.size]
p(repeat { |index| [describe((index & 3)..5), describe((index & 3)...5)] })
p(repeat { |index| [(index...(index + 2)), (index..(index + 2)), ("a".."b"), (index..)].map(&:inspect) })

# Small Hashes: every capacity, every hint, and comparison by identity.
def build_hashes(value) = [{}, { a: value }, { a: 1, b: 2, c: value }, { a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: value }]
p(repeat { |index| build_hashes(index).each { |hash| 4.times { hash[it] = index } } })
def find(hash, key) = hash[key]
p((0...3000).count { |index| find({ [index, 1] => true }, [index, 1]) })
key = +"key"
by_identity = { key => 1, [1] => 2 }.compare_by_identity
by_identity[key] = 3
p(repeat { [find(by_identity, key), find(by_identity, "key"), find(by_identity, [1])] })

# Copying a Hash that has shrunk compares no keys, except where the interpreter does.
class Colliding
  attr_accessor :on_compare

  def hash = 7
  def eql?(other) = (on_compare&.call; equal?(other))
end
keys = Array.new(12) { Colliding.new }
shrunk = keys.to_h { [it, 1] }
keys.pop(9).each { shrunk.delete(it) }
callers = []
keys.each { |colliding| colliding.on_compare = -> { callers << caller(2, 2) } }
p repeat { [shrunk.transform_values { it + 1 }.values, shrunk.dup.size] }, callers.uniq, callers.size

# Bytecode and parameter lists that are too large for their packed fields.
eval "def long(sum) = (#{"sum += 1; " * 1500} sum)"
eval "def many(#{Array.new(260) { "p#{it}" }.join(", ")}, key: 3, **rest) = [p0, p259, key, rest]"
eval "def call_many(value) = many(#{"value, " * 260} other: 1)"
p(repeat { [long(it), call_many(it)] })

module Outer
  module Inner
    module Deep
      VALUE = 1
    end
  end
end
def read_paths = [Outer::Inner::Deep::VALUE, ::Outer::Inner::Deep::VALUE, ::Outer.name]
p(repeat { read_paths })
Outer::Inner::Deep.send(:remove_const, :VALUE)
Outer::Inner::Deep.const_set(:VALUE, 2)
p read_paths

def lex(scanner) = [scanner.scan(/\d+/), scanner.scan(/[a-z]+/), scanner.skip(/é/), scanner.check("x"), scanner.pos]
p(repeat { |index| lex(StringScanner.new(index.even? ? "abé1" : "12é")) })
