# A Hash refuses new keys while it is iterated, and takes them again however the iteration ends.
def accepts_key?(hash)
  hash[:probe] = 1
  hash.delete(:probe)
  true
rescue RuntimeError
  false
end

def each_pair_of(hash, stop, hook)
  seen = []
  hash.each do |key, value|
    seen << [key, value + 1]
    hook.call(hash, key)
    break if key == stop
  end
  seen
end

def first_over(hash, limit)
  hash.each_value { |outer| hash.each_key { |inner| return [outer, inner] if outer + inner > limit } }
  nil
end

def through_enumerable(hash)
  [hash.map { |key, value| key + value }, hash.map { |pair| pair }, hash.sum { |_, value| value },
   hash.count { |key, _| key.odd? }, hash.min_by { |_, value| -value }, hash.find { |key, _| key > 1 },
   hash.any? { |key, value| key == value }, hash.all? { |pair| pair.size == 2 }, hash.flat_map { |pair| pair },
   hash.each_with_index.map { |(key, _), index| key * index }, hash.inject { |left, right| left + right },
   hash.each_with_object([]) { |(key, value), list| list << (key * value) }]
end

def total(hash) = hash.sum { |_, value| value }

def deep(hash, depth)
  hash.each_key { |key| return depth.zero? ? accepts_key?(hash) : deep(hash, depth - 1) if key }
end

def squares(size) = (1..size).to_h { [_1, _1 * _1] }

QUIET = {}.method(:fetch)
HOOKS = {
  delete_this: ->(hash, key) { hash.delete(key) },
  delete_next: ->(hash, key) { hash.delete(key + 1) },
  change_next: ->(hash, key) { hash[key + 1] = 0.5 if hash.key?(key + 1) },
  clear: ->(hash, _) { hash.clear },
  shift: ->(hash, _) { hash.shift },
  add: ->(hash, key) { hash[-key] = 0 },
  rehash: ->(hash, _) { hash.rehash },
  freeze: ->(hash, _) { hash.freeze },
  raise: ->(_, key) { raise "at #{caller.first(4).inspect}" if key == 2 },
  throw: ->(_, key) { throw :out, key if key == 2 },
  collect: ->(_, key) { GC.start if key == 2 }
}.freeze

700.times do
  [3, 12].each do |size|
    each_pair_of(squares(size), size, QUIET)
    first_over(squares(size), 7)
    through_enumerable(squares(size))
    total(squares(size))
    deep(squares(size), 2)
  end
end

[0, 1, 4, 20].each do |size|
  p through_enumerable(squares(size)), through_enumerable(squares(size).each_key { nil }.tap(&:shift).freeze)
  HOOKS.each do |name, hook|
    hash = squares(size)
    p [name, catch(:out) { each_pair_of(hash, 9, hook.method(:call)) }]
  rescue RuntimeError => e
    p [name, e.message, e.backtrace]
  ensure
    p [hash, hash.frozen? || accepts_key?(hash)]
  end
  hash = squares(size)
  p first_over(hash, 7), accepts_key?(hash)
end

hash = squares(3)
p deep(hash, 300), accepts_key?(hash)
[{ a: 1, b: 0.5, c: 2r }, { a: 1, b: "2" }, { a: 1, b: nil }].each do |mixed|
  p total(mixed)
rescue TypeError => e
  p e.message, e.backtrace, accepts_key?(mixed)
end

sleeper = Thread.new { each_pair_of(hash, 9, ->(*) { sleep }.method(:call)) }
Thread.pass until sleeper.stop?
p accepts_key?(hash), sleeper.backtrace
sleeper.kill.join
p accepts_key?(hash)

# A trap given as a String is evaluated wherever the program happens to be.
trap("USR1", "$trapped = Comparable")
p each_pair_of(hash, 9, ->(*) { Process.kill("USR1", Process.pid) }.method(:call))
