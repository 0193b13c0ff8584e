#include "frame.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/socket.h>

enum { HEADER = 5, LARGEST = 16 << 20 };

static bool
receive(int fd, void *bytes, size_t len)
{
	for (size_t done = 0; done < len;) {
		ssize_t got = recv(fd, (char *)bytes + done, len - done, 0);

		if (got == 0 || (got < 0 && errno != EINTR))
			return false;
		done += got > 0 ? got : 0;
	}
	return true;
}

bool
frame_read(int fd, struct frame *frame)
{
	unsigned char header[HEADER] = { 0 };

	if (!receive(fd, header, HEADER))
		return false;
	frame->kind = header[0];
	frame->len = header[1] | header[2] << 8 | header[3] << 16 | (uint32_t)header[4] << 24;
	free(frame->data);
	frame->data = frame->len <= LARGEST ? calloc(frame->len + 1, 1) : NULL;
	return frame->data && receive(fd, frame->data, frame->len);
}

bool
frame_write(int fd, enum frame_kind kind, const void *data, size_t len)
{
	unsigned char header[HEADER] = { kind, len, len >> 8, len >> 16, len >> 24 };
	struct iovec parts[] = { { header, HEADER }, { (void *)data, len } };
	struct msghdr message = { .msg_iov = parts, .msg_iovlen = 2 };

	return sendmsg(fd, &message, MSG_NOSIGNAL) == (ssize_t)(HEADER + len);
}
