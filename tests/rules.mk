# `make test` runs everything through pytest; TESTS narrows it, as in TESTS='tests/cli -k alias'.
# A folder that needs programs built first adds them to `test-programs`.
TESTS ?= -n 2 tests

UNIT_OBJECTS := $(call objects_of,$(call sources_in,tests/unit))

.PHONY: test test-programs

test: all test-programs
	SCHEDC_BUILD=$(abspath $(BUILD)) SCHEDC_SANITIZE=$(SANITIZE) $(PYTHON) -m pytest $(TESTS)

test-programs: $(BUILD)/unit

$(BUILD)/unit: $(UNIT_OBJECTS) $(LAYER_LIBRARY)
	$(CC) $(ALL_LDFLAGS) -o $@ $^ $(COMPILER_LIBS) $(shell $(PKG_CONFIG) --libs cunit)

$(BUILD)/tests/%.o: tests/%.c Makefile
	@mkdir -p $(@D)
	$(CC) $(COMPILER_CPPFLAGS) -Itests $(CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

-include $(UNIT_OBJECTS:.o=.d)
