# Ractors run in parallel, so a method that Tancho wraps must not patch code when it is called.
require_relative "../src/wait_for_compiler"

def increment(number) = number + 1
1000.times { increment(it) }
wait_for_compiler

Warning[:experimental] = false
Array.new(2) { Ractor.new { 150_000.times { GC.auto_compact = false } } }.each(&:join)
puts "finished"
