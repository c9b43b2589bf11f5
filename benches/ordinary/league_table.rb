# frozen_string_literal: true

# Plays seasons of a league, rates the teams and ranks them.
require_relative "../harness/workload"

Match = Data.define(:home, :away, :home_goals, :away_goals) do
  def goals_for(team) = team == home ? home_goals : away_goals
  def goals_against(team) = team == home ? away_goals : home_goals

  def points_for(team)
    case goals_for(team) <=> goals_against(team)
    when 1 then 3
    when 0 then 1
    else 0
    end
  end
end

class League
  def initialize(teams, random)
    @random = random
    @ratings = teams.to_h { |team| [team, 1500.0] }
  end

  def season
    matches = @ratings.keys.permutation(2).map { |home, away| play(home, away) }
    rows = @ratings.keys.map { |team| row(team, matches.select { |match| match.home == team || match.away == team }) }
    rows.sort_by { |row| [-row[:points], -row[:difference], row[:team]] }
  end

  private

  def play(home, away)
    expected = 1 / (1 + (10**((@ratings[away] - @ratings[home]) / 400)))
    match = Match.new(home, away, goals(expected), goals(1 - expected))
    change = 20 * ((match.points_for(home) / 3.0) - expected)
    @ratings[home] += change
    @ratings[away] -= change
    match
  end

  def goals(strength) = 6.times.count { @random.rand < strength / 2 }

  def row(team, matches)
    { team:, points: matches.sum { |match| match.points_for(team) },
      difference: matches.sum { |match| match.goals_for(team) - match.goals_against(team) } }
  end
end

TEAMS = ("A".."T").map { |letter| "Team #{letter}" }.freeze

workload do
  league = League.new(TEAMS, Random.new(7))
  Array.new(25) { league.season.first[:team] }.tally
end
