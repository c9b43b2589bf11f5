# frozen_string_literal: true

# Cells with formulas, recalculated in dependency order after each edit.
require_relative "../harness/workload"

class Sheet
  Formula = Struct.new(:inputs, :action)

  def initialize
    @values = Hash.new(0)
    @formulas = {}
    @readers = Hash.new { |readers, cell| readers[cell] = [] }
  end

  def [](cell) = @values[cell]

  def []=(cell, value)
    @values[cell] = value
    affected_by(cell).each { |reader| calculate(reader) }
  end

  def define(cell, *inputs, &action)
    @formulas[cell] = Formula.new(inputs, action)
    inputs.each { |input| @readers[input] << cell }
    calculate(cell)
  end

  private

  def calculate(cell)
    formula = @formulas.fetch(cell)
    @values[cell] = formula.action.call(formula.inputs.map { |input| @values[input] })
  end

  def affected_by(cell, seen = Set.new, order = [])
    @readers[cell].each do |reader|
      next unless seen.add?(reader)

      affected_by(reader, seen, order)
      order.unshift(reader)
    end
    order
  end
end

ROWS = 60

workload do
  sheet = Sheet.new
  (1..ROWS).each do |row|
    sheet.define(:"C#{row}", :"A#{row}", :"B#{row}") { |price, count| price * count }
    sheet.define(:"D#{row}", :"C#{row}", :"D#{row - 1}", &:sum)
    sheet.define(:"E#{row}", :"D#{row}") { |(total)| total > 5000 ? total * 9 / 10 : total }
  end
  sheet.define(:best, *(1..ROWS).map { |row| :"E#{row}" }, &:max)
  random = Random.new(3)
  1500.times { |turn| sheet[:"#{turn.even? ? "A" : "B"}#{random.rand(1..ROWS)}"] = random.rand(50) }
  sheet[:best]
end
