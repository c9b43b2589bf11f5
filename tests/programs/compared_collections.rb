# `==`, `<=>` and searches on Arrays, Structs and Data, with parts that are primitive and parts that are not.
Pair = Struct.new(:left, :right)
Other = Struct.new(:left, :right)
Point = Data.define(:x, :y)
Loud = Class.new { def ==(_) = ($calls += 1).odd? }
Listed = Class.new { def to_ary = [1, 2]; def ==(_) = true }
$calls = 0

def arrays(a, b) = [a == b, a != b, a <=> b, [[0], a].include?(b), [a, b, a].count(b), [b, nil, a].index(a)]
def pairs(a, b) = [a == b, a != b]
def points(a, b) = [a == b, a != b]
def both(a, b) = [arrays(a, b), pairs(Pair.new(*a), Pair.new(*b)), points(Point.new(*a), Point.new(*b))]

p Array.new(2000) { both([1, _1 % 3], [1, 1]) }.uniq
p arrays([1], [1, 0]), arrays([1, 0], [1]), arrays([], []), arrays([1, 2], Listed.new), arrays([1], nil)
p pairs(Pair.new, Other.new), pairs(Pair.new, nil), pairs(Pair.new(1, 2), 1..2), points(Point.new(1, 2), [1, 2])
parts = [1, -1, 1.0, Float::NAN, :a, nil, "a", +"a", "é", "é".b, 2**70, [1], Loud.new]
p parts.product(parts).map { |a, b| both([0, a], [0, b]) }, $calls

Plain = Class.new
def searched(list, expected) = [list.include?(expected), list.index(expected), list.count(expected)]
things = [Plain.new, Plain.new, Plain, Kernel]
p Array.new(2000) { searched(things, things[_1 % 5] || Plain.new) }.uniq
p searched([*things, Loud.new], Plain.new), searched([1, *things], Plain), searched([BasicObject.new], Plain)
def Plain.==(_) = ($calls += 1).odd?
p searched(things, Kernel)
Plain.define_method(:==) { |_| true }
p searched(things, Kernel)

Integer.prepend(Module.new { def <=>(_) = ($calls += 1) && 0; def ==(_) = true })
p both([1, 2], [1, 3]), $calls
