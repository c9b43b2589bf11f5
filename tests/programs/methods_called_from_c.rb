# frozen_string_literal: true

# C code reaches methods, conversions and `initialize` through the dispatch cache.
class Word
  attr_reader :to_str

  def initialize(text, suffix = "", *rest, key: :none)
    @to_str = text + suffix
    @details = [rest, key, block_given? && yield]
  end

  def <=>(other) = to_str <=> other.to_str
  def ==(other) = caller_locations(0, 2).map(&:label) && to_str == other.to_str
  def inspect = "#{to_str} #{@details}"
end

class Vanishing
  def to_ary = [1, 2]
  def to_int = raise(ArgumentError, caller_locations(0, 2).map(&:label).inspect)
end

PLAIN = Class.new { def inspect = "plain" }
VALUES = [Word.new("b"), Vanishing.new, PLAIN.new, 3, nil].freeze

def attempt
  yield
rescue ArgumentError, TypeError, NoMethodError => e
  [e.class, e.message.gsub(/0x\h+/, "")]
end

def run_all
  constructor = Word.method(:new)
  words = [constructor.call("c"), constructor.call("a", "x", 1, 2) { :block }, constructor.call("b", key: 1)]
  conversions = VALUES.map { |value| [attempt { "a" + value }, attempt { [1, 2].first(value) }, attempt { [value].flatten.size }] }
  [words.sort, words.index(Word.new("b")), attempt { constructor.call }, conversions].inspect
end

puts Array.new(600) { run_all }.uniq
Vanishing.remove_method(:to_ary)
PLAIN.define_method(:to_str) { "converted" }
puts run_all
Vanishing.define_method(:method_missing) { |name, *| name == :to_ary ? [7, 8, 9] : super(name) }
Word.define_method(:respond_to?) { |*| false }
puts run_all
