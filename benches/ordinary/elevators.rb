# frozen_string_literal: true

# A step-by-step simulation of lifts, as state machines.
require_relative "../harness/workload"

Passenger = Struct.new(:from, :to, :arrived_at)

class Elevator
  CAPACITY = 8

  attr_reader :floor, :stops

  def initialize
    @floor = 0
    @state = :idle
    @stops = []
    @riders = []
  end

  def cost_of(passenger) = (floor - passenger.from).abs + (2 * stops.size)

  def call_to(floor)
    stops << floor unless stops.include?(floor)
  end

  def step(waiting, &)
    case @state
    when :idle then @state = :moving if stops.any?
    when :moving then move
    when :open then exchange(waiting[floor], &)
    end
  end

  private

  def move
    @floor += stops.first <=> floor
    @state = :open if stops.delete(floor)
  end

  def exchange(queue, &)
    leaving, @riders = @riders.partition { |rider| rider.to == floor }
    leaving.each(&)
    queue.shift(CAPACITY - @riders.size).each do |passenger|
      @riders << passenger
      call_to(passenger.to)
    end
    call_to(floor) unless queue.empty?
    @state = stops.empty? ? :idle : :moving
  end
end

FLOORS = 20

workload do
  random = Random.new(9)
  elevators = Array.new(4) { Elevator.new }
  waiting = Array.new(FLOORS) { [] }
  journeys = []
  30_000.times do |now|
    if random.rand < 0.4
      passenger = Passenger.new(random.rand(FLOORS), random.rand(FLOORS), now)
      waiting[passenger.from] << passenger
      elevators.min_by { |elevator| elevator.cost_of(passenger) }.call_to(passenger.from)
    end
    elevators.each { |elevator| elevator.step(waiting) { |rider| journeys << (now - rider.arrived_at) } }
  end
  [journeys.size, journeys.sum / journeys.size, journeys.max]
end
