# Each folder of graphs/ is an example. `make run-NAME` builds and runs one that has a main.c, and
# `make generated` rewrites the committed tables of all of them.
EXAMPLE_GRAPHS := $(wildcard graphs/*/graph.json graphs/*/graph.yaml)
EXAMPLES := $(sort $(patsubst graphs/%/,%,$(dir $(EXAMPLE_GRAPHS))))
graph_of = $(firstword $(filter graphs/$(1)/%,$(EXAMPLE_GRAPHS)))

.PHONY: generated
generated: $(SCHEDC)
	$(foreach name,$(EXAMPLES),mkdir -p generated/$(name) && \
	    $(SCHEDC) $(call graph_of,$(name)) -o generated/$(name)/sched.c &&) true

define EXAMPLE_RULES
$(BUILD)/graphs/$(1)/program: $(wildcard graphs/$(1)/*) $(SCHEDC) $(BUILD)/libschedc.a
	@mkdir -p $$(@D)
	$(SCHEDC) $(call graph_of,$(1)) -o $$(@D)/sched.c
	$(CC) -Iruntime -Igraphs/$(1) -I$$(@D) $(ALL_CFLAGS) $(LDFLAGS) -o $$@ $$(@D)/*.c \
	    graphs/$(1)/*.c $(BUILD)/libschedc.a -pthread -lm

.PHONY: run-$(1)
run-$(1): $(BUILD)/graphs/$(1)/program
	@$$<
endef
$(foreach name,$(EXAMPLES),$(eval $(call EXAMPLE_RULES,$(name))))
