# frozen_string_literal: true

require 'stringio'

module Trotter
  PACKING = { 'i' => ['l<*', 4], 'l' => ['q<*', 8], 'f' => ['e*', 4], 'd' => ['E*', 8] }.freeze

  # Reads a request, with each column as an array of Ruby's values.
  class Reader < StringIO
    def number = read(4).unpack1('V')
    def numbers(count) = read(4 * count).unpack('V*')
    def text = read(number).force_encoding(Encoding::UTF_8)

    def column
      tag = read(1)
      count = number
      case tag
      when 'n' then Array.new(count)
      when 'b' then read(count).bytes.map(&:positive?)
      when 'i', 'l', 'f', 'd' then packed(tag, count)
      when 't' then packed('l', count).zip(packed('i', count)).map { |ms, offset| Time.at(ms / 1000r, in: offset) }
      when 'x' then mixed(count)
      when 'T' then tuples(count)
      when 'O', 'B', 'M' then lists(tag, numbers(count))
      else converted(tag, texts(count))
      end
    end

    private

    def packed(tag, count) = read(count * PACKING[tag][1]).unpack(PACKING[tag][0])

    def texts(count)
      all = text
      sizes = read(4 * number)
      texts = all.valid_encoding? ? all.split("\0", -1) : []
      return texts.first(count) if texts.size == count + 1

      at = 0
      sizes.unpack('V*').map { |size| all.byteslice(at, size).tap { at += size + 1 } }
    end

    def converted(tag, texts)
      case tag
      when 'y' then texts.map { |text| DataByteArray.new(text) }
      when 'I' then texts.map(&:to_i)
      when 'D'
        require 'bigdecimal'
        texts.map { |text| BigDecimal(text) }
      else texts
      end
    end

    def mixed(count)
      which = read(count).bytes
      parts = Array.new(number) { column }
      which.map { |part| parts[part].shift }
    end

    def tuples(count)
      columns = Array.new(number) { text && column }
      columns.empty? ? Array.new(count) { [] } : columns.transpose
    end

    def lists(tag, sizes)
      items = tag == 'M' ? column.zip(column) : column
      lists = sizes.map { |size| items.shift(size) }
      return lists if tag == 'O'

      tag == 'M' ? lists.map(&:to_h) : lists.map { |tuples| DataBag.of(tuples) }
    end
  end

  # A copy of a tuple, bag or map: its items, or its keys and its values.
  Copy = Struct.new(:tag, :sides) do
    # Taken at once, since a result may be lazy, or changed by the next call.
    def self.of(value, array_tag = 'O', depth = 0)
      raise 'the result is nested more than 100 deep' if depth > 100

      case value
      when Numeric, nil then value
      when String then value.dup
      when Hash then nested('M', depth, value.keys, value.values)
      when Array then nested(array_tag, depth, value)
      when Struct then nested('O', depth, value.to_a)
      when IO then value
      when Enumerable then nested('B', depth, value.to_a)
      else value
      end
    end

    def self.nested(tag, depth, *sides) = new(tag, sides.map { |items| items.map { |item| of(item, 'O', depth + 1) } })
  end

  # Writes a reply.
  class Writer < StringIO
    TAGS = { Float => 'd', String => 's', NilClass => 'n', TrueClass => 'b', FalseClass => 'b', Symbol => 's',
             DataByteArray => 'y', Time => 't', Rational => 'd' }.compare_by_identity.freeze
    AS_THEY_ARE = [Encoding::UTF_8, Encoding::BINARY, Encoding::US_ASCII].freeze

    def initialize(status)
      super(String.new)
      numbers([status])
    end

    def message = ['TROT', size, string].pack('a*Va*')
    def numbers(values) = write(values.pack('V*'))
    def text(text) = write([text.bytesize, text].pack('Va*'))

    def column(values)
      tags = values.map { |value| TAGS[value.class] || other_tag(value) }
      kinds = tags.all?(tags[0]) ? [tags[0] || 'n'] : tags.uniq
      return part(kinds[0], values) if kinds.size == 1

      write(['x', values.size].pack('aV'), tags.map { |tag| kinds.index(tag) }.pack('C*'), [kinds.size].pack('V'))
      kinds.each { |kind| part(kind, values.select.with_index { |_, i| tags[i] == kind }) }
    end

    private

    def other_tag(value)
      case value
      when Integer then value.bit_length < 64 ? 'l' : 'I'
      when Copy then value.tag
      when String then 's'
      else defined?(BigDecimal) && value.is_a?(BigDecimal) && value.finite? ? 'D' : '?'
      end
    end

    def part(tag, values)
      write([tag, values.size].pack('aV'))
      case tag
      when 'b' then write(values.map { |value| value ? 1 : 0 }.pack('C*'))
      when 'l', 'd' then write(values.pack(PACKING[tag][0]))
      when 't' then times(values)
      when 'O', 'B', 'M' then lists(values.map(&:sides).transpose)
      when 's', 'y', 'I', 'D', '?' then texts(shown(tag, values))
      end
    end

    def times(values)
      write(values.map { |time| (time.to_r * 1000).floor }.pack('q<*'), values.map(&:utc_offset).pack('l<*'))
    end

    def shown(tag, values)
      return values.map { |value| "the #{value.class} #{value.inspect}" } if tag == '?'

      tag == 'D' ? values.map { |value| value.to_s('F') } : values.map(&:to_s)
    end

    def lists(sides)
      numbers(sides[0].map(&:size))
      sides.each { |lists| column(lists.each_with_object([]) { |items, all| all.concat(items) }) }
    end

    def texts(texts)
      texts.map! do |text|
        text.ascii_only? || AS_THEY_ARE.include?(text.encoding) ? text : text.encode(Encoding::UTF_8)
      end
      text(texts.pack('Z*' * texts.size))
      numbers([texts.size])
      numbers(texts.map(&:bytesize))
    end
  end
end
