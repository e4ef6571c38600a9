# frozen_string_literal: true

module Piglet
  # Relations, and the operators that make one from another.
  module Relation
    def self.reference(path)
      Expression.new(path.map { |part| part.is_a?(Relation) ? part.pig_mark : Keys.one(part) }.join('::'))
    end

    # Programs reopen this module to add operators of their own.
    module Relation
      # These names leave the plain ones free for fields.
      attr_reader :pig_script, :pig_mark

      def [](*path) = Piglet::Relation.reference(path)
      alias field []

      # One value of a relation of one row, for use in the block of another.
      def scalar(name) = Expression.new("#{pig_mark}.#{Text.name(name)}")
      def schema = pig_script.schema(self)
      def alias = pig_script.name_of(self)
      def as(name) = tap { pig_script.suggest_name(self, Text.name(name)) }
      def inspect = "#<Piglet::Relation from #{pig_script.definition(self).place}>"
      def name_groups = pig_script.name_groups(self)

      def filter(&block) = derive("FILTER #{pig_mark} BY #{Block.condition(self, block)}")
      def limit(count) = derive("LIMIT #{pig_mark} #{Keys.amount(count)}")
      def sample(rate) = derive("SAMPLE #{pig_mark} #{Keys.amount(rate)}")
      def copy = derive("FOREACH #{pig_mark} GENERATE *")

      def foreach(&program)
        block = Block.new(self)
        generate = "GENERATE #{block.items(program)}"
        generate = "{\n#{[*block.lines, "#{generate};"].map { |line| "  #{line}\n" }.join}}" if block.lines.any?
        derive("FOREACH #{pig_mark} #{generate}", names: block.names)
      end
      alias nested_foreach foreach

      def distinct(*options) = derive("DISTINCT #{pig_mark}#{Text.parallel(Text.options(options,
                                                                                        :parallel)[:parallel])}")

      def union(*others)
        options = Text.options(others, :onschema)
        return self if others.flatten.empty?

        derive("UNION #{'ONSCHEMA ' if options[:onschema]}#{marks_with(others)}")
      end

      def cross(*others)
        options = Text.options(others, :parallel)
        derive("CROSS #{marks_with(others)}#{Text.parallel(options[:parallel])}", shows_inputs: true)
      end

      # The last condition may be :otherwise, or :otherwise_all, which also takes rows where one is null.
      def split(&block)
        branches = Block.new(self).call(block) { |value| [value].flatten.map { |test| split_branch(test) } }
        return [derive("FILTER #{pig_mark} BY #{branches.first.delete_prefix('IF ')}")] if branches.size == 1

        pig_script.define(branches.size) do |marks|
          "SPLIT #{pig_mark} INTO #{marks.zip(branches).map { |pair| pair.join(' ') }.join(', ')}"
        end
      end

      def stream(*arguments)
        options = Text.options(arguments, :command, :schema)
        others, names = arguments.flatten.partition { |argument| argument.is_a?(Relation) }
        through = options[:command] ? Text.string(options[:command], '`') : Text.name(names.first)
        derive("STREAM #{union(others).pig_mark} THROUGH #{through}#{Text.as(options[:schema])}",
               names: Schema.names(options[:schema]))
      end

      # Fails the run unless the condition holds for every row that is used from here on.
      def assert(message = nil, &block)
        check = "ASSERT #{pig_mark} BY #{Block.condition(self, block)}#{", #{Text.string(message)}" if message}"
        tap { pig_script.add("#{check};") }
      end

      # Computes the relation now. Numbers and booleans are Ruby's, null is nil, and all else is text.
      def rows
        require 'tmpdir'
        fields = schema
        Dir.mktmpdir('piglet') do |folder|
          store = "STORE #{pig_mark} INTO #{Text.string("#{folder}/rows")} USING PigStorage('\\u0001');"
          status = Engine.run(pig_script.query(store))
          raise RunError, status unless status.zero?

          Dir.glob('rows/part-*', base: folder).flat_map { |part| read_rows("#{folder}/#{part}", fields) }
        end
      end

      def method_missing(name, *arguments, &block)
        arguments.empty? && !block && Fields.name?(name) ? field(name) : super
      end

      def respond_to_missing?(*) = false

      private

      def derive(text, **details) = pig_script.relation(text, **details)

      # Pig refuses the same alias twice.
      def marks_with(others)
        seen = {}
        [self, *others.flatten].map do |input|
          raise PigletError, "#{input.inspect} is not a relation" unless input.is_a?(Relation)

          (seen[input] ? input.copy : seen[input] = input).pig_mark
        end.join(', ')
      end

      def split_branch(test)
        text = Expression.test(test)
        %w[otherwise otherwise_all].include?(text) ? text.upcase.tr('_', ' ') : "IF #{text}"
      end

      def read_rows(path, fields)
        File.foreach(path, chomp: true, encoding: 'BINARY').map do |line|
          (line.empty? ? [line] : line.split("\1", -1)).each_with_index.map do |text, index|
            read_value(text.force_encoding('UTF-8'), fields&.field_type(index)) unless text.empty?
          end
        end
      end

      def read_value(text, type)
        case type
        when :int, :long, :biginteger then text.to_i
        when :float, :double then text == 'NaN' ? Float::NAN : text.sub('Infinity', '1e999').to_f
        when :boolean then text == 'true'
        else text
        end
      end
    end

    # What an operator returns.
    class Alias
      include Relation
      undef_method :display, :method

      def initialize(script, mark)
        @pig_script = script
        @pig_mark = mark
      end
    end
  end
end
