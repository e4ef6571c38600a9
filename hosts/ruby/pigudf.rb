# frozen_string_literal: true

# The classes that functions written for Pig's JRuby expect.

# A bag: its items are arrays.
class DataBag
  include Enumerable

  def initialize(*lists)
    @tuples = []
    lists.each { |list| list.each { |item| add(item) } }
  end

  # Takes over the array, whose items are all tuples.
  def self.of(tuples) = new.tap { |bag| bag.instance_variable_set(:@tuples, tuples) }

  def add(*items)
    items.each do |item|
      if item.is_a?(DataBag)
        @tuples.concat(item.to_a)
      else
        @tuples << (item.is_a?(Array) ? item : [item])
      end
    end
    self
  end
  alias << add

  def each(&block) = @tuples.each(&block)
  def flatten(&block) = @tuples.flatten(1).tap { |fields| fields.each(&block) }
  alias flat_each flatten
  def size = @tuples.size
  alias length size
  def empty? = @tuples.empty?
  def clear = @tuples.clear
  def initialize_copy(other) = @tuples = other.to_a
  def ==(other) = other.is_a?(DataBag) && @tuples == other.to_a
  def to_s = "{#{map { |tuple| "(#{tuple.join(',')})" }.join(',')}}"
  alias inspect to_s
end

# A bytearray, which can be used as the string that it is.
class DataByteArray < String
  def initialize(text = '') = super(text.to_s, encoding: Encoding::UTF_8)
  def size = bytesize
  alias length size
  alias add <<
end

# Fields, each as Pig writes it: `name:type` or `type`.
class Schema
  include Enumerable

  BRACKETS = /(?<nested>[({\[](?:[^(){}\[\]]|\g<nested>)*[)}\]])/
  FIELD = /(?:[^,({\[]|#{BRACKETS})+/

  def initialize(*parts)
    @fields = parts.flatten.flat_map { |part| part.to_s.gsub(FIELD).map(&:strip) }
  end

  %w[boolean int long float double chararray bytearray datetime].each do |type|
    define_singleton_method(type) { |name = nil| new([name, type].compact.join(':')) }
  end

  { %i[t tuple] => '(%s)', %i[b bag] => '{(%s)}', %i[m map] => 'map[%s]' }.each do |words, form|
    words.each do |word|
      define_singleton_method(word) { |*name, inner| new([*name, form % new(inner)].join(':')) }
    end
  end

  def each = @fields.each { |field| yield Schema.new(field) }
  def size = @fields.size
  alias length size
  def name = to_s[/\A([\w:]+):(?!:)/, 1]
  def [](key) = key.is_a?(String) ? find { |field| field.name == key } : Schema.new(@fields[key])
  alias get []

  # What is inside a bag or tuple.
  def in = Schema.new(to_s[BRACKETS][1..-2])
  alias inner in
  def to_s = @fields.join(',')
end

module Trotter
  # Declarations that apply to the next method.
  module Declaring
    def output_schema(schema = nil, &block) = Unit.loading.schema = schema || block
    alias outputSchema output_schema

    def output_schema_function(name) = Unit.loading.schema = name.to_sym
    alias outputSchemaFunction output_schema_function
  end

  # A class that is one function, and has one schema.
  module WholeClass
    def inherited(subclass)
      super
      Unit.loading&.add_class(subclass)
    end

    def output_schema(schema = nil, &block) = define_singleton_method(:declared_schema) { schema || block }
    alias outputSchema output_schema
    def declared_schema = nil
  end
end

# Each public method of a subclass is a function.
class PigUdf
  def self.method_added(name)
    super
    Trotter::Unit.loading&.add_method(name, self) if public_method_defined?(name)
  end
end

# A subclass has initial(field), intermed(bag) and final(bag).
class AlgebraicPigUdf
  extend Trotter::WholeClass
end

# A subclass has exec(bag) and get.
class AccumulatorPigUdf
  extend Trotter::WholeClass
end
