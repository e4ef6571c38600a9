# frozen_string_literal: true

module Piglet
  # Runs scripts on the trotter command, and puts the program's lines into its messages.
  # $TROTTER names the command, and $TROTTER_FLAGS holds flags for each run.
  module Engine
    SCRIPT = '/dev/fd/3' # which leaves standard input to LOAD

    module_function

    # Results and messages go where the program's own do. Returns the exit status.
    def run(script, *flags)
      $stdout.flush
      call(script, flags, :out) { |line| $stderr.write(line) }
    end

    # What the script prints. Raises `error` with the engine's message if it fails.
    def ask(script, error = PigletError)
      messages = +''
      require 'tempfile'
      Tempfile.create('piglet') do |output|
        next File.read(output.path, encoding: 'UTF-8') if call(script, [], output) { |line| messages << line }.zero?

        place, message = messages.scrub.match(/\A(?:(.*?): )?error: (.*)/m)&.captures
        raise(error.new((message || messages).chomp).tap { |raised| raised.place = place })
      end
    end

    def accepts?(text) = call(Script::Printed.new(text, []), [], File::NULL) { nil }.zero?

    def flags
      require 'shellwords'
      Shellwords.split(ENV.fetch('TROTTER_FLAGS', '').b)
    end

    def call(script, more_flags, output)
      messages, errors = IO.pipe(Encoding::BINARY)
      child = start(script.text, more_flags, out: output, err: errors)
      errors.close
      messages.each_line { |line| yield relocate(line, script.places) }
      status = Process.wait2(child).last
      status.exitstatus || (128 + status.termsig)
    ensure
      messages.close
      Process.kill('TERM', child) && Process.wait(child) if child && !status
    end

    # The engine reads all of its script before it writes anything.
    def start(text, more_flags, **streams)
      command = ENV.fetch('TROTTER', 'trotter')
      IO.pipe do |input, script|
        child = Process.spawn(command, *flags, *more_flags, SCRIPT, { 3 => input, **streams })
        input.close
        send_script(script, text)
        child
      end
    rescue Errno::ENOENT
      raise PigletError, "this needs the engine, but there is no command #{command}; add it to PATH or set TROTTER"
    end

    def send_script(pipe, text)
      pipe.write(text)
    rescue Errno::EPIPE
      nil # It refused its flags, and says so.
    end

    def relocate(line, places)
      place = ->(number) { places.fetch(number.to_i - 1) { places.last }.to_s.b }
      line.sub(/\A#{SCRIPT}:(\d+):\d+:/o) { "#{place.call(Regexp.last_match(1))}:" }
          .sub(/(?<=the STORE )on line (\d+)/) { "at #{place.call(Regexp.last_match(1))}" }
          .sub(/\A#{SCRIPT} /o) { "#{$PROGRAM_NAME.b} " }
          .force_encoding('UTF-8')
    end
  end
end
