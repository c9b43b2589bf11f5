# `split` and `join` on random text in several encodings, and `sum` and the order of Floats on random numbers.
require "zlib"

def words(text) = text.split
def fields(text, separator) = text.split(separator)
def glued(parts) = parts.join
def joined(parts, separator) = parts.join(separator)
def total(numbers) = numbers.sum
def ordered(numbers) = [numbers.sort_by(&:itself), numbers.sort, numbers.max, numbers.min_by(&:itself)]

def facts(value)
  case value
  when String then [value.b, value.class, value.encoding, value.ascii_only?, value.valid_encoding?, value.frozen?, (value + value).size]
  when Array then value.map { facts(it) }
  else value
  end
end

def outcome
  facts(yield)
rescue ArgumentError, EncodingError, TypeError => e
  [e.class, e.message, e.backtrace.first(2)]
end

RANDOM = Random.new(4)
PIECES = ["a", "a", "bc", " ", " ", ",", ",", ", ", "\t", "\n", "\v", "\f", "\r", "\0", "\u00a0", "é", "日", "\xff", "w" * 700].freeze
ENCODINGS = (%w[UTF-8] * 8 + %w[US-ASCII BINARY BINARY Shift_JIS UTF-16LE]).freeze
NUMBERS = [[1, -7, 2**62 - 1, -2**62], [0.1, 0.2, 1e16, -1e16, 0.0, 3.3], [-0.0, 1e300, Float::NAN, Float::INFINITY, 2, 0.5, 2**70, 1r, nil]].freeze

def pick(list) = list.sample(random: RANDOM)

def text(most)
  made = Array.new(RANDOM.rand(0..most)) { pick(PIECES).b }.inject("".b, :+).force_encoding(pick(ENCODINGS))
  made.valid_encoding? if pick([true, false])
  made
end

600.times { [words("a b"), fields("a,b", ","), glued(%w[a b]), joined(%w[a b], ","), total([1, 2])] }
12.times do
  results = Array.new(250) do
    subject, separator, parts = text(7), text(2), Array.new(RANDOM.rand(4)) { RANDOM.rand(20) == 0 ? pick([1, nil, ["x"]]) : text(2) }
    numbers = pick(NUMBERS).then { |kind| Array.new(RANDOM.rand(6)) { pick(kind) } }
    [outcome { words(subject) }, outcome { fields(subject, separator) }, outcome { glued(parts) },
     outcome { joined(parts, separator) }, outcome { total(numbers) }, outcome { ordered(numbers) }]
  end
  p(results.transpose.map { Zlib.crc32(it.inspect) })
end
p fields("aaa", "aa"), fields(",a,,", ","), fields("a b", /b/), fields("a b", nil), joined(%w[a b], nil), total([2**62 - 1] * 5)
Warning[:deprecated] = false
$; = ","
$, = "-"
p words("a b,c"), glued(%w[a b])
$; = $, = nil
