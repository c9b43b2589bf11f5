# A method that calls only itself keeps the locals that a block it passes could assign.
def descend(depth)
  mark = depth * 2
  descend(depth - 1) { mark = 0 } if depth > 0
  mark
end
p Array.new(2000) { |turn| descend(20 + turn % 7) }.uniq
