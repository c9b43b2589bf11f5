# `to_h`, `group_by`, `map!` and `Range#step`, given what they refuse or have to ask about.
Key = Struct.new(:id) { def hash = ($trail = caller_locations(1, 3).map(&:label)) && id }
Convertible = Struct.new(:to_ary)

def attempt
  p yield, $trail
rescue StandardError => e
  p e.class, e.message, e.backtrace_locations.map(&:label).first(3)
end

def from_array(list) = list.to_h { _1 }
def from_range(list) = (0...list.size).to_h { list[_1] }
def from_set(list) = list.each_index.to_set.to_h { list[_1] }
def grouped(list) = list.group_by { _1 }
def set_grouped(list) = list.each_index.to_set.group_by { list[_1] }
def doubled(list) = list.map! { _1 == 9 ? list.freeze.size : _1 * 2 }
def stepped(range, stride) = [].tap { |seen| range.step(stride) { seen << _1 } }
def backwards(range) = [].tap { |seen| range.reverse_each { seen << _1 } }

def from_times(list) = list.size.times.to_h { list[_1] }
def times_grouped(list) = list.size.times.group_by { list[_1] }
def times_sum(list) = list.size.times.sum { list[_1] }

PAIRS = %i[from_array from_range from_set from_times].freeze
GROUPS = %i[grouped set_grouped times_grouped].freeze
p Array.new(900) { |i|
  [PAIRS.map { send(_1, [[1, 2], [+"a", 3], [1, 4]]) }, GROUPS.map { send(_1, [1, :a, 1, +"b"]) }, doubled([1, 2]),
   stepped(1..9, 4), stepped(0...8, 4), backwards(2...5), times_sum([1, 2])]
}.uniq

3.times do
  [3, [1], [1, 2, 3], Convertible.new([5, 6]), Convertible.new(1), [Key.new(1), 2], [[1, 2], 0.5]].each do |odd|
    PAIRS.each { |name| attempt { send(name, [[0, 0], odd]) } }
  end
  GROUPS.each { |name| attempt { send(name, [1, Key.new(1), 0.5, [1], Key.new(1), *0..20]) } }
  GROUPS.each { |name| attempt { send(name, [[BasicObject.new]]) } }
  attempt { times_sum([1, [2]]) }
  shared = (1..50).to_a - [9]
  [[1].freeze, [].freeze, [1, 9], shared.dup].each { |list| attempt { doubled(list) } }
  p shared
  [1..3, 3..1].product([0, -2, 0.5, 2**62, nil]) { |range, stride| attempt { stepped(range, stride) } }
  p stepped(1.0..2, 1), stepped("a".."e", 2), backwards(3..1), backwards("a".."c"), backwards(-(2**62)...-(2**62))
end
p from_array([[+"a", 1]]).keys.map(&:frozen?), grouped([+"a"]).then { [_1.keys[0].frozen?, _1["a"][0].frozen?] }

Hash.prepend(Module.new { def default(key = nil) = key.is_a?(Integer) ? ($shared ||= []) : super })
Integer.define_method(:to_str) { ($trail = :asked) && nil }
p grouped([1, 2]), $shared
attempt { stepped(1..3, 1) }
