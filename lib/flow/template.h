/* Finding ${...} in text, by Maestro's rule: braces are not balanced, and the body runs to the last
 * closing brace before the next dollar sign. */
#ifndef CD_FLOW_TEMPLATE_H
#define CD_FLOW_TEMPLATE_H

#include "core/core.h"

struct cd_placeholder {
	const char *start, *end; /* from the dollar sign to just past the brace */
	const char *body;
	size_t body_len;
	bool escaped; /* a backslash stands before `start` */
};

/* The first placeholder in the text, if there is one. */
bool cd_placeholder_find(const char *text, struct cd_placeholder *found);

#endif
