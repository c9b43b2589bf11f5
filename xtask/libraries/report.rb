# frozen_string_literal: true

module LibrarySuite
  # Writes the tab-separated lines that xtask/src/libraries/report.rs parses. Standard output will not do, because
  # tests write to it and redirect it.
  module Report
    MAX_MESSAGE_LENGTH = 300

    class << self
      def open(path)
        @file = File.new(path, "wb")
        @pid = Process.pid
        # Each run has its own copy of the source, and some test names contain its path.
        @directory = Dir.pwd.b
        at_exit { write_line("peak_memory_kib", File.read("/proc/self/status")[/^VmHWM:\s*(\d+)/, 1]) }
      end

      # +result+ is "pass", "fail" or "skip".
      def record_test(result, name, message = nil)
        write_line(result, name, message.to_s[0, MAX_MESSAGE_LENGTH])
      end

      private

      def write_line(*fields)
        return unless Process.pid == @pid

        # Unbuffered, so that the results survive a crash.
        @file.syswrite(fields.map { |field| field.b.gsub(@directory, ".").tr("\t\r\n", " ") }.join("\t") << "\n")
      end
    end
  end
end
