/* The idle watcher: one process for each state folder, alive while that has devices. */
#ifndef CD_EMU_WATCHER_H
#define CD_EMU_WATCHER_H

#include "core/core.h"

/* Start it if there are devices and it is not running; end it if there are none. Call after
 * adding or removing a record, under the lock of the records. */
bool cd_watcher_adjust(struct cd_job *job);
/* The running watcher; pid is 0 if there is none. */
bool cd_watcher_find(struct cd_job *job, struct cd_process *watcher);
/* Whether there is a record of one, which may have died. */
bool cd_watcher_recorded(struct cd_arena *arena);

/* Be the watcher: call `stop` for each device that has been idle for too long, and clean up after
 * dead ones, until another watcher is on record or no device is left. */
bool cd_watcher_run(struct cd_job *job, cd_body *stop);

#endif
