# frozen_string_literal: true

module Piglet
  # The statements and relations of one interpreter, and their printing. A relation is printed just
  # before the first statement that needs it, and aliases are numbered in the order of first use.
  class Script
    # A `setting` changes what later statements mean, and does nothing itself.
    Statement = Struct.new(:text, :place, :setting, :has_run)
    # `names` are the field names that it was given, as Strings or Symbols.
    Definition = Struct.new(:text, :place, :outputs, :inputs, :names, :shows_inputs, :groups, :has_schema)
    # `places` has the Ruby line for each line of the text.
    Printed = Struct.new(:text, :places)

    attr_reader :parameters, :functions

    def initialize
      @statements = []
      @definitions = [] # by the number in a relation's mark
      @names = {}
      @taken = Hash.new(0)
      @schemas = {}
      @parameters = {}
      @functions = {}
    end

    def add(text, setting: false)
      numbers_in(text)
      @statements << Statement.new(text, Piglet.place, setting)
      nil
    end

    def relation(text, **details) = define(1, **details) { |marks| "#{marks.first} = #{text}" }.first

    # A statement that makes `count` relations. The block is given their marks, and returns its text.
    def define(count, names: [], shows_inputs: false, groups: false, has_schema: false)
      outputs = Array.new(count) { |index| @definitions.size + index }
      marks = outputs.map { |number| "\0#{object_id}#{number.to_s.rjust(9, '0')}\0" }
      text = "#{yield marks};"
      inputs = numbers_in(text) - outputs
      has_schema ||= inputs.any? { |input| @definitions[input].has_schema }
      made = Definition.new(text, Piglet.place, outputs, inputs, names, shows_inputs, groups, has_schema)
      count.times { @definitions << made }
      marks.map { |mark| Relation::Alias.new(self, mark) }
    end

    def function?(name) = @functions.key?(name.to_s)
    def definition(relation) = @definitions[number_of(relation)]
    def name_of(relation) = name(number_of(relation))
    def named?(relation) = @names.key?(number_of(relation))

    def suggest_name(relation, wanted)
      @names[number_of(relation)] = unique(wanted)
      @schemas.clear
    end

    # Programs expect the input of a group to be numbered as soon as a block reads the group.
    def name_groups(relation)
      walk([number_of(relation)], @read ||= {}.compare_by_identity).each do |made|
        name(made.inputs.first) if made.groups && made.has_schema
      end
    end

    def schema(relation)
      @schemas.fetch(relation) do
        line = Engine.ask(query("DESCRIBE #{relation.pig_mark};"), Schema::SchemaError).lines.last
        given = walk([number_of(relation)], {}.compare_by_identity).flat_map(&:names)
        @schemas[relation] = (Schema::Reader.new(line, given).relation unless line.start_with?('Schema for '))
      end
    end

    # Whether it has made relations, and done nothing with them.
    def idle? = @definitions.any? && !@queried && @statements.all?(&:setting)
    def pending? = @statements.any? { |statement| !statement.has_run && !statement.setting }
    def printed = print(@statements) { |number| name(number) }

    # The settings, and the statements that have not run yet, which then count as run.
    def take_pending
      pending = @statements.reject(&:has_run)
      pending.each { |statement| statement.has_run = !statement.setting }
      print(pending) { |number| name(number) }
    end

    # One statement after the settings. It uses up no alias but those that a schema can show.
    def query(text)
      @queried = true
      walk(numbers_in(text), {}.compare_by_identity).select(&:shows_inputs).each do |made|
        made.inputs.each { |input| name(input) }
      end
      print([*@statements.select(&:setting), Statement.new(text, Piglet.place)]) do |number|
        @names[number] || "unnamed_#{number + 1}"
      end
    end

    private

    def number_of(relation) = numbers_in(relation.pig_mark).first

    def numbers_in(text)
      text.scan(/#{Text::PARAMETER_MARK}|#{Text::RELATION_MARK}/o).filter_map(&:last).uniq.map do |digits|
        raise PigletError, 'this relation belongs to another interpreter' unless digits[0...-9] == object_id.to_s

        digits[-9..].to_i
      end
    end

    def name(number) = @names[number] ||= unique("relation_#{@taken[nil] += 1}")

    def unique(wanted)
      count = @taken[wanted] += 1
      count == 1 ? wanted : unique("#{wanted}_#{count}")
    end

    # The definitions behind some relations that are not yet `seen`, inputs first. Yields each relation
    # on the way down. It keeps a stack of its own, since chains can be deeper than Ruby's.
    def walk(numbers, seen, &visit)
      found = []
      stack = numbers.reverse
      while (top = stack.pop)
        next found << top if top.is_a?(Definition)
        next if seen[made = @definitions[top]]

        seen[made] = made.outputs.each(&visit)
        stack.push(made, *made.inputs.reverse)
      end
      found
    end

    def print(statements, &naming)
      seen = {}.compare_by_identity
      all = statements.flat_map { |statement| walk(numbers_in(statement.text), seen, &naming) << statement }
      Printed.new(all.map { |statement| "#{fill(statement.text, &naming)}\n" }.join,
                  all.flat_map { |statement| [statement.place] * (statement.text.count("\n") + 1) })
    end

    def fill(text)
      text.gsub(/#{Text::PARAMETER_MARK}|#{Text::RELATION_MARK}/o) do
        kind, written, digits = Regexp.last_match.captures
        digits ? yield(digits[-9..].to_i) : dollar(kind, written)
      end
    end

    # A $name is a parameter only if the program or the command line has given it a value.
    def dollar(kind, written)
      name = written.delete('${}')
      value = @parameters.fetch(name) do
        @parameters[name] = !Engine.flags.empty? && Engine.accepts?("%declare known '$#{name}'")
      end
      return value.is_a?(Numeric) ? written : "'#{dollar('s', written)}'" if kind == 'n'
      return written if value

      kind == 'w' ? "\\#{written}" : "\\u0024#{written[1..]}"
    end
  end
end
