# A Range that is allocated uninitialized shows its ends once it has been initialized.
def fill(range) = [range.begin, range.send(:initialize, 1, 2), range.begin]
p Array.new(2000) { fill(Range.allocate) }.uniq
