/* A proxy in the background: one for each owner. */
#ifndef CD_HTTP_RESIDENT_H
#define CD_HTTP_RESIDENT_H

#include "core/core.h"

/* Fork. The caller goes on in the child with *is_child set, and must call cd_resident_detach once
 * it serves. The parent waits for that, or for the child's end, and takes over its status. */
bool cd_resident_fork(struct cd_job *job, bool *is_child);
/* A new file in the state folder, for a log that the user did not name. */
bool cd_resident_default_log(struct cd_job *job, const char **path);
/* Go on record with this log, let the parent return, and give up its stdio. */
bool cd_resident_detach(struct cd_job *job, const char *log);

/* The log of the caller's running or last proxy; CD_E_NOT_FOUND if there has been none. */
bool cd_resident_log(struct cd_job *job, const char **path);
/* Stop the caller's proxy and wait for its end. *log is NULL if none was running. */
bool cd_resident_stop(struct cd_job *job, const char **log);

#endif
