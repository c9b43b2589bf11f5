# A fresh NaN held in two variables is still one object after a branch.
def same?(zero, flag)
  first = second = 1.0
  first = second = zero / zero if flag
  [[first] == [second], first.equal?(second)]
end
p Array.new(2000) { |turn| same?(0.0, turn.odd?) }.uniq
