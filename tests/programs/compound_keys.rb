# Arrays, Structs and Data as keys of Hashes and Sets, while they and their `hash` and `eql?` change.
Pair = Struct.new(:left, :right)
Point = Data.define(:x, :y)
Wide = Struct.new(*(0...90).map { :"member#{_1}" })
Row = Class.new(Array)

# Each sort of key gets methods of its own, so that their calls see one class.
def churn_for(name) = eval(<<~RUBY, binding, __FILE__, __LINE__ + 1)
  def churn_#{name}(hash, set, keys)
    keys.each_with_index do |key, index|
      hash[key] = (hash[key] || 0) + index
      set.add?(key) || hash[key] += 1
      (hash.delete(keys[index / 2]); set.delete(keys[index / 3])) if (index % 5).zero?
    end
    [hash.size, set.size, keys.count { hash.key?(_1) }, keys.count { set.include?(_1) },
     keys.sum { hash.fetch(_1, -1) }, keys.sum { |key| hash.fetch(key) { 2 } }, hash.values.last(3)]
  end
RUBY

PARTS = [1, 2, 1.0, 0.0, -0.0, :a, "name#{ARGV.size}".to_sym, nil, false, "a", "é", "é".b, 2**70, Float::NAN, [1], 1r].freeze
MAKERS = {
  array: ->(a, b) { [a, b] }, pair: ->(a, b) { Pair.new(a, b) }, point: ->(a, b) { Point.new(a, b) },
  wide: ->(a, b) { Wide.new(a, *[0] * 88, b) }, row: ->(a, b) { b == 1 ? [a, 2] : Row[a, b] },
  long: ->(a, b) { [a, *[b] * 30] }
}.freeze

def report
  MAKERS.each do |name, make|
    lists = [3, 12, 40, 700].map { |size| Array.new(size) { make.(_1 * 7 % (size - 1), _1 % 3) } }
    lists << (PARTS.product(PARTS.first(12)) * 2).map { |a, b| make.(a.is_a?(String) ? a.dup : a, b) }
    lists.each do |keys|
      p name, Array.new(4) { send(:"churn_#{name}", {}, Set.new, keys) }.uniq
      p send(:"churn_#{name}", {}.compare_by_identity, Set.new.compare_by_identity, keys)
    end
  end
end

MAKERS.each_key { churn_for(_1) }
report

def look(hash, set, key) = [hash[key], set.include?(key)]

[2, 50].each do |size|
  keys = Array.new(size) { [_1, +"a"] }
  hash = keys.to_h { [_1, 1] }
  set = keys.to_set
  p Array.new(600) { look(hash, set, [1, "a"]) }.uniq
  keys[1][1] << "b"
  p look(hash, set, [1, "a"])
  p look(hash.rehash, set.reset, [1, "ab"])
  keys[0].define_singleton_method(:eql?) { |_| true }
  p look(hash, set, [0, "a"]), look(hash, set, keys[0])
end

def changed(method)
  $calls = 0
  yield
  found = MAKERS.map { |name, make| send(:"churn_#{name}", {}, Set.new, Array.new(30) { make.(_1 % 20, +"a") }) }
  p method, found, $calls.positive?
end

changed("Pair.hash") { def Pair.hash = ($calls += 1).clamp(..1) }
changed("Point#hash") { Point.define_method(:hash) { ($calls += 1).clamp(..1) } }
changed("Wide#eql?") { Wide.define_method(:eql?) { |other| ($calls += 1) && equal?(other) } }
changed("Array#eql?") { Array.prepend(Module.new { def eql?(other) = ($calls += 1) && super }) }
changed("Array#hash") { Array.prepend(Module.new { def hash = ($calls += 1) && first.hash }) }
