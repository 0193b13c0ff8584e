/* Sending phones' traffic to ports of this machine, for as long as this process lives. */
#ifndef CD_DEVICE_CAPTURE_H
#define CD_DEVICE_CAPTURE_H

#include "core/core.h"

enum cd_reach {
	CD_REACH_AUTO, /* all apps on a device that cd-up started, if that works; else the setting
	                */
	CD_REACH_ALL,  /* the emulator's own proxy too, or fail */
	CD_REACH_SETTING, /* only apps that obey the system's proxy setting */
};
/* "auto", "all", "setting" */
extern const char *const cd_reach_names[];

/* A certificate authority for apps to trust. */
struct cd_anchor {
	const char *pem;
	uint32_t subject_hash;
};

struct cd_diversion {
	int port;
	enum cd_reach reach;
	struct cd_anchor anchor; /* none if its pem is NULL */
};

/* On job->serial. Every change is on record. *all_apps says whether the emulator's own proxy was
 * seen to work. */
bool cd_divert(struct cd_job *job, const struct cd_diversion *diversion, bool *all_apps);
/* Undo whatever is on record. A device that has gone needs nothing. */
bool cd_undivert(struct cd_job *job, struct cd_list *restored);
/* Take the device's traffic until *fd is closed; CD_E_BUSY if another process has it. */
bool cd_diversion_lock(struct cd_job *job, int *fd);

/* A cd_body: undo what a proxy left behind when it and its keeper were both killed, and write
 * `restored` if there was anything. A device that a running proxy has is left alone. */
bool cd_diversion_tidy(struct cd_job *job, const void *unused);

/* Add the anchor to the system's store, and prove that apps see it there. Needs root. */
bool cd_trust_add(struct cd_job *job, const struct cd_anchor *anchor);

/* A process that diverts one device and undoes that when we end, even if we are killed. */
struct cd_keeper {
	const char *serial;
	struct cd_diversion diversion;
	struct cd_child child;
	struct cd_lines reports;
	bool diverted;
};

/* Start them side by side, and write each device's `capture` or error, and its `done`. False if
 * there are devices and none could be diverted. Call cd_keepers_stop whatever the result. */
bool cd_keepers_start(struct cd_job *job, struct cd_keeper *keepers, size_t count);
/* Have them undo their changes, and report any that could not. */
void cd_keepers_stop(struct cd_job *job, struct cd_keeper *keepers, size_t count);

#endif
