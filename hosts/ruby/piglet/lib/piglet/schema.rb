# frozen_string_literal: true

module Piglet
  # Schemas as programs declare them, and as the engine's DESCRIBE reports them.
  module Schema
    class SchemaError < PigletError; end

    Field = Struct.new(:name, :type, :declaration)

    # The fields of a relation or a tuple.
    class Tuple
      def initialize(fields)
        @fields = fields
      end

      def field_names = @fields.map(&:name)
      def field?(name) = !matches(name).empty?

      # A Symbol, a Tuple or a Bag; nil if there is no such field.
      def field_type(name)
        found = name.is_a?(Integer) ? [@fields[name]] : matches(name)
        raise SchemaError, "#{name} may mean #{found.map(&:name).join(' or ')}" if found.size > 1

        found.first&.type
      end

      def to_s = "(#{@fields.map { |field| [*field.name, field.declaration].join(':') }.join(', ')})"
      def inspect = to_s
      def ==(other) = other.instance_of?(self.class) && to_s == other.to_s

      private

      def matches(name)
        exact = @fields.select { |field| field.name&.to_s == name.to_s }
        exact.empty? ? @fields.select { |field| field.name&.end_with?("::#{name}") } : exact
      end
    end

    # The fields of a bag's tuples.
    class Bag < Tuple
      def to_s = "{#{super}}"
    end

    # Reads a line of DESCRIBE. A name is a Symbol, unless `given` last has it as a String.
    class Reader
      def initialize(line, given)
        @tokens = line.scan(/\w+(?:::\w+)*:?|\S/).drop(2)
        @given = given.to_h { |name| [name.to_s, name] }
      end

      def relation = Tuple.new(fields('}'))

      private

      def fields(closer)
        found = []
        until @tokens.first == closer
          @tokens.shift if @tokens.first == ','
          found << field
        end
        @tokens.shift
        found
      end

      def field
        name = @tokens.shift.chop if @tokens.first.end_with?(':')
        Field.new(@given[name&.split('::')&.last].is_a?(String) ? name : name&.to_sym, *type)
      end

      def type
        case word = @tokens.shift
        when '(' then nested(Tuple.new(fields(')')))
        when '{' then nested(bag)
        when 'map' then [:map, "map[#{@tokens.shift && fields(']').first&.declaration}]"]
        else [word.downcase.to_sym, word]
        end
      end

      def bag
        @tokens.shift if @tokens.first.end_with?(':')
        tuple = @tokens.shift == '('
        Bag.new(tuple ? fields(')') : []).tap { @tokens.shift if tuple }
      end

      def nested(type) = [type, type.to_s]
    end

    module_function

    def declaration(schema)
      return schema.to_s[/\(.*\)/] if schema.is_a?(Tuple)

      "(#{Array(schema).map { |item| field(*item) }.join(', ')})"
    end

    def field(name, *type) = [Text.name(name), *(type(*type) if type.first)].join(':')

    def type(kind, inner = nil)
      return kind.to_s if kind.is_a?(Tuple)

      case kind.to_s
      when 'tuple' then "tuple#{declaration(inner)}"
      when 'bag' then "bag{#{declaration(inner) if inner}}"
      when 'map' then "map[#{type(*inner) if inner}]"
      else Text.name(kind)
      end
    end

    # The names in a declared schema, at any depth.
    def names(schema)
      return schema.field_names if schema.is_a?(Tuple)

      Array(schema).flat_map { |name, _, inner| [name, *names(inner)] }
    end
  end
end
