# frozen_string_literal: true

# A Ruby DSL that writes Pig Latin. Types and schemas are left to the engine, which is asked.
module Piglet
  # A mistake in a program. `place` is its "file:line" where the backtrace would not tell.
  class PigletError < StandardError
    attr_accessor :place
  end

  class NotSupportedError < PigletError; end

  # A run that failed. The engine has already said why.
  class RunError < PigletError
    attr_reader :status

    def initialize(status)
      super("the script failed with status #{status}")
      @status = status
    end
  end

  # The "file:line" of the innermost call that is the program's own.
  def self.place(locations = caller_locations)
    call = locations&.find { |location| !location.path.start_with?("#{__dir__}/piglet", '<internal:') }
    "#{call.path}:#{call.lineno}" if call
  end
end

%w[version text engine schema expression functions block relation keyed_operators script statements
   interpreter].each { |name| require_relative "piglet/#{name}" }
