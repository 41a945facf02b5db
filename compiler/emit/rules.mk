# The HTML view's fixed text, as lists of bytes that html.c includes around the plan's data.
PAGE := compiler/emit/view/page
PAGE_SCRIPTS := $(addprefix $(PAGE)/,model.js panel.js timeline.js memory.js graph.js array.js \
                                     sidebar.js main.js)
PAGE_PARTS := $(addprefix $(BUILD)/compiler/emit/view/,page_start.inc page_end.inc)
AS_BYTES := od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'

$(BUILD)/compiler/emit/view/html.o: $(PAGE_PARTS)

$(BUILD)/compiler/emit/view/page_start.inc: $(PAGE)/page.html $(PAGE)/page.css
	@mkdir -p $(@D)
	{ sed '/<style>/r $(PAGE)/page.css' $<; echo '<script id="plan" type="application/json">'; } \
	    | $(AS_BYTES) > $@

$(BUILD)/compiler/emit/view/page_end.inc: $(PAGE_SCRIPTS)
	@mkdir -p $(@D)
	{ echo '</script><script>"use strict";'; cat $^; echo '</script>'; } | $(AS_BYTES) > $@
