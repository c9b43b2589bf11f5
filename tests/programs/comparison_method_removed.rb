# After remove_method, lookup finds Kernel#<=> or Numeric#<=>, which are also flagged as basic.
class String; remove_method :<=>; end
class Integer; remove_method :<=>; end
p ["a"] <=> ["b"], [1] <=> [2]

def compare(left, right) = left <=> right
p Array.new(600) { [compare(["a"], ["b"]), compare([1], [2])] }.uniq
