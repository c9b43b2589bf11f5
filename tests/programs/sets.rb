# Sets of every size, through collisions, deletions, iteration and freezing.
def churn(set, elements)
  added = elements.each_with_index.count do |element, index|
    set.delete(elements[index / 2]) if (index % 3).zero?
    index.odd? ? set.add?(element) : (set << element).empty?
  end
  [added, set.size, set.length, elements.count { set.include?(_1) }, elements.count { set === _1 }, set.first(3)]
end

# Its hash code is that of the number or String that it holds.
Collider = Struct.new(:key) { def hash = key.hash }
Bag = Class.new(Set)

[3, 9, 17, 40, 300].each do |size|
  numbers = Array.new(size) { |index| (index * 7919) % (size - 2) }
  [numbers, numbers.map(&:to_s), numbers.map { :"name#{_1}" }, numbers + [nil, true, 0.5, 2**70],
   numbers.flat_map { [Collider.new(_1), _1] }].each do |elements|
    p Array.new(5) { [Set.new, Set.new.compare_by_identity, Bag.new].map { churn(_1, elements) } }.uniq
  end
end

p churn(Set.new, (0..100_000).to_a)

def add(set, element)
  set << element
rescue StandardError => e
  [e.class, e.backtrace_locations.map(&:label).first(2)]
end

few = Set.new
600.times { add(few, _1 % 7) }
few.each { p add(few, 1), add(few, 100) if _1 == 3 }
p add(few.freeze, 1), add(few, 100)

def remember(set, text) = set.add(text).include?("word")

p Array.new(600) { text = +"word"; set = Set.new; [remember(set, text), text << "s", set, set.first.frozen?] }.uniq
p remember(Set.new.compare_by_identity, "word")

def walk(set)
  set.map { yield _1 }
rescue StandardError => e
  [e.class, e.message, e.backtrace_locations.map(&:label).first(5)]
end

def nested(set, depth) = depth.zero? ? add(set, :new) : set.map { nested(set, depth - 1) }.first
def pair_walk(hash) = (hash.each_key { yield _1 } rescue $!.class)

[4, 40].each do |size|
  p Array.new(300) { walk(Set.new(1..size)) { _1 * 2 } }.uniq
  [->(set, it) { set.delete(it + 1).size }, ->(set, _) { set.clear.size }, ->(set, it) { (set << it).size },
   ->(set, it) { set << -it }, ->(set, _) { set.reset }, ->(set, _) { set.send(:initialize_copy, Set[7]) },
   ->(set, _) { set.freeze.map { 1 }.size }].each do |action|
    [Set.new(1..size), Set.new(1..size).freeze].each { |set| p walk(set) { action.(set, _1) }, add(set, :after) }
  end
end
p Array.new(20) { set = Set[1]; [nested(set, 200), add(set, :after)] }.uniq
p Array.new(600) { hash = { a: 1 }.freeze; pair_walk(hash) { hash.rehash } }.uniq
p Array.new(600) { [Time.at(_1) < Time.at(300), (1..).each.with_index { |n, _| break n }] }.uniq
