# Products that overflow only until they are masked or divided.
MASK = 0xffff_ffff
PRIME = (2**61) - 1

def masked(a, b) = (a * b) & MASK
def odd_mask(a, b) = (a * b) & 0xff0
def stepped(a, b) = ((a * b) + 1_442_695_040_888_963_407) % 4_294_967_296
def lowered(a, b, c) = ((a * b) - c) % PRIME
def modulo(a, b, m) = a * b % m
def either(a, b, c) = (c || (a * b)) % 1000
def kept(a, b) = [(product = a * b) % 7, product]

def all(a, b, c)
  [masked(a, b), odd_mask(a, b), stepped(a, b), lowered(a, b, c), modulo(a, b, c), either(a, b, nil), kept(a, b)]
rescue StandardError => e
  e.class
end

EDGES = [0, 1, -1, 0x85eb_ca6b, 6_364_136_223, (2**62) - 1, -(2**62), PRIME].freeze
def sweep = EDGES.product(EDGES, [1, 97, (2**62) - 1]).map { all(*_1) }.inspect.sum

p Array.new(40) { sweep }.uniq
[0, -97, 0.5, 2**70, nil, 3r].each { |c| p all(PRIME, 0x85eb_ca6b, c), all(PRIME, c, 97) }
p sweep

$VERBOSE = nil
MASK = 0xff00
PRIME = 1e9
p Array.new(10) { sweep }.uniq
Integer.prepend(Module.new { def &(_) = self })
p masked(2**40, 2**40)
