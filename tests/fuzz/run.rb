#!/usr/bin/env ruby
# frozen_string_literal: true

# Runs generated programs with and without Tancho, in the Ruby that runs this file.

require "optparse"
require "tmpdir"
require_relative "campaign"

options = { lib: "target/tancho/lib", seed: 1, programs: 100, shrink: 60 }
parser = OptionParser.new do |flags|
  flags.on("--lib DIR", "the directory that holds tancho.rb (#{options[:lib]})")
  flags.on("--seed N", Integer, "the first program's seed; each next one has the next (#{options[:seed]})")
  flags.on("--programs N", Integer, "how many to run (#{options[:programs]})")
  flags.on("--shrink SECONDS", Integer, "the timeout for shrinking one failure (#{options[:shrink]})")
  flags.on("--failures DIR", "where failing programs go (tancho-fuzz in the temporary directory)")
  flags.on("--print", "print the programs instead of running them")
end
begin
  raise OptionParser::NeedlessArgument, ARGV.first unless parser.parse!(into: options).empty?
rescue OptionParser::ParseError => e
  abort "#{e.message}\n#{parser}"
end

$stdout.sync = true
seeds = options[:seed]...(options[:seed] + options[:programs])
failures = options.fetch(:failures) { File.join(Dir.tmpdir, "tancho-fuzz") }
campaign = Fuzz::Campaign.new(lib: options[:lib], failures:, shrink_seconds: options[:shrink])
if options[:print]
  seeds.each { |seed| puts campaign.program(seed).to_source }
else
  abort "no tancho.rb in #{options[:lib]}" unless File.exist?(File.join(options[:lib], "tancho.rb"))
  exit campaign.run(seeds)
end
