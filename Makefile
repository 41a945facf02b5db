# The compiler is built here. Each other part brings its own rules in a .mk file beside it.
VERSION := 0.2.0

BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
PYTHON ?= /usr/bin/python3

# WERROR=1 makes warnings errors. SANITIZE=address,undefined or thread wants a BUILD of its own.
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
            -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings $(if $(WERROR),-Werror)
SANITIZER_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all)

# Fused multiply-adds would let a search take different turns on different machines.
ALL_CFLAGS = -std=c11 -ffp-contract=off $(WARNINGS) $(SANITIZER_FLAGS) $(CFLAGS)
ALL_LDFLAGS = $(SANITIZER_FLAGS) $(CFLAGS) $(LDFLAGS)

COMPILER_CPPFLAGS := -Icompiler -I$(BUILD)/compiler -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
    -DSCHEDC_VERSION='"$(VERSION)"' \
    $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags libcjson yaml-0.1))
COMPILER_LIBS := $(shell $(PKG_CONFIG) --libs libcjson yaml-0.1) -lcsv -lm

sources_in = $(sort $(wildcard $(1:%=%/*.c) $(1:%=%/*/*.c)))
objects_of = $(1:%.c=$(BUILD)/%.o)

LAYERS := base model read expand plan verify emit
LAYER_OBJECTS := $(call objects_of,$(call sources_in,$(LAYERS:%=compiler/%)))
CLI_OBJECTS := $(call objects_of,$(call sources_in,compiler/cli))
LAYER_LIBRARY := $(BUILD)/libcompiler.a
SCHEDC := $(BUILD)/schedc

.PHONY: all clean bench
.DELETE_ON_ERROR:

all: $(SCHEDC)

$(SCHEDC): $(CLI_OBJECTS) $(LAYER_LIBRARY)
	$(CC) $(ALL_LDFLAGS) -o $@ $^ $(COMPILER_LIBS)

$(LAYER_LIBRARY): $(LAYER_OBJECTS)
	@rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/compiler/%.o: compiler/%.c Makefile
	@mkdir -p $(@D)
	$(CC) $(COMPILER_CPPFLAGS) $(CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

# Prints every figure in docs/benchmarks.md. BENCH=growth runs one script.
BENCH ?= $(basename $(notdir $(sort $(wildcard tests/bench/*.py))))
bench: all test-programs
	@for name in $(BENCH); do \
	    echo "== $$name"; \
	    SCHEDC_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests $(PYTHON) tests/bench/$$name.py || exit; \
	done

clean:
	rm -rf $(BUILD)

include $(wildcard runtime/rules.mk compiler/*/rules.mk graphs/rules.mk packaging/rules.mk \
                   tests/rules.mk tests/*/rules.mk)
-include $(LAYER_OBJECTS:.o=.d) $(CLI_OBJECTS:.o=.d)
