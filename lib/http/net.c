#include "http/net.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { MAX_ADDRESSES = 8, CONNECT_SECONDS = 10, MANY_DESCRIPTORS = 10240, ACCEPT_RETRY_MS = 50 };

bool
cd_loop_new(struct cd_job *job, struct event_base **loop)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit) && limit.rlim_cur < MANY_DESCRIPTORS) {
		limit.rlim_cur =
		    limit.rlim_max < MANY_DESCRIPTORS ? limit.rlim_max : MANY_DESCRIPTORS;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
	*loop = event_base_new();
	return *loop || cd_fail_errno(job, CD_E_SYSTEM, "cannot make an event loop");
}

void
cd_timer_set(struct event *timer, int64_t ms)
{
	if (ms < 0)
		ms = 0;
	event_add(timer, &(struct timeval){ ms / 1000, (int)(ms % 1000 * 1000) });
}

static void
raise_flag(int fd, short what, void *flag)
{
	(void)fd, (void)what;
	*(bool *)flag = true;
}

static int64_t
microseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Handle the next events. Waking a core costs more than relaying a request, most of all in a
 * virtual machine, and a peer on loopback answers within microseconds: so look for a moment before
 * going to sleep. On a crowded machine yielding loses a whole time slice, so there we just sleep.
 */
static void
take_turn(struct event_base *loop)
{
	enum { LOOK_US = 100, CROWDED_US = 1000, REST_US = 100 * 1000 };
	static int64_t resting_until;
	int64_t now = microseconds();

	event_base_get_max_events(loop, EVENT_BASE_COUNT_ACTIVE, 1);
	for (int64_t end = now + LOOK_US; now < end && now >= resting_until;) {
		event_base_loop(loop, EVLOOP_ONCE | EVLOOP_NONBLOCK);
		if (event_base_get_max_events(loop, EVENT_BASE_COUNT_ACTIVE, 1))
			return;
		sched_yield();
		now = microseconds();
		if (now > end + CROWDED_US)
			resting_until = now + REST_US;
	}
	event_base_loop(loop, EVLOOP_ONCE);
}

bool
cd_loop_run(struct cd_job *job, struct event_base *loop, const bool *done,
    void (*before_wait)(void *context), void *context)
{
	bool signalled = false, late = false;
	struct event *signals = event_new(loop, cd_signal_fd(), EV_READ, raise_flag, &signalled);
	struct event *deadline = evtimer_new(loop, raise_flag, &late);

	if (cd_signal_fd() >= 0 && !job->ignores_signals)
		event_add(signals, NULL);
	if (job->deadline != CD_FOREVER)
		cd_timer_set(deadline, job->deadline - cd_now());
	for (;;) {
		if (before_wait)
			before_wait(context);
		cd_flush();
		if (signalled || late || (done && *done))
			break;
		take_turn(loop);
	}
	event_free(signals);
	event_free(deadline);
	if (done && *done)
		return true;
	return signalled ? cd_fail(job, CD_E_INTERRUPTED, NULL, "interrupted")
	                 : cd_fail(job, CD_E_TIMEOUT, NULL, "timed out");
}

static void
prepare_socket(int fd)
{
	evutil_make_socket_nonblocking(fd);
	evutil_make_socket_closeonexec(fd);
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
}

static void
resume_accepting(int fd, short what, void *context)
{
	(void)fd, (void)what;
	event_add(((struct cd_listener *)context)->event, NULL);
}

static void
accept_waiting(int listening, short what, void *context)
{
	struct cd_listener *listener = context;

	(void)what;
	for (int fd; (fd = accept(listening, NULL, NULL)) >= 0;) {
		prepare_socket(fd);
		listener->accepted(listener, fd);
	}
	/* The socket stays readable, so without a rest the loop would spin. */
	if (errno == EMFILE || errno == ENFILE) {
		event_del(listener->event);
		cd_timer_set(listener->retry, ACCEPT_RETRY_MS);
	}
}

bool
cd_listen(struct cd_job *job, struct event_base *loop, struct cd_listener *listener)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
		.sin_port = htons((uint16_t)listener->port),
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	struct sockaddr *generic = (struct sockaddr *)&address;
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	if (fd < 0 || evutil_make_listen_socket_reuseable(fd) ||
	    bind(fd, generic, sizeof address) || listen(fd, 4096) ||
	    getsockname(fd, generic, &(socklen_t){ sizeof address })) {
		if (errno == EADDRINUSE)
			cd_set_error(job, CD_E_BUSY, cd_fmt(job, "%s --port 0", cd_output.tool),
			    "port %d is in use", listener->port);
		else
			cd_set_errno(job, CD_E_SYSTEM, "cannot listen on port %d", listener->port);
		cd_close(&fd);
		return false;
	}
	prepare_socket(fd);
	listener->fd = fd;
	listener->port = ntohs(address.sin_port);
	listener->event = event_new(loop, fd, EV_READ | EV_PERSIST, accept_waiting, listener);
	listener->retry = evtimer_new(loop, resume_accepting, listener);
	event_add(listener->event, NULL);
	return true;
}

void
cd_listener_close(struct cd_listener *listener)
{
	if (!listener->event)
		return;
	event_free(listener->event);
	event_free(listener->retry);
	listener->event = NULL;
	cd_close(&listener->fd);
}

