/* Sockets on an event loop: listening on loopback, and connecting without blocking. */
#ifndef CD_HTTP_NET_H
#define CD_HTTP_NET_H

#include <event2/event.h>

#include "http/url.h"

/* A loop for a program that holds many connections: it also lifts the limit on descriptors. */
bool cd_loop_new(struct cd_job *job, struct event_base **loop);
/* Run until *done (which may be NULL), a signal or the deadline; the last two are errors.
 * `before_wait` (optional) and cd_flush run whenever the loop is about to wait. */
bool cd_loop_run(struct cd_job *job, struct event_base *loop, const bool *done,
    void (*before_wait)(void *context), void *context);
/* Fire a timer in `ms`. */
void cd_timer_set(struct event *timer, int64_t ms);

struct cd_listener {
	void (*accepted)(struct cd_listener *listener, int fd);
	void *context;
	int port; /* 0 asks for any, and is replaced by the one that was given */
	int fd;
	struct event *event, *retry;
};

/* Listen on 127.0.0.1. A port that is taken is CD_E_BUSY. */
bool cd_listen(struct cd_job *job, struct event_base *loop, struct cd_listener *listener);
void cd_listener_close(struct cd_listener *listener);

/* Gets a connected socket, or -1 and the reason. The dial is gone by then. */
typedef void cd_dialled(void *context, int fd, const char *error);

/* Resolve and connect, trying each address in turn. `done` is never called before this returns. */
struct cd_dial *cd_dial(
    struct event_base *loop, const struct cd_origin *origin, cd_dialled *done, void *context);
void cd_dial_cancel(struct cd_dial *dial);

/* Zeroed memory from the heap, for things that live as long as a connection. */
#define CD_HEAP(type) ((type *)memset(cd_realloc(NULL, sizeof(type)), 0, sizeof(type)))

#endif
