# frozen_string_literal: true

# Loaded first into a program that the `tancho` command runs, to report what ran it and its peak memory.
report = ENV.delete("TANCHO_PROBE_FILE")
pid = Process.pid

at_exit do
  next unless report && Process.pid == pid

  engine =
    if defined?(Tancho.enabled?) && Tancho.enabled? then "Tancho"
    elsif defined?(RubyVM::YJIT) && RubyVM::YJIT.enabled? then "YJIT"
    elsif defined?(RubyVM::ZJIT) && RubyVM::ZJIT.enabled? then "ZJIT"
    end
  peak = File.read("/proc/self/status")[/^VmHWM:\s*(\d+)/, 1] if File.readable?("/proc/self/status")
  File.write(report, "#{engine || "interpreter"} #{peak}")
end
