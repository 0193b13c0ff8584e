/* Flow files in both formats: one without problems has steps that can all be described. */
#include "flow/runner.h"
#include "lib/fuzz.h"

static bool
describe(void *arena, const struct cd_step *step)
{
	if (!step->command->run || !cd_describe_step(arena, step))
		abort();
	return true;
}

void
fuzz(struct cd_job *job, const char *data, size_t len)
{
	const char *path = fuzz_file(job, *data == '{' ? "flow.json" : "flow.yaml", data, len);
	struct cd_loader loader = cd_loader(job);
	const struct cd_flow *flow =
	    cd_flow_load(&loader, path, (struct cd_position){ path, 1, 1 });

	if (!loader.problems.count)
		cd_flow_walk(job->arena, &flow, 1, describe, job->arena);
}
