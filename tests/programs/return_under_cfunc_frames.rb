# frozen_string_literal: true

require_relative "../src/wait_for_compiler"

# A `return` from a block ends a method or lambda whose caller is a cfunc that compiled code has inlined.
class Item
  include Comparable

  def find = [1, 2].each_slice(1) { |slice| return slice }
  def <=>(_other) = [1].each_slice(1) { return 1 }
end

ITEM = Item.new
ITEMS = Array.new(9) { Class.new(Item).new }
FINDER = ITEM.method(:find)
LAMBDA = ->(_ = nil) { [1].each_slice(1) { return 5 } }

def by_reflection(index) = [ITEM.public_send(:find), ITEMS[index % 9].public_send("find"), FINDER.call, ITEM.instance_exec(&LAMBDA)]
def by_iterators(list) = [list.map(&:find), [LAMBDA].map(&:call), { a: ITEM }.transform_values(&:find), ITEM > ITEMS[0]]

2.times do
  p Array.new(1200) { [by_reflection(it), by_iterators([ITEM])] }.uniq
  wait_for_compiler
end
# The first element makes the iteration exit to the interpreter.
p by_iterators([Data.define(:find).new(0), *ITEMS])
