/* C identifiers for the user's names. */
#ifndef SCHEDC_BASE_IDENTIFIER_H
#define SCHEDC_BASE_IDENTIFIER_H

#include "base/region.h"

/* True for ASCII letters, digits and underscores, not led by a digit. Keywords pass. */
bool has_identifier_form(const char *text);

/* True for a keyword of C or C++, or a macro or type of the standard headers that tables use. */
bool is_reserved_word(const char *text);

/* The name itself when it can be an identifier. Otherwise ASCII punctuation becomes `_`, other
 * bytes become hexadecimal, a leading digit or `__` gains `n` before it, and a reserved word `_`
 * after. Different names can give the same identifier. */
const char *identifier_from(Region *region, const char *name);

/* The same for a function that the program defines beside its own `main`. */
const char *function_name_from(Region *region, const char *name);

#endif
