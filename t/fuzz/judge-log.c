/* Traffic logs and HAR files, by every rule on logs. */
#include "judge/judge.h"
#include "lib/fuzz.h"

void
fuzz(struct cd_job *job, const char *data, size_t len)
{
	struct cd_judge_inputs inputs = { 0 };

	cd_list_add(job->arena, &inputs.logs, fuzz_file(job, "log", data, len));
	cd_list_add_all(job->arena, &inputs.also,
	    CD_LIST("idle(5)", "distinctWrites()", "lostUpdate(/r/:id*, /a~1b/0)"));
	cd_judge(job, &inputs);
}
