# graphql-ruby parses, validates and executes queries against an issue tracker's
# schema: fragments, variables, enums, interfaces, unions and connections.
require_relative "../harness/workload"
require "zlib"
require "json"
require "ostruct" # graphql 1.13 expects json to have loaded it
require "graphql"

# graphql 1.13 checks how an interface is attached by reading the backtrace,
# in the format that Ruby had before 3.4.
module GraphQL::Schema::Interface::DefinitionMethods
  private def caller(...) = super.map { |line| line.sub(/in '.*#/, "in `") }
end

RNG = Random.new(113)
WORDS = Array.new(200) { Array.new(RNG.rand(3..9)) { (97 + RNG.rand(26)).chr }.join }
def words(count) = Array.new(count) { WORDS.sample(random: RNG) }.join(" ")

User = Struct.new(:id, :login, :full_name)
Remark = Struct.new(:id, :author, :body, :votes)
Issue = Struct.new(:id, :author, :title, :state, :labels, :remarks)
Project = Struct.new(:id, :name, :stars, :issues)

USERS = (1..30).map { |id| User.new(id, words(1), id % 4 == 0 ? nil : words(2)) }
PROJECTS = (1..8).map do |id|
  issues = Array.new(25) do |n|
    remarks = Array.new(RNG.rand(5)) { |m| Remark.new((id * 10_000) + (n * 10) + m, USERS.sample(random: RNG), words(14), RNG.rand(50)) }
    Issue.new((id * 100) + n, USERS.sample(random: RNG), words(5), %i[open closed].sample(random: RNG), words(RNG.rand(4)).split, remarks)
  end
  Project.new(id, words(1), RNG.rand(9000), issues)
end

class UserType < GraphQL::Schema::Object
  field :id, ID, null: false
  field :login, String, null: false
  field :full_name, String, null: true
end

module AuthoredType
  include GraphQL::Schema::Interface
  field :id, ID, null: false
  field :author, UserType, null: false
end

class StateType < GraphQL::Schema::Enum
  value "OPEN", value: :open
  value "CLOSED", value: :closed
end

class RemarkType < GraphQL::Schema::Object
  implements AuthoredType
  field :votes, Integer, null: false
  field(:body, String, null: false) { argument :limit, Integer, required: false, default_value: 200 }

  def body(limit:) = object.body[0, limit]
end

class IssueType < GraphQL::Schema::Object
  implements AuthoredType
  field :title, String, null: false
  field :state, StateType, null: false
  field :labels, [String], null: false
  field :remarks, [RemarkType], null: false
end

class ProjectType < GraphQL::Schema::Object
  field :name, String, null: false
  field :stars, Integer, null: false
  field(:issues, IssueType.connection_type, null: false) { argument :state, StateType, required: false }

  def issues(state: nil) = state ? object.issues.select { |issue| issue.state == state } : object.issues
end

class HitType < GraphQL::Schema::Union
  possible_types IssueType, RemarkType
end

class QueryType < GraphQL::Schema::Object
  field(:project, ProjectType, null: true) { argument :id, ID, required: true }
  field(:search, [HitType], null: false) { argument :login, String, required: true }

  def project(id:) = PROJECTS.find { |project| project.id == id.to_i }

  def search(login:)
    PROJECTS.flat_map(&:issues).flat_map { |issue| [issue, *issue.remarks] }.select { |hit| hit.author.login == login }
  end
end

class TrackerSchema < GraphQL::Schema
  query QueryType
  max_depth 12
  max_complexity 5000

  def self.resolve_type(_abstract_type, object, _context) = object.is_a?(Issue) ? IssueType : RemarkType
end

BYLINE = "fragment Byline on Authored { id author { login name: fullName } }"

BOARD = <<~GRAPHQL
  query Board($id: ID!, $state: State, $first: Int = 10, $remarks: Boolean!) {
    project(id: $id) {
      name
      stars
      issues(state: $state, first: $first) {
        pageInfo { hasNextPage endCursor }
        edges {
          cursor
          node { ...Byline title state labels remarks @include(if: $remarks) { ...Byline votes body(limit: 40) } }
        }
      }
    }
  }
  #{BYLINE}
GRAPHQL

SEARCH = <<~GRAPHQL
  query Search($login: String!) {
    search(login: $login) { __typename ...Byline ... on Issue { title state } ... on Remark { body votes } }
  }
  #{BYLINE}
GRAPHQL

REQUESTS = Array.new(15) do |n|
  next [SEARCH, { "login" => USERS.sample(random: RNG).login }] if n % 3 == 2
  [BOARD, { "id" => RNG.rand(1..8).to_s, "state" => ["OPEN", "CLOSED", nil].sample(random: RNG), "remarks" => n % 4 != 0 }]
end

workload do
  REQUESTS.inject(0) do |crc, (query, variables)|
    result = TrackerSchema.execute(query, variables:).to_h
    raise result["errors"].inspect if result["errors"]
    Zlib.crc32(JSON.generate(result), crc)
  end
end
