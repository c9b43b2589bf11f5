# A Struct takes keywords as members, as one Hash or not at all, by how its class was made.
TYPES = [nil, true, false].map { |setting| Struct.new(:left, :right, keyword_init: setting) }
TYPES.each_with_index do |type, index|
  Object.const_set(:"Pair#{index}", type)
  ["right: 2, left: 1", "right: 2", "middle: 3", "1, right: 2", "1, 2", "**{ left: 1 }"].each do |arguments|
    maker = Module.new
    maker.module_eval("def self.make = Pair#{index}.new(#{arguments})", __FILE__, __LINE__)
    results = Array.new(700) do
      maker.make
    rescue ArgumentError => e
      e.message
    end
    p results.uniq
  end
end
