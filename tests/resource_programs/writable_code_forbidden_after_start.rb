# After PR_SET_MDWE no code can be patched or installed, and the program goes on.
require "fiddle"
require "objspace"
require_relative "../src/wait_for_compiler"

def increment(number) = number + 1
def decrement(number) = number - 1
1000.times { increment(it) }
wait_for_compiler

prctl = Fiddle::Function.new(Fiddle::Handle::DEFAULT["prctl"], [Fiddle::TYPE_LONG] * 5, Fiddle::TYPE_INT)
p prctl.call(65, 1, 0, 0, 0)
begin
  p GC.auto_compact = false
rescue SystemStackError => e
  p e.class
end
p Array.new(20) { wait_for_compiler; Array.new(100) { decrement(it) }.sum }.sum
