/* The readers of dumpsys output. */
#include "device/net-read.h"
#include "device/perf.h"
#include "device/scan.h"
#include "lib/fuzz.h"

void
fuzz(struct cd_job *job, const char *data, size_t len)
{
	cd_net_parse(job, data, &(struct cd_net){ 0 });
	cd_scan_section(job->arena, data, "runtime permissions:");
	cd_perf_file(job, fuzz_file(job, "dump", data, len));
}
