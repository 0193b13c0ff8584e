/* A uiautomator dump, and everything that is worked out from its tree. */
#include "lib/fuzz.h"
#include "lib/screen.h"

void
fuzz(struct cd_job *job, const char *data, size_t len)
{
	struct cd_tree tree;

	if (cd_tree_parse_dump(job, "dump", data, len, &tree))
		use_tree(job, &tree);
}
