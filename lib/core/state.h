/* Small private files that tools share. A name is a relative path: "devices/emulator-5580.json". */
#ifndef CD_STATE_H
#define CD_STATE_H

#include "core/job.h"
#include "core/json.h"

#define CD_E_STATE CD_CODE("bad_state", CD_BROKEN)

/* Where a state file is; makes nothing. */
const char *cd_state_path(struct cd_arena *arena, const char *name);
/* The same, after making its folders with mode 0700. */
bool cd_state_prepare(struct cd_job *job, const char *name, const char **path);

/* *root is NULL when there is no such file. One from a later format version is CD_E_STATE. */
bool cd_state_read(struct cd_job *job, const char *name, int version, const struct cd_json **root);
/* Write {"version":VERSION,FIELDS} by rename. */
bool cd_state_write(
    struct cd_job *job, const char *name, int version, const struct cd_field *fields);
bool cd_state_remove(struct cd_job *job, const char *name);
/* The names in a state folder that end in ".json", without that ending. */
bool cd_state_list(struct cd_job *job, const char *folder, struct cd_list *names);

enum cd_lock {
	CD_LOCK_EXCLUSIVE = 0,
	CD_LOCK_SHARED = 1,
	CD_LOCK_NO_WAIT = 2, /* fail with CD_E_BUSY instead of waiting for the deadline */
};

/* Lock a file of its own, made if need be, until *fd is closed or the process ends. The holder of
 * an exclusive lock may remove the file. */
bool cd_state_lock(struct cd_job *job, const char *name, unsigned how, int *fd);

/* Who is calling: CD_OWNER, else the git work tree, else the working directory. */
const char *cd_owner(struct cd_arena *arena);

#endif
