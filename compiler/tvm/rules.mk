# schedc-tvm is a program of its own, so that schedc needs no libclang. LLVM_DIR holds that library's
# include/ and lib/.
LLVM_DIR ?= $(lastword $(patsubst %/include/clang-c/Index.h,%, \
                $(sort $(wildcard /usr/lib/llvm-*/include/clang-c/Index.h /usr/include/clang-c/Index.h))))
TVM_OBJECTS := $(call objects_of,$(call sources_in,compiler/tvm))
HAS_LIBCLANG := $(wildcard $(LLVM_DIR)/include/clang-c/Index.h)
LIBCLANG := -L$(LLVM_DIR)/lib -Wl,-rpath,$(LLVM_DIR)/lib -lclang

ifneq ($(HAS_LIBCLANG),)
all: $(BUILD)/schedc-tvm
else
all: no-libclang
endif

.PHONY: no-libclang
no-libclang:
	@echo "schedc-tvm is not built: libclang was not found. Install libclang-dev, or set LLVM_DIR."

$(TVM_OBJECTS): COMPILER_CPPFLAGS += -idirafter $(LLVM_DIR)/include

$(BUILD)/schedc-tvm: $(TVM_OBJECTS) $(BUILD)/compiler/cli/arguments.o $(LAYER_LIBRARY)
	$(CC) $(ALL_LDFLAGS) -o $@ $^ $(COMPILER_LIBS) $(LIBCLANG)

-include $(TVM_OBJECTS:.o=.d)
