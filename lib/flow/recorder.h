/* Tell the recording on job->serial, if there is one, what was just done. `tree` is the screen that
 * the node belongs to. Each fails only if a recording cannot be kept. */
#ifndef CD_FLOW_RECORDER_H
#define CD_FLOW_RECORDER_H

#include "device/app.h"
#include "ui/expect.h"
#include "ui/gesture.h"
#include "ui/type.h"

/* `node` is NULL for a tap that was aimed at the point rather than at an element. */
bool cd_recorded_tap(struct cd_job *job, const struct cd_tree *tree, const struct cd_node *node,
    struct cd_point point, enum cd_tap_kind kind);
/* `field` may be NULL. It is tapped first unless it had the focus. */
bool cd_recorded_type(struct cd_job *job, const struct cd_tree *tree, const struct cd_node *field,
    const struct cd_typing *typing, bool enter);
/* Code 0 is hiding the keyboard. */
bool cd_recorded_key(struct cd_job *job, int code, int times);

/* Scrolling the screen's main list. */
bool cd_recorded_scroll(struct cd_job *job, enum cd_direction finger, int times);
/* Any other stroke: on `node` in that direction, or if it is NULL between the stroke's points. */
bool cd_recorded_swipe(struct cd_job *job, const struct cd_tree *tree, const struct cd_node *node,
    enum cd_direction finger, const struct cd_input *stroke, int times);
/* A search that swiped that way, so many times, until the node showed. */
bool cd_recorded_search(struct cd_job *job, const struct cd_tree *tree, const struct cd_node *node,
    enum cd_direction finger, int swipes);

/* An expectation that held; `node` is its match, or NULL. */
bool cd_recorded_assertion(struct cd_job *job, const struct cd_tree *tree,
    const struct cd_node *node, const struct cd_expectation *expectation);
bool cd_recorded_launch(struct cd_job *job, const struct cd_start *start);
bool cd_recorded_link(struct cd_job *job, const char *link);

#endif
