# frozen_string_literal: true

require "json"
require "uri"
require_relative "helper"

class HtmlTest < UserTest
  BROWSER_FLAGS = %w[--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
                     --disable-component-update --disable-sync --dump-dom].freeze

  def test_choosing_a_line_highlights_every_column
    report = browse(dump("distance.rb", "TANCHO_ONLY" => "distance").grep(/-distance\.html/).last)
    assert_operator report["passes"], :>, 10
    assert_equal 6, report["fromRuby"].count { |_, lines| lines.any? }, report["fromRuby"]
    expected = { "YARV" => "Send *", "HIR" => "FloatMul", "Cranelift IR" => "fmul", "Machine code" => "mulsd" }
    expected.each { |column, text| assert_includes report["fromRuby"][column].join, text }
    refute_includes report["fromRuby"]["HIR"].join, "FloatAdd"
    assert_match(/\A4 +number \* number\z/, report["fromMachineCode"]["Ruby"].uniq.join)
  end

  def test_names_stay_text_in_pages
    pages = dump("awkward_names.rb").select { |page| File.read(page).include?("injected") }
    reports = pages.map { |page| browse(page) }
    assert_equal([], reports.select { |report| report["injected"] })
    titles = reports.map { |report| report["title"].split(" /").first }
    assert_includes titles, "<=>"
    assert_includes titles, "Compiled by Tancho"
    assert(titles.any? { |title| title.start_with?("</script><script>") }, titles)
  end

  def test_names_stay_text_in_file_names_and_the_index
    names = dump("awkward_names.rb").map { |page| File.basename(page) } - ["index.html"]
    assert_equal ["tancho-dump"], Dir.children(directory)
    assert_empty names.grep_v(/\A[\w-]{1,80}\.html\z/)
    assert_equal names.sort, File.read(File.join(directory, "tancho-dump/index.html")).scan(/href="(.*?)"/).flatten.sort
  end

  def test_names_stay_on_one_line_in_the_perf_map
    pid, = ruby("-rtancho", "-r", fixture("awkward_names.rb"), "-e", "print $$", env: EAGER.merge("TANCHO_PERF" => "1"))
    map = File.readlines("/tmp/perf-#{pid}.map")
    File.delete("/tmp/perf-#{pid}.map")
    assert_empty map.grep_v(/\A\h+ \h+ .+:\d+/)
    refute_empty map.grep(/ two lines two lines:1/)
  end

  def test_an_unwritable_directory_gets_one_line
    write("file", "")
    env = EAGER.merge("TANCHO_DUMP" => "html", "TANCHO_DUMP_DIR" => "file/dumps")
    out, err, = ruby("-rtancho", fixture("distance.rb"), env: env)
    assert_equal "5.0\n", out
    assert_match(%r{\Atancho: cannot write dumps to ".*/file/dumps": Not a directory.*\n\z}, err)
  end

  private

  def dump(program, env = {})
    _, err, status = ruby("-rtancho", fixture(program), env: EAGER.merge("TANCHO_DUMP" => "html", **env))
    assert_equal ["", 0], [err, status]
    Dir.glob("tancho-dump/*", base: directory).map { |name| File.join(directory, name) }
  end

  def browse(page)
    browser = ENV.fetch("CHROMIUM", "chromium")
    skip "#{browser} is not installed" unless system(browser, "--version", out: File::NULL, err: File::NULL)
    write("page.html", "#{File.read(page)}<script>{\n#{File.read(fixture("page_checks.js"))}}</script>")
    flags = [*BROWSER_FLAGS, "--user-data-dir=#{directory}/browser", *("--no-sandbox" if Process.euid.zero?)]
    dom = succeed(browser, *flags, "file://#{directory}/page.html")
    JSON.parse(URI.decode_www_form_component(dom[/<body>REPORT (\S+) END/, 1]))
  end
end
