/* Google's SDK manifests: repository2-3.xml and sys-img2-3.xml. */
#ifndef CD_EMU_MANIFEST_H
#define CD_EMU_MANIFEST_H

#include "emu/sdk.h"

struct cd_license {
	const char *id;
	const char *text;
	const char *xml; /* its element, as the manifest has it */
};

/* A package of the stable channel that has an archive for this host. */
struct cd_package {
	const char *path; /* "system-images;android-34;google_atd;x86_64" */
	struct cd_revision revision;
	struct cd_revision min_emulator; /* zero if it needs none */
	const char *license;             /* an id, or NULL */
	const char *url;                 /* relative to the manifest */
	const char *sha1;
	int64_t size;
	const char *xml; /* the elements that describe it once it is installed */
};

struct cd_manifest {
	const char *namespaces; /* the root's xmlns attributes */
	struct cd_package *packages;
	size_t package_count;
	struct cd_license *licenses;
	size_t license_count;
};

/* Text that is not a manifest is CD_E_UNEXPECTED; `name` stands for it in the message. */
bool cd_manifest_parse(
    struct cd_job *job, const char *name, const struct cd_buf *text, struct cd_manifest *manifest);
/* The highest revision at that path, or NULL. */
const struct cd_package *cd_manifest_package(const struct cd_manifest *manifest, const char *path);
const struct cd_license *cd_manifest_license(const struct cd_manifest *manifest, const char *id);
/* The package.xml by which Android Studio and Gradle know an installed package. */
const char *cd_package_xml(
    struct cd_arena *arena, const struct cd_manifest *manifest, const struct cd_package *package);

#endif
