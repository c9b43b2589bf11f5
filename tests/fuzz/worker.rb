# frozen_string_literal: true

# Reads programs from standard input, runs each in a fork, and answers with what it printed and how it ended.

require_relative "support"

def run_program(source, seconds, output, counters)
  [$stdout, $stderr].each { |stream| stream.reopen(output) }
  { CORE: 0, CPU: seconds, DATA: 2 << 30 }.each { |resource, limit| Process.setrlimit(resource, limit) }
  RubyVM::InstructionSequence.compile(source, "generated.rb").eval
rescue Exception => e # rubocop:disable Lint/RescueException
  puts "abandoned: #{e.class}"
ensure
  $stdout.flush
  counters.write(Marshal.dump(defined?(Tancho) ? Tancho.stats : {}))
  exit!(0)
end

$stdout.sync = true
until $stdin.eof?
  source, seconds = Marshal.load($stdin) # rubocop:disable Security/MarshalLoad
  readers, writers = Array.new(2) { IO.pipe }.transpose
  child = fork { run_program(source, seconds, *writers) }
  writers.each(&:close)
  output, counters = readers.map { |reader| reader.binmode.read.tap { reader.close } }
  $stdout.write(Marshal.dump([output, counters, Process.wait2(child).last.success?]))
end
