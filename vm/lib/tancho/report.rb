# frozen_string_literal: true

module Tancho
  # The statistics as text.
  class Report
    ROWS = 10
    HEADINGS = ["Side exits", "Calls left to the VM", "Invalidations", "Compile errors",
                "Regexps left to Onigmo"].freeze

    # `events` has the top rows under each heading: count, location and reason.
    def initialize(stats, events)
      @stats = Hash.new(0).merge(stats)
      @events = events
    end

    def to_s
      "#{["Tancho #{VERSION}", *summary, *failures, *tables].join("\n")}\n"
    end

    private

    def summary
      [
        "  compiled:      #{count(:compiled_iseq_count)} (#{count(:compiled_loop_count)} at loops, " \
        "#{count(:recompile_count)} again), inlining #{count(:inlined_frame_count)} methods and blocks",
        "  not compiled:  #{count(:compile_error_count)} errors, #{count(:too_large_count)} too large, " \
        "#{count(:out_of_memory_count)} over TANCHO_MEM_SIZE or out of memory",
        "  compile time:  #{ms(:compile_time_ns)}, with Ruby paused for #{ms(:pause_time_ns)} " \
        "(#{ms(:longest_pause_ns)} at most)",
        "  memory:        #{kib(:code_bytes)} of code, #{kib(:metadata_bytes)} of profiles and tables"
      ]
    end

    def failures
      [
        "  side exits:    #{count(:side_exit_count)}",
        "  fall-backs:    #{count(:fallback_count)} calls left to the VM",
        "  invalidations: #{count(:invalidation_count)}",
        "  Regexps:       #{count(:compiled_regexp_count)} compiled, which did #{count(:regexp_search_count)} " \
        "searches; Onigmo did #{count(:regexp_fallback_count)}"
      ]
    end

    def tables
      @events.zip(HEADINGS).flat_map do |rows, heading|
        lines = rows.map do |event_count, location, reason|
          "  #{delimit(event_count).rjust(11)}  #{one_line(location)}: #{reason}"
        end
        lines.empty? ? [] : ["#{heading}:", *lines]
      end
    end

    def one_line(text) = text.gsub(/[[:cntrl:]]/, " ")
    def delimit(number) = number.to_s.gsub(/\B(?=(\d{3})+\z)/, ",")
    def count(key) = delimit(@stats[key])
    def kib(key) = "#{delimit(@stats[key] / 1024)} KiB"
    def ms(key) = format("%.1f ms", @stats[key] / 1e6)
  end
  private_constant :Report
end
