/* The proxy: a port for each device, and rounds that each have their own log and faults. */
#ifndef CD_HTTP_PROXY_H
#define CD_HTTP_PROXY_H

#include "http/log.h"
#include "http/stream.h"
#include "http/tls.h"

/* A shorter one would be found all over. */
enum { CD_SHORTEST_SECRET = 4 };

struct cd_proxy_options {
	const char *target;
	struct cd_list hosts;  /* more names for the target, each with or without a port */
	struct cd_list except; /* ports of this machine that never stand for the target */
	const char *upstream_ca;
	struct cd_list mask, secret; /* names to mask; environment variables whose values to mask */
	int64_t port;                /* the first; 0 takes any for each */
	bool quiet, overwrite;
};

struct cd_round {
	const char *log, *faults; /* paths, or NULL */
	double lose_acks;
	int64_t seed;
	/* Faults within a document, in place of a file. */
	const struct cd_doc *doc;
	const struct cd_json *inline_faults;
};

struct cd_port {
	struct cd_listener listener;
	struct cd_proxy *proxy;
	const char *name;
	int position;
	bool phone; /* loopback, to this client, may be the emulator's word for the host */
};

struct cd_proxy {
	struct cd_port *ports;
	struct cd_list names;

	/* The rest is for lib/http. */
	struct cd_job *job;
	const struct cd_proxy_options *options;
	struct event_base *loop;
	struct cd_origin target, *aliases;
	int64_t *excepted;
	SSL_CTX *trust;
	struct cd_ca ca;
	int64_t patience_ms;
	struct cd_session *sessions;

	struct cd_log log;
	struct cd_faults faults;
	struct cd_arena round_arena;
	const char *log_path;
	int64_t round;
	enum { CD_ROUND_NONE, CD_ROUND_OPEN, CD_ROUND_ENDING } state;
	int64_t open;    /* requests of this round that are still under way */
	int64_t last_at; /* when one last began or ended */
	bool wake;       /* leave the loop */
};

/* Check the options, without listening yet. */
bool cd_proxy_init(
    struct cd_job *job, struct cd_proxy *proxy, const struct cd_proxy_options *options);
/* Open a port for each name. */
bool cd_proxy_listen(struct cd_proxy *proxy, struct cd_list names, bool phones);
/* Close the ports and every connection. */
void cd_proxy_close(struct cd_proxy *proxy);

/* Load a round's faults and open its log; then write `ready` and start to record. */
bool cd_round_prepare(struct cd_proxy *proxy, const struct cd_round *round);
void cd_round_begin(struct cd_proxy *proxy);
/* Let held requests go, wait a little for open ones, and write `end`. Does nothing between rounds.
 */
bool cd_round_end(struct cd_proxy *proxy);

/* Serve until a signal, the job's deadline or, if `obeying` the commands on stdin, the end of
 * those; then end the round. `seed` is for rounds that name none. */
bool cd_proxy_serve(struct cd_proxy *proxy, bool obeying, int64_t seed);

/* For lib/http: serve until proxy->wake, a signal or the job's deadline; the last two are errors.
 */
bool cd_proxy_run(struct cd_job *job, struct cd_proxy *proxy);

#endif
