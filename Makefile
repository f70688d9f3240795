# make            build the command, build/cda
# make demo       train on Fashion-MNIST and write a report into cda-demo/
# make test       run the C++ and Python tests
# make lint       check format, lints, types, generated files and the order of folders
# make docs       build the manual into build/site; a broken link fails it
# make sanitize   run the C++ tests under AddressSanitizer and UBSan
# make threads    run them under ThreadSanitizer
# make fuzz       fuzz each parser for ten minutes; FUZZ="csv --seconds 60" picks
# make arm        cross-compile for 64-bit Arm, and test the engines under qemu; it adds arm64 to dpkg, as root
# make wheel      write a wheel that holds its libraries, and the source archive, into dist/; it needs micromamba
# make generate   rewrite the files that follow from the C++ declarations
# make bench      compare speed with PyTorch; BENCH="step" picks sections
# make gpu-check  compare the CUDA engine with the reference, sanitize it and time it
# make clean      remove build/
#
# Each target first installs the Debian packages that it needs and that are missing.

HEADER_PACKAGES := libcli11-dev libeigen3-dev libprotozero-dev nlohmann-json3-dev
LIBRARY_PACKAGES := libarchive-dev libcurl4-openssl-dev libdnnl-dev libexif-dev libfmt-dev libhdf5-dev libhwy-dev \
                    libjpeg-dev libpng-dev libssl-dev libtiff-dev libutf8proc-dev zlib1g-dev
BUILD_PACKAGES := g++ cmake ninja-build ca-certificates $(HEADER_PACKAGES) $(LIBRARY_PACKAGES)
DEMO_PACKAGES := dataset-fashion-mnist
GTEST_PACKAGES := libgmock-dev libgtest-dev
PYTHON_PACKAGES := python3-dev python3-venv
MPI_PACKAGES := libopenmpi-dev openmpi-bin
TORCH_PACKAGES := python3-torch
LINT_PACKAGES := clang-format clang-tidy libomp-dev
CLANG_PACKAGES := clang libclang-rt-dev libomp-dev

PYTHON ?= python3
VENV := build/venv
BENCH_VENV := build/venv-bench
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
REQUIRE := sh scripts/require-packages.sh
BUILD := cmake --build build --parallel $(JOBS)
# Tests run side by side, so a waiting thread must sleep rather than spin.
CTEST := OMP_WAIT_POLICY=passive ctest --parallel $(JOBS) --no-tests=error
CXX_FILES = $(shell find include src apps cuda examples fuzz mpi python tests bench -name '*.h' -o -name '*.cpp' -o -name '*.cu')

.PHONY: all demo test lint docs sanitize threads fuzz arm wheel generate bench gpu-check clean configure module
.NOTPARALLEL:

all:
	@$(REQUIRE) $(BUILD_PACKAGES)
	@test -f build/build.ninja || cmake --preset release -DCDA_TESTS=OFF
	$(BUILD) --target cda_installed cda_shared

demo:
	@$(REQUIRE) $(BUILD_PACKAGES) $(DEMO_PACKAGES)
	@$(MAKE) --no-print-directory all
	build/cda demo

test: configure
	@$(REQUIRE) $(DEMO_PACKAGES) $(TORCH_PACKAGES)
	$(BUILD)
	$(CTEST) --preset release
	OMP_WAIT_POLICY=passive $(VENV)/bin/pytest --numprocesses $(JOBS)

lint: module
	@$(REQUIRE) $(LINT_PACKAGES)
	@clang-format --dry-run --Werror $(CXX_FILES)
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy
	$(VENV)/bin/python scripts/generate.py --check
	$(VENV)/bin/python scripts/check_layers.py
	$(VENV)/bin/python scripts/tidy.py --jobs $(JOBS)

docs: $(VENV)/installed
	$(VENV)/bin/mkdocs build

sanitize:
	@$(REQUIRE) $(BUILD_PACKAGES) $(GTEST_PACKAGES)
	cmake --preset sanitize
	cmake --build --preset sanitize --parallel $(JOBS)
	$(CTEST) --preset sanitize

threads:
	@$(REQUIRE) $(BUILD_PACKAGES) $(GTEST_PACKAGES) $(CLANG_PACKAGES)
	cmake --preset threads
	cmake --build --preset threads --parallel $(JOBS)
	$(CTEST) --preset threads

fuzz: $(VENV)/installed
	@$(REQUIRE) $(BUILD_PACKAGES) $(CLANG_PACKAGES)
	cmake --preset fuzz
	cmake --build --preset fuzz --parallel $(JOBS)
	$(VENV)/bin/python fuzz/fuzz.py $(FUZZ)

arm:
	dpkg --add-architecture arm64
	@$(REQUIRE) cmake ninja-build g++-aarch64-linux-gnu qemu-user $(HEADER_PACKAGES) \
	  $(addsuffix :arm64,$(LIBRARY_PACKAGES) $(GTEST_PACKAGES))
	cmake --preset arm
	cmake --build --preset arm --parallel $(JOBS)
	$(CTEST) --preset arm

wheel:
	@$(REQUIRE) libprotozero-dev
	bash scripts/build-wheel.sh

generate: module
	$(VENV)/bin/python scripts/generate.py

bench: module all $(BENCH_VENV)/installed
	@$(REQUIRE) $(DEMO_PACKAGES) time
	$(BUILD) --target deep_step
	$(BENCH_VENV)/bin/python bench/run.py $(BENCH)

# It installs nothing, since a machine with a GPU may have no network. The peer needs a PyTorch that is there.
gpu-check:
	cmake -S cuda -B build/gpu -DCMAKE_BUILD_TYPE=Release
	cmake --build build/gpu --parallel $(JOBS) --target all gpu_step
	build/gpu/gpu_check
	for tool in memcheck racecheck initcheck; do \
	  compute-sanitizer --tool $$tool --error-exitcode 1 build/gpu/gpu_check || exit 1; done
	$(PYTHON) bench/gpu.py build/gpu/gpu_step

clean:
	rm -rf build

# One build tree serves the command, the C++ tests and the Python module, so the library compiles once.
configure: $(VENV)/installed
	@$(REQUIRE) $(BUILD_PACKAGES) $(GTEST_PACKAGES) $(MPI_PACKAGES)
	cmake --preset release -DCDA_PYTHON=ON "-DPython_EXECUTABLE=$(CURDIR)/$(VENV)/bin/python"

module: configure
	$(BUILD) --target cda_python

# An environment holds a dependency group of pyproject.toml, and imports `cda` from build/python.
$(VENV)/installed: GROUP := dev
$(BENCH_VENV)/installed: GROUP := bench
%/installed: pyproject.toml
	@$(REQUIRE) $(PYTHON_PACKAGES)
	$(PYTHON) -m venv $*
	$*/bin/python -m pip install --quiet "pip>=25.1"
	$*/bin/python -m pip install --quiet --group $(GROUP)
	echo "$(CURDIR)/build/python" > "$$($*/bin/python -c 'import site; print(site.getsitepackages()[0])')/cda.pth"
	@touch $@
