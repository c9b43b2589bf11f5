# Where there is no room for one large object, the `rescue` around the request gets the NoMemoryError.
REQUESTS = {
  store: "[][size] = 1", fill: "Array.new(size) { 0 }", count: "(0..size).to_a", flatten: "[list, list].flatten",
  join: "[text, text].join", add: "text + text", append: "+'' << text", interpolate: "\"\#{text}\#{text}\""
}.freeze

REQUESTS.each do |name, request|
  eval "def #{name}(size, text, list) = begin; $made = (#{request}); :made; rescue NoMemoryError; :rescued; end"
  600.times { send(name, 3, "a", [1]) }
end

text, list = "a" * (130 << 20), [1] * (17 << 20)
Process.setrlimit(:AS, File.read("/proc/self/statm").to_i * 4096 + (100 << 20))
REQUESTS.each_key { |name| p [name, send(name, 2**27, text, list)] }
