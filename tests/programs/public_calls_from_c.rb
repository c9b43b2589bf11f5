# frozen_string_literal: true

require "psych"
require_relative "../src/wait_for_compiler"

# Psych's parser calls its handler with `rb_funcallv_public`, which must respect visibility.
class Collector < Psych::Handler
  attr_reader :values

  def initialize
    super
    @values = []
  end

  def scalar(value, *) = @values << value
end

def parse
  Psych::Parser.new(handler = Collector.new).parse("[a, b]")
  handler.values
rescue NoMethodError => e
  e.message[/\A\w+ method/]
end

[-> {}, -> { Collector.send(:private, :scalar) }, -> { Collector.send(:protected, :scalar) },
 -> { Collector.undef_method(:scalar) },
 -> { Collector.define_method(:method_missing) { |name, *| @values << name } }].each do |change|
  change.call
  p Array.new(300) { parse }.uniq
  wait_for_compiler
end
