# frozen_string_literal: true

module Tancho
  # What has to be settled in Ruby before the extension is loaded or attached.
  module Platform
    RUBY_VERSIONS = %w[4.0 4.1].freeze
    # The major and minor version of this Ruby. Each has an extension of its own.
    ABI_VERSION = RUBY_VERSION[/\d+\.\d+/]

    NO_STATS = {
      compiled_iseq_count: 0, compile_error_count: 0, side_exit_count: 0, invalidation_count: 0, code_bytes: 0
    }.freeze

    # An object whose layout the extension checks its own idea of shapes against.
    class ProbeObject
      @first = 1

      def initialize
        @first = 1
        @second = absent
      end

      def method_missing(_name) # rubocop:disable Style/MissingRespondToMissing
        2
      end
    end

    class << self
      # Why this Ruby does not suit, with the remedy, as far as can be told without the extension.
      attr_reader :unsupported_reason

      def load_extension
        @unsupported_reason = wrong_ruby || wrong_setup
        require extension unless @unsupported_reason
      rescue LoadError => e
        @unsupported_reason = "its extension did not load (#{e.message.lines.first.to_s.strip}); reinstall the gem"
      end

      def switched_off?
        unsupported_reason ? %w[0 false off no].include?(setting) : Native.mode == :off
      end

      def lazy?
        unsupported_reason ? setting == "lazy" : Native.mode == :lazy
      end

      def switched_on?
        %w[1 true on yes].include?(setting)
      end

      def wrong_ruby
        if RUBY_ENGINE != "ruby" || !RUBY_VERSIONS.include?(ABI_VERSION)
          "this is #{RUBY_ENGINE} #{RUBY_VERSION}; run the program with CRuby #{RUBY_VERSIONS.join(" or ")}"
        elsif !RUBY_PLATFORM.include?("linux")
          "it does not support #{RUBY_PLATFORM}; use Linux, or YJIT"
        end
      end

      def probe_objects
        path = File.expand_path("self_hosted.rb", __dir__)
        options = { specialized_instruction: true, peephole_optimization: true, tailcall_optimization: false }
        source = RubyVM::InstructionSequence.compile(File.binread(path), "<internal:tancho>", nil, 1, options)
        [source, probe_lambda, true.instance_exec { -> {} }, ProbeObject.new.freeze]
      end

      # Writes to standard error itself: `warn` can be silenced, or made to raise.
      def print(text)
        STDERR.write(text) # rubocop:disable Style/GlobalStdStream
      rescue IOError, SystemCallError
        nil
      end

      def print_warning(message)
        print("tancho: #{message}\n")
        false
      end

      private

      # The extension checks its layouts against each construct in this.
      def probe_lambda
        probe = lambda do |key: nil|
          [key&.itself, Object, /#{RUBY_ENGINE}/o]
        rescue StandardError
          nil
        end
        probe.call
        probe
      end

      def setting
        ENV.fetch("TANCHO", "").b.strip.downcase
      end

      # RubyGems may keep a compiled extension in a directory of its own, which is then on the load path.
      def extension
        beside = File.expand_path("#{ABI_VERSION}/tancho.so", __dir__)
        File.exist?(beside) ? beside : "tancho/#{ABI_VERSION}/tancho.so"
      end

      def wrong_setup
        if !defined?(RubyVM::ZJIT) then "this Ruby was built without ZJIT's hooks; build it with rustc on the PATH"
        elsif Ruby::Box.enabled? then "Ruby::Box is enabled; unset RUBY_BOX"
        elsif GC.config[:implementation] != "default" then "the GC is not CRuby's own; unset RUBY_GC_LIBRARY"
        end
      end
    end
  end
  private_constant :Platform
end
