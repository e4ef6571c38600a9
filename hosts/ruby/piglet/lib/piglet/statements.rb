# frozen_string_literal: true

module Piglet
  # What a program calls without a receiver.
  module Statements
    def load(path, *options)
      given = Text.options(options, :schema, :using)
      paths = path.is_a?(Array) ? path.join(',') : path
      pig_script.relation("LOAD #{Text.string(paths)}#{Text.using(given[:using])}#{Text.as(given[:schema])}",
                          names: Schema.names(given[:schema]), has_schema: given.key?(:schema))
    end

    def store(relation, path, *options)
      function = Text.options(options, :using)[:using]
      pig_script.add("STORE #{pig_input(relation)} INTO #{Text.string(path)}#{Text.using(function)};")
    end

    %w[dump describe illustrate].each do |name|
      define_method(name) { |relation| pig_script.add("#{name.upcase} #{pig_input(relation)};") }
    end

    def explain(relation = nil) = pig_script.add("EXPLAIN#{" #{pig_input(relation)}" if relation};")
    def assert(relation, message = nil, &block) = relation.assert(message, &block)

    def register(path, *options)
      given = Text.options(options, :using, :as)
      shown = path.to_s.match?(%r{\A[\w./*][\w./*:+-]*\z}) && given.empty? ? path : Text.string(path)
      pig_setting("REGISTER #{shown}#{Text.using(given[:using])}#{" AS #{Text.name(given[:as])}" if given[:as]};")
    end

    def define(name, *options)
      given = Text.options(options, :function, :command, :input, :output, :ship, :cache)
      raise PigletError, 'define takes :function or :command' unless given[:function] || given[:command]

      pig_script.functions[name.to_s] = true if given[:function]
      meaning = given[:function] ? Text.function(given[:function]) : pig_command(given)
      pig_setting("DEFINE #{Text.name(name)} #{meaning};")
    end

    %w[declare default].each do |word|
      define_method(word) do |name, value, *options|
        text = if Text.options(options, :backticks)[:backticks] then "`#{value.to_s.gsub('`') { '\`' }}`"
               elsif value.is_a?(Numeric) then Text.number(value)
               else
                 Text.string(value)
               end
        pig_script.parameters[name.to_s] = value.is_a?(Numeric) ? value : true
        pig_setting("%#{word} #{Text.name(name)} #{text}")
      end
    end

    # "$name", for a parameter that gets its value only when the printed script is run.
    def param(name)
      pig_script.parameters[name.to_s] ||= true
      "${#{name}}"
    end

    def set(key, value) = pig_setting("SET #{Text.word(key)} #{Text.string(value)};")
    def import(path) = pig_setting("IMPORT #{Text.string(path)};")
    def cd(path) = pig_setting("cd #{Text.word(path)};")

    %w[cat cp fs ls mkdir mv rm rmf exec].each do |name|
      define_method(name) do |*words|
        pig_script.add("#{[name, *words.flatten.map { |word| Text.word(word) }].join(' ')};")
      end
    end

    # Calls an imported macro. With :returns other than 1, gives an Array.
    def macro(name, *arguments)
      count = Text.options(arguments, :returns).fetch(:returns, 1)
      list = arguments.map do |value|
        value.is_a?(Relation::Relation) ? value.pig_mark : Expression.of(value).pig_text
      end
      call = "#{Text.name(name)}(#{list.join(', ')})"
      return pig_script.add("#{call};") if count.zero?

      results = pig_script.define(count, shows_inputs: true) { |marks| "#{marks.join(', ')} = #{call}" }
      count == 1 ? results.first : results
    end

    # Definitions in Pig Latin, as they stand: macros, or blocks of inline code.
    def pig_latin(text) = pig_setting(text.chomp)

    private

    def pig_setting(text) = pig_script.add(text, setting: true)

    def pig_input(relation)
      raise PigletError, "#{relation.inspect} is not a relation" unless relation.is_a?(Relation::Relation)

      relation.pig_mark
    end

    def pig_command(given)
      clauses = given.slice(:input, :output, :ship, :cache).map do |key, value|
        list = %i[ship cache].include?(key) ? Text.strings(value) : pig_channels(value)
        "#{key.upcase}(#{list})"
      end
      [Text.string(given[:command], '`'), *clauses].join(' ')
    end

    # A command's rows are written by PigStreaming, and Pig refuses PigStorage there.
    def pig_channels(value)
      [value].flatten.map do |channel|
        given = channel.is_a?(Hash) ? Text.options([channel], :from, :to, :using) : { to: channel }
        target = given[:from] || given[:to]
        "#{target.is_a?(Symbol) ? Text.name(target) : Text.string(target)}" \
          "#{Text.using(given[:using])&.sub(/\A USING PigStorage\b/, ' USING PigStreaming')}"
      end.join(', ')
    end
  end
end
