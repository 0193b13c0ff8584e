/* What the adb server and adbd send. The first byte picks the call. */
#include "adb/shell.h"
#include "adb/transfer.h"
#include "lib/fuzz.h"

void
fuzz(struct cd_job *job, const char *data, size_t len)
{
	struct cd_captured results[2];
	struct cd_adb_device *devices;

	if (!len)
		return;
	fuzz_adb(job, data + 1, len - 1);
	if (*data == 'd')
		cd_adb_devices(job, &devices, &(size_t){ 0 });
	else if (*data == 'b')
		cd_shell_batch(job, CD_LIST("id", "true"), results);
	else if (*data == 'g')
		cd_adb_pull(job, "/data/f", "/dev/null");
	else if (*data == 'p')
		cd_adb_push_bytes(job, data, len, "/data/f", 0644);
	else
		cd_shell_ok(job, "id", NULL);
}
