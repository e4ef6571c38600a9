# frozen_string_literal: true

module Piglet
  # The `self` of a program. It gathers statements, and prints or runs them.
  class Interpreter
    include Statements
    include Functions

    class << self
      # Set while a program is only printed or checked, so that its own `run` changes nothing.
      attr_accessor :dry
    end

    def initialize(variable_names: false, &block)
      @pig_script = Script.new
      @pig_variable_names = variable_names
      interpret(&block)
    end

    def interpret(&block)
      return self unless block

      @pig_variable_names ? pig_watcher.enable { instance_eval(&block) } : instance_eval(&block)
      self
    end

    def to_pig_latin(&block) = interpret(&block).pig_script.printed.text

    # Runs the statements that have not run yet, and raises RunError if that fails.
    def run(&block)
      interpret(&block)
      status = Interpreter.dry ? 0 : Engine.run(pig_script.take_pending)
      raise RunError, status unless status.zero?

      self
    end

    def inspect = '#<Piglet::Interpreter>'

    attr_reader :pig_script

    private

    # Names each relation after the first local variable that is seen to hold it.
    def pig_watcher
      TracePoint.new(:line, :return, :b_return) do |point|
        next if point.path.start_with?(File.dirname(__FILE__), '<internal:')

        point.binding.local_variables.each { |name| pig_name(point.binding.local_variable_get(name), name.to_s) }
      end
    end

    def pig_name(value, name)
      return unless Relation::Alias === value # rubocop:disable Style/CaseEquality
      return if !value.pig_script.equal?(pig_script) || pig_script.named?(value) || !name.match?(/\A[a-z]\w*\z/)

      @pig_aliases ||= Hash.new { |known, word| known[word] = Engine.accepts?("#{word} = LOAD 'x'; DESCRIBE #{word};") }
      pig_script.suggest_name(value, @pig_aliases[name] ? name : "#{name}_relation")
    end
  end
end
