# frozen_string_literal: true

module Piglet
  # Expressions that start from no field. They work in blocks, and in a program's own methods.
  module Functions
    def literal(value) = Expression.new(Text.constant(value))
    def raw(text) = Expression.new(text.to_s, text.to_s.match?(/\A[\w$:*.]+\z/) ? nil : 'raw')
    def call(function, *arguments) = Expression.call(function, *arguments)
    def concat(*values) = call('CONCAT', *values)
    def diff(first, second) = call('DIFF', first, second)

    def test(condition, if_true, if_false)
      values = [if_true, if_false].map { |value| Expression.of(value).pig_term }
      Expression.new("(#{Expression.test(condition)} ? #{values.join(' : ')})")
    end

    # CASE. Takes an optional subject, and then pairs, of which the last may be :else => value.
    def choose(*subject, branches)
      value = ->(item) { Expression.of(item).pig_value }
      parts = branches.map do |key, result|
        next "ELSE #{value.call(result)}" if key.equal?(:else)

        "WHEN #{subject.empty? ? Expression.test(key) : value.call(key)} THEN #{value.call(result)}"
      end
      Expression.new("(#{['CASE', *subject.map(&value), *parts, 'END'].join(' ')})")
    end
  end
end
