/* What running emulators cost the host. */
#ifndef CD_EMU_MEASURE_H
#define CD_EMU_MEASURE_H

#include "core/core.h"

/* Leave the emulators alone for `idle_ms`, then write a `measure` record for each and a `total`.
 * The same records are appended to `copy` as JSON lines. */
bool cd_measure(struct cd_job *job, struct cd_list serials, int64_t idle_ms, struct cd_buf *copy);

#endif
