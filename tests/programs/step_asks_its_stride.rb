# `step` asks whether its stride is zero, and with `<` redefined, whether it is positive.
def count(last)
  sum = 0
  1.step(last, 2) { |i| sum += i }
  sum
end

def watch(name)
  original = Integer.instance_method(name)
  Integer.define_method(name) do |other|
    $asked&.push([self, name, other]) if other.equal?(0) && equal?(2)
    original.bind_call(self, other)
  end
end

$VERBOSE = nil
600.times { count(9) }
%i[> < ==].each do |name|
  watch(name)
  $asked = []
  600.times { count(9) }
  sum = 0
  eval("1.step(60_000, 2) { |i| sum += i }", binding, __FILE__, __LINE__)
  p sum, $asked.tally
end
