# An iterator called without a block returns an Enumerator, not an Array.
def kinds(list) = [Array === list.map, Array === list.select]
def split(list) = (first, second = list.map; [first.class, second])
def indexed(list) = list.map.with_index { |value, index| value * index }
p Array.new(2000) { [indexed([1, 2]), kinds([1, 2])] }.uniq
p Array.new(2000) { split([1, 2]) }.uniq
