/* Running adbd as root. Calls are about job->serial. */
#ifndef CD_EMU_ROOT_H
#define CD_EMU_ROOT_H

#include "core/core.h"

#define CD_E_NO_ROOT CD_CODE("no_root", CD_BROKEN) /* the image does not allow it */

/* Whether the device's shell is root now. Our clones are, from their snapshot. */
bool cd_root_status(struct cd_job *job, bool *root);
/* Restart adbd as root, or as the shell user, unless it is so already, and wait until `id` shows
 * it. For a user's explicit request: a restart ends all that runs in the device's shells. */
bool cd_root_set(struct cd_job *job, bool root);
/* Make sure of root for `purpose` ("shaping the network"). A device that is not root and not our
 * own clone is left alone: that is CD_E_REFUSED, with cd-root as the hint. */
bool cd_root_require(struct cd_job *job, const char *purpose);

#endif
