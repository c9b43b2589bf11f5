# A core method's result has the interpreter's class, encoding and frozenness, and is shared only if its one is.
VALUES = ["0", "7", "-12", "2**40", "1.5", "1e300", "nil", "true", ":name", "+''", "+'a'", "'ab'.freeze", "+'é'",
          "'a'.b", "[]", "[1, 2].freeze", "[+'a', nil]", "{}", "{ name: 1 }.freeze", "1..3", "Comparable",
          "PAIR.new(1, 2)"].freeze
# rubocop:disable Lint/PercentStringArray
CALLS = %w[a.to_s a.inspect a.dup +a -a a.b a.to_a a.to_ary a.to_str a.to_sym a.to_i a.to_f a.name a.itself a.succ a.abs
           a.first a.last a.keys a.values a.compact a.reverse a.deconstruct a.encoding a.ord a.size a.pop a.shift
           "#{a}" "#{a}#{b}" :"#{a}" [*a] [*a,b] {**a} a+b a*b a[b] a<<b a==b a<=>b a.fetch(b,b) a.divmod(b)
           a.include?(b) a.map{_1} a.select{_1} a.each_char.map{_1} a.sum{_1} [a,b].max (a..b)
           a.split a.split(b) a.join [a].join(b) a.sum].freeze
# rubocop:enable Lint/PercentStringArray
PAIR = Struct.new(:left, :right)
ARGUMENTS = %w[0 1 +'a' :name [1]].freeze

def facts(result, again, operands)
  [result.inspect.sub(/0x\h+/, ""), result.class, result.frozen?, result.is_a?(String) && result.encoding, result.equal?(again),
   operands.map { result.equal?(_1) }]
end

def try(receiver, argument, call)
  subject = Module.new
  subject.module_eval("def self.operands = [#{receiver}, #{argument}]\ndef self.call(a, b) = #{call}", __FILE__, __LINE__)
  Array.new(14) do
    operands = subject.operands
    facts(subject.call(*operands), subject.call(*subject.operands), operands)
  end.uniq
rescue StandardError => e
  e.class
end

CALLS.each do |call|
  arguments = call.match?(/\bb\b/) && call != "a.b" ? ARGUMENTS : ["nil"]
  VALUES.product(arguments) do |receiver, argument|
    outcome = try(receiver, argument, call)
    p [call, receiver, argument, outcome] if outcome.is_a?(Array)
  end
end
600.times { facts(nil, nil, []) }
