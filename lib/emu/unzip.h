/* Unpacking an SDK archive. */
#ifndef CD_EMU_UNZIP_H
#define CD_EMU_UNZIP_H

#include "core/core.h"

#define CD_E_ARCHIVE CD_CODE("bad_archive", CD_BROKEN)

/* Unpack the archive's one top folder as `dir`, which must not exist, keeping modes and links.
 * An entry or link that leads anywhere else is CD_E_ARCHIVE. */
bool cd_unzip(struct cd_job *job, const char *path, const char *dir);

#endif
