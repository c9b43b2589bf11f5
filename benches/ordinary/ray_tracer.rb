# frozen_string_literal: true

# Short-lived value objects and float arithmetic behind small methods.
require_relative "../harness/workload"

class Vec
  attr_reader :x, :y, :z

  def initialize(x, y, z)
    @x = x
    @y = y
    @z = z
  end

  def +(other) = Vec.new(x + other.x, y + other.y, z + other.z)
  def -(other) = Vec.new(x - other.x, y - other.y, z - other.z)
  def *(other) = Vec.new(x * other, y * other, z * other)
  def dot(other) = (x * other.x) + (y * other.y) + (z * other.z)
  def unit = self * (1.0 / Math.sqrt(dot(self)))
end

Sphere = Struct.new(:centre, :radius, :shine) do
  def distance(origin, direction)
    offset = centre - origin
    along = offset.dot(direction)
    gap = (radius * radius) - offset.dot(offset) + (along * along)
    along - Math.sqrt(gap) if gap.positive? && along.positive?
  end
end

random = Random.new(3)
SPHERES = Array.new(12) do
  Sphere.new(Vec.new(random.rand(-4.0..4.0), random.rand(-4.0..4.0), random.rand(6.0..12.0)), random.rand(0.6..1.4), random.rand)
end
LIGHT = Vec.new(-0.4, 0.8, -0.5).unit

def trace(origin, direction, depth: 0)
  nearest = nil
  least = Float::INFINITY
  SPHERES.each do |sphere|
    distance = sphere.distance(origin, direction) or next
    nearest, least = sphere, distance if distance > 1e-6 && distance < least
  end
  return 0.1 unless nearest

  point = origin + (direction * least)
  normal = (point - nearest.centre).unit
  light = [normal.dot(LIGHT), 0.0].max
  return light if depth == 3

  light + (nearest.shine * trace(point, direction - (normal * (2 * direction.dot(normal))), depth: depth + 1))
end

workload do
  eye = Vec.new(0.0, 0.0, 0.0)
  (0...160).sum do |row|
    (0...160).sum { |column| (trace(eye, Vec.new((column - 80) / 160.0, (row - 80) / 160.0, 1.0).unit) * 255).to_i.clamp(0, 255) }
  end
end
