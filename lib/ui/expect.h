/* Waiting for the screen to show something, or to stop showing it. */
#ifndef CD_UI_EXPECT_H
#define CD_UI_EXPECT_H

#include "ui/select.h"
#include "ui/ui.h"

#define CD_E_ASSERTION CD_CODE("assertion_failed", CD_NO)

/* "enabled", "disabled", "checked" and so on, then NULL. */
extern const char *const cd_state_names[];

struct cd_expectation {
	struct cd_selector selector;
	bool absent;
	bool toast;            /* only toasts match */
	struct cd_list states; /* these, and `value`, need exactly one match */
	const char *value;     /* its exact text */
};

/* Wait up to `ms` for it to hold, starting from *tree and leaving the last screen there. *node is
 * the match, unless it was to be absent. Absence from a screen that could not all be read is
 * inconclusive. */
bool cd_expect(struct cd_job *job, struct cd_ui *ui, const struct cd_expectation *expectation,
    int64_t ms, struct cd_tree *tree, const struct cd_node **node);

#endif
