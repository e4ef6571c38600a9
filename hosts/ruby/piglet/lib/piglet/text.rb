# frozen_string_literal: true

module Piglet
  # Writes Ruby's values as Pig Latin, so that a string stays a string and a name a name.
  #
  # Two things are not known until the script is printed, and stand in the text as marks between
  # zero bytes: a relation's alias, and whether a $name in a string is a parameter.
  module Text
    RELATION_MARK = /\0(\d+)\0/
    PARAMETER_MARK = /\0([swn])([^\0]+)\0/ # in a string, in a command's word, or maybe a number
    PARAMETER = /\$(?:\{_*[A-Za-z]\w*\}|_*[A-Za-z]\w*)/
    ESCAPES = { '\\' => '\\\\', "'" => "\\'", "\n" => '\n', "\r" => '\r', "\t" => '\t' }.freeze
    # Also a position, a path such as a.b or a::b, or a name with its type.
    NAME = /\A(?:[\w:.*#, ()\[\]{}]|\$\d)+\z/

    module_function

    def string(value, quote = "'")
      text = utf8(value).gsub(/#{PARAMETER}|\\(?=\$|\z)|[\\#{quote}[:cntrl:]]/) do |found|
        next "\0s#{found}\0" if found.start_with?('$')

        # Pig's preprocessor would take a last backslash, or one before a dollar, for its own.
        exposed = found == '\\' && Regexp.last_match.post_match.match?(/\A(\$|\z)/)
        (ESCAPES[found] unless exposed) || format('\u%04X', found.ord)
      end
      "#{quote}#{text}#{quote}"
    end

    def utf8(value)
      text = value.to_s
      text = text.dup.force_encoding('UTF-8') if [Encoding::BINARY, Encoding::US_ASCII].include?(text.encoding)
      raise PigletError, "#{text.inspect} is not valid text" unless text.valid_encoding?

      text.encode('UTF-8')
    end

    def strings(values) = Array(values).map { |value| string(value) }.join(', ')

    # An argument of a file command, for which Pig has no quotes.
    def word(value)
      text = utf8(value)
      unless text.match?(%r{\A(?!--|/\*)[^ ;'"`\\[:cntrl:]]+\z})
        raise PigletError, "Pig's file commands cannot take the word #{text.inspect}; use FileUtils"
      end

      text.gsub(PARAMETER) { |found| "\0w#{found}\0" }
    end

    def name(value)
      return "$#{value}" if value.is_a?(Integer)
      return value.to_s if (value.is_a?(String) || value.is_a?(Symbol)) && NAME.match?(value)

      raise PigletError, "#{value.inspect} is not a name; for Pig Latin of your own, use raw(text)"
    end

    def number(value)
      return "#{value}#{whole_suffix(value)}" if value.is_a?(Integer)
      return "#{value.to_s('F')}BD" if defined?(BigDecimal) && value.is_a?(BigDecimal) && value.finite?

      value.to_f.finite? ? value.to_f.to_s : "(double) '#{value.to_f}'"
    end

    def whole_suffix(value)
      bits = value.abs.bit_length
      return '' if bits < 32

      bits < 64 ? 'L' : 'BI'
    end

    def constant(value)
      case value
      when Numeric then number(value)
      when nil then 'null'
      when true, false then value.to_s
      when Time then "ToDate('#{value.strftime('%FT%T.%L%:z')}')"
      else string(value)
      end
    end

    # After USING: text as it stands, :snake_case for CamelCase, or [function, *arguments].
    def function(value)
      case value
      when Array then "#{function(value.first)}(#{strings(value.drop(1))})"
      when /\A[a-z_]+_(storage|loader|dump|(de)?serializer|streaming)\z/
        value.is_a?(Symbol) ? value.to_s.gsub(/(?:\A|_)(.)/) { Regexp.last_match(1).upcase } : value
      else value.to_s
      end
    end

    def using(function) = (" USING #{function(function)}" if function)
    def as(schema) = (" AS #{Schema.declaration(schema)}" if schema)
    def parallel(count) = (" PARALLEL #{count.to_s.match?(/\A\d+\z/) ? count : word(count)}" if count)

    def choice(value, allowed)
      return value.to_s.upcase if allowed.include?(value.to_s.downcase)

      raise PigletError, "#{value.inspect} is not one of #{allowed.join(', ')}"
    end

    # Takes a Hash of options off the end of `arguments`, and refuses those that are not allowed.
    def options(arguments, *allowed)
      given = arguments.last.is_a?(Hash) ? arguments.pop.transform_keys { |key| key.to_s.to_sym } : {}
      unknown = (given.keys - allowed).first
      raise PigletError, "there is no option #{unknown.inspect} here, only #{allowed.inspect}" if unknown

      given
    end
  end
end
