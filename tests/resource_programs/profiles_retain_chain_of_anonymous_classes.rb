# Each generation is an anonymous class whose method reads an instance of the previous generation.
def build_generation
  generation = Class.new
  generation.class_eval(<<~RUBY)
    TABLE = "x" * 500_000
    def read_value(index) = index
    def import_values(previous) = 600.times { |index| previous.read_value(index) }
  RUBY
  generation.new
end

current = build_generation
600.times do
  successor = build_generation
  successor.import_values(current)
  current = successor
end
3.times { GC.start }
live_count = ObjectSpace.each_object(Class).count { |candidate| candidate.const_defined?(:TABLE, false) }
puts "fewer than 50 generations alive: #{live_count < 50}"
