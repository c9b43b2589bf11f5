# frozen_string_literal: true

# Matches patterns with and without Tancho, each in a process of its own, and compares all offsets of all groups.

require "optparse"
require "rbconfig"
require "strscan"
require_relative "generator"

arguments = ARGV.dup
options = { seed: 1, patterns: 1000, subjects: 100, literals: [] }
OptionParser.new do |flags|
  flags.on("--lib DIR", "the directory that holds tancho.rb")
  flags.on("--seed N", Integer, "the first pattern's seed; each next one has the next (#{options[:seed]})")
  flags.on("--patterns N", Integer, "how many to generate (#{options[:patterns]})")
  flags.on("--subjects N", Integer, "how many to match with each pattern (#{options[:subjects]})")
  flags.on("--literals DIRS", Array, "take the literals of the Ruby files in these directories instead")
  flags.on("--print", "print the results of this process instead of comparing")
end.parse!(into: options)

# With a `\K` in a lookbehind, CRuby's `scan` can loop forever. A lookbehind or a counted repeat can make a group end before
# it starts, on which its `sub` crashes.
HAZARD = /\(\?<[=!]|\)\{/

def list_offsets(match) = match && Array.new(match.size) { match.byteoffset(it) }

def scan_at(pattern, subject, offset, is_anchored)
  scanner = StringScanner.new(subject, fixed_anchor: offset.odd?)
  scanner.pos = subject[0, offset].bytesize
  text = is_anchored ? scanner.scan(pattern) : scanner.scan_until(pattern)
  text && [text, scanner.pos, scanner.matched_size, scanner.captures]
end

def call_string_method(pattern, subject, selector)
  result = case selector
           when 0 then [subject =~ pattern, $1, $&]
           when 1 then subject.scan(pattern)
           when 2 then [].tap { |list| subject.scan(pattern) { list << it << $` } }
           when 3 then subject.split(pattern)
           when 4 then subject.split(pattern, -1)
           when 5 then subject.gsub(pattern, "<é>")
           when 6 then subject.gsub(pattern, '[\2\\\\\0]')
           when 7 then subject.gsub(pattern) { "(#{$1}#{it.size})" }
           when 8 then subject.dup.gsub!(pattern, "a" => "1", "" => "-", "b" => "é")
           when 9 then subject.sub(pattern, '\1-')
           when 10 then subject.dup.sub!(pattern, "")
           else subject[pattern, 1]
           end
  [result, result.is_a?(String) && [result.encoding.name, result.ascii_only?], list_offsets($~)]
end

def describe_matches(pattern, subject, index)
  offset = index % (subject.size + 1)
  [subject, offset, list_offsets(pattern.match(subject)), pattern.match?(subject),
   list_offsets(pattern.match(subject, offset)), scan_at(pattern, subject, offset, offset % 4 < 2),
   pattern.source.match?(HAZARD) || call_string_method(pattern, subject, index % 12)].inspect
rescue EncodingError, ArgumentError => e
  e.class.name
end

def print_results(generator, label, subject_count)
  pattern = generator.generate_pattern
  results = Array.new(subject_count) do |index|
    describe_matches(pattern, generator.generate_subject, index)
  end
  puts ["#{label} #{pattern.source.inspect}, #{pattern.options}", *results].join("\t")
rescue Regexp::TimeoutError
  puts "#{label}\ttimeout"
rescue RegexpError
  nil
end

if options[:print]
  $VERBOSE = nil
  Regexp.timeout = 0.1
  if options[:literals].empty?
    options[:seed].step.lazy.take(options[:patterns]).each { print_results(RegexpGenerator.new(it), "seed #{it}:", options[:subjects]) }
  else
    require_relative "literals"
    RegexpLiteral.list_in(options[:literals]).each { print_results(it, "literal:", options[:subjects]) }
  end
  puts Tancho.stats.values_at(:regexp_search_count, :regexp_fallback_count, :compile_error_count).join(" ") if defined?(Tancho)
  exit
end

command = [RbConfig.ruby, "-E", "UTF-8", __FILE__, *arguments, "--print"]
eager = { "TANCHO_CALL_THRESHOLD" => "1", "TANCHO_SYNC" => "1" }
onigmo = IO.popen(command, "rb")
tancho = IO.popen([eager, command.first, "-I", options.fetch(:lib), "-rtancho", *command.drop(1)], "rb")
counts = Hash.new(0)
onigmo.each_line(chomp: true) do |line|
  label, *expected = line.split("\t")
  _, *actual = (tancho.gets(chomp: true) or abort "Tancho's process ended at #{label}").split("\t")
  next counts[:timeouts] += 1 if [expected, actual].include?(["timeout"])

  counts[:pairs] += expected.size
  counts[:matches] += expected.count { it.include?("], true, ") }
  index = expected.zip(actual).index { |left, right| left != right } or next
  counts[:differences] += 1
  puts label, "  Onigmo: #{expected[index]}", "  Tancho: #{actual[index]}"
end
onigmo.close
abort "Onigmo's process failed: #{$?}" unless $?.success?
compiled_count, fallback_count, error_count = tancho.read.split.map(&:to_i)
puts "#{counts[:pairs]} pairs, of which #{counts[:matches]} match; #{counts[:timeouts]} patterns timed out"
puts "#{compiled_count} searches ran compiled, and #{fallback_count} did not; #{error_count} compile errors"
puts "#{counts[:differences]} patterns differ"
exit counts[:differences].zero? && error_count.zero? && compiled_count > fallback_count
