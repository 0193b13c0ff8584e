/* A phone's network. Calls are about job->serial; every change is on record (see change.h). */
#ifndef CD_DEVICE_NET_H
#define CD_DEVICE_NET_H

#include "core/core.h"

enum cd_link { CD_LINK_NONE = 0, CD_LINK_WIFI = 1, CD_LINK_CELLULAR = 2, CD_LINK_BOTH = 3 };

/* 0 leaves that aspect alone. */
struct cd_shape {
	int delay_ms, rate_kbit;
	double loss_percent;
};

#define CD_SLOW_SHAPE ((struct cd_shape){ .delay_ms = 300, .rate_kbit = 1024 })

struct cd_net {
	enum cd_link up;     /* the links that are connected */
	enum cd_link active; /* the one that apps get */
	bool online;         /* there is a default network, which may be of another kind */
	bool metered, wifi_metered;
	bool airplane;
	bool flaky;
	enum cd_link chosen; /* by cd_net_links or a handover; none if neither was used */
	bool shaped_out, shaped_in;
	struct cd_shape shape;
};

bool cd_net_get(struct cd_job *job, struct cd_net *net);
/* "online over wifi, cellular up" */
const char *cd_net_describe(struct cd_arena *arena, const struct cd_net *net);

/* Each setter ends flakiness, and returns once the state has held for CD_NET_HOLD_MS, with what
 * it last read. A state that the device never shows is CD_E_READ_BACK. */
bool cd_net_airplane(struct cd_job *job, struct cd_net *net);
bool cd_net_nodata(struct cd_job *job, struct cd_net *net);
bool cd_net_online(struct cd_job *job, struct cd_net *net);
/* Needs API 29 and root. */
bool cd_net_slow(struct cd_job *job, struct cd_shape shape, struct cd_net *net);
/* Start a loop on the device that takes the links down and up at times drawn from the seed. */
bool cd_net_flaky(struct cd_job *job, int64_t seed, struct cd_net *net);
/* Exactly these links. */
bool cd_net_links(struct cd_job *job, enum cd_link links, struct cd_net *net);
/* Move to one link (none: the one not in use), with a gap of that length or, if it is negative,
 * with the new link up before the old one goes. */
bool cd_net_handover(struct cd_job *job, enum cd_link to, int64_t gap_ms, struct cd_net *net);
/* Needs root from API 33. */
bool cd_net_metered(struct cd_job *job, bool metered, struct cd_net *net);

/* "none", "wifi", "cellular", "both" */
extern const char *const cd_link_names[];

#endif
