/* A tree as the helper sends it, and everything that is worked out from it. */
#include "lib/fuzz.h"
#include "lib/screen.h"
#include "ui/wire.h"

void
fuzz(struct cd_job *job, const char *data, size_t len)
{
	struct cd_reply reply = { (const unsigned char *)data, (const unsigned char *)data + len };
	struct cd_tree tree;

	if (cd_wire_tree(job, &reply, &tree))
		use_tree(job, &tree);
}