struct addresses {
	int count, error;
	union address {
		struct sockaddr any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	} items[MAX_ADDRESSES];
};

struct cd_dial {
	struct event_base *loop;
	struct event *event;
	int fd; /* the resolver's pipe, then each socket in turn */
	struct addresses addresses;
	int tried;
	int error; /* of the last attempt */
	cd_dialled *done;
	void *context;
};

static void
resolve(const struct cd_origin *origin, struct addresses *found)
{
	struct addrinfo *list = NULL;

	found->error = getaddrinfo(
	    origin->host, NULL, &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &list);
	for (struct addrinfo *one = list; one && found->count < MAX_ADDRESSES; one = one->ai_next) {
		union address *address = &found->items[found->count++];

		memcpy(address, one->ai_addr, one->ai_addrlen);
		if (one->ai_family == AF_INET)
			address->v4.sin_port = htons((uint16_t)origin->port);
		else
			address->v6.sin6_port = htons((uint16_t)origin->port);
	}
	if (list)
		freeaddrinfo(list);
}

/* The thread owns this and shares nothing, so a dial can be cancelled while DNS hangs. */
struct lookup {
	struct cd_origin origin;
	int answer_fd;
};

static void *
look_up(void *context)
{
	struct lookup *lookup = context;
	struct addresses found = { 0 };

	resolve(&lookup->origin, &found);
	(void)!write(lookup->answer_fd, &found, sizeof found);
	close(lookup->answer_fd);
	free(lookup);
	return NULL;
}

/* The descriptor on which the addresses will arrive, or -1. */
static int
start_lookup(const struct cd_origin *origin)
{
	int ends[2];
	pthread_t thread;

	if (pipe(ends))
		return -1;

	struct lookup *lookup = CD_HEAP(struct lookup);
	*lookup = (struct lookup){ *origin, ends[1] };
	if (!pthread_create(&thread, NULL, look_up, lookup)) {
		pthread_detach(thread);
		return ends[0];
	}
	free(lookup);
	close(ends[0]);
	close(ends[1]);
	return -1;
}

static void
conclude(struct cd_dial *dial, const char *error)
{
	struct cd_dial last = *dial;

	dial->fd = -1;
	cd_dial_cancel(dial);
	last.done(last.context, last.fd, error);
}

static void
give_up(int fd, short what, void *context)
{
	struct cd_dial *dial = context;
	int unresolved = dial->addresses.error;

	(void)fd, (void)what;
	conclude(dial, unresolved ? gai_strerror(unresolved) : strerror(dial->error));
}

static void attempt_ended(int fd, short what, void *context);

static void
try_next(struct cd_dial *dial)
{
	while (dial->tried < dial->addresses.count) {
		union address *address = &dial->addresses.items[dial->tried++];
		bool v4 = address->any.sa_family == AF_INET;

		dial->fd = socket(address->any.sa_family, SOCK_STREAM, 0);
		if (dial->fd >= 0)
			prepare_socket(dial->fd);
		if (dial->fd >= 0 &&
		    (!connect(
		         dial->fd, &address->any, v4 ? sizeof address->v4 : sizeof address->v6) ||
		        errno == EINPROGRESS)) {
			event_assign(
			    dial->event, dial->loop, dial->fd, EV_WRITE, attempt_ended, dial);
			event_add(dial->event, &(struct timeval){ CONNECT_SECONDS });
			return;
		}
		dial->error = errno;
		cd_close(&dial->fd);
	}
	event_assign(dial->event, dial->loop, -1, 0, give_up, dial);
	event_active(dial->event, EV_TIMEOUT, 0);
}

static void
attempt_ended(int fd, short what, void *context)
{
	struct cd_dial *dial = context;

	dial->error = ETIMEDOUT;
	if (what & EV_WRITE)
		getsockopt(fd, SOL_SOCKET, SO_ERROR, &dial->error, &(socklen_t){ sizeof(int) });
	if (!dial->error) {
		conclude(dial, NULL);
		return;
	}
	cd_close(&dial->fd);
	try_next(dial);
}

static void
resolved(int fd, short what, void *context)
{
	struct cd_dial *dial = context;

	(void)what;
	if (read(fd, &dial->addresses, sizeof dial->addresses) != sizeof dial->addresses)
		dial->addresses = (struct addresses){ .error = EAI_FAIL };
	cd_close(&dial->fd);
	try_next(dial);
}

struct cd_dial *
cd_dial(struct event_base *loop, const struct cd_origin *origin, cd_dialled *done, void *context)
{
	struct cd_dial *dial = CD_HEAP(struct cd_dial);

	*dial =
	    (struct cd_dial){ loop, .fd = -1, .error = EMFILE, .done = done, .context = context };
	if (cd_host_is_address(origin->host) || cd_host_is_loopback(origin->host))
		resolve(origin, &dial->addresses);
	else
		dial->fd = start_lookup(origin);
	dial->event = event_new(loop, dial->fd, EV_READ, resolved, dial);
	if (dial->fd >= 0)
		event_add(dial->event, NULL);
	else
		try_next(dial);
	return dial;
}

void
cd_dial_cancel(struct cd_dial *dial)
{
	event_free(dial->event);
	cd_close(&dial->fd);
	free(dial);
}
