# `send`, `&:name` and `super` reach every sort of method, from sites that see too many to inline.
class Base
  def fetch(value) = [:base, value]
end

class Target < Base
  attr_writer :value

  def plain(value) = [:plain, value]
  def optional(value, other = :other) = [value, other]
  def rest(*values, **options) = [values, options]
  def trace(_) = caller(0, 3)
  def fetch(value) = value.to_s =~ /1/ ? super : super(:other)
  alias get fetch
  define_method(:made) { |value| return [:made, value, __method__] }
  define_method(:"dynamic#{1 + 1}") { |value, *| [:dynamic, value] }
  def method_missing(name, *values) = name == :ghost ? values : super
  def respond_to_missing?(name, all) = name == :ghost || super
  def inspect = "target"
  private def hidden(value = nil) = [:hidden, value]
  protected def guarded(value = nil) = [:guarded, value]
  20.times { |index| class_eval("def named#{index}(value) = value + #{index}", __FILE__, __LINE__) }
end

def outcome
  yield
rescue NameError, ArgumentError, TypeError => e
  [e.class, e.message, e.backtrace.first(3)]
end

def every_way(target, name)
  values = [1]
  [outcome { target.send(name, 1) }, outcome { target.__send__(name, *values) },
   outcome { target.send(name, 1, **{ key: 2 }) }, outcome { target.send(name) }, outcome { target.send(*[name, 1]) }]
end

def twice = [yield(Target.new), yield(3, 4)]

NAMES = %i[plain optional rest trace fetch get made ghost absent hidden guarded value= == frozen? send] +
        [%w[dynamic 2].join.to_sym, "plain", 7] + Array.new(20) { :"named#{_1}" }
p Array.new(40) { NAMES.map { |name| every_way(Target.new, name) } }.uniq
p Array.new(300) { %i[inspect hidden guarded absent + itself].map { |name| outcome { twice(&name) } } }.uniq

class Target
  def ghosts(value) = [ghost(value), ghost, self.ghost(value, key: 1) { value }, ghost(*[value])]
  def absentees = [outcome { absent }, outcome { absent(1) }, outcome { Target.new.absent }]
end
p Array.new(1200) { [Target.new.ghosts(1), Target.new.absentees] }.uniq
Target.define_method(:ghost) { |*| :defined }
p Target.new.ghosts(1)
p Array.new(2000) { |index| index.odd? ? Target.new.get(index % 3) : Target.new.fetch(index % 3) }.uniq
