/* The APK reader. The input is a binary manifest, followed by a resource table. */
#include <zip.h>

#include "device/apk-format.h"
#include "device/apk.h"
#include "lib/fuzz.h"

static void
add(zip_t *zip, const char *name, struct cd_bytes bytes)
{
	zip_int64_t index =
	    zip_file_add(zip, name, zip_source_buffer(zip, bytes.at, bytes.len, 0), 0);

	zip_set_file_compression(zip, (zip_uint64_t)index, ZIP_CM_STORE, 0);
}

void
fuzz(struct cd_job *job, const char *data, size_t len)
{
	struct cd_bytes all = { (const unsigned char *)data, len }, table = all;
	const char *path = fuzz_file(job, "app.apk", "", 0);
	zip_t *zip = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
	struct cd_chunk manifest;
	struct cd_apk apk;

	cd_chunk_next(&table, &manifest);
	add(zip, "AndroidManifest.xml", all);
	add(zip, "resources.arsc", table);
	add(zip, "res/xml/network.xml", all);
	if (zip_close(zip) != 0)
		abort();
	cd_apk_read(job, path, &apk);
}
