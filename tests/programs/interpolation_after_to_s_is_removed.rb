# Interpolation uses the inherited `to_s` once a core class has lost its own.
def show(value) = "<#{value}>".sub(/0x\h+/, "")
p Array.new(2000) { show(nil) }.uniq
NilClass.remove_method(:to_s)
p Array.new(2000) { show(nil) }.uniq
