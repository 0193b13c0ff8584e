/* The self-test's own server and proxy, so that it neither needs nor disturbs the user's. */
#ifndef CD_DEVICE_SELFTEST_BACKEND_H
#define CD_DEVICE_SELFTEST_BACKEND_H

#include "device/selftest-steps.h"

/* A tool that serves on a free port of loopback. One that is all zero is not running. */
struct cd_backend {
	struct cd_child child;
	struct cd_lines records;
	int port;
};

/* Each returns once the tool is ready. Call cd_backend_stop whatever the result. */
bool cd_backend_server(struct cd_job *job, struct cd_backend *server);
/* Diverts job->serial to the server. */
bool cd_backend_proxy(struct cd_job *job, const struct cd_backend *server,
    const struct cd_traffic *traffic, struct cd_backend *proxy);

/* End the proxy, and fail unless it logged that traffic and put the device back. */
bool cd_backend_saw(struct cd_job *job, struct cd_backend *proxy, const struct cd_traffic *traffic);
void cd_backend_stop(struct cd_backend *backend);

#endif
