# Firmware: tests and the benchmark on three QEMU boards. docs/firmware.md has the variables.

APT_MCU := gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm python3
APT_CI += $(APT_MCU) clang libclang-rt-dev
MCU_CORES := $(or $(CORES),armv6m m4 m55)
MCU_COUNT := python3 bench/mcu/count.py --cores $(MCU_CORES)
MCU_FUZZ := build/sanitize/tests/mcu/mcu_fuzz -max_len=128 -timeout=20 \
  -artifact_prefix=build/sanitize/

.PHONY: apt-mcu test-mcu test-mcu-builds test-mcu-clang test-mcu-costs bench-mcu record-mcu \
  fuzz-mcu fuzz-mcu-seeded mcu-fuzzer lint-mcu

test: test-mcu
CI_STAGES += test-mcu-builds fuzz-mcu-seeded
lint: lint-mcu

apt-mcu:
	@$(APT) $(APT_BUILD) $(APT_MCU)

# build/mcu-CORE-COMPILER-OPTIMISATION, such as build/mcu-m4-gcc-O2, is a build of the firmware.
mcu-part = $(word $1,$(subst -, ,$*))
mcu-builds = $(MCU_CORES:%=firmware-%-$1)

firmware-%: apt-mcu
	@test -f build/mcu-$*/build.ninja || cmake -S tests/mcu/firmware -B build/mcu-$* \
	  --log-level=WARNING --toolchain $(CURDIR)/tests/mcu/board/toolchain.cmake \
	  -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCORE=$(call mcu-part,1) \
	  -DCLANG=$(if $(filter clang,$(call mcu-part,2)),ON,OFF) -DOPTIMIZE=-$(call mcu-part,3)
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
	$(MCU_COUNT) --check

record-mcu: $(call mcu-builds,gcc-O2) $(call mcu-builds,gcc-Os) ## Accept today's firmware costs
	$(MCU_COUNT) --record

bench-mcu: $(call mcu-builds,gcc-O2) $(call mcu-builds,gcc-Os) ## Count Cortex-M instructions; LAYERS=file.csv picks the layers
	@$(MCU_COUNT) $(if $(LAYERS),--layers "$(LAYERS)") $(if $(CMSIS_NN),--cmsis-nn '$(CMSIS_NN)') \
	  $(if $(NNOM),--nnom '$(NNOM)')

fuzz-mcu: mcu-fuzzer ## Fuzz the firmware entry points for FUZZ_SECONDS
	$(MCU_FUZZ) -max_total_time=$(FUZZ_SECONDS)

fuzz-mcu-seeded: mcu-fuzzer
	$(MCU_FUZZ) -seed=1 -runs=30000 -verbosity=0 -print_funcs=0 -print_final_stats=1

mcu-fuzzer: configure-sanitize
	cmake --build build/sanitize --target mcu_fuzz

lint-mcu: venv
	$(VENV)/bin/mypy bench/mcu
