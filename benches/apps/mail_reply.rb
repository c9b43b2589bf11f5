# The mail gem parses raw messages (plain, multipart, with attachments and
# encoded headers), reads their fields, and builds and encodes a reply to each.
require_relative "../harness/workload"
require "zlib"
require "mail"

RNG = Random.new(27)
WORDS = Array.new(300) { Array.new(RNG.rand(2..9)) { (97 + RNG.rand(26)).chr }.join } + %w[grüße déjà señor 日本語]
def words(count) = Array.new(count) { WORDS.sample(random: RNG) }.join(" ")
def name = WORDS[RNG.rand(300)]
def address = %("#{name.capitalize} #{name.capitalize}" <#{name}.#{name}@#{name}.example.test>)
def date = (Time.utc(2023, 1, 1) + RNG.rand(30_000_000)).strftime("%a, %d %b %Y %T +0000")
def text = Array.new(RNG.rand(4..14)) { words(RNG.rand(6..14)) }.join("\n")

def text_part(type, content)
  "Content-Type: #{type}; charset=UTF-8\nContent-Transfer-Encoding: quoted-printable\n\n#{[content].pack("M")}"
end

def file_part
  file = "#{name}.bin"
  "Content-Type: application/octet-stream; name=\"#{file}\"\nContent-Disposition: attachment; filename=\"#{file}\"\n" \
    "Content-Transfer-Encoding: base64\n\n#{[RNG.bytes(RNG.rand(500..3000))].pack("m")}"
end

def multipart(subtype, parts)
  boundary = "=_#{RNG.rand(1 << 48).to_s(16)}"
  "Content-Type: multipart/#{subtype}; boundary=\"#{boundary}\"\n\n" +
    parts.map { |part| "--#{boundary}\n#{part}\n" }.join + "--#{boundary}--\n"
end

def alternative = multipart("alternative", [text_part("text/plain", text), text_part("text/html", "<p>#{text}</p>")])

MESSAGES = Array.new(39) do |n|
  hops = Array.new(RNG.rand(1..3)) { "Received: from #{name}.example.test by mx.example.test\n with ESMTP id #{name}; #{date}\n" }
  subject = n.odd? ? "=?UTF-8?B?#{["#{words(3)} déjà"].pack("m0")}?=" : "#{name} #{name} #{name}"
  content = case n % 3
            when 0 then text_part("text/plain", text)
            when 1 then alternative
            else multipart("mixed", [alternative, file_part])
            end
  <<~MAIL.gsub("\n", "\r\n")
    #{hops.join}Date: #{date}
    From: #{address}
    To: #{Array.new(RNG.rand(1..4)) { address }.join(",\n ")}
    Cc: #{address}
    Message-ID: <#{n}.#{name}@example.test>
    Subject: #{subject}
    X-Priority: #{RNG.rand(1..5)}
    MIME-Version: 1.0
    #{content}
  MAIL
end

# Dates, ids and boundaries are given, as the gem would otherwise invent them.
def reply_to(message, number)
  quoted = (message.text_part || message).decoded.gsub(/^/, "> ")
  reply = Mail.new
  reply.from = message[:to].formatted.first
  reply.to = message[:from].formatted
  reply.cc = message.cc + message.to.drop(1)
  reply.subject = "Re: #{message.subject}"
  reply.date = message.date + 1
  reply.message_id = "<reply.#{number}@example.test>"
  reply.in_reply_to = "<#{message.message_id}>"
  reply.content_type = "multipart/mixed; boundary=reply-#{number}"
  reply.body.boundary = "reply-#{number}"
  reply.add_part(Mail::Part.new(content_type: "text/plain; charset=UTF-8", body: "Thanks!\n\n#{quoted}"))
  message.attachments.each do |file|
    reply.attachments[file.filename] = { content: file.decoded, content_id: "<file.#{number}@example.test>" }
  end
  reply
end

workload do
  MESSAGES.each_with_index.inject(0) do |crc, (raw, number)|
    message = Mail.read_from_string(raw)
    fields = message.header.fields.map { |field| "#{field.name}: #{field.decoded}" }
    Zlib.crc32(reply_to(message, number).encoded, Zlib.crc32(fields.join("\n"), crc))
  end
end
