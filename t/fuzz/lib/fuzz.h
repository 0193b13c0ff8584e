/* What the fuzz targets share. Each defines fuzz(), which may fail the job but must not crash,
 * leak or hang. */
#ifndef FUZZ_H
#define FUZZ_H

#include "core/core.h"

/* The job is fresh and has a few seconds. A NUL follows the `len` bytes of `data`. */
void fuzz(struct cd_job *job, const char *data, size_t len);

/* The path of a scratch file with that name and these bytes. */
const char *fuzz_file(struct cd_job *job, const char *name, const char *data, size_t len);
/* The port of a loopback server that sends these bytes to each client and then hangs up. */
int fuzz_server(const char *data, size_t len);
/* Make that server the adb server, and the job one about a device. */
void fuzz_adb(struct cd_job *job, const char *data, size_t len);

#endif
