# frozen_string_literal: true

module Piglet
  # One call of a program's block, such as that of a filter, and the nested lines that it makes.
  class Block
    class << self
      def running = Thread.current[:piglet_blocks] ||= []
      def condition(relation, block) = new(relation).call(block) { |value| Expression.test(value) }

      # Ruby's && and || cannot be redefined and drop one side, so each condition must be seen in use.
      def expect_use(condition) = condition.tap { running.last&.unused&.store(condition, true) }
      def use(expression) = expression.tap { running.each { |block| block.unused.delete(expression) } }

      def assign(text)
        foreach = running.reverse.find(&:relation)
        raise PigletError, "operators on a bag work only in a relation's foreach" unless foreach&.lines

        name = "#{foreach.relation.pig_mark}_field_#{foreach.lines.size + 1}"
        foreach.lines << "#{name} = #{text};"
        Expression.new(name)
      end
    end

    attr_reader :relation, :unused, :lines, :names

    # `relation` is nil for the block of an operator on a bag.
    def initialize(relation)
      @relation = relation
      @unused = {}.compare_by_identity
    end

    # Returns what the given block makes of the value of the program's.
    def call(block)
      raise PigletError, 'this operator takes a block' unless block

      Block.running.push(self)
      relation&.name_groups
      result = yield evaluate(block)
      return result if unused.empty?

      raise PigletError, "the condition #{unused.keys.first} is not used; join conditions with .and and .or, " \
                         "and choose with test(), since Ruby's &&, || and ?: do not reach Pig"
    ensure
      Block.running.delete(self)
    end

    # The list after GENERATE, in which a String is Pig Latin.
    def items(block)
      @lines = []
      call(block) do |value|
        list = [value].flatten
        @names = list.grep(Expression::Named).flat_map(&:pig_names)
        list.map { |item| item(item) }.join(', ')
      end
    end

    private

    def item(value)
      case value
      when String then value
      when Expression::Named then value.pig_item
      when Context then '*'
      else Expression.of(value).pig_value
      end
    end

    # In the early style `self` is that of the code round the block, and in the later one a bare name
    # is a field. One context serves both: it borrows the instance variables, and passes on calls.
    def evaluate(block)
      outer = block.binding.receiver unless block.source_location.nil?
      row = Context.new(Scope.new(relation, relation, early: true))
      return block.call(row) unless outer

      context = Context.new(Scope.new(relation, outer, early: !block.arity.zero?))
      copy_variables(outer, context)
      context.instance_exec(*(row unless block.arity.zero?), &block).tap { copy_variables(context, outer) }
    end

    def copy_variables(from, to)
      names, get, set = %i[instance_variables instance_variable_get instance_variable_set]
                        .map { |name| Kernel.instance_method(name) }
      (names.bind_call(from) - [:@__scope]).each do |name|
        value = get.bind_call(from, name)
        set.bind_call(to, name, value) unless get.bind_call(to, name).equal?(value)
      end
    end
  end

  # Decides what a name in a block means: a field, a function, or a method of the program.
  class Scope
    LIBRARY = Object.new.extend(Functions)

    attr_reader :outer

    def initialize(relation, outer, early:)
      @relation = relation
      @outer = outer
      @outer = outer.__scope.outer if Context === outer # rubocop:disable Style/CaseEquality
      @early = early
    end

    def resolve(name, arguments, options, block)
      bare = arguments.empty? && options.empty? && !block
      return bare_name(name) if bare
      return Expression.call(name, *arguments) if function?(name)

      receiver = receiver_of(name)
      return receiver.__send__(name, *arguments, **options, &block) if receiver
      raise PigletError, "there is no method #{name} that takes a block" if block

      Expression.call(name, *arguments, *([options] unless options.empty?))
    end

    private

    def function?(name) = Block.running.find(&:relation)&.relation&.pig_script&.function?(name)

    def receiver_of(name)
      return @outer if own_method(name)
      return LIBRARY if Functions.method_defined?(name)

      @outer if @outer.respond_to?(name, true)
    end

    def bare_name(name)
      return Expression.call(name) if function?(name) && !field?(name)
      return @relation.schema if name == :schema && @relation && !field?(name)

      calls_method?(name) ? @outer.__send__(name) : Expression.field(name)
    end

    def calls_method?(name) = own_method(name)&.arity&.between?(-1, 0) && (@early || !field?(name))
    def field?(name) = @relation&.schema&.field?(name)

    # One that the program wrote, rather than Ruby or this library.
    def own_method(name)
      return unless @outer.respond_to?(name, true)

      found = Kernel.instance_method(:method).bind_call(@outer, name)
      path, = found.source_location
      found if path && found.owner != Kernel && !path.start_with?(__dir__, '<internal:')
    end
  end

  # A block's `self`, and its argument. It has next to no methods, so that any name can be a field.
  class Context < BasicObject
    attr_reader :__scope

    def initialize(scope)
      @__scope = scope
    end

    # [0] is $0, [:a] is a, [relation] is the bag of a group, and [relation, :a] is a field of a join.
    def [](*path) = Relation.reference(path)
    def field(*path) = path.empty? ? method_missing(:field) : self[*path]

    def method_missing(name, *arguments, **options, &block)
      return super if Fields::PROBES.match?(name)

      @__scope.resolve(name, arguments, options, block)
    end

    def respond_to_missing?(*) = false
  end
end
