# Iterators with no self-hosted builtin yield through Tancho's own functions,
# which run a block that calls nothing without an interpreter.
Point = Struct.new(:x) do
  attr_reader :unset

  def doubled = x * 2
  def failing = x > 2 ? raise("too far") : x
  def plus(other) = Point.new(x + other.x)
  def optional(step = 1) = x + step
  define_method(:made) { x + 3 }
  def method_missing(name) = name == :ghost ? -x : super
  def respond_to_missing?(name, _) = name == :ghost

  private def hidden = x
end

class Bag
  include Enumerable

  def initialize(*rows) = @rows = rows

  def each
    @rows.each { |row| row.empty? ? yield : row.size == 1 ? yield(row[0]) : yield(row[0], row[1]) }
  end
end

def outcome
  yield
rescue StandardError => e
  [e.class, e.message[0, 40], e.backtrace_locations.map(&:label).first(4)]
end

def exits_in_mid_block(values) = values.take_while { |value| value * value + 1 > 0 }
def exits_in_inlined_iterator(rows) = rows.sort_by { |row| row.sum { |value| value * 3 } }
def exits_in_hash_iterator(tables) = tables.uniq { |table| table.count { |_, value| value + 1 > 2 } }
def rescues_after_exit(values) = values.sort_by { |value| (100 / value) rescue -1 }
def writes_outer(values, total = 0) = values.each_slice(2) { |left, right| total += left * (right || 1) } && total
def breaks_late(values) = values.drop_while { |value| value > 50 ? (break :broke) : true }
def returns_late(values) = values.cycle(1) { |value| return :returned if value > 50 }
def two_values(values) = values.sort { |left, right| right <=> left }
def with_proc(values, procedure) = values.take_while(&procedure)

def by_symbol(points)
  [points.sort_by(&:doubled), points.sort_by(&:x), points.sort_by(&:optional), points.sort_by(&:made),
   points.sort_by(&:ghost), points.uniq(&:unset), points.each_entry.inject(&:plus)]
end

def shapes_of_parameters(rows)
  seen = []
  rows.take_while { seen << :none }
  rows.take_while { |one| seen << one }
  rows.take_while { |first,| seen << first }
  rows.take_while { |first, second, third| seen << [first, second, third] }
  rows.take_while { |*all| seen << all }
  rows.take_while { |first, (second, _)| seen << [first, second] }
  seen
end

convertible = Object.new
def convertible.to_ary = [8, 9]
def convertible.inspect = "convertible"
small = Array.new(30) { it + 1 }
odd_ones = [[], [2**40, 3], [0.5, 2], [1, 0, 2], [3, 70, 4], [1, nil], [Rational(1, 2), 2**70]]
bag = Bag.new([1], [2, 3], [], [[4, 5]])
procedures = [proc { it + 1 }, ->(value) { value + 1 }, ->(_one, _two) { true }, 1.method(:+).to_proc, :succ.to_proc, nil]

([small] * 40 + odd_ones + [small] * 10 + odd_ones).each_with_index do |values, turn|
  points = values.map { Point.new(it) }
  results = [
    *%i[exits_in_mid_block rescues_after_exit writes_outer breaks_late returns_late two_values].map do |name|
      outcome { send(name, values) }
    end,
    outcome { exits_in_inlined_iterator(values.map { [it, it] }) },
    outcome { exits_in_hash_iterator(values.map { { key: it } }).each { it[:new] = 1 } },
    outcome { by_symbol(points) },
    *%i[failing hidden absent plus].map { |name| outcome { points.sort_by(&name) } },
    *procedures.map { |procedure| outcome { with_proc(values, procedure).to_a } },
    outcome { shapes_of_parameters(values.map { [it, [it]] } + [7, [], convertible]) },
    bag.to_a, bag.first(2), bag.each_with_index.to_a, bag.map { |left, right| [right, left] }, bag.lazy.select(&:itself).first(2),
    outcome { bag.sum }
  ]
  p results if turn >= 39
end
