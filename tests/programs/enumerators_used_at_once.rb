# An Enumerator that is made and used in one expression behaves the same when the two calls are compiled together.
CHAINS = ["size.times.map", "size.times.flat_map", "size.times.filter_map", "size.times.select", "size.times.sum",
          "size.times.any?", "size.times.all?", "size.times.inject(3)", "list.each_with_index.map",
          "(2..size).each_with_index.map", "list.map.with_index", "list.map.with_index(-2)", "list.each.with_index",
          "list.each.with_index(1)", "text.each_char", "text.each_byte"].freeze

CHAINS.product(["a", "a, b"]).each_with_index do |(chain, parameters), number|
  eval <<~RUBY
    def chain#{number}(size, list, text, steps, hook)
      seen = []
      result = #{chain} do |#{parameters}|
        seen << [#{parameters}]
        hook.call(seen.size)
        break :stopped if steps[seen.size & 3] + 1 == 9
        seen.size
      end
      [result, seen, list, text]
    end
  RUBY
  call = lambda do |steps, size: 4, text: "aé\xffz", &hook|
    list = [3, 1, 4, 2]
    text = text.dup
    send(:"chain#{number}", size, list, text, steps, ->(turn) { hook&.call(list, text) if turn == 2 })
  rescue StandardError => e
    [e.class, e.backtrace_locations.take_while { it.label != "Kernel#eval" }.first(6).map(&:label)]
  end
  p chain, Array.new(700) { |turn| call.call([0, 0, turn % 7 == 0 ? 8 : 0, 0]) }.uniq
  p call.call([0, 0, 0.5, 0]), call.call([0, 0.5, 8, 0]), call.call([0, 0, nil, 0]), call.call([0] * 4, size: -1, text: "")
  p call.call([0] * 4, text: "añb".encode("UTF-16LE"))
  p call.call([0] * 4) { |list, text| list.pop && text.chop! }, call.call([0] * 4) { |list, text| list << 7 && text << "!" }
  call.call([0] * 4) { p caller_locations(1, 8).map(&:label) }
end
