# `zip`, `flatten`, `chars`, `setbyte` and the comparisons of Floats, on primitive values and on those that need the VM.
Listed = Struct.new(:to_ary)
def zipped(left, right) = left.zip(right)
def flat(list) = list.flatten.then { [it, it.class, it.equal?(list)] }
def letters(text) = text.chars.map { [it, it.class, it.encoding, it.frozen?, it.valid_encoding?] }
def patched(text, index, byte) = [text.ascii_only?, text.setbyte(index, byte), text.setbyte(0, 65), text.ascii_only?, text.valid_encoding?, text]
def limited(x, low, high) = [x <=> low, x.between?(low, high), x.clamp(low, high)]
def digit?(text) = text.between?("0", "9")

def show
  p yield
rescue => e
  p [e.class, e.message, e.backtrace.first(2)]
end

p Array.new(1000) { [zipped([1, 2], [it % 2]), flat([1, [:a, ["b"]]]), letters("ab"), patched(+"abc", 1, 66), limited(it % 3 * 0.5, 0.25, 0.75), digit?("5")] }.uniq
long = (1..100).to_a
[[], [1, 2, 3], long, 1.., Listed.new([7]), nil].each { |other| show { [zipped([], other), zipped(long, other).last(2), zipped([1, 2], other)] } }
looped = [1].tap { it << it }
deep = 30.times.inject([0]) { |inner, n| [inner, n] }
[[], [[], [[]]], [nil, 0.5, 2**70], [long, long], looped, deep, [Listed.new([1, [2]])], [Listed.new(1)], Class.new(Array)[1], [BasicObject.new].then { [[it.size]] }].each { |list| show { flat(list) } }
["", "aé日", "a\xffb", "\xff".b, "aé".encode("UTF-16LE"), "x" * 50 + "é", Class.new(String).new("ab")].each { p letters(it).last(3) }
shared = "x" * 2000
[[+"abc", 1, 200], [+"aé", 1, 65], [+"abc", -1, 321], [+"abc", 3, 1], ["abc".freeze, 0, 1], [shared.dup, 5, 66], ["\xff".b, 0, 1]].each { |row| show { patched(*row).tap { it[-1] = it[-1][0, 8] } } }
p shared.squeeze
numbers = [0.0, -0.0, 1.0, Float::NAN, Float::INFINITY, 1, 2**53 + 1, 2.0**53, nil]
3.times { numbers[..-2].product(numbers, numbers) { |row| show { limited(*row) } } }
p(%w[/ 0 9 : é].map { digit?(it) })

1000.times { flat([1, [2]]) }
Integer.define_method(:to_ary) { [:converted] }
p flat([1, [2]])
