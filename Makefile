# Each target first installs the packages that it lacks; see scripts/install-packages.
JOBS ?= $(shell nproc)
PREFIX ?= /usr/local
VENV := build/venv/bin

.PHONY: all install package sanitized jars demo docs test test-cluster fuzz faults races lint format \
    bench clean

all:
	@scripts/install-packages build
	@cmake -S . -B build -G Ninja $(CMAKE_FLAGS) >/dev/null
	@cmake --build build -j $(JOBS)

# DESTDIR is put before the prefix. PIG_LINK=yes adds a link named pig, here and in the package.
install: all
	cmake --install build --prefix "$(PREFIX)" >/dev/null
	$(if $(filter yes,$(PIG_LINK)),cmake --install build --prefix "$(PREFIX)" --component pig >/dev/null)

package: all
	@scripts/install-packages package
	@rm -rf build/package
	@umask 022 && $(MAKE) -s -o all install PREFIX=/usr DESTDIR="$(CURDIR)/build/package"
	@packaging/debian-package build/package build

sanitized:
	@scripts/install-packages build
	@cmake -S . -B build/sanitized -G Ninja -DCMAKE_BUILD_TYPE=Debug \
	    -DTROTTER_SANITIZE=address,undefined $(CMAKE_FLAGS) >/dev/null
	@cmake --build build/sanitized -j $(JOBS)

jars:
	@scripts/install-packages jars
	@scripts/fetch-jars scripts/pig-jars.txt build/pig/lib

demo: all
	cd examples && ../build/trotter visits.pig

docs: all
	build/trotter -functions >docs/functions.md

build/venv/.installed: tests/requirements.txt
	@scripts/install-packages test
	python3 -m venv build/venv
	$(VENV)/pip install --quiet -r $<
	@touch $@

test: all sanitized jars build/venv/.installed
	@scripts/install-packages test
	@scripts/install-packages package
	@scripts/fetch-jars tests/jars/published.txt build/test-jars
	@scripts/install-servers
	@cmake --build build/sanitized -j $(JOBS) --target unit-tests
	@cmake --build build --target faults
	$(VENV)/pytest -q tests

# With THOROUGH=1, every conformance case and benchmark query.
test-cluster: all build/venv/.installed
	@scripts/install-servers clusters
	$(VENV)/pytest -q tests/cluster/on_spark.py tests/cluster/on_hadoop.py

# The long forms of three tests; see docs/safety.md.
fuzz: all build/venv/.installed
	@cmake -S . -B build/fuzz -G Ninja -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_COMPILER=clang \
	    -DCMAKE_CXX_COMPILER=clang++ -DTROTTER_SANITIZE=fuzzer-no-link,address,undefined >/dev/null
	@cmake --build build/fuzz -j $(JOBS) --target fuzz
	$(VENV)/python tests/fuzz_targets.py build/fuzz/fuzz $(FUZZ_FLAGS)

faults: all build/venv/.installed
	@cmake --build build --target faults
	THOROUGH=1 $(VENV)/pytest -q tests/test_faults.py

races: build/venv/.installed
	@scripts/install-packages build
	@cmake -S . -B build/races -G Ninja -DCMAKE_BUILD_TYPE=Debug -DTROTTER_SANITIZE=thread >/dev/null
	@cmake --build build/races -j $(JOBS)
	for memory in 1g 1; do TSAN_OPTIONS=halt_on_error=1:abort_on_error=1 tests/conformance/run \
	    "build/races/trotter -threads 4 -batch_rows 2 -piece_bytes 16 -memory $$memory" \
	    --pending tests/conformance/pending.txt || exit; done

lint: all jars build/venv/.installed
	@scripts/install-packages lint
	PATH="$(abspath $(VENV)):$$PATH" scripts/lint

format: build/venv/.installed
	@scripts/install-packages lint
	PATH="$(abspath $(VENV)):$$PATH" scripts/lint --fix

# DuckDB is run as its own program, not through the Python script that pip puts in front of it.
bench: all
	@scripts/install-packages test
	python3 -m venv build/peers
	build/peers/bin/pip install --quiet --upgrade duckdb-cli duckdb polars
	bench/run --trotter build/trotter --polars build/peers/bin/python \
	    --duckdb build/peers/lib/*/site-packages/duckdb_cli/duckdb $(BENCH_FLAGS)

clean:
	rm -rf build
