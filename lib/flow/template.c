#include "flow/template.h"

bool
cd_placeholder_find(const char *text, struct cd_placeholder *found)
{
	for (const char *start = strstr(text, "${"); start; start = strstr(start + 2, "${")) {
		const char *body = start + 2, *end = body + strcspn(body, "$");
		while (end > body && end[-1] != '}')
			end--;
		if (end == body)
			continue;
		*found = (struct cd_placeholder){ start, end, body, (size_t)(end - body) - 1,
			.escaped = start > text && start[-1] == '\\' };
		return true;
	}
	return false;
}
