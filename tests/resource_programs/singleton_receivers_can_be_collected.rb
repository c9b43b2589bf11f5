# Compiled code and profiles must not keep alive a request's objects because they had singleton classes or were closed over.
require_relative "../src/wait_for_compiler"

module Tagged
  def size = super + 1
end

class Payload
  def initialize = @data = "x" * 1000
  def size = @data.size
end

SITES = 200
SITES.times { |n| Object.class_eval("def handle#{n}(item) = item.size + #{n}; def run#{n}(callable) = callable.call + #{n}") }

def extended(n) = Payload.new.extend(Tagged).then { |item| 700.times { send(:"handle#{n}", item) } }
def own_method(n) = Payload.new.then { |item| def item.size = 1; 700.times { send(:"handle#{n}", item) } }
def closure(n) = Payload.new.then { |item| callable = -> { item.size }; 700.times { send(:"run#{n}", callable) } }

def anonymous_class(n)
  item = Payload.new
  holder = Class.new { define_method(:size) { item.size } }.new
  700.times { send(:"handle#{n}", holder) }
end

def alive
  wait_for_compiler
  3.times { GC.start }
  ObjectSpace.each_object(Payload).count
end

%i[extended own_method closure anonymous_class].each_with_index do |style, part|
  before = alive
  Thread.new { 50.times { |n| 4.times { send(style, (part * 50) + n) } } }.join
  kept = alive - before
  puts "#{style}: #{kept < 10 ? "collected" : "kept"}"
end
