# `transform_values`, `select` and `reject` work on a copy with no default, which keeps the way that keys compare.
Colliding = Struct.new(:n) { def hash = 1; def eql?(_) = !($log << :eql) }
$log = []
def logged(hash) = hash.reject { |_, value| $log << value; value == 2 }
def doubled(hash) = hash.transform_values { it * 2 }
def sizes(hash) = hash.transform_values(&:size)
def odd(hash) = hash.select { |_, value| value.odd? }
def small(hash) = hash.reject { |_, value| value > 3 }
def keys_only(hash) = hash.filter { |key| key.is_a?(Array) }
def growing(hash) = hash.select { |key, _| hash[[key]] = 1 }.size

def all(hash)
  [doubled(hash), sizes(hash), odd(hash), small(hash), keys_only(hash)].map do |result|
    found = hash.keys.count { result.key?(it) }
    [result.class, result.frozen?, result[:absent], result.compare_by_identity?, found, result.merge!(new: 1).to_a.last(12)]
  end
end

p Array.new(1000) { [all({ a: 1, b: 2, c: it % 6 }), growing({ a: 1 })] }.uniq
large = (1..2000).to_h { [it, it] }
sparse = (1..40).to_h { [it.to_s, it] }.delete_if { |_, value| value % 3 != 0 }
[{}, { a: 2 }, { a: 9 }.freeze, large, sparse, { a: 1, b: 2, c: 3 }.tap { it.delete(:a) }, Hash.new(7).merge!(a: 1),
 Hash.new { 8 }.merge!(a: 1), Class.new(Hash)[a: 1], { [1] => 2 }, {}.compare_by_identity,
 {}.compare_by_identity.tap { it[+"a"] = 1; it[+"a"] = 2 }, (1..20).to_h { [Colliding.new(it), it] }].each { p all(it) }
colliding = (1..9).to_h { [Colliding.new(it), it] }
p Array.new(1000) { $log = []; logged(colliding); $log }.uniq
p doubled({ a: 1, b: 0.5, c: "x" }), sizes({ a: [1], b: "xy" })
p((odd({ a: 1, b: nil }) rescue $!.backtrace.first(3)), (sizes({ a: 1, b: nil }) rescue $!.backtrace.first(2)))

$VERBOSE = nil
require "continuation"
def revisited(hash, marks) = [hash.transform_values { |value| marks.call(value) }, hash.select { |_, value| marks.call(value) }]
1000.times { revisited({ a: 1, b: 2 }, 0.method(:+)) }
[2, 5].each do |place|
  calls, again, retries = 0, nil, [:once]
  p revisited({ a: 1, b: 2, c: 3 }, ->(value) { (calls += 1) == place ? callcc { again = it; value } : value }.method(:call))
  again.call(nil) if retries.pop
rescue => e
  p e
end
