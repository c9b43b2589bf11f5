# A Rails 6.1 blog in production mode, driven in-process through Rack: the
# middleware stack, routing, controllers, ActiveRecord models, ERB views with
# partials and forms, JSON rendering, cookies and validation failures.
#
# The database is a read-only in-memory adapter that remembers the answer to
# each SQL string, so Arel, type casting and model instantiation all run while
# no time goes to a database engine.
require_relative "../harness/workload"
require "zlib"
require "stringio"
require "logger"

ENV["RAILS_ENV"] = "production"
ENV.delete("DATABASE_URL")

# The HTML sanitizer needs Nokogiri's C extension, and no view here calls it.
$LOADED_FEATURES << "rails-html-sanitizer.rb"

require "rails"
require "action_controller/railtie"
require "action_view/railtie"
require "active_model/railtie"
require "action_view/testing/resolvers"
require "active_record"
require "active_record/connection_adapters/abstract_adapter"

RNG = Random.new(61)
WORDS = Array.new(400) { Array.new(RNG.rand(2..9)) { (97 + RNG.rand(26)).chr }.join } + ["R&D", "<b>", '"quoted"', "café"]
def words(count) = Array.new(count) { WORDS.sample(random: RNG) }.join(" ")
def timestamp = (Time.utc(2020, 1, 1) + RNG.rand(90_000_000)).strftime("%F %T")

SCHEMA = {
  "authors" => { "id" => "integer", "name" => "varchar", "email" => "varchar", "created_at" => "datetime" },
  "articles" => { "id" => "integer", "author_id" => "integer", "title" => "varchar", "body" => "text",
                  "status" => "integer", "views" => "integer", "created_at" => "datetime" },
  "comments" => { "id" => "integer", "article_id" => "integer", "author_id" => "integer", "body" => "text",
                  "created_at" => "datetime" },
}.freeze

ROWS = {
  "authors" => (1..20).map { |id| [id, words(2), "user#{id}@example.test", timestamp] },
  "articles" => (1..80).map do |id|
    body = Array.new(RNG.rand(2..4)) { words(RNG.rand(20..50)) }.join("\n\n")
    [id, RNG.rand(1..20), words(5), body, id % 8 == 0 ? 0 : 1, RNG.rand(2_000_000), timestamp]
  end,
  "comments" => (1..320).map { |id| [id, RNG.rand(1..80), RNG.rand(1..20), words(RNG.rand(5..25)), timestamp] },
}.freeze

module ActiveRecord
  module ConnectionAdapters
    class MemoryAdapter < AbstractAdapter
      ADAPTER_NAME = "Memory"
      ANSWERS = {}

      def active? = true
      def tables = SCHEMA.keys
      def data_sources = tables
      def data_source_exists?(name) = SCHEMA.key?(name.to_s)
      def primary_keys(_table) = ["id"]
      def quote_column_name(name) = %("#{name}")
      def write_query?(_sql) = false

      def columns(table)
        SCHEMA.fetch(table.to_s).map { |name, type| Column.new(name, nil, fetch_type_metadata(type)) }
      end

      # Hands out fresh rows and strings on every call, as a driver would.
      def exec_query(sql, name = "SQL", binds = [], **)
        log(sql, name, binds) do
          names, rows = (ANSWERS[sql] ||= answer(sql))
          ActiveRecord::Result.new(names, rows.map { |row| row.map(&:dup) })
        end
      end

      private

      # Understands single-table SELECTs with =, IN, ORDER BY, LIMIT and OFFSET.
      def answer(sql)
        table = sql[/FROM "(\w+)"/, 1]
        names = SCHEMA.fetch(table).keys
        rows = ROWS.fetch(table)
        sql.scan(/"(\w+)" (?:= (\d+)|IN \(([\d, ]+)\))/) do |column, one, many|
          wanted = (one || many).split(",").map(&:to_i)
          rows = rows.select { |row| wanted.include?(row[names.index(column)]) }
        end
        if (order = sql.match(/ORDER BY "\w+"\."(\w+)" (ASC|DESC)/))
          rows = rows.sort_by { |row| [row[names.index(order[1])], row[0]] }
          rows = rows.reverse if order[2] == "DESC"
        end
        rows = rows.drop(sql[/OFFSET (\d+)/, 1].to_i).first((sql[/LIMIT (\d+)/, 1] || rows.size).to_i)
        sql.include?("COUNT(*)") ? [["count"], [[rows.size]]] : [names, rows]
      end
    end
  end

  def Base.memory_connection(config) = ConnectionAdapters::MemoryAdapter.new(nil, logger, config)
