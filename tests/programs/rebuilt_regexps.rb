# A Regexp that is built again and again is a new object each time, with its own encoding, options and warnings.
WARNINGS = Hash.new(0)
def Warning.warn(message, **) = WARNINGS[message] += 1

def literal(part) = /a#{part}/i
def built(source, options) = Regexp.new(source, options)
def united(parts) = Regexp.union(parts)

def facts(regexp)
  [regexp.source, regexp.options, regexp.encoding, regexp.fixed_encoding?, regexp.frozen?, regexp.names,
   regexp.instance_variables, regexp.match?("ab")]
end

def attempt
  first = yield
  first.instance_variable_set(:@seen, first.match?("é")) unless first.frozen? || first.fixed_encoding?
  second = yield
  [facts(second), first.equal?(second), first == second]
rescue RegexpError, ArgumentError, TypeError, Encoding::CompatibilityError => e
  [e.class, e.message, e.backtrace.first(2)]
end

def everything(part)
  [attempt { literal(part) }, attempt { built(part, nil) }, attempt { built(part, Regexp::FIXEDENCODING) },
   attempt { built(part, "mx") }, attempt { united([part, /b/i]) }, attempt { united([part, /b/m]) },
   attempt { united([built(part, 0), "b"]) }]
end

PARTS = ["b", "b".b, "é", "é".encode("ISO-8859-1"), "(?<name>b)", "(", "[b]]", "[bb]", "b" * 9000, "."].freeze
300.times { everything("b") }
[false, true, nil].each do |verbosity|
  $VERBOSE = verbosity
  PARTS.each { |part| p Array.new(4) { everything(part) }.uniq.inspect.gsub(/b{99,}/, "b...") }
  GC.start
end
$VERBOSE = false
p WARNINGS

changing = +"b"
p(Array.new(4) { literal(changing << "c") })
String.define_method(:to_regexp) { /converted/ }
p everything("b").last(3)
