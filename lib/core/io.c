#include "core/io.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/record.h"
#include "core/signals.h"

/* `fds` has room for one more entry, which watches for signals. */
static bool
poll_with_signals(struct cd_job *job, struct pollfd *fds, size_t count, bool *any_ready)
{
	fds[count] = (struct pollfd){ job->ignores_signals ? -1 : cd_signal_fd(), POLLIN };
	cd_flush();
	for (int ready = 0;;) {
		if (cd_signal_pending() && !job->ignores_signals)
			return cd_fail(
			    job, CD_E_INTERRUPTED, "the same command again", "interrupted");

		int ms = cd_remaining(job);
		*any_ready = ready > 0;
		if (*any_ready || !ms)
			return true;
		ready = poll(fds, (nfds_t)count + 1, ms);
		if (ready < 0 && errno != EINTR)
			return cd_fail_errno(job, CD_E_SYSTEM, "poll");
	}
}

bool
cd_poll_until(struct cd_job *job, struct pollfd *fds, size_t count, bool *any_ready)
{
	struct pollfd few[8];
	struct pollfd *all =
	    count < CD_COUNT(few) ? few : cd_realloc(NULL, (count + 1) * sizeof *all);

	for (size_t i = 0; i < count; i++)
		all[i] = (struct pollfd){ fds[i].fd, fds[i].events };
	bool ok = poll_with_signals(job, all, count, any_ready);
	for (size_t i = 0; i < count; i++)
		fds[i].revents = all[i].revents;
	if (all != few)
		free(all);
	return ok;
}

bool
cd_poll(struct cd_job *job, struct pollfd *fds, size_t count)
{
	bool any_ready;

	return cd_poll_until(job, fds, count, &any_ready) && (any_ready || cd_timed_out(job));
}

bool
cd_wait_fd(struct cd_job *job, int fd, short events)
{
	return cd_poll(job, &(struct pollfd){ fd, events }, 1);
}

static bool
fail_transfer(struct cd_job *job, const char *what)
{
	bool lost = errno == EPIPE || errno == ECONNRESET;

	return cd_fail_errno(job, lost ? CD_E_CLOSED : CD_E_SYSTEM, "cannot %s", what);
}

bool
cd_read_some(struct cd_job *job, int fd, void *bytes, size_t size, size_t *got)
{
	for (;;) {
#ifdef TCP_QUICKACK
		/* The adb server holds the rest of a reply until we acknowledge its start, which
		 * would otherwise take 40 ms. On anything but a socket this fails harmlessly. */
		setsockopt(fd, IPPROTO_TCP, TCP_QUICKACK, &(int){ 1 }, sizeof(int));
#endif
		if (!cd_wait_fd(job, fd, POLLIN))
			return false;

		ssize_t len = read(fd, bytes, size);
		if (len >= 0) {
			*got = (size_t)len;
			return true;
		}
		if (errno != EAGAIN && errno != EINTR)
			return fail_transfer(job, "read");
	}
}

bool
cd_read_exact(struct cd_job *job, int fd, void *bytes, size_t len)
{
	for (size_t at = 0, got; at < len; at += got) {
		if (!cd_read_some(job, fd, (char *)bytes + at, len - at, &got))
			return false;
		if (!got)
			return cd_fail(job, CD_E_CLOSED, "cd-ls", "the connection closed early");
	}
	return true;
}

bool
cd_read_to_end(struct cd_job *job, int fd, size_t limit, struct cd_buf *out)
{
	enum { AT_LEAST = 2048, AT_MOST = 1 << 20 };

	for (size_t start = out->len, got;;) {
		char *end = cd_buf_reserve(out, AT_LEAST);
		size_t room = out->cap - out->len - 1;

		if (!cd_read_some(job, fd, end, room < AT_MOST ? room : AT_MOST, &got))
			return false;
		if (!got)
			return true;
		cd_buf_resize(out, out->len + got);
		if (out->len - start > limit)
			return cd_fail(
			    job, CD_E_LIMIT, NULL, "larger than the limit of %zu bytes", limit);
	}
}

bool
cd_write_all(struct cd_job *job, int fd, const void *bytes, size_t len)
{
	for (size_t at = 0; at < len;) {
		ssize_t sent = write(fd, (const char *)bytes + at, len - at);

		if (sent >= 0)
			at += (size_t)sent;
		else if (errno != EAGAIN && errno != EINTR)
			return fail_transfer(job, "write");
		else if (!cd_wait_fd(job, fd, POLLOUT))
			return false;
	}
	return true;
}

/* On failure errno says why, or is 0 if the job holds the error. */
static bool
connect_to(struct cd_job *job, const struct addrinfo *address, int *fd)
{
	int error = 0;

	*fd = socket(address->ai_family, SOCK_STREAM, 0);
	if (*fd < 0)
		return false;
	fcntl(*fd, F_SETFD, FD_CLOEXEC);
	fcntl(*fd, F_SETFL, O_NONBLOCK);
	setsockopt(*fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	if (!connect(*fd, address->ai_addr, address->ai_addrlen))
		return true;
	if (errno != EINPROGRESS) {
		error = errno;
	} else if (cd_wait_fd(job, *fd, POLLOUT)) {
		getsockopt(*fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){ sizeof error });
		if (!error)
			return true;
	}
	cd_close(fd);
	errno = error;
	return false;
}

bool
cd_connect(struct cd_job *job, const char *host, int port, int *fd)
{
	const struct addrinfo wanted = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	struct addrinfo *found;
	char service[16];

	*fd = -1;
	snprintf(service, sizeof service, "%d", port);
	int error = getaddrinfo(host, service, &wanted, &found);
	if (error)
		return cd_fail(
		    job, CD_E_UNREACHABLE, NULL, "cannot find %s: %s", host, gai_strerror(error));

	for (const struct addrinfo *address = found; address; address = address->ai_next) {
		error = connect_to(job, address, fd) ? 0 : errno;
		if (!error)
			break;
	}
	freeaddrinfo(found);
	errno = error;
	if (error)
		return cd_fail_errno(job, CD_E_UNREACHABLE, "cannot connect to %s:%d", host, port);
	return *fd >= 0;
}

bool
cd_pipe(struct cd_job *job, int ends[2])
{
	if (pipe(ends))
		return cd_fail_errno(job, CD_E_SYSTEM, "cannot make a pipe");
	fcntl(ends[0], F_SETFD, FD_CLOEXEC);
	fcntl(ends[1], F_SETFD, FD_CLOEXEC);
	return true;
}

void
cd_close(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}