end
$LOADED_FEATURES << "active_record/connection_adapters/memory_adapter.rb"

class Blog < Rails::Application
  config.load_defaults 6.1
  config.root = __dir__
  config.eager_load = true
  config.cache_classes = true
  config.cache_store = :memory_store
  config.secret_key_base = "workload" * 8
  config.logger = Logger.new(nil)
  config.log_level = :warn
  config.public_file_server.enabled = false
  config.action_dispatch.show_exceptions = false
  # Forgery tokens are random, and would make the pages differ between runs.
  config.action_controller.allow_forgery_protection = false
end
Blog.initialize!

ActiveRecord::Base.time_zone_aware_attributes = true
ActiveRecord::Base.establish_connection(adapter: "memory", prepared_statements: false)

Blog.routes.draw do
  root "articles#index"
  resources :articles, only: %i[index show edit update] do
    resources :comments, only: :create
  end
  resources :authors, only: :show
end

class Author < ActiveRecord::Base
  has_many :articles
end

class Article < ActiveRecord::Base
  belongs_to :author
  has_many :comments, -> { order(:created_at) }
  enum status: %i[draft published]
  scope :newest, -> { order(created_at: :desc) }
  validates :title, presence: true, length: { in: 8..120 }
  validates :body, presence: true
  validates :views, numericality: { only_integer: true, greater_than_or_equal_to: 0 }

  def to_param = "#{id}-#{title.parameterize}"
  def reading_minutes = (body.split.size / 40.0).ceil
end

class Comment < ActiveRecord::Base
  belongs_to :article
  belongs_to :author
  validates :body, length: { minimum: 10 }
end

VIEWS = {
  "layouts/application.html.erb" => <<~'ERB',
    <!DOCTYPE html>
    <html>
    <head><title><%= content_for?(:title) ? yield(:title) : "Blog" %></title></head>
    <body class="<%= controller_name %> <%= action_name %>">
      <nav><%= link_to "Home", root_path %> <%= link_to current_author.name, current_author, class: "me" %></nav>
      <main><%= yield %></main>
    </body>
    </html>
  ERB
  "articles/index.html.erb" => <<~'ERB',
    <h1><%= pluralize(@total, "article") %></h1>
    <%= render @articles %>
    <%= link_to_if @page > 1, "Newer", articles_path(page: @page - 1) %>
    <%= link_to "Older", articles_path(page: @page + 1), rel: "next" %>
  ERB
  "articles/_article.html.erb" => <<~'ERB',
    <%= tag.article id: dom_id(article), class: ["teaser", article.status], data: { views: article.views } do %>
      <h2><%= link_to article.title, article %></h2>
      <p class="by"><%= link_to article.author.name, article.author %>, <%= l article.created_at, format: :long %></p>
      <p><%= truncate(article.body, length: 140, separator: " ") %></p>
      <p><%= number_with_delimiter(article.views) %> views, <%= pluralize(article.reading_minutes, "minute") %></p>
    <% end %>
  ERB
  "articles/show.html.erb" => <<~'ERB',
    <% content_for :title, @article.title %>
    <h1><%= @article.title.titleize %></h1>
    <% @article.body.split("\n\n").each do |paragraph| %><p><%= paragraph %></p><% end %>
    <%= link_to "Edit", edit_article_path(@article) %>
    <ol><%= render @comments %></ol>
    <%= form_with model: [@article, Comment.new] do |form| %>
      <%= form.label :body %><%= form.text_area :body, rows: 4 %><%= form.submit %>
    <% end %>
  ERB
  "articles/edit.html.erb" => <<~'ERB',
    <% content_for :title, "Edit" %>
    <ul><% @article.errors.full_messages.each do |message| %><li><%= message %></li><% end %></ul>
    <%= form_with model: @article do |form| %>
      <%= form.label :title %><%= form.text_field :title, required: true %>
      <%= form.label :body %><%= form.text_area :body %>
      <%= form.label :views %><%= form.number_field :views %>
      <%= form.select :status, Article.statuses.keys.map { |name| [name.humanize, name] } %>
      <%= form.submit %>
    <% end %>
  ERB
  "comments/_comment.html.erb" => <<~'ERB',
    <li id="<%= dom_id(comment) %>"><%= mail_to comment.author.email, comment.author.name %>
      (<%= distance_of_time_in_words(comment.created_at, @article.created_at) %>): <%= comment.body %></li>
  ERB
  "authors/show.html.erb" => <<~'ERB',
    <% content_for :title, @author.name %>
    <h1><%= @author.name %></h1>
    <%= render @author.articles.newest.limit(3) %>
  ERB
}.freeze

