# The runtime for this machine: the core and the pthreads port.
RUNTIME_HEADERS := $(wildcard runtime/*.h)
RUNTIME_SOURCES := $(sort $(wildcard runtime/*.c runtime/ports/pthreads*.c))
RUNTIME_OBJECTS := $(call objects_of,$(RUNTIME_SOURCES))
RUNTIME_LIBRARY := $(BUILD)/libschedc.a

all: $(RUNTIME_LIBRARY)

$(RUNTIME_LIBRARY): $(RUNTIME_OBJECTS)
	@rm -f $@
	$(AR) rcs $@ $^

# Position-independent, so that it can go into a shared library.
$(BUILD)/runtime/%.o: runtime/%.c Makefile
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(ALL_CFLAGS) -fPIC -fno-semantic-interposition -MMD -MP -c -o $@ $<

-include $(RUNTIME_OBJECTS:.o=.d)
