# Compiled code draws the numbers that the interpreter does, and as many of them.
def draw(random, limit)
  random.rand
  [random.rand, random.rand(limit), random.rand(1..limit), random.rand(-3...limit), rand, rand(limit), rand(2..9),
   Random.rand(limit)]
rescue ArgumentError => e
  e.message
end

srand(1)
random = Random.new(2)
p Array.new(2000) { |turn| draw(random, turn + 1) }.inspect.sum
[0, -5, 2**40, (2**62) - 1, 2**70, 2.5].each { |limit| p draw(random, limit) }
