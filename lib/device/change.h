/* Changes to a device: recorded first, then made, then read back.
 *
 * The record is kept on the device itself, so it is written in the same round trip as the change,
 * outlives a crash of ours, and cannot be mistaken for that of another device on the same serial.
 * See crewdeck-changes(5). */
#ifndef CD_DEVICE_CHANGE_H
#define CD_DEVICE_CHANGE_H

#include "core/core.h"

/* One value on a device, and the commands that read and write it. */
struct cd_knob {
	const char *name; /* unique on the device: "dark", "standby:com.example" */
	/* A shell command, of which a status other than 0 is an error. Without one, nothing is read
	 * and `write` is only what undoes the change. */
	const char *read;
	const char *marker; /* the value follows this in the output; NULL for at its start */
	const char *ends;   /* and stops at one of these characters, or at the end of the line */
	const char *absent; /* the value when the marker is missing; NULL makes that an error */
	const char *write;  /* a shell command that finds the value in $v */
	/* Those commands are for the emulator's console instead, and the value is appended. */
	bool console_read, console_write;
	bool numeric;        /* compare the value's parts, between colons, as numbers */
	const char *package; /* the change ends with this app */
	int order;           /* lower ones are restored first */
};

/* A key of `settings` in the table global, system or secure. The value "null" deletes it. */
struct cd_knob cd_setting_knob(struct cd_arena *arena, const char *table, const char *key);
/* The same for a key that is never deleted, since being unset means `unset`. */
struct cd_knob cd_setting_knob_or(
    struct cd_arena *arena, const char *table, const char *key, const char *unset);

bool cd_knob_get(struct cd_job *job, const struct cd_knob *knob, const char **value);
/* The value in the output of the knob's `read`, or NULL. */
const char *cd_knob_value(struct cd_arena *arena, const struct cd_knob *knob, const char *output);

struct cd_change {
	struct cd_knob knob;
	const char *value;
};

/* Record, make and read back these changes, in one round trip if the device shows them at once.
 * One that it does not show within CD_READ_BACK_MS is CD_E_READ_BACK. */
bool cd_changes_make(struct cd_job *job, const struct cd_change *changes, size_t count);
/* The same for one value. */
bool cd_knob_set(struct cd_job *job, const struct cd_knob *knob, const char *value);

/* For other read-backs: when to give up, and a pause between looks that is false after that. */
int64_t cd_read_back_deadline(void);
bool cd_read_back_pause(struct cd_job *job, int64_t deadline);
/* Fail with CD_E_READ_BACK, unless the job holds an error already. */
#define cd_read_back_fail(...) (cd_read_back_error(__VA_ARGS__), false)
void cd_read_back_error(struct cd_job *job, const char *what, const char *wanted, const char *read);

/* For a change that the caller makes itself: record the knob's present value, unless an earlier
 * one is on record. The second form is the same as a shell command, to put before the change and
 * "&&". */
bool cd_change_record(struct cd_job *job, const struct cd_knob *knob);
const char *cd_change_recorder(struct cd_arena *arena, const struct cd_knob *knob);
/* A shell command that strikes a change off the record, for a caller that has undone it. */
const char *cd_change_eraser(struct cd_arena *arena, const char *name);

/* What is on record, in the order of restoring. Each value is the one from before the first
 * change, or NULL for a knob that is not read. */
bool cd_changes_list(struct cd_job *job, struct cd_change **changes, size_t *count);
/* Put back the changes called NAME or NAME:..., or all for NULL, read each back and strike it off.
 * One that fails stays on record and stops no other. `restored` (optional) gets the names. */
bool cd_changes_restore(struct cd_job *job, const char *name, struct cd_list *restored);
/* The same, leaving out those that are called `spared`, if that is not NULL. */
bool cd_changes_restore_but(
    struct cd_job *job, const char *name, const char *spared, struct cd_list *restored);

#endif
