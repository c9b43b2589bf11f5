# Lookups in tables of every size, through collisions, deletions and keys that have changed.
def churn(hash, keys)
  keys.each_with_index do |key, index|
    hash[key] = (hash[key] || 0) + index
    hash.delete(keys[index / 2]) if (index % 3).zero?
  end
  [hash.size, keys.count { |key| hash.key?(key) }, keys.sum { |key| hash.fetch(key, -1) }, hash.first(3)]
end

# Its hash code is that of the number or String that it holds.
Collider = Struct.new(:key) { def hash = key.hash }

[9, 17, 40, 300, 70_000].each do |size|
  numbers = Array.new(size) { |index| (index * 7919) % (size - 2) }
  [numbers, numbers.map(&:to_s), numbers.map { :"name#{_1}" }, numbers + [nil, true, 0.5, 2**70],
   numbers.flat_map { [Collider.new(_1), _1] }].each do |keys|
    p Array.new(size > 300 ? 1 : 30) { [churn({}, keys), churn({}.compare_by_identity, keys)] }.uniq
  end
end
