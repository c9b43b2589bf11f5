# A call that forwards `...` leaves only its result on the operand stack.
def add(left, right) = left + right
def offset(...) = 1000 - add(...)
def pair(...) = [:first, add(...)]
p Array.new(2000) { offset(1, 2) rescue $!.class }.uniq
p Array.new(2000) { pair(1, 2) }.uniq
