# frozen_string_literal: true

# k-means over points that are Arrays, and a score for the result.
require_relative "../harness/workload"

class KMeans
  attr_reader :centres

  def initialize(points, count)
    @points = points
    @centres = points.first(count)
  end

  def clusters = @points.group_by { |point| centres.min_by { |centre| gap(point, centre) } }

  def refine(rounds)
    rounds.times { @centres = clusters.values.map { |members| mean(members) } }
    self
  end

  def spread = clusters.sum { |centre, members| members.sum { |point| gap(point, centre) } }

  private

  def gap(left, right) = left.zip(right).sum { |a, b| (a - b)**2 }
  def mean(points) = points.transpose.map { |values| values.sum / values.size }
end

random = Random.new(13)
SOURCES = Array.new(6) { Array.new(4) { random.rand(-10.0..10.0) } }.freeze
POINTS = Array.new(1500) { SOURCES.sample(random:).map { |value| value + random.rand(-2.0..2.0) } }.freeze

workload { KMeans.new(POINTS, 6).refine(8).spread.round(3) }
