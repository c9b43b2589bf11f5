# frozen_string_literal: true

# Dijkstra on a grid: a heap class, pairs returned and taken apart, early exits from blocks.
require_relative "../harness/workload"

class Heap
  def initialize = @items = []
  def empty? = @items.empty?

  def push(item)
    index = @items.size
    @items << item
    until index.zero?
      parent = (index - 1) / 2
      break if @items[parent].first <= item.first

      @items[parent], @items[index] = @items[index], @items[parent]
      index = parent
    end
  end

  def pop
    top = @items.first
    last = @items.pop
    sink(last) unless empty?
    top
  end

  private

  def sink(item)
    index = 0
    loop do
      child = (2 * index) + 1
      child += 1 if child + 1 < @items.size && @items[child + 1].first < @items[child].first
      break if child >= @items.size || item.first <= @items[child].first

      @items[index] = @items[child]
      index = child
    end
    @items[index] = item
  end
end

SIZE = 300
STEPS = [[0, 1], [1, 0], [0, -1], [-1, 0]].freeze
random = Random.new(7)
COSTS = Array.new(SIZE) { Array.new(SIZE) { random.rand(1..9) } }

def each_neighbour(cell)
  row, column = cell.divmod(SIZE)
  STEPS.each do |down, across|
    r = row + down
    c = column + across
    yield r, c if r.between?(0, SIZE - 1) && (0...SIZE).cover?(c)
  end
end

workload do
  best = Array.new(SIZE * SIZE)
  heap = Heap.new
  heap.push([0, 0])
  until heap.empty?
    cost, cell = heap.pop
    next if best[cell]

    best[cell] = cost
    each_neighbour(cell) { |r, c| heap.push([cost + COSTS[r][c], (r * SIZE) + c]) unless best[(r * SIZE) + c] }
  end
  best.sum
end
