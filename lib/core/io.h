/* Descriptors and sockets under the job's deadline. Every wait flushes the records first. */
#ifndef CD_IO_H
#define CD_IO_H

#include <poll.h>

#include "core/buf.h"
#include "core/job.h"

/* poll(2) until something is ready. Fails with CD_E_TIMEOUT or CD_E_INTERRUPTED. */
bool cd_poll(struct cd_job *job, struct pollfd *fds, size_t count);
/* The same, where reaching the deadline is no error. */
bool cd_poll_until(struct cd_job *job, struct pollfd *fds, size_t count, bool *any_ready);
bool cd_wait_fd(struct cd_job *job, int fd, short events);

/* Read at least one byte; *got is 0 at the end of the stream. */
bool cd_read_some(struct cd_job *job, int fd, void *bytes, size_t size, size_t *got);
/* An early end is CD_E_CLOSED. */
bool cd_read_exact(struct cd_job *job, int fd, void *bytes, size_t len);
/* Append everything up to the end of the stream; more than `limit` bytes is CD_E_LIMIT. */
bool cd_read_to_end(struct cd_job *job, int fd, size_t limit, struct cd_buf *out);
bool cd_write_all(struct cd_job *job, int fd, const void *bytes, size_t len);

/* A non-blocking, close-on-exec TCP connection without Nagle's delay, or CD_E_UNREACHABLE. */
bool cd_connect(struct cd_job *job, const char *host, int port, int *fd);

/* Both ends are close-on-exec. */
bool cd_pipe(struct cd_job *job, int ends[2]);
/* Close *fd if it is open and set it to -1. */
void cd_close(int *fd);

/* With CD_TRACE=1, show an exchange on stderr. `direction` is ">" for sent and "<" for received. */
void cd_trace(const struct cd_job *job, const char *channel, const char *direction,
    const void *bytes, size_t len);

#endif
