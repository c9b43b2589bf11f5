# frozen_string_literal: true

# This file is read by Rubies of any age, so that it can tell them why they do not suit.
require_relative "tancho/version"
require_relative "tancho/platform"
require_relative "tancho/jit_deferral"

# An optimizing JIT compiler for CRuby 4.0 and 4.1. Requiring it turns it on.
module Tancho
  # Raised when a method cannot be dumped.
  class Error < StandardError; end

  DUMP_FORMATS = %i[hir passes clif asm html].freeze
  REGEXP_DUMP_FORMATS = %i[clif asm].freeze
  LIMITS = { call_threshold: 1..1_000_000_000, mem_size: 1..2048 }.freeze
  private_constant :DUMP_FORMATS, :REGEXP_DUMP_FORMATS, :LIMITS

  autoload :Report, File.expand_path("tancho/report", __dir__)

  class << self
    # Starts compiling. Returns false if Tancho is on already, is switched off, or cannot run in this Ruby.
    def enable(call_threshold: nil, mem_size: nil, stats: false)
      check_limit(:call_threshold, call_threshold)
      check_limit(:mem_size, mem_size)
      return false if @tried || Platform.switched_off?

      @tried = true
      started = attach_jit(call_threshold, mem_size, stats)
      JITDeferral.resume_enable unless started
      started
    end

    def enabled?
      !Platform.unsupported_reason && Native.running?
    end

    # The counters, or the one that is named.
    def stats(key = nil)
      counters = Platform.unsupported_reason ? Platform::NO_STATS.dup : Native.counters.to_h
      key ? counters[key] : counters
    end

    def stats_string
      Report.new(stats, Platform.unsupported_reason ? [] : Native.events(Report::ROWS)).to_s
    end

    def reset_stats!
      Native.reset_stats unless Platform.unsupported_reason
    end

    # Compiles a Method, UnboundMethod or Proc with its profile so far, or a Regexp, and returns one stage of that as
    # text.
    def dump(target, format = nil)
      formats = target.is_a?(Regexp) ? REGEXP_DUMP_FORMATS : DUMP_FORMATS
      stage = formats.find { |known| format.nil? || known.to_s.casecmp?(format.to_s.strip) }
      raise ArgumentError, "unknown format #{format.inspect}: expected one of #{formats.join(", ")}" unless stage
      raise Error, "Tancho is not enabled" unless enabled?

      done, text = Native.dump(get_dump_source(target), stage)
      done ? text : raise(Error, text)
    end

    private

    def get_dump_source(target)
      return target if target.is_a?(Regexp)

      RubyVM::InstructionSequence.of(target) ||
        raise(ArgumentError, "#{target.inspect} is not a Regexp, or a method or block written in Ruby")
    end

    def attach_jit(call_threshold, mem_size, stats)
      unsupported_reason = Platform.unsupported_reason || JITDeferral.unsupported_reason ||
                           Native.attach(Platform.probe_objects, call_threshold, mem_size, stats)
      return Platform.print_warning("not starting: #{unsupported_reason}") if unsupported_reason

      require_relative "tancho/other_jits"
      at_exit { Platform.print(stats_string) } if Native.stats?
      true
    end

    def check_limit(name, value)
      range = LIMITS.fetch(name)
      return if value.nil? || (value.is_a?(Integer) && range.cover?(value))

      raise ArgumentError, "#{name} must be an Integer from #{range.first} to #{range.last}, not #{value.inspect}"
    end
  end

  @tried = false
  Platform.load_extension
  if Platform.lazy?
    JITDeferral.install_hook unless Platform.unsupported_reason
  else
    defined?(::Rails::Railtie) ? require_relative("tancho/railtie") : enable
  end
end
