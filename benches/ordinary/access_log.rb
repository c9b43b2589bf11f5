# frozen_string_literal: true

# Parses a web server's log and summarizes it by route and by hour.
require_relative "../harness/workload"

Request = Struct.new(:hour, :verb, :route, :status, :milliseconds) do
  def self.parse(line)
    time, verb, path, status, duration = line.split
    new(time[0, 2].to_i, verb.to_sym, path.sub(%r{/\d+\z}, "/:id"), status.to_i, duration.delete_suffix("ms").to_f)
  end

  def failed? = status >= 500
end

def percentile(sorted, share) = sorted[((sorted.size - 1) * share).round]

def summarize(requests)
  requests.group_by { |request| "#{request.verb} #{request.route}" }.transform_values do |group|
    times = group.map(&:milliseconds).sort
    { count: group.size, failures: group.count(&:failed?), median: percentile(times, 0.5), slow: percentile(times, 0.95) }
  end
end

def busiest_hours(requests)
  counts = requests.each_with_object(Array.new(24, 0)) { |request, all| all[request.hour] += 1 }
  counts.each_cons(3).map(&:sum).each_with_index.max_by(&:first).last
end

random = Random.new(5)
ROUTES = %w[/users /orders /items /carts /reviews].freeze
LOG = Array.new(12_000) do
  path = [ROUTES.sample(random:), (random.rand(9000) if random.rand < 0.7)].compact.join("/")
  format("%<hour>02d:%<minute>02d %<verb>s %<path>s %<status>d %<time>.1fms\n",
         hour: random.rand(24), minute: random.rand(60), verb: %w[GET GET POST PUT].sample(random:), path:,
         status: [200, 200, 200, 302, 404, 500].sample(random:), time: (random.rand**3) * 900)
end.join.freeze

workload do
  requests = LOG.each_line.map { |line| Request.parse(line) }
  [summarize(requests).max_by { |_, summary| summary[:slow] }, busiest_hours(requests)]
end
