# A side exit can be taken at the very end of an inlined iterator.
def total(list)
  sum = 0
  list.each { |value| sum += value }
  sum
end
p Array.new(20_000) { total([1]) }.uniq
