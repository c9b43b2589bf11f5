# `...` and `public_send` pass on what they get, and their frames are whole wherever compiled code stops.
class Inner
  def work(number, scale: 2) = block_given? ? yield(number * scale) : number * scale
  def tag(label, number) = number == :trace ? caller(0, 4) : [label, number + 1]
  def none = binding.local_variables
end

class Outer
  attr_writer :inner

  def initialize = @inner = Inner.new
  def work(...) = @inner.work(...)
  def relay(...) = work(...)
  def tag(...) = @inner.tag(:outer, ...)
  def twice(...) = Array.new(2) { work(...) }
  def none(...) = @inner.none(...)
end

def outcome
  yield
rescue ArgumentError, NoMethodError, TypeError => e
  [e.class, e.message.sub(/0x\h+/, ""), e.backtrace.first(4)]
end

def look(outer, value)
  seen = 0
  [outcome { outer.work(value) }, outcome { outer.relay(value, scale: 3) { seen += 1 } }, outcome { outer.tag(value) },
   outcome { outer.twice(value) { break _1 } }, outcome { outer.relay }, outcome { outer.work(*[value]) },
   outcome { outer.none }, outcome { Inner.new.public_send(:tag, :direct, value) }, seen]
end

def hot(outer, value)
  seen = 0
  [outer.relay(value, scale: 3) { seen += _1 }, outer.tag(value), outer.twice(value), seen,
   Inner.new.public_send(:tag, :direct, value)]
end

outer = Outer.new
p Array.new(1500) { [look(outer, 4), hot(outer, 4)] }.uniq
[0.5, 2**62, "text", :trace].each { |value| p look(outer, value), (outcome { hot(outer, value) }) }
outer.inner = Class.new(Inner) { def work(...) = super.to_s.size }.new
p look(outer, 4), hot(outer, 4)
outer.inner = nil
p look(outer, 4)
