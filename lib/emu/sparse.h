/* Files with holes where they hold only zeros, as most of a system image does. */
#ifndef CD_EMU_SPARSE_H
#define CD_EMU_SPARSE_H

#include "core/core.h"

enum { CD_SPARSE_BLOCK = 65536 };

/* Append a block to a new file, as a hole if it is all zeros. Fails on a pending signal too. */
bool cd_sparse_append(struct cd_job *job, int fd, const char *path, const void *block, size_t len);
/* Give the file the length of all that was appended. */
bool cd_sparse_finish(struct cd_job *job, int fd, const char *path);

/* Replace a file by a copy with holes, if that frees anything. The copy is compared with the
 * original first, and keeps its mode and times. */
bool cd_sparse_rewrite(struct cd_job *job, const char *path, int64_t *freed);

#endif
