/* Fetching files with the curl program, which knows the user's proxy and certificates. */
#ifndef CD_EMU_DOWNLOAD_H
#define CD_EMU_DOWNLOAD_H

#include "core/core.h"

#define CD_E_DOWNLOAD CD_CODE("download", CD_BROKEN)
#define CD_E_CHECKSUM CD_CODE("checksum", CD_BROKEN)

struct cd_download {
	const char *url;
	const char *path; /* what is there already is continued */
	int64_t size;
	const char *sha1;
	const char *label; /* for progress */
};

bool cd_fetch_text(struct cd_job *job, const char *url, struct cd_buf *text);
/* Complete the file and check it. What arrived is kept after any failure but a wrong checksum. */
bool cd_download(struct cd_job *job, const struct cd_download *download);

/* In lower-case hex. */
const char *cd_sha1_text(struct cd_arena *arena, const char *text);

#endif
