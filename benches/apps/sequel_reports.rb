# Sequel builds reporting queries as SQL, and loads, validates and saves models
# with eager associations. Its mock adapter stands in for PostgreSQL.
require_relative "../harness/workload"
require "zlib"
require "sequel"

RNG = Random.new(563)
WORDS = Array.new(200) { Array.new(RNG.rand(3..9)) { (97 + RNG.rand(26)).chr }.join } + ["o'clock", "100%"]
def words(count) = Array.new(count) { WORDS.sample(random: RNG) }.join(" ")

ROWS = {
  "customers" => (1..6).map { |id| { id:, name: words(2), email: "c#{id}@example.test" } },
  "orders" => (1..12).map { |id| { id:, customer_id: RNG.rand(1..6), state: "open", placed_on: Date.new(2023, 1, 1) + RNG.rand(365) } },
  "lines" => (1..36).map { |id| { id:, order_id: RNG.rand(1..12), title: words(3), quantity: RNG.rand(1..5), cents: RNG.rand(100..9999) } },
}.freeze

DB = Sequel.mock(host: "postgres", numrows: 1, autoid: ->(_sql) { 1 })
DB.fetch = ->(sql) { ROWS.fetch(sql[/FROM "(\w+)"/, 1], []).map(&:dup) }
DB.columns = ->(sql) { ROWS.fetch(sql[/FROM "(\w+)"/, 1], [{}]).first.keys }

def DB.schema(table, _options = nil)
  ROWS.fetch(Sequel.split_symbol(table.is_a?(Symbol) ? table : table.first_source_table)[1]).first.map do |column, value|
    [column, { type: value.class.name.downcase.to_sym, primary_key: column == :id, allow_null: false }]
  end
end

Sequel::Model.plugin :validation_helpers

class Customer < Sequel::Model
  one_to_many :orders
end

class Order < Sequel::Model
  many_to_one :customer
  one_to_many :lines, order: :id

  def total = lines.sum { |line| line.quantity * line.cents }
end

class Line < Sequel::Model
  many_to_one :order

  def validate
    super
    validates_presence %i[title quantity]
    validates_max_length 60, :title
    validates_includes 1..5, :quantity
  end
end

def report(filter)
  orders = Sequel[:orders]
  revenue = Sequel.function(:sum, Sequel[:quantity] * Sequel[:cents])
  dataset = DB[:orders]
    .join(:customers, id: :customer_id)
    .left_join(:lines, order_id: orders[:id])
    .where(state: filter[:states], placed_on: filter[:from]..(filter[:from] + 30))
    .exclude(Sequel[:customers][:id] => DB[:blocks].select(:customer_id).where { expires_on > filter[:from] })
    .select_group(Sequel[:customers][:name])
    .select_append(revenue.as(:revenue), Sequel.case({ { state: "paid" } => 1 }, 0).as(:paid))
    .having(revenue >= filter[:minimum])
  dataset = dataset.where(Sequel.ilike(:name, "%#{dataset.escape_like(filter[:text])}%") | { email: filter[:text] }) if filter[:text]
  DB[:totals]
    .with(:totals, dataset)
    .select_all
    .select_append { rank.function.over(order: Sequel.desc(:revenue)).as(:rank) }
    .order(Sequel.desc(:revenue, nulls: :last), :name)
    .limit(25, filter[:page] * 25)
end

FILTERS = Array.new(150) do
  { states: %w[open paid shipped].sample(RNG.rand(1..3), random: RNG), from: Date.new(2023, 1, 1) + RNG.rand(365),
    minimum: RNG.rand(10_000), text: (words(1) if RNG.rand(2) == 0), page: RNG.rand(5) }
end
DB.sqls

workload do
  FILTERS.inject(0) do |crc, filter|
    orders = Order.where(state: filter[:states]).eager(:customer, :lines).all
    summary = orders.map { |order| "#{order.customer.name} #{order.total}" }
    DB.transaction do
      orders[filter[:page]].lines.each do |line|
        line.quantity = (line.quantity + 1).to_s
        line.valid? ? line.save_changes : summary.concat(line.errors.full_messages)
      end
    end
    Zlib.crc32([report(filter).sql, summary, DB.sqls].join("\n"), crc)
  end
end
