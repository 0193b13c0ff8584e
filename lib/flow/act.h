/* Working towards a goal on job->serial, one move of a model's choosing at a time. */
#ifndef CD_FLOW_ACT_H
#define CD_FLOW_ACT_H

#include "flow/menu.h"
#include "flow/model.h"

/* Fill in the goal's names of its texts, and add to them the secrets in these variables of the
 * environment. */
bool cd_goal_prepare(struct cd_job *job, struct cd_goal *goal, struct cd_list secret_names);

/* Write a `move` record for each move and an `act` record at the end. The status is 0 for done,
 * 1 for blocked and 3 for out of steps. */
bool cd_act(
    struct cd_job *job, const struct cd_goal *goal, struct cd_model *model, size_t max_steps);

#endif
