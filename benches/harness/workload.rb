# frozen_string_literal: true

require "zlib"

# Repeats the block for WORKLOAD_SECONDS and at least WORKLOAD_ITERATIONS times. Prints the median seconds of the later
# half of the runs, when the JIT is warm, the peak resident KiB, and the checksums of the block's results.
def workload
  remaining = Float(ENV.fetch("WORKLOAD_SECONDS", 3))
  iterations = Integer(ENV.fetch("WORKLOAD_ITERATIONS", 4))
  times = []
  checksums = []
  while times.size < iterations || remaining > 0
    start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
    result = yield
    times << (Process.clock_gettime(Process::CLOCK_MONOTONIC) - start)
    remaining -= times.last
    checksums |= [Zlib.crc32(result.to_s)]
  end
  peak = File.read("/proc/self/status")[/VmHWM:\s*(\d+)/, 1]
  warm = times.drop(times.size / 2).sort
  puts "#{warm[warm.size / 2]} #{peak} #{checksums.join(",")}"
end
