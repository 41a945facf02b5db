# `make fuzz` runs each target for FUZZ_SECONDS; FUZZ_TARGETS narrows it. It needs clang.
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang

.PHONY: fuzz fuzzer

fuzz: all fuzzer
	SCHEDC_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests \
	    $(PYTHON) -m fuzz.campaign --seconds $(FUZZ_SECONDS) $(FUZZ_TARGETS)

fuzzer:
	$(MAKE) BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' SANITIZE=address,undefined,fuzzer-no-link \
	    WERROR= CFLAGS='-O1 -gline-tables-only' $(BUILD)/fuzz/harness

$(BUILD)/tests/fuzz/main.o: $(BUILD)/compiler/cli/main.o
	@mkdir -p $(@D)
	objcopy --redefine-sym main=schedc_main $< $@

$(BUILD)/harness: $(call objects_of,$(wildcard tests/fuzz/*.c)) $(BUILD)/tests/fuzz/main.o \
                  $(filter-out %/main.o,$(CLI_OBJECTS)) $(LAYER_LIBRARY)
	$(CC) $(ALL_LDFLAGS) -fsanitize=fuzzer -o $@ $^ $(COMPILER_LIBS)
