# A refined core method keeps the flag that marks it as builtin.
def plain(value) = "<#{value}>"
def chain(list) = list.each_index.map { |index| index + 1 }

VALUES = [1, nil, :name].freeze
p Array.new(600) { [VALUES.map { plain(it) }, chain(VALUES)] }.uniq

module Loud
  [Integer, NilClass, Symbol].each { |core| refine(core) { def to_s = "refined" } }
  refine(Enumerator) { def map = :mapped }
  refine(Enumerable) { def each_cons(_) = [:windows] }
  refine(Comparable) { def <(_other) = :less }
end
using Loud

Version = Struct.new(:number) do
  include Comparable
  def <=>(other) = number <=> other.number
end

def loud(value) = "<#{value}>"
def loud_chain(list) = list.each_index.map { |index| index + 1 }
def loud_windows(list) = list.each_cons(2).flat_map { |pair| [pair] }
def loud_less(left, right) = left < right

p Array.new(600) { VALUES.map { [plain(it), loud(it)] } }.uniq
p Array.new(600) { [chain(VALUES), loud_chain(VALUES), loud_windows(VALUES)] }.uniq
p Array.new(600) { loud_less(Version.new(1), Version.new(2)) }.uniq