class ApplicationController < ActionController::Base
  include Blog.routes.url_helpers
  self.view_paths = [ActionView::FixtureResolver.new(VIEWS)]
  layout "application"
  helper_method :current_author
  before_action { cookies.signed[:last_path] = request.path }
  rescue_from(ActiveRecord::RecordNotFound) { |error| render plain: error.message, status: :not_found }

  private

  def current_author = @current_author ||= Author.find(cookies[:author_id])
end

class ArticlesController < ApplicationController
  PAGE_SIZE = 8

  before_action(except: :index) { @article = Article.find(params[:id]) }

  def index
    @page = params.fetch(:page, 1).to_i
    @total = Article.published.count
    @articles = Article.published.newest.includes(:author).limit(PAGE_SIZE).offset((@page - 1) * PAGE_SIZE)
    respond_to do |format|
      format.html
      format.json { render json: @articles.as_json(except: :body, include: { author: { only: %i[id name] } }) }
    end
  end

  def show
    @comments = @article.comments.includes(:author)
  end

  def edit; end

  def update
    @article.assign_attributes(params.require(:article).permit(:title, :body, :views, :status))
    if @article.valid?
      redirect_to @article, notice: "Changed #{@article.changed.to_sentence}"
    else
      render :edit, status: :unprocessable_entity
    end
  end
end

class CommentsController < ApplicationController
  def create
    comment = Article.find(params[:article_id]).comments.build(params.require(:comment).permit(:body))
    comment.author = current_author
    if comment.valid?
      render json: comment, status: :created
    else
      render json: comment.errors, status: :unprocessable_entity
    end
  end
end

class AuthorsController < ApplicationController
  def show
    @author = Author.find(params[:id])
  end
end

def request(method, path, status, params = nil)
  env = Rack::MockRequest.env_for("http://blog.example.test#{path}", method:, params:)
  env["HTTP_COOKIE"] = "author_id=#{RNG.rand(1..20)}; theme=dark"
  env["REMOTE_ADDR"] = "192.0.2.#{RNG.rand(1..254)}"
  [env.freeze, env["rack.input"].read, status]
end

def any_article = "/articles/#{RNG.rand(1..80)}"

REQUESTS = Array.new(4) do
  [
    request("GET", "/articles?page=#{RNG.rand(1..8)}", 200),
    request("GET", "/articles.json?page=#{RNG.rand(1..8)}", 200),
    *Array.new(4) { request("GET", any_article, 200) },
    request("GET", "#{any_article}/edit", 200),
    request("GET", "/authors/#{RNG.rand(1..20)}", 200),
    request("GET", "/articles/999", 404),
    request("PATCH", any_article, 302, article: { title: words(6), views: "12" }),
    request("PATCH", any_article, 422, article: { title: "", views: "many" }),
    request("POST", "#{any_article}/comments", 201, comment: { body: words(12) }),
  ]
end.flatten(1).shuffle(random: RNG)

workload do
  REQUESTS.inject(0) do |crc, (env, input, expected)|
    status, _headers, body = Rails.application.call(env.merge("rack.input" => StringIO.new(input.dup)))
    raise "#{env["PATH_INFO"]}: status #{status}, expected #{expected}" unless status == expected
    body.each { |chunk| crc = Zlib.crc32(chunk, crc) }
    body.close
    crc
  end
end
