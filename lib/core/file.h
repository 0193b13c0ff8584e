/* Whole files, folders and paths. */
#ifndef CD_FILE_H
#define CD_FILE_H

#include <sys/types.h>

#include "core/buf.h"
#include "core/job.h"

#define CD_MIB ((size_t)1 << 20)

/* Open a file that the user named ("-" is stdin), or fail with CD_E_INPUT. */
bool cd_file_open(struct cd_job *job, const char *path, int *fd);
/* Read such a file into the job's arena; more than `limit` bytes is CD_E_LIMIT. */
bool cd_file_read(struct cd_job *job, const char *path, size_t limit, struct cd_buf *out);
/* The same for text: a UTF-8 BOM is dropped, and UTF-16 is refused by name. */
bool cd_file_read_text(struct cd_job *job, const char *path, size_t limit, struct cd_buf *out);
/* Drop a UTF-8 BOM from the start of the named file's bytes, or refuse UTF-16. */
bool cd_strip_bom(struct cd_job *job, const char *name, struct cd_buf *text);

/* Replace a file by rename, so that a reader or a crash never sees half of it. */
bool cd_file_write(
    struct cd_job *job, const char *path, const void *bytes, size_t len, mode_t mode);

/* The same for a file that is written bit by bit to `fd`. Closing an incomplete draft discards
 * it, leaves the job's error alone and returns false. */
struct cd_draft {
	int fd;
	const char *path, *temporary;
};
bool cd_draft_open(struct cd_job *job, const char *path, mode_t mode, struct cd_draft *draft);
bool cd_draft_close(struct cd_job *job, struct cd_draft *draft, bool complete);

bool cd_file_exists(const char *path);
bool cd_is_dir(const char *path);
/* Make a folder and its parents. */
bool cd_make_dirs(struct cd_job *job, const char *path, mode_t mode);
/* The names in a folder, sorted, without "." and "..". A missing folder has none. */
bool cd_dir_list(struct cd_job *job, const char *path, struct cd_list *names);
/* Remove a file or a tree, following no links. A missing one is no error. */
bool cd_remove_tree(struct cd_job *job, const char *path);
/* A new private folder under TMPDIR. */
bool cd_temp_dir(struct cd_job *job, const char **path);

const char *cd_dirname(struct cd_arena *arena, const char *path);
const char *cd_basename(const char *path);
/* The user's home folder; cron and containers do not always set HOME. */
const char *cd_home(void);
/* `path` as seen from the folder that holds `file`. */
const char *cd_path_beside(struct cd_arena *arena, const char *file, const char *path);

/* Another of our programs, such as "cd-up"; a file under share/crewdeck, such as "helper.apk". */
const char *cd_sibling(struct cd_arena *arena, const char *name);
const char *cd_data_path(struct cd_arena *arena, const char *name);

#endif
