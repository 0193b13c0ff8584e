/* The JSON wrapper: whatever it accepts can be read, and is accepted again once rewritten. */
#include "lib/fuzz.h"

static void
visit(struct cd_job *job, const struct cd_json *value)
{
	struct cd_buf quoted = { .arena = job->arena };
	size_t len, children = 0;
	const char *text = cd_json_bytes(job->arena, value, &len);
	int64_t ignored;

	cd_json_int(value, &ignored);
	if (text) {
		cd_iso_parse(text, len, &ignored);
		cd_json_quote(&quoted, text, len);
		if (!cd_utf8_valid(text, len) ||
		    !cd_json_parse(job->arena, quoted.data, quoted.len, NULL))
			abort();
	}
	CD_JSON_EACH (child, value) {
		visit(job, child);
		children++;
	}
	if (children != value->count)
		abort();
}

void
fuzz(struct cd_job *job, const char *data, size_t len)
{
	/* Without the NUL, so that a read past the end is seen. */
	const char *exact = memcpy(cd_alloc(job->arena, len), data, len);
	const struct cd_json *root = cd_json_parse(job->arena, exact, len, NULL);
	struct cd_buf compact = { .arena = job->arena };

	if (!root)
		return;
	visit(job, root);
	cd_json_compact(&compact, root);
	if (!cd_json_parse(job->arena, compact.data, compact.len, NULL))
		abort();
}
