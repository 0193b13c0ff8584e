/* The screen as a running flow knows it, and waiting for elements within Maestro's time budgets. */
#ifndef CD_FLOW_LOOKUP_H
#define CD_FLOW_LOOKUP_H

#include "flow/runner.h"
#include "ui/select.h"
#include "ui/ui.h"

/* Start zeroed. A tree and its nodes last until the second one after it has been read. */
struct cd_flow_screen {
	struct cd_ui ui;
	struct cd_tree tree;
	struct cd_arena arenas[2];
	int newest;
	int64_t read_at; /* 0 once something may have changed it */
	bool rested;     /* it had stopped changing */
	bool acted;      /* the current step read it after its own input */
};

void cd_flow_screen_free(struct cd_flow_screen *screen);

/* Make run->screen->tree current. The tree that the last step ended with will do. */
bool cd_lookup_read(struct cd_runner *run);
/* The same, once the screen has come to rest, after a change that was not our input. */
bool cd_lookup_settle(struct cd_runner *run);
/* Send input, once, and wait for the screen to rest: at most `settle_ms`, unless that is -1. */
bool cd_lookup_act(
    struct cd_runner *run, const struct cd_input *inputs, size_t count, int64_t settle_ms);
/* A job for a call of lib/ui that acts and may replace run->screen->tree. Its outcome then goes
 * through cd_lookup_acted. */
struct cd_job cd_lookup_job(struct cd_runner *run);
bool cd_lookup_acted(struct cd_runner *run, bool ok);
/* Wait until the screen changes or the clock reaches `until`. It may return early. */
bool cd_lookup_wait(struct cd_runner *run, int64_t until);

/* Look until `until`, and at least once. *node is NULL if it never showed. */
bool cd_lookup_until(struct cd_runner *run, const struct cd_yaml *selector, int64_t until,
    const struct cd_node **node);
/* Wait for an element within the step's budget, and for the screen to rest; or CD_E_NOT_FOUND. */
bool cd_lookup_find(struct cd_runner *run, const struct cd_step *step,
    const struct cd_yaml *selector, const struct cd_node **node);
/* Fail with CD_E_NOT_FOUND, or with what on the device kept the element from showing. */
bool cd_lookup_miss(struct cd_runner *run, const struct cd_yaml *selector);
/* Whether the `visible` and `notVisible` of an evaluated `when` or `while` hold. */
bool cd_lookup_condition(struct cd_runner *run, const struct cd_yaml *condition, bool *holds);

#endif
