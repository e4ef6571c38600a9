# frozen_string_literal: true

module Piglet
  module Relation
    # The operators that take keys: names, expressions, or a block that gives them.
    module Relation
      def group(*keys, &block)
        options = Text.options(keys, :parallel, :using)
        keys = [Block.new(self).call(block) { |value| Expression.new(Keys.tuple([value])) }] if block
        derive("GROUP #{pig_mark} #{group_keys(keys)}#{keyed_ending(options)}", shows_inputs: true, groups: true)
      end

      def order(*keys)
        options = Text.options(keys, :parallel)
        derive("ORDER #{pig_mark} BY #{Keys.sorted(keys)}#{keyed_ending(options)}")
      end

      def rank(*keys)
        options = Text.options(keys, :dense, :parallel)
        by = " BY #{Keys.sorted(keys)}#{' DENSE' if options[:dense]}" unless keys.empty?
        derive("RANK #{pig_mark}#{by}#{keyed_ending(options)}", shows_inputs: true)
      end

      def cube(*keys)
        options = Text.options(keys, :rollup, :parallel)
        parts = { 'CUBE' => keys, 'ROLLUP' => [*options[:rollup]] }
                .filter_map { |kind, list| "#{kind}(#{Keys.list(list)})" unless list.empty? }
        derive("CUBE #{pig_mark} BY #{parts.join(', ')}#{keyed_ending(options)}")
      end

      def rollup(*keys)
        options = Text.options(keys, :parallel)
        cube(options.merge(rollup: keys))
      end

      def join(description)
        inputs, options = keyed_inputs(description, :outer)
        parts = inputs.map { |input, keys| "#{input.pig_mark} BY #{Keys.tuple([keys])}" }
        parts[0] += " #{Text.choice(options[:outer], %w[left right full])} OUTER" if options[:outer]
        derive("JOIN #{parts.join(', ')}#{keyed_ending(options)}", shows_inputs: true)
      end

      def cogroup(description)
        inputs, options = keyed_inputs(description)
        parts = inputs.map do |input, given|
          keys = [given].flatten
          side = keys.pop.upcase if keys.size > 1 && Keys.word?(keys.last, %w[inner outer])
          [input.pig_mark, group_keys(keys), *side].join(' ')
        end
        derive("COGROUP #{parts.join(', ')}#{keyed_ending(options)}", shows_inputs: true)
      end

      private

      def group_keys(keys)
        raise PigletError, 'a group takes keys, or :all' if keys.flatten.empty?

        keys.flatten.size == 1 && Keys.word?(keys.flatten.first, %w[all]) ? 'ALL' : "BY #{Keys.tuple(keys)}"
      end

      def keyed_inputs(description, *more_options)
        inputs, options = description.partition { |key, _| key.is_a?(Relation) }
        inputs.each { |input, _| input.alias }
        [inputs, Text.options([options.to_h], :using, :parallel, *more_options)]
      end

      def keyed_ending(options)
        "#{" USING #{Text.string(options[:using])}" if options[:using]}#{Text.parallel(options[:parallel])}"
      end
    end
  end
end
