/* Rules files, each of which is also the export that it judges. */
#include "judge/judge.h"
#include "lib/fuzz.h"

void
fuzz(struct cd_job *job, const char *data, size_t len)
{
	struct cd_judge_inputs inputs = { fuzz_file(job, "rules", data, len) };

	/* A rule may name a URL or another file, which a fuzzer must not reach for. */
	inputs.check = memchr(data, '/', len) || memchr(data, '\\', len);
	cd_list_add(job->arena, &inputs.sources, inputs.rules);
	cd_list_add(job->arena, &inputs.logs, "/dev/null");
	cd_judge(job, &inputs);
}
