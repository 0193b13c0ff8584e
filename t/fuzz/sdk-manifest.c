/* SDK manifests: a package that is found has all that cd-setup relies on. */
#include "emu/manifest.h"
#include "lib/fuzz.h"

void
fuzz(struct cd_job *job, const char *data, size_t len)
{
	struct cd_buf text = { .arena = job->arena };
	struct cd_manifest manifest;

	cd_buf_add(&text, data, len);
	if (!cd_manifest_parse(job, "manifest", &text, &manifest))
		return;
	const struct cd_package *package = cd_manifest_package(&manifest, "emulator");
	if (package && (!package->url || !cd_package_xml(job->arena, &manifest, package)[0]))
		abort();
}
