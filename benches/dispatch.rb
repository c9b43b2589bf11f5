# frozen_string_literal: true

# Method dispatch: one call site that sees three classes, with `super` and readers behind it.
require_relative "harness/workload"

class Fare
  attr_reader :base

  def initialize(base)
    @base = base
  end

  def price(distance) = base + distance
end

class NightFare < Fare
  def price(distance) = super * 2
end

class FlatFare < Fare
  def price(_distance) = base
end

def takings(fares, trips)
  total = 0
  trip = 0
  while trip < trips
    total += fares[trip % fares.size].price(trip & 15)
    trip += 1
  end
  total
end

fares = [Fare.new(3), NightFare.new(4), FlatFare.new(20), Fare.new(5)]
workload { Array.new(100) { |day| takings(fares, 10_000 + day) }.sum }
