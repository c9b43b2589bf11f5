# frozen_string_literal: true

# Enumerable chains over records, as report code is usually written.
require_relative "../harness/workload"

Order = Struct.new(:id, :region, :status, :lines)
Line = Data.define(:sku, :quantity, :cents)

random = Random.new(5)
ORDERS = Array.new(4000) do |id|
  lines = Array.new(random.rand(1..6)) { Line.new(random.rand(300), random.rand(1..9), random.rand(100..9000)) }
  Order.new(id, %i[north south east west].sample(random:), %i[paid paid paid open void].sample(random:), lines)
end

def total(order, discount: 0) = order.lines.sum { |line| line.quantity * line.cents } * (100 - discount) / 100

def report(orders)
  paid = orders.select { |order| order.status == :paid }
  by_region = paid.each_with_object(Hash.new(0)) { |order, sums| sums[order.region] += total(order) }
  units = Hash.new(0)
  paid.each { |order| order.lines.each { |line| units[line.sku] += line.quantity } }
  [
    by_region.map { |region, cents| "#{region}:#{cents}" }.sort,
    units.max_by { |sku, count| (count * 1000) + sku },
    orders.count { |order| order.lines.any? { |line| line.quantity > 7 } },
    orders.each_with_index.inject(0) { |sum, (order, index)| index.even? ? sum + total(order, discount: 10) : sum },
    paid.map(&:id).each_cons(2).count { |first, second| second - first > 2 },
    orders.reject { |order| order.lines.all? { |line| line.cents < 5000 } }.min_by { |order| total(order) }.id
  ]
end

workload { Array.new(12) { report(ORDERS) }.inspect }
