# `make fuzz` runs each target for FUZZ_SECONDS; FUZZ_TARGETS narrows it. It needs clang.
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang

.PHONY: fuzz fuzzer

fuzz: all fuzzer
	SCHEDC_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests \
	    $(PYTHON) -m fuzz.campaign --seconds $(FUZZ_SECONDS) $(FUZZ_TARGETS)

FUZZ_HARNESSES := harness $(if $(HAS_LIBCLANG),harness-tvm)

fuzzer:
	$(MAKE) BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' SANITIZE=address,undefined,fuzzer-no-link \
	    WERROR= CFLAGS='-O1 -gline-tables-only' $(FUZZ_HARNESSES:%=$(BUILD)/fuzz/%)

$(BUILD)/tests/fuzz/main.o: $(BUILD)/compiler/cli/main.o
	@mkdir -p $(@D)
	objcopy --redefine-sym main=schedc_main $< $@

$(BUILD)/tests/fuzz/tvm_main.o: $(BUILD)/compiler/tvm/main.o
	@mkdir -p $(@D)
	objcopy --redefine-sym main=schedc_tvm_main $< $@

HARNESS_OBJECTS := $(call objects_of,$(wildcard tests/fuzz/*.c)) $(BUILD)/tests/fuzz/main.o \
                   $(filter-out %/main.o,$(CLI_OBJECTS))

$(BUILD)/harness: $(HARNESS_OBJECTS) $(LAYER_LIBRARY)
	$(CC) $(ALL_LDFLAGS) -fsanitize=fuzzer -o $@ $^ $(COMPILER_LIBS)

$(BUILD)/harness-tvm: $(HARNESS_OBJECTS) $(BUILD)/tests/fuzz/tvm_main.o \
                      $(filter-out %/main.o,$(TVM_OBJECTS)) $(LAYER_LIBRARY)
	$(CC) $(ALL_LDFLAGS) -fsanitize=fuzzer -o $@ $^ $(COMPILER_LIBS) $(LIBCLANG)
