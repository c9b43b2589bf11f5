# Rouge highlights Ruby, Python, JavaScript, C, SQL and JSON sources as HTML.
require_relative "../harness/workload"
require "zlib"
require "rouge"

RNG = Random.new(33)
NAMES = Array.new(200) { Array.new(RNG.rand(3..9)) { (97 + RNG.rand(26)).chr }.join }

def expression(depth = 2)
  case RNG.rand(depth == 0 ? 3 : 6)
  when 0 then NAMES.sample(random: RNG)
  when 1 then RNG.rand(5000).to_s
  when 2 then RNG.rand(100.0).round(2).to_s
  when 3 then "#{NAMES.sample(random: RNG)}(#{expression(depth - 1)}, #{expression(depth - 1)})"
  else "(#{expression(depth - 1)} #{%w[+ - * /].sample(random: RNG)} #{expression(depth - 1)})"
  end
end

# Each NAME, TYPE, EXPR and TEXT in a skeleton is filled in at random.
def fill(skeleton)
  skeleton.gsub(/NAME|TYPE|EXPR|TEXT/) do |slot|
    case slot
    when "NAME" then NAMES.sample(random: RNG)
    when "TYPE" then NAMES.sample(random: RNG).capitalize
    when "EXPR" then expression
    else NAMES.sample(RNG.rand(2..6), random: RNG).join(" ")
    end
  end
end

SKELETONS = {
  "ruby" => <<~'CODE',
    # TEXT
    class TYPE < TYPE::TYPE
      attr_reader :NAME, :NAME
      def NAME(NAME, NAME: EXPR, &block)
        @NAME ||= NAME.map { |NAME| EXPR }
        raise TYPE, "TEXT #{EXPR}" unless NAME =~ /\ANAME[0-9]+\z/
        { NAME: %w[TEXT], 'NAME' => EXPR }
      end
    end
  CODE
  "python" => <<~'CODE',
    @NAME
    def NAME(self, NAME=None, *args):
        """TEXT"""
        for NAME in range(EXPR):  # TEXT
            if NAME is not None and EXPR > EXPR:
                yield [EXPR for NAME in self.NAME]
        return f"TEXT {NAME}"
  CODE
  "javascript" => <<~'CODE',
    /* TEXT */
    export async function NAME(NAME, { NAME }) {
      const NAME = await NAME.filter((NAME) => EXPR !== null);
      if (/^NAME\d+$/.test(NAME)) throw new TYPE(`TEXT ${EXPR}`);
      return { NAME: EXPR, NAME: 'TEXT' };
    }
  CODE
  "c" => <<~'CODE',
    #define NAME EXPR
    static int NAME(const struct NAME *NAME, size_t NAME)
    {
        for (int i = 0; i < EXPR; i++) { // TEXT
            if (NAME->NAME[i] & 0xff) printf("TEXT %d\n", EXPR);
        }
        return EXPR;
    }
  CODE
  "sql" => <<~'CODE',
    -- TEXT
    SELECT NAME.NAME, COUNT(*) AS NAME FROM NAME LEFT JOIN NAME ON NAME.id = NAME.NAME
    WHERE NAME LIKE 'TEXT%' AND EXPR > EXPR GROUP BY NAME ORDER BY NAME DESC;
  CODE
  "json" => <<~'CODE',
    {"NAME": "TEXT", "NAME": [1, 2.5, true, null], "NAME": {"NAME": "TEXT\n", "NAME": -17}}
  CODE
}.freeze

SOURCES = SKELETONS.flat_map do |language, skeleton|
  Array.new(3) { [Rouge::Lexer.find(language), Array.new(10) { fill(skeleton) }.join("\n")] }
end

HTML = Rouge::Formatters::HTML.new
FORMATTERS = [HTML, Rouge::Formatters::HTMLLineTable.new(HTML), Rouge::Formatters::HTMLInline.new("github")].freeze

workload do
  SOURCES.each_with_index.inject(0) do |crc, ((lexer, source), n)|
    Zlib.crc32(FORMATTERS[n % FORMATTERS.size].format(lexer.new.lex(source)), crc)
  end
end
