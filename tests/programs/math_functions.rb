# Math's functions at the edges of their domains.
NAMES = %w[sqrt sin cos tan tanh atan exp log log2 log10 atan2 hypot].freeze
EDGES = [0.0, -0.0, 1.0, -1.0, 5e-324, 1e308, Float::INFINITY, -Float::INFINITY, Float::NAN, 0, 1, 8, -3, (2**62) - 1,
         2**80, 1r].freeze

NAMES.each do |name|
  eval("def #{name}(a, b) = (Math.#{name}(#{%w[atan2 hypot].include?(name) ? "a, b" : "a"}) rescue $!.class)")
  p name, Array.new(900) { send(name, (_1 + 1) * 0.37, _1) }.sum
  p Array.new(900) { send(name, _1 + 1, 0.5) }.sum
  p EDGES.product(EDGES).map { send(name, *_1) }.inspect.sum, EDGES.map { send(name, _1, _1) }
end
