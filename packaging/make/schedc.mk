# schedc in a GNU make (4.3 or later) build:
#
#   include $(shell pkg-config --variable=makefile schedc)
#   app: main.c sched.c $(SCHEDC_LIBRARY)
#   	$(CC) $(SCHEDC_CFLAGS) -o $@ $^ $(SCHEDC_LIBS)
#   $(call schedc_generate,sched.c,graph.yaml,--workers 2)

# The runtime's parent. This file lies in its make/ when installed, else in its packaging/make/.
schedc_home := $(patsubst %/packaging,%,$(abspath $(dir $(lastword $(MAKEFILE_LIST)))..))

SCHEDC ?= $(firstword $(wildcard $(schedc_home)/build/schedc) \
                      $(abspath $(wildcard $(schedc_home)/../../bin/schedc)) schedc)

# The name of a file in the runtime's ports folder, or `none` for serial runs only.
SCHEDC_PORT ?= pthreads

# The runtime is archived, so that a program links only the parts that it uses. Each port has
# objects of its own, since a host build and a firmware build often share a folder.
SCHEDC_BUILD_DIR ?= schedc-runtime
schedc_objects := $(SCHEDC_BUILD_DIR)/$(SCHEDC_PORT)
SCHEDC_LIBRARY := $(SCHEDC_BUILD_DIR)/libschedc-$(SCHEDC_PORT).a

SCHEDC_RUNTIME := $(schedc_home)/runtime
schedc_port_sources = $(or $(wildcard $(SCHEDC_RUNTIME)/ports/$(SCHEDC_PORT)*.c), \
    $(error SCHEDC_PORT: there is no port '$(SCHEDC_PORT)' in $(SCHEDC_RUNTIME)/ports))
SCHEDC_SOURCES = $(sort $(wildcard $(SCHEDC_RUNTIME)/*.c) \
                        $(if $(filter none,$(SCHEDC_PORT)),,$(schedc_port_sources)))
SCHEDC_CFLAGS = -I$(SCHEDC_RUNTIME) -I$(SCHEDC_RUNTIME)/ports $(SCHEDC_LIBS)
SCHEDC_LIBS = $(if $(filter pthreads,$(SCHEDC_PORT)),-pthread)

# No rule from this file may become the default goal.
schedc_goal := $(.DEFAULT_GOAL)
$(SCHEDC_LIBRARY): $(SCHEDC_SOURCES:$(SCHEDC_RUNTIME)/%.c=$(schedc_objects)/%.o)
	@rm -f $@
	$(AR) rcs $@ $^
.DEFAULT_GOAL := $(schedc_goal)

$(schedc_objects)/%.o: $(SCHEDC_RUNTIME)/%.c $(wildcard $(SCHEDC_RUNTIME)/*.h $(SCHEDC_RUNTIME)/*/*.h)
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) $(SCHEDC_CFLAGS) -c -o $@ $<

# $(call schedc_generate,OUTPUT.c,GRAPH[,OPTIONS]) adds the rule for OUTPUT.c and OUTPUT.gen.h.
schedc_generate = $(eval $(call schedc_rule,$(basename $(strip $1)),$2,$3))

# The makefile is a prerequisite because it holds the options.
define schedc_rule
schedc_goal := $$(.DEFAULT_GOAL)
$1.c $1.gen.h &: $2 $(wildcard $(SCHEDC)) $(firstword $(MAKEFILE_LIST))
	@mkdir -p $(dir $1)
	$$(SCHEDC) $2 -o $1.c --depfile $1.gen.d $$(SCHEDC_FLAGS) $3
-include $1.gen.d
.DEFAULT_GOAL := $$(schedc_goal)
endef
