# frozen_string_literal: true

require_relative '../piglet'

module Piglet
  # The piglet command, which `trotter job.rb` also starts.
  class Command
    USAGE = <<~TEXT
      Prints the Pig Latin of Piglet programs, which are read in order into one interpreter.

      usage: piglet [--run | --check] [--variable-names] FILE... [-- ARGUMENT...]

        --run             run it on trotter instead
        --check           have trotter check it instead
        --variable-names  name relations after the Ruby variables that hold them
    TEXT
    FLAGS = %w[--run --check --variable-names].freeze
    EXIT_IO = 5
    EXIT_SCRIPT = 6
    EXIT_USAGE = 7
    EXIT_INTERRUPTED = 130

    def initialize(words)
      ours = words.take_while { |word| word != '--' }
      @flags, @files = ours.partition { |word| word.start_with?('-') }
      @arguments = words.drop(ours.size + 1)
    end

    # Returns the exit status.
    def start
      return usage if @files.empty? || (@flags - FLAGS).any?

      finish(evaluate(@files.map { |path| [path, File.read(path, encoding: 'BOM|UTF-8')] }))
    rescue RunError => e
      e.status
    rescue Errno::EPIPE
      0
    rescue Interrupt
      EXIT_INTERRUPTED
    rescue StandardError, ScriptError, SystemStackError => e
      report(e)
    end

    private

    def usage
      asked = (@flags & %w[-h --help]).any?
      (asked ? $stdout : $stderr).write(USAGE)
      asked ? 0 : EXIT_USAGE
    end

    def evaluate(programs)
      ARGV.replace(@arguments)
      $PROGRAM_NAME = @files.last
      $LOAD_PATH.unshift(File.dirname(__dir__))
      Interpreter.dry = !@flags.include?('--run')
      @started = true
      Interpreter.new(variable_names: @flags.include?('--variable-names'), &PIGLET_PROGRAM.call(programs))
    end

    def finish(interpreter)
      script = interpreter.pig_script
      warn "#{@files.last}: note: the program has no output; add a store or a dump" if script.idle?
      return Engine.run(script.printed, '-check') if @flags.include?('--check')
      return script.pending? ? Engine.run(script.take_pending) : 0 if @flags.include?('--run')

      $stdout.write(script.printed.text)
      $stdout.flush
      0
    end

    def report(error)
      place = (error.place if error.is_a?(PigletError)) || Piglet.place(error.backtrace_locations)
      place = nil if !@started || error.is_a?(SyntaxError) # whose message has it
      kind = " (#{error.class})" if place && !error.is_a?(PigletError)
      warn "#{"#{place}: " if place}error: #{error.message.sub(/ @ \w+ -/, ':').sub(/$/) { kind }}"
      @started ? EXIT_SCRIPT : EXIT_IO
    end
  end
end

# This stands outside any module so that a program's constants, and the modules that it reopens, are
# the top-level ones. The files share their local variables.
PIGLET_PROGRAM = lambda do |piglet_files|
  proc { binding.then { |scope| piglet_files.each { |path, text| scope.eval(text, path) } } }
end
