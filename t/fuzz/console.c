/* The console client, whatever the port answers. */
#include "emu/console.h"

#include "lib/fuzz.h"

void
fuzz(struct cd_job *job, const char *data, size_t len)
{
	const char *replies[2];

	job->serial = cd_fmt(job, "emulator-%d", fuzz_server(data, len));
	if (cd_console_batch(job, CD_LIST("avd name", "kill"), replies) && strlen(replies[0]) > len)
		abort();
}
