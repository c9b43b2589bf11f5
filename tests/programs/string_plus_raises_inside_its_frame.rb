# Adding Strings of incompatible encodings raises with `String#+` in the backtrace.
def label(left, right)
  left + right
rescue Encoding::CompatibilityError => error
  error.backtrace_locations.first.label
end
p Array.new(3000) { label("é", "\xff".b) }.uniq
