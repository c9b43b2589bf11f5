# frozen_string_literal: true

require "rbconfig"
require "tmpdir"

module Tancho
  module CLI
    # One run of a Ruby program in a process of its own, under one engine.
    class Run
      # The flags for each engine, and the value of TANCHO, which matters if the program requires Tancho itself.
      ENGINES = {
        "interpreter" => [%w[--disable-jit], "0"],
        "YJIT" => [%w[--yjit], "0"],
        "ZJIT" => [%w[--zjit], "0"],
        "Tancho" => [%w[--disable-jit -rtancho], "1"]
      }.freeze

      # `actual_engine` and `peak_kib` are nil if the program did not run its exit handlers.
      attr_reader :engine, :output, :errors, :status, :seconds, :actual_engine, :peak_kib

      def initialize(engine, arguments, input: File::NULL, env: {})
        @engine = engine
        Dir.mktmpdir("tancho") do |directory|
          out, err, probe = %w[out err probe].map { |name| File.join(directory, name) }
          execute(arguments, env.merge("TANCHO_PROBE_FILE" => probe), in: input, out:, err:)
          @output, @errors = [out, err].map { |path| File.binread(path) }
          @actual_engine, peak = File.read(probe).split if File.exist?(probe)
          @peak_kib = peak&.to_i
        end
      end

      def memory = peak_kib ? format("%.1f MiB", peak_kib / 1024.0) : "-"

      def ending
        status.signaled? ? "signal #{Signal.signame(status.termsig)}" : "status #{status.exitstatus}"
      end

      private

      # This very copy of Tancho, whose extension may have a directory of its own.
      def load_path
        [File.expand_path("../..", __dir__), *Gem.loaded_specs["tancho"]&.full_require_paths].uniq
      end

      def execute(arguments, env, **streams)
        flags, switch = ENGINES.fetch(engine)
        env = env.merge("TANCHO" => switch, "RUBY_YJIT_ENABLE" => nil, "RUBY_ZJIT_ENABLE" => nil)
        command = [RbConfig.ruby, *load_path.map { |path| "-I#{path}" }, "-rtancho/cli/probe", *flags, *arguments]
        start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
        _, @status = Process.wait2(Process.spawn(env, *command, **streams))
        @seconds = Process.clock_gettime(Process::CLOCK_MONOTONIC) - start
      end
    end
  end
end
