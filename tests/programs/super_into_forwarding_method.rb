# frozen_string_literal: true

require_relative "../src/wait_for_compiler"

# Compiled code and the interpreter share the VM's cache for a `super`, here of a callee that takes `...`.
class Base
  def find(...) = collect(...)
  def collect(*values) = values
end

class Hot < Base
  def find(*) = super # rubocop:disable Lint/UselessMethodDefinition
end

finder = Hot.new
2.times do
  p Array.new(1200) { finder.find(it) }.flatten.sum
  wait_for_compiler
end

class Cold < Base
  def find(*) = super # rubocop:disable Lint/UselessMethodDefinition
  def collect(value) = super(value, 2, 3)
end

# The trace keeps every frame in one interpreter, which runs a `super` with more arguments above the frame of `find`.
p(TracePoint.new(:line) { nil }.enable { Array.new(3) { Cold.new.find(it) } })
