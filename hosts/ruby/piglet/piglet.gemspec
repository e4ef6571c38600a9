# frozen_string_literal: true

require_relative 'lib/piglet/version'

Gem::Specification.new do |gem|
  gem.name = 'trotter-piglet'
  gem.version = Piglet::VERSION
  gem.summary = 'Writes Pig Latin from Ruby, and runs it on Trotter'
  gem.authors = ['The Trotter project']
  gem.license = 'Apache-2.0'
  gem.required_ruby_version = '>= 3.0'
  gem.files = Dir.glob('lib/**/*.rb', base: __dir__)
  gem.bindir = 'exe'
  gem.executables = ['piglet']
  gem.metadata['rubygems_mfa_required'] = 'true'
end
