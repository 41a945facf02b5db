# `make size` prints the runtime's code, stack and structure sizes on a Cortex-M4.
.PHONY: size
size: $(SCHEDC)
	@SCHEDC_BUILD=$(abspath $(BUILD)) $(PYTHON) tests/firmware/size.py
