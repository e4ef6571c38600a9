# frozen_string_literal: true

module Trotter
  # `target` is a method, or for an aggregate the class of its objects.
  Function = Struct.new(:target, :parameters, :line, :schema, :skips_nulls) do
    def aggregate? = target.is_a?(Class)
    def count(*kinds) = parameters.count { |kind, _| kinds.include?(kind) }

    def flags
      (aggregate? ? 1 : 0) | (count(:rest).positive? ? 2 : 0) | (schema ? 4 : 0) | (schema.respond_to?(:call) ? 8 : 0)
    end

    def describe(name, reply)
      reply.text(name)
      reply.numbers([flags, line])
      reply.text(schema.respond_to?(:call) ? '' : schema.to_s)
      reply.numbers([count(:req), count(:req, :opt, :rest)])
      count(:req, :opt, :rest).times { reply.numbers([0, skips_nulls ? 0 : 1]) }
    end
  end

  # Runs an AlgebraicPigUdf as a combiner.
  class Algebraic
    MOST_PARTS = 256
    attr_reader :parts

    def initialize
      @parts = []
    end

    def add(field, *) = keep([udf.initial(field)])
    def merge(other) = keep(other.parts)
    def result = udf.final(bag([udf.intermed(bag(@parts))]))

    private

    def udf = self.class::UDF
    def bag(values) = DataBag.of(values.map { |value| [value] })

    def keep(values)
      @parts.concat(values)
      @parts = [udf.intermed(bag(@parts))] if @parts.size > MOST_PARTS
    end
  end

  # The user's code, and the functions that it defines. They are noted as Ruby meets them.
  class Unit
    class << self
      attr_accessor :loading
    end

    attr_reader :functions
    attr_writer :schema

    def initialize(file)
      @file = file
      @functions = {}
      @methods = []
      @classes = []
    end

    def run(code)
      Unit.loading = self
      TOPLEVEL_BINDING.dup.eval(code, @file)
      objects = Hash.new { |made, owner| made[owner] = owner == Object ? TOPLEVEL_BINDING.receiver : owner.new }
      objects.compare_by_identity
      @methods.each { |name, owner, schema| define_method_function(name, objects[owner], schema) }
      @classes.each { |found, schema| define_class_function(found, schema) }
    ensure
      Unit.loading = nil
    end

    def add_method(name, owner)
      return unless owner.instance_method(name).source_location&.first == @file

      if owner == Object || owner < PigUdf
        @methods << [name, owner, @schema]
      elsif name == :result
        @classes << [owner, @schema]
      else
        return
      end
      @schema = nil
    end

    def add_class(found) = @classes << [found, nil]

    # The deepest line of the code that an exception came through, or 0.
    def line_of(error)
      places = error.is_a?(SyntaxError) ? [error.message] : error.backtrace.to_a
      places.filter_map { |place| place.b[/\A#{Regexp.escape(@file.b)}:(\d+)/n, 1] }.first.to_i
    end

    private

    # The user may have a function called `method`.
    def method_of(object, name) = Kernel.instance_method(:method).bind_call(object, name)

    def define_method_function(name, object, schema)
      target = method_of(object, name)
      schema = method_of(object, schema) if schema.is_a?(Symbol)
      @functions[name.to_s] = Function.new(target, target.parameters, target.source_location[1], schema)
    end

    def define_class_function(found, schema)
      return unless found.name

      line = Object.const_source_location(found.name)[1]
      function = if found < AlgebraicPigUdf
                   Function.new(algebraic(found), [[:req], [:rest]], line, found.declared_schema)
                 elsif found < AccumulatorPigUdf
                   Function.new(lambda { |bag|
                                  found.new.tap do |udf|
                                    udf.exec(bag)
                                  end.get
                                }, [[:req]], line, found.declared_schema)
                 elsif found.is_a?(Class) && found.method_defined?(:add) && found.method_defined?(:merge)
                   Function.new(found, found.instance_method(:add).parameters, line, schema, true)
                 end
      @functions[found.name.split('::').last] = function if function
    end

    # It needs a name, for Marshal.
    def algebraic(found)
      found.const_set(:TrotterState, Class.new(Algebraic)).tap { |state| state.const_set(:UDF, found.new) }
    end
  end
end

# Methods at the top level are functions too, and a class with add, merge and result is an aggregate.
class Object
  extend Trotter::Declaring

  def self.method_added(name)
    super
    Trotter::Unit.loading&.add_method(name, self) unless self <= PigUdf
  end
end
TOPLEVEL_BINDING.receiver.extend(Trotter::Declaring)
