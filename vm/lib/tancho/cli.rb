# frozen_string_literal: true

require_relative "version"
require_relative "platform"
require_relative "cli/compare"
require_relative "cli/doctor"
require_relative "cli/run"

module Tancho
  # The `tancho` command. It does not turn Tancho on in its own process.
  module CLI
    # A command line that cannot be carried out.
    class UsageError < StandardError; end

    USAGE = <<~TEXT
      Usage: tancho doctor                    Say whether this Ruby suits Tancho, and if not, why
             tancho compare SCRIPT [ARG...]   Run a script under the interpreter, YJIT, ZJIT and Tancho
             tancho --version
    TEXT

    class << self
      # Returns the exit status.
      def run(arguments)
        dispatch(*arguments) ? 0 : 1
      rescue UsageError => e
        Platform.print_warning(e.message)
        Platform.print(USAGE)
        2
      rescue Interrupt
        130
      end

      private

      def dispatch(command = nil, *arguments)
        return show(USAGE) if [command, arguments.first].intersect?(%w[-h --help]) || command == "help"

        case command
        when "doctor" then Doctor.call(*arguments)
        when "compare" then Compare.call(*arguments)
        when "-v", "--version" then show("tancho #{VERSION}")
        else raise UsageError, command ? "unknown command #{command.inspect}" : "no command given"
        end
      end

      def show(text)
        puts text
        true
      end
    end
  end
end
