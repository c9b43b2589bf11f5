# An attribute writer called through `send` with a block argument returns the value that it was given.
class Box
  attr_accessor :item
  def initialize = @item = 0
end
def fill(box, block) = box.send(:item=, 5, &block)
box = Box.new
p Array.new(2000) { fill(box, nil) }.uniq
