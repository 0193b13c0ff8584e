/* Saved logs, tombstones and traces, as cd-triage and cd-logs read them. */
#include "device/logs.h"
#include "device/triage.h"
#include "lib/fuzz.h"

void
fuzz(struct cd_job *job, const char *data, size_t len)
{
	const char *path = fuzz_file(job, "log", data, len);

	cd_triage_file(job, path, &(struct cd_triage){ 0 });
	cd_logs_file(job, path, &(struct cd_log_filter){ "org.example.shop", 'V', .last = 3 });
	cd_logs_file(job, path, &(struct cd_log_filter){ .level = 'I', .grep = "a" });
}
