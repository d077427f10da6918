# Shortcuts round CMake. PRESET picks one of CMakePresets.json; JOBS sets the parallelism;
# PREFIX and DESTDIR say where to install.
PRESET ?= default
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
BUILD := $(if $(filter default,$(PRESET)),build,build-$(PRESET))
MAKEFLAGS += --no-print-directory

.PHONY: all demo install deb test format lint docs gpu-bundle clean

# The program and the libraries, without the tests and their packages.
all:
	@scripts/packages.sh build
	cmake --preset $(PRESET) -DGBT_INSTALL=ON $(if $(wildcard $(BUILD)/CMakeCache.txt),,-DGBT_TESTS=OFF)
	cmake --build $(BUILD) -j $(JOBS) --target gbt_installed

demo: all
	$(BUILD)/gbt train demo/credit.conf
	$(BUILD)/gbt predict demo/credit.conf name_pred=$(BUILD)/credit.predictions
	head -n 3 $(BUILD)/credit.predictions

install: all
	cmake --install $(BUILD) --prefix "$(PREFIX)"

deb: all
	@scripts/packages.sh deb
	cpack --config $(BUILD)/CPackConfig.cmake

define build_everything
	@scripts/packages.sh build test
	cmake --preset $(PRESET) -DGBT_TESTS=ON
	cmake --build $(BUILD) -j $(JOBS)
endef

# Without the disassembler or XGBoost, the test that needs it says so and is skipped.
test:
	$(build_everything)
	-@scripts/cuda-packages.sh disassembler
	-@scripts/xgboost.sh
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure --no-tests=error

gpu-bundle:
	$(build_everything)
	scripts/gpu-bundle.sh $(BUILD)

format:
	@scripts/packages.sh lint
	scripts/lint.sh format

lint:
	@scripts/packages.sh build test lint
	cmake --preset $(PRESET) -DGBT_TESTS=ON
	scripts/layers.sh
	JOBS=$(JOBS) scripts/lint.sh check $(BUILD)

docs: all
	$(BUILD)/gbt help parameters > docs/reference/parameters.md

clean:
	rm -rf $(BUILD)
