# Firmware: tests and the benchmark on three QEMU boards. docs/firmware-performance.md has the
# variables.

APT_MCU := gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm python3
APT_CI += $(APT_MCU) clang libclang-rt-dev
MCU_CORES := $(or $(CORES),armv6m m4 m55)
MCU_FUZZ := build/sanitize/tests/mcu/mcu_fuzz -max_len=128 -timeout=20 \
  -artifact_prefix=build/sanitize/

.PHONY: apt-mcu test-mcu test-mcu-builds test-mcu-clang test-mcu-costs bench-mcu record-mcu \
  fuzz-mcu fuzz-mcu-seeded mcu-fuzzer lint-mcu lint-mcu-lanes

test: test-mcu
CI_STAGES += test-mcu-builds fuzz-mcu-seeded
lint: lint-mcu lint-mcu-lanes

apt-mcu:
	@$(APT) $(APT_BUILD) $(APT_MCU)

# build/mcu-CORE-COMPILER-OPTIMISATION, such as build/mcu-m4-gcc-O2, is a build of the firmware.
mcu-part = $(word $1,$(subst -, ,$*))
mcu-builds = $(MCU_CORES:%=firmware-%-$1)

configure-firmware-%: apt-mcu
	@test -f build/mcu-$*/build.ninja || cmake -S tests/mcu/firmware -B build/mcu-$* \
	  --log-level=WARNING --toolchain $(CURDIR)/tests/mcu/board/toolchain.cmake \
	  -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCORE=$(call mcu-part,1) \
	  -DCLANG=$(if $(filter clang,$(call mcu-part,2)),ON,OFF) -DOPTIMIZE=-$(call mcu-part,3)

firmware-%: configure-firmware-%
	@cmake --build build/mcu-$* >build/mcu-$*/log.txt || { cat build/mcu-$*/log.txt; exit 1; }

test-firmware-%: firmware-% configure
	@cmake --build $(BUILD) --target mcu_test
	cd build/mcu-$* && for example in example example_5 example_cpp example_nnom; do ./run $$example || exit; done
	NNPOOL_MCU_BOARD=build/mcu-$* $(BUILD)/tests/mcu/mcu_test --gtest_brief=1

test-mcu: $(addprefix test-,$(call mcu-builds,gcc-O2)) ## Run the firmware tests on three QEMU boards

test-mcu-builds: test-mcu-clang $(addprefix test-,$(call mcu-builds,gcc-Os)) test-mcu-costs

test-mcu-clang:
	@$(APT) clang
	@$(MAKE) $(addprefix test-,$(call mcu-builds,clang-O2))

test-mcu-costs: $(call mcu-builds,gcc-O2) $(call mcu-builds,gcc-Os) ## Fail if firmware got slower or larger
	python3 bench/mcu/limits.py --cores $(MCU_CORES)

record-mcu: $(call mcu-builds,gcc-O2) $(call mcu-builds,gcc-Os) ## Accept today's firmware costs
	python3 bench/mcu/limits.py --cores $(MCU_CORES) --record

bench-mcu: $(call mcu-builds,gcc-O2) $(call mcu-builds,gcc-Os) ## Count Cortex-M instructions; LAYERS=file.csv picks the layers
	@python3 bench/mcu/count.py --cores $(MCU_CORES) $(if $(LAYERS),--layers "$(LAYERS)") \
	  $(if $(CMSIS_NN),--cmsis-nn '$(CMSIS_NN)') $(if $(NNOM),--nnom '$(NNOM)')

fuzz-mcu: mcu-fuzzer ## Fuzz the firmware entry points for FUZZ_SECONDS
	$(MCU_FUZZ) -max_total_time=$(FUZZ_SECONDS)

fuzz-mcu-seeded: mcu-fuzzer
	$(MCU_FUZZ) -seed=1 -runs=30000 -verbosity=0 -print_funcs=0 -print_final_stats=1

mcu-fuzzer: configure-sanitize
	cmake --build build/sanitize --target mcu_fuzz

lint-mcu: venv
	$(VENV)/bin/mypy bench/mcu

# `lint-tidy` reads the firmware and its programs as ARMv6-M's, with the portable lanes.
TIDY_BUILDS += build/mcu-armv6m-clang-O2
lint-tidy: configure-firmware-armv6m-clang-O2

lint-mcu-lanes: apt-lint configure-firmware-m4-clang-O2 configure-firmware-m55-clang-O2
	$(call tidy,build/mcu-m4-clang-O2,'kernels_(s8|s16)')
	$(call tidy,build/mcu-m55-clang-O2,'kernels_(s8|s16|float)')
