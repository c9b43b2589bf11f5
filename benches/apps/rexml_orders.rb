# REXML parses an order feed into a tree, queries it with XPath, edits it and
# writes it back out.
require_relative "../harness/workload"
require "zlib"
require "rexml/document"

RNG = Random.new(34)
WORDS = Array.new(200) { Array.new(RNG.rand(3..9)) { (97 + RNG.rand(26)).chr }.join } + %w[R&amp;D caf&#233; &lt;b&gt;]
def words(count) = Array.new(count) { WORDS.sample(random: RNG) }.join(" ")

orders = (1..150).map do |id|
  items = Array.new(RNG.rand(1..5)) do
    %(<item sku="S#{RNG.rand(9999)}" quantity="#{RNG.rand(1..6)}"><name>#{words(3)}</name><cents>#{RNG.rand(100..9999)}</cents></item>)
  end
  <<~XML
    <order id="#{id}" status="#{%w[open paid shipped].sample(random: RNG)}">
      <!-- #{WORDS[id]} -->
      <customer vip='#{RNG.rand(4) == 0}'><name>#{words(2)}</name><geo:city>#{words(1)}</geo:city></customer>
      <items>#{items.join("\n    ")}</items>
      <note><![CDATA[#{words(8)} <raw>]]></note>
    </order>
  XML
end
FEED = %(<?xml version="1.0" encoding="UTF-8"?>\n<orders xmlns:geo="urn:example:geo">\n#{orders.join}</orders>\n)

workload do
  document = REXML::Document.new(FEED)
  document.root.each_element("order") do |order|
    total = order.get_elements("items/item").sum { |item| item.attributes["quantity"].to_i * item.elements["cents"].text.to_i }
    order.add_element("total", "currency" => "EUR").text = total.to_s
  end
  vips = REXML::XPath.match(document, "/orders/order[@status='paid']/customer[@vip='true']/name").map(&:text)
  document.root.get_elements("order[@status='shipped']").each(&:remove)

  output = +""
  REXML::Formatters::Pretty.new(2).write(document, output)
  Zlib.crc32(output, Zlib.crc32(vips.join(",")))
end
