# Under an RLIMIT_AS of 1600 MB, 700 MB of Strings fit beside the address space that Tancho reserves.
def increment(number) = number + 1
1000.times { increment(it) }

Process.setrlimit(:AS, 1600 << 20)
begin
  p Array.new(7) { "x" * (100 << 20) }.size
rescue NoMemoryError => e
  p e.class
end
