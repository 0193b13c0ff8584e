/* Fault files, and choosing among the faults of one that is accepted. */
#include "http/fault.h"
#include "lib/fuzz.h"

void
fuzz(struct cd_job *job, const char *data, size_t len)
{
	struct cd_faults faults = { 0 };

	/* A stub's file could be any of this machine's, and an escape could spell that key too. */
	if (strstr(data, "\"file\"") || strstr(data, "\\u"))
		return;
	cd_list_add_all(job->arena, &faults.devices, CD_LIST("client-0", "client-1"));
	if (!cd_faults_load(job, fuzz_file(job, "faults.json", data, len), &faults))
		return;
	for (int i = 0; i < 6; i++)
		cd_faults_plan(
		    &faults, job->arena, i % 2, i % 3 ? "PUT" : "GET", "/records/7?page=2");
}
