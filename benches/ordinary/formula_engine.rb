# frozen_string_literal: true

# One formula tree evaluated three ways: polymorphic methods, closures and `case` on the class.
require_relative "../harness/workload"

Number = Struct.new(:value) do
  def evaluate(_) = value
  def to_lambda = ->(_) { value }
end
Variable = Struct.new(:name) do
  def evaluate(scope) = scope.fetch(name)
  def to_lambda = ->(scope) { scope[name] }
end
Binary = Struct.new(:operator, :left, :right) do
  def evaluate(scope) = left.evaluate(scope).public_send(operator, right.evaluate(scope)) % 10_007

  def to_lambda
    first, second = left.to_lambda, right.to_lambda
    ->(scope) { first.call(scope).send(operator, second.call(scope)) % 10_007 }
  end
end
Choice = Struct.new(:test, :even, :odd) do
  def evaluate(scope) = (test.evaluate(scope).even? ? even : odd).evaluate(scope)

  def to_lambda
    condition, *branches = to_a.map(&:to_lambda)
    ->(scope) { branches[condition.call(scope) & 1].call(scope) }
  end
end

def walk(node, scope)
  case node
  when Number then node.value
  when Variable then scope[node.name]
  when Choice then walk(walk(node.test, scope).even? ? node.even : node.odd, scope)
  else
    left = walk(node.left, scope)
    right = walk(node.right, scope)
    case node.operator
    when :+ then left + right
    when :- then left - right
    else left * right
    end % 10_007
  end
end

def build(random, depth)
  return random.rand(2).zero? ? Number.new(random.rand(100)) : Variable.new(%i[x y z].sample(random:)) if depth.zero?
  return Choice.new(*Array.new(3) { build(random, depth - 1) }) if random.rand(5).zero?

  Binary.new(%i[+ - *].sample(random:), build(random, depth - 1), build(random, depth - 1))
end

TREE = build(Random.new(11), 8)
COMPILED = TREE.to_lambda

workload do
  1.upto(1500).sum do |x|
    scope = { x:, y: x * 3, z: 17 }
    TREE.evaluate(scope) + COMPILED.call(scope) + walk(TREE, scope)
  end
end
