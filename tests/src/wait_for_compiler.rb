# frozen_string_literal: true

# Waits until the background compiler has no job, without installing its code. It returns at once in the interpreter.
#
# No counter says how many jobs are queued, but the compiler thread only sleeps when there are none.
def wait_for_compiler_thread
  return unless defined?(Tancho)

  sleep 0.001 while Dir.glob("/proc/self/task/*/stat").any? { |path| compiler_thread_busy?(path) }
end

def compiler_thread_busy?(stat_path)
  File.read(stat_path).match?(/\(tancho\) [^S]/)
rescue Errno::ENOENT, Errno::ESRCH
  false # Some other thread has exited.
end

# Waits until all that has been queued is compiled and installed.
def wait_for_compiler
  return unless defined?(Tancho)

  # Reading a counter installs finished code, and restarts the compiler thread after a fork.
  Tancho.stats(:compiled_iseq_count)
  wait_for_compiler_thread
  Tancho.stats(:compiled_iseq_count)
  nil
end
