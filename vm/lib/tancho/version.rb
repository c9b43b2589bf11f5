# frozen_string_literal: true

module Tancho
  VERSION = "0.2.0"
end
