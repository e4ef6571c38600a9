# frozen_string_literal: true

module Piglet
  # For objects that take an unknown method for a field, which Ruby's own probes must not be.
  module Fields
    PROBES = /\Ato_(a|ary|str|hash|int|proc|io|path|sym|regexp)\z/

    def self.name?(name) = name.match?(/\A\w+\z/) && !PROBES.match?(name)
  end

  # A field, or anything that is made from fields and constants. It is its own Pig Latin.
  class Expression
    undef_method :display, :method

    # A Symbol is a field, and a String is a string.
    def self.of(value)
      case value
      when Expression then Block.use(value)
      when Symbol then field(value)
      when Array then call('TOTUPLE', *value)
      when Hash then call('TOMAP', *value.flat_map { |key, item| [key.to_s, item] })
      when /\A#{Text::PARAMETER}\z/o then new("\0n#{value}\0")
      when Relation::Relation then raise PigletError, 'a relation is no value; use its .scalar(field)'
      else new(Text.constant(value))
      end
    end

    def self.field(name) = name.is_a?(Expression) ? name : new(Text.name(name))

    def self.call(function, *arguments)
      new("#{Text.name(function)}(#{arguments.map { |argument| of(argument).pig_value }.join(', ')})")
    end

    def self.condition(text, operator) = Block.expect_use(new(text, operator, condition: true))

    # What a block gives as a condition: a String is Pig Latin.
    def self.test(value)
      return value if value.is_a?(String)
      return of(value).pig_text if value.is_a?(Expression) || value.is_a?(Symbol)

      raise PigletError, "a condition is needed, but this is Ruby's #{value.inspect}; " \
                         'put the field on the left of ==, or use literal(value)'
    end

    # These names leave the plain ones free for fields.
    attr_reader :pig_text

    def initialize(text, operator = nil, condition: false)
      @pig_text = text
      @operator = operator
      @condition = condition
    end

    # Pig takes no condition where it wants a value.
    def pig_value = @condition ? "(#{pig_text} ? true : false)" : pig_text
    def pig_term = @operator && !@condition ? "(#{pig_text})" : pig_value
    # Pig refuses an IN that stands alone in parentheses.
    def pig_test = @operator && @operator != 'IN' ? "(#{pig_text})" : pig_text
    def to_s = pig_text.gsub(Text::PARAMETER_MARK, '\2')
    def inspect = "#<Piglet::Expression #{self}>"

    %w[+ - * / %].each do |operator|
      define_method(operator) do |other|
        Expression.new("#{left(operator, :pig_term)} #{operator} #{term(other)}", operator)
      end
    end

    %w[< > <= >=].each { |operator| define_method(operator) { |other| compare(operator, term(other)) } }

    def ==(other) = other.nil? ? null? : compare('==', term(other))
    def !=(other) = other.nil? ? not_null? : compare('!=', term(other))
    def null? = compare('is', 'null')
    def not_null? = compare('is', 'not null')
    def between?(low, high) = (self >= low).and(self <= high)
    alias ne !=

    def in?(*values)
      list = values.flat_map { |value| value.is_a?(Enumerable) ? value.to_a : [value] }
      list.empty? ? Expression.of(0) == 1 : compare('IN', "(#{list.map { |item| term(item) }.join(', ')})")
    end

    def matches(pattern)
      if pattern.is_a?(Regexp)
        flags = { Regexp::IGNORECASE => 'iu', Regexp::MULTILINE => 's', Regexp::EXTENDED => 'x' }
                .filter_map { |bit, letters| letters if pattern.options.anybits?(bit) }.join
        pattern = "#{"(?#{flags})" unless flags.empty?}#{pattern.source}"
      end
      compare('matches', term(pattern))
    end

    %w[AND OR].each do |operator|
      define_method(operator.downcase) do |other|
        Expression.condition("#{left(operator, :pig_test)} #{operator} #{Expression.of(other).pig_test}", operator)
      end
    end
    alias & and
    alias | or

    def not = Expression.condition("NOT #{Block.use(self).pig_test}", 'NOT')
    alias ! not

    # Two minus signs in a row would start a comment.
    def neg = Expression.new("-#{' ' if pig_text.start_with?('-')}#{term(self)}")
    alias -@ neg

    def coerce(number) = [Expression.of(number), self]
    def cast(*type) = Expression.new("(#{Schema.type(*type)}) #{term(self)}", 'cast')

    def field(*names)
      list = names.flatten.map { |name| Text.name(name) }
      Expression.new("#{term(self)}.#{list.size == 1 ? list.first : "(#{list.join(', ')})"}")
    end
    alias [] field

    def get(key) = Expression.new("#{term(self)}##{Text.string(key)}")

    %w[avg count count_star max min size sum tokenize flatten concat diff].each do |function|
      define_method(function) { |*arguments| apply(function.upcase, *arguments) }
    end

    def empty? = Block.expect_use(apply('IsEmpty'))
    def apply(function, *arguments) = Expression.call(function, self, *arguments)

    # Each name may be [name, type].
    def as(*names)
      list = names.map { |name| Schema.field(*name) }.join(', ')
      Named.new(Block.use(self), names.size == 1 ? list : "(#{list})", Schema.names(names))
    end

    # Operators on a bag, each of which is a line of the FOREACH that it stands in.
    def filter(&block) = Block.assign("FILTER #{pig_text} BY #{Block.condition(nil, block)}")
    def foreach(&block) = Block.assign("FOREACH #{pig_text} GENERATE #{Block.new(nil).items(block)}")
    def distinct = Block.assign("DISTINCT #{pig_text}")
    def order(*keys) = Block.assign("ORDER #{pig_text} BY #{Keys.sorted(keys)}")
    def limit(count) = Block.assign("LIMIT #{pig_text} #{Keys.amount(count)}")
    def sample(rate) = Block.assign("FILTER #{pig_text} BY RANDOM() < #{Keys.amount(rate)}")
    def cross(*bags) = Block.assign("CROSS #{Keys.list([self, *bags])}")

    # With arguments, it is a function in a namespace.
    def method_missing(name, *arguments, &block)
      return super if block || !Fields.name?(name)

      arguments.empty? ? field(name) : Expression.call("#{pig_text}.#{name}", *arguments)
    end

    def respond_to_missing?(*) = false

    private

    def term(value) = Expression.of(value).pig_term
    def left(operator, otherwise) = Block.use(self).public_send(@operator == operator ? :pig_text : otherwise)
    def compare(operator, right) = Expression.condition("#{term(self)} #{operator} #{right}", operator)

    # An expression with the name that GENERATE gives it. Elsewhere the name means nothing.
    class Named < Expression
      attr_reader :pig_item, :pig_names

      def initialize(expression, list, names)
        super(expression.pig_term)
        @pig_item = "#{expression.pig_value} AS #{list}"
        @pig_names = names
      end
    end
  end

  # The arguments of operators, where a String too is a field.
  module Keys
    module_function

    def one(key) = Block.use(Expression.field(key)).pig_value
    def list(keys) = keys.flatten.map { |key| one(key) }.join(', ')
    def tuple(keys) = keys.flatten.size == 1 ? list(keys) : "(#{list(keys)})"
    def amount(value) = value.is_a?(String) ? Text.word(value) : Expression.of(value).pig_value
    def word?(key, words) = (key.is_a?(Symbol) || key.is_a?(String)) && words.include?(key.to_s.downcase)

    def sorted(keys)
      keys.map do |key|
        next one(key) unless key.is_a?(Array)

        key.size == 2 && word?(key.last, %w[asc desc]) ? "#{one(key.first)} #{key.last.upcase}" : sorted(key)
      end.join(', ')
    end
  end
end
