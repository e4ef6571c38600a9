# frozen_string_literal: true

$LOAD_PATH.unshift(__dir__)
require 'pigudf'
require_relative 'columns'
require_relative 'unit'

module Trotter
  # Answers the engine's requests, one at a time, until its input ends.
  class Worker
    NO_ROW = 0xFFFFFFFF

    def initialize
      @units = []
      @states = {} # the objects of all aggregates, by number
    end

    def serve
      requests = $stdin.dup.binmode
      replies = $stdout.dup.binmode
      $stdin.reopen(File::NULL)
      $stdout.reopen($stderr)
      $stdout.sync = replies.sync = true
      while (head = requests.read(8))
        replies.write(answer(Reader.new(requests.read(head.unpack1('x4V')))).message)
      end
    end

    private

    def answer(request)
      kind = request.number.chr
      number = request.number
      name = request.text
      @row = NO_ROW
      reply = Writer.new(0)
      kind == 'L' ? load_unit(number, request, reply) : use(kind, @units[number].functions[name], request, reply)
      reply
    rescue Exception => e # rubocop:disable Lint/RescueException -- the user's code may raise any
      Kernel.raise if e.is_a?(SystemExit) || e.is_a?(SignalException)
      explain(e, @units[number])
    end

    def explain(error, unit)
      message = error.is_a?(SyntaxError) ? error.message.b.sub(/\A.*?:\d+: /, '') : error.message.b
      first, _, rest = message.partition("\n")
      Writer.new(1).tap do |reply|
        reply.numbers([unit.line_of(error), @row])
        reply.text("#{error.class}: #{first}")
        reply.text(rest.strip)
      end
    end

    def load_unit(number, request, reply)
      file, _dialect, directory, code = Array.new(4) { request.text }
      unit = @units[number] = Unit.new(file)
      Dir.chdir(directory)
      $LOAD_PATH.push(directory)
      unit.run(code)
      unit.functions.each { |name, function| function.describe(name, reply) }
    end

    def use(kind, function, request, reply)
      case kind
      when 'C'
        array_tag = request.number.chr == 'B' ? 'B' : 'O'
        target = function.target
        reply.column(each_row(request.column) { |given| Copy.of(target.call(*given), array_tag) })
      when 'H'
        fields = Array.new(request.number) { [request.text, request.text].reject(&:empty?).join(':') }
        reply.text(function.schema.call(Schema.new(fields)).to_s)
      else aggregate(kind, function, request, reply)
      end
    end

    def each_row(rows)
      @row = -1
      results = rows.map do |row|
        @row += 1
        yield row
      end
      @row = NO_ROW
      results
    end

    def aggregate(kind, function, request, reply)
      keeps = 'UM'.include?(kind)
      states = request.column.map { |number| keeps ? @states[number] ||= function.target.new : @states.delete(number) }
      case kind
      when 'U' then each_row(request.column) { |given| states[@row].add(*given) }
      when 'M' then states.zip(request.column) { |state, saved| state.merge(restore(saved)) }
      when 'S' then reply.column(states.map { |state| save(state) })
      else reply.column(results(function, states))
      end
    end

    def results(function, states)
      array_tag = function.schema.to_s.match?(/\A[^(,]*\{/) ? 'B' : 'O'
      states.map { |state| Copy.of(state.result, array_tag) }
    end

    def tables(state) = state.instance_variables.select { |name| state.instance_variable_get(name).is_a?(Hash) }

    # Marshal refuses a Hash with a block, so a restored one takes the block of a new object's.
    def save(state)
      tables(state).each { |name| state.instance_variable_get(name).default_proc &&= nil }
      DataByteArray.new(Marshal.dump(state))
    end

    def restore(saved)
      state = Marshal.load(saved) # rubocop:disable Security/MarshalLoad -- another worker wrote it
      fresh = state.class.new
      (tables(state) & tables(fresh)).each do |name|
        block = fresh.instance_variable_get(name).default_proc
        state.instance_variable_get(name).default_proc = block if block
      end
      state
    end
  end
end

Encoding.default_external = Encoding::UTF_8
Trotter::Worker.new.serve
