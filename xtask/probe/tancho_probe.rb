# frozen_string_literal: true

# Appends Tancho's counters to a file when the process ends, where they do not disturb the program's own output.
path = ENV.fetch("TANCHO_PROBE_FILE", nil)
pid = Process.pid
in_background = ENV.fetch("TANCHO_SYNC", nil) != "1"

report = proc do
  next unless path && Process.pid == pid

  # A short program can end before the compiler thread is scheduled.
  delay = 0.001
  sleep(delay *= 2) while in_background && delay < 4 && Tancho.enabled? && Tancho.stats(:compiled_iseq_count).zero?
  counters = Tancho.stats
  # Unlike interpolation, this holds for a program that has redefined how numbers are printed.
  lines = counters.map { |name, count| format("%<name>s=%<count>d\n", name: name.name, count:) }
  File.write(path, lines.join, mode: "a")
  File.write("#{path}.errors", Tancho.stats_string, mode: "a") unless counters[:compile_error_count].equal?(0)
rescue StandardError
  nil # The program has broken something that the report needs, so there is none.
end

at_exit(&report)
Tancho.reset_stats!
