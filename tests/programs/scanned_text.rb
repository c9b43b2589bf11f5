# A StringScanner is left in the same state by a pattern that fails, whether or not compiled code saw that it would.
require "strscan"
require "zlib"
$VERBOSE = nil

def attempts(scanner, pattern)
  start = scanner.pos
  found = [scanner.check(pattern), scanner.match?(pattern), scanner.scan(pattern), scanner.skip(pattern)]
  [found, scanner.pos, scanner.matched?, scanner.matched, scanner[0], scanner.named_captures].tap { scanner.pos = start }
end

def along(text, pattern, fixed_anchor: false)
  scanner = StringScanner.new(text, fixed_anchor:)
  (0..text.bytesize).map { |position| scanner.pos = position; scanner.check(//); attempts(scanner, pattern) }
rescue => e
  [e.class, e.backtrace.first]
end

ATOMS = ["a", "b", "ab", "abca", "k", "ss", "é", "ß", " ", "1", "\\n", ".", "\\d", "\\w", "\\s", "\\b", "\\K", "\\G", "\\R", "\\h", "^", "$",
         "\\A", "\\z", "[ab]", "[^a]", "[a-cé]", "[[:upper:]]", "\\p{Alpha}", "\\1", ""]
FORMS = ["%s%s", "%s%s", "%s%s", "%s|%s", "(%s)%s", "(?:%s)?%s", "(?:%s)*%s", "(?:%s)+%s", "(?:%s){2,3}?%s", "(?=%s)%s", "(?!%s)%s",
         "(?<=a)%s%s", "(?i:%s)%s", "(?>%s)%s", "(?<name>%s)%s", "(?~%s)%s", "(a)?(?(1)%s|%s)"]
LETTERS = %W[a a b c ab k K s S 1 é ß \u212A \n \s]
def source(random, depth) = depth == 0 ? ATOMS.sample(random:) : format(FORMS.sample(random:), *Array.new(2) { source(random, random.rand(depth)) })

random = Random.new(Integer(ARGV[0] || 1))
Integer(ARGV[1] || 400).times do
  pattern = (Regexp.new(source(random, 3)) rescue next)
  text = Array.new(12) { LETTERS.sample(random:) }.join
  puts "#{pattern.inspect} #{Zlib.crc32([text, text.delete("^\0-\x7f")].map { along(it, pattern) }.inspect)}"
end

# Literal Strings, which `skip` matches with no call.
def skip_literals(scanner)
  [scanner.skip("a"), scanner.skip("bé"), scanner.skip(""), scanner.skip("b")].push(
    scanner.pos, scanner.matched, scanner.pre_match, scanner.size, scanner[1], scanner.named_captures, scanner.matched? && scanner.unscan.pos
  )
rescue => e
  [e.class, e.backtrace.first]
end
inputs = ["ab", "abéb", "abéb".b, "xbb", "b", "", "ab".encode("UTF-16LE"), "ab".encode("Shift_JIS")].product([false, true], [0, 1], [nil, /./, /(?<x>.)/, /(z)(z)/])
results = Array.new(20) do
  inputs.map do |text, fixed_anchor, position, earlier|
    scanner = StringScanner.new(text, fixed_anchor:).tap { it.pos = [position, text.bytesize].min }
    [/(?<y>)/, earlier].each { scanner.check(it) rescue nil } if earlier
    skip_literals(scanner)
  end
end
p results.uniq

texts = ["", "ab", "é!", "a\xff", "a\xff".b, "ab".encode("UTF-16LE"), "ab".encode("Shift_JIS"), "ab".encode("US-ASCII")]
patterns = [/b/, /(?<letter>b)/, /é/, /\xff/n, /b/n, /b/u, "b", "", "é", "\xff".b, "b".encode("UTF-16LE"), :b, nil, Regexp.allocate]
texts.product(patterns) { |text, pattern| p along(text, pattern), along(text, pattern, fixed_anchor: true) }
shrunk = StringScanner.new(+"abc").tap { it.pos = 3; it.string.clear }
p((attempts(shrunk, /a/) rescue $!), (attempts(StringScanner.allocate, /a/) rescue $!))
