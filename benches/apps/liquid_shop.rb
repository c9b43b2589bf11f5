# Liquid renders the pages of a shop theme: loops, conditions, filters, drops,
# captures and partials. Templates are parsed once, as a storefront caches them.
require_relative "../harness/workload"
require "zlib"
require "liquid"

RNG = Random.new(54)
WORDS = Array.new(300) { Array.new(RNG.rand(3..9)) { (97 + RNG.rand(26)).chr }.join } + %w[R&D <new> naïve]
def words(count) = Array.new(count) { WORDS.sample(random: RNG) }.join(" ")

class VariantDrop < Liquid::Drop
  attr_reader :id, :title, :price, :stock

  def initialize(id, title, price, stock)
    super()
    @id, @title, @price, @stock = id, title, price, stock
  end

  def available = stock > 0
end

class ProductDrop < Liquid::Drop
  attr_reader :id, :title, :vendor, :description, :tags, :variants, :published_at

  def initialize(id)
    super()
    @id = id
    @title = words(3)
    @vendor = WORDS[RNG.rand(8)]
    @description = "<p>#{words(30)} <em>#{words(3)}</em></p>"
    @tags = WORDS.first(20).sample(RNG.rand(1..5), random: RNG)
    @variants = Array.new(RNG.rand(1..5)) { |n| VariantDrop.new((id * 10) + n, words(1), RNG.rand(500..20_000), RNG.rand(6)) }
    @published_at = Time.utc(2022, 1, 1) + RNG.rand(60_000_000)
  end

  def price_min = variants.map(&:price).min
  def price_max = variants.map(&:price).max
  def available = variants.any?(&:available)
end

module ShopFilters
  def money(cents) = format("$%d.%02d", *cents.to_i.divmod(100))
  def handle(text) = text.to_s.downcase.gsub(/[^a-z0-9]+/, "-")
  def link_to(text, url) = %(<a href="#{url}">#{text}</a>)
  def pluralize(count, one, many) = count == 1 ? one : many
end
Liquid::Template.register_filter(ShopFilters)

SNIPPETS = {
  "price" => <<~LIQUID,
    {%- if product.price_min == product.price_max -%}{{ product.price_min | money }}
    {%- else -%}{{ product.price_min | money }} to {{ product.price_max | money }}{%- endif -%}
  LIQUID
  "card" => <<~LIQUID,
    {% assign url = product.title | handle | prepend: "/products/" %}
    <h3>{{ product.title | capitalize | escape | link_to: url }}</h3>
    <p>{{ product.description | strip_html | truncatewords: 12 | escape }}</p>
    <p class="price">{% render "price", product: product %}{% unless product.available %} (sold out){% endunless %}</p>
    {% for tag in product.tags limit: 3 %}<span>{{ tag | upcase }}</span>{% unless forloop.last %}, {% endunless %}{% endfor %}
  LIQUID
}.freeze

class SnippetStore
  def read_template_file(name) = SNIPPETS.fetch(name)
end

def parse(source) = Liquid::Template.parse(source, error_mode: :strict)

LAYOUT = parse(<<~LIQUID)
  <html><head><title>{{ shop.name }} - {{ title | default: "Welcome" | escape }}</title></head><body>
  <ul>{% for link in shop.menu %}
    <li{% if link.url == path %} class="active"{% endif %}>{{ link.title | escape | link_to: link.url }}</li>
  {% endfor %}</ul>
  <p>{{ cart.items.size }} {{ cart.items.size | pluralize: "item", "items" }}</p>
  {{ content }}
  </body></html>
LIQUID

COLLECTION = parse(<<~LIQUID)
  {% assign vendors = products | map: "vendor" | uniq | sort %}
  <h1>{{ title }}</h1><p>By {{ vendors | join: ", " }}</p>
  {% assign sorted = products | sort: "id" | reverse %}
  {% for product in sorted %}
    <div class="{% cycle "left", "middle", "right" %}" data-rank="{{ forloop.index }}">{% render "card", product: product %}</div>
  {% else %}Nothing here.{% endfor %}
LIQUID

PRODUCT = parse(<<~LIQUID)
  <h1>{{ product.title | escape }}</h1>{{ product.description }}
  <time>{{ product.published_at | date: "%B %-d, %Y" }}</time>
  <select>{% for variant in product.variants %}
    {% capture note %}{% case variant.stock %}{% when 0 %}sold out{% when 1, 2 %}only {{ variant.stock }} left{% else %}in stock{% endcase %}{% endcapture %}
    <option value="{{ variant.id }}"{% if variant.available == false %} disabled{% endif %}>{{ variant.title | escape }}: {{ variant.price | money }} ({{ note }})</option>
  {% endfor %}</select>
  <table>{% tablerow other in products cols: 2 limit: 4 %}{% include "card", product: other %}{% endtablerow %}</table>
LIQUID

CART = parse(<<~LIQUID)
  {% assign total = 0 %}
  <table>{% for item in cart.items %}
    {% assign line = item.variant.price | times: item.quantity %}
    {% if item.quantity >= 3 and item.product.tags contains shop.sale_tag or item.quantity > 4 %}
      {% assign line = line | times: 9 | divided_by: 10 %}
    {% endif %}
    {% assign total = total | plus: line %}
    <tr><td>{% increment row %}</td><td>{{ item.product.title | truncate: 20 | escape }}</td><td>{{ item.quantity }}</td><td>{{ line | money }}</td></tr>
  {% endfor %}</table>
  <p>Total {{ total | money }}, tax {{ total | times: 0.0825 | round | money }}</p>
LIQUID

PRODUCTS = (1..200).map { |id| ProductDrop.new(id) }
MENU = Array.new(7) { |n| { "title" => words(2), "url" => "/pages/#{n}" } }
SHOP = { "name" => "Example Shop", "menu" => MENU, "sale_tag" => WORDS[0] }.freeze

PAGES = Array.new(120) do |n|
  items = PRODUCTS.sample(RNG.rand(1..12), random: RNG).map do |product|
    { "product" => product, "variant" => product.variants.first, "quantity" => RNG.rand(1..5) }
  end
  assigns = {
    "shop" => SHOP, "title" => (words(2) if n % 5 > 0), "path" => "/pages/#{n % 9}", "cart" => { "items" => items },
    "product" => PRODUCTS.sample(random: RNG), "products" => PRODUCTS.sample(12, random: RNG),
  }
  [[COLLECTION, PRODUCT, CART][n % 3], assigns.freeze]
end

REGISTERS = { file_system: SnippetStore.new, cached_partials: {} }

def render(template, assigns)
  template.render!(Liquid::Context.new(assigns, {}, Liquid::Registers.new(REGISTERS), true))
end

workload do
  PAGES.inject(0) do |crc, (template, assigns)|
    content = render(template, assigns.dup)
    Zlib.crc32(render(LAYOUT, assigns.merge("content" => content)), crc)
  end
end
