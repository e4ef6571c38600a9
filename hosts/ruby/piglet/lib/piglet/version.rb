# frozen_string_literal: true

module Piglet
  VERSION = '0.1.0'
end
