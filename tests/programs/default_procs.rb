# A Hash's default proc runs with no frame of `[]` under it, whatever sort of Proc it is.
def look(hash, key) = hash[key]

def attempt(hash, key)
  look(hash, key)
rescue StandardError => e
  [e.class, e.backtrace_locations.map(&:label).first(2)]
end

def orphan = Hash.new { |_, key| key.odd? ? (return 1) : (break 2) }
def by_method(_hash, key) = [key, caller_locations(0, 2).map(&:label)]

seen = 0
hashes = [
  Hash.new { |hash, key| hash[key] = key < 2 ? key : hash[key - 1] + hash[key - 2] },
  Hash.new { |_, key| seen += key },
  Hash.new { caller_locations(0, 2).map(&:label) },
  Hash.new { |*both| both.last },
  Hash.new { |hash| hash.size },
  Hash.new { |_, key| key == 650 ? raise(KeyError) : key * (key > 600 ? 0.5 : 2) },
  Hash.new { |hash, key| hash.default = key if key == 640 },
  Hash.new(&->(_, key) { return -key }),
  Hash.new(&method(:by_method)),
  Class.new(Hash).new { caller_locations(0, 3).map(&:label) },
  Hash.new(7), {}, orphan
]
hashes.each { |hash| p (0...660).map { attempt(hash, _1) }.values_at(1, 80, 601, 641, 650) }
p seen

paths = Hash.new { |hash, (x, y)| hash[[x, y]] = x.zero? || y.zero? ? 1 : hash[[x - 1, y]] + hash[[x, y - 1]] }
p paths[[30, 30]], paths.size

Hash.prepend(Module.new { def default(key = nil) = key == 1 ? :redefined : super })
p look(hashes[1], 1)
