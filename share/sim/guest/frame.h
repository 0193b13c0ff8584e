/* Frames as in adb's shell protocol: a kind, a 32-bit little-endian length, and that many bytes.
 * The programs in this folder and the simulator's JVM exchange nothing else. */
#ifndef SIM_FRAME_H
#define SIM_FRAME_H

#include <stdbool.h>
#include <stddef.h>

enum frame_kind {
	FRAME_STDIN,
	FRAME_STDOUT,
	FRAME_STDERR,
	FRAME_EXIT,
	FRAME_CLOSE_STDIN,
	FRAME_WINDOW_SIZE,
	/* Ours: */
	FRAME_REQUEST = 16, /* strings that each end in a NUL */
	FRAME_WANT_STDIN,
	FRAME_TERMINATE,
};

enum { FRAME_CHUNK = 65536 };

/* Start with { 0 }; `data` is on the heap, is reused by the next read, and ends in a NUL. */
struct frame {
	enum frame_kind kind;
	size_t len;
	char *data;
};

/* Both block, and are false once the peer has gone. */
bool frame_read(int fd, struct frame *frame);
bool frame_write(int fd, enum frame_kind kind, const void *data, size_t len);

#endif
