/* Asking a model to pick one of several options. It never writes text that is used. */
#ifndef CD_FLOW_MODEL_H
#define CD_FLOW_MODEL_H

#include "flow/variables.h"

#define CD_E_MODEL CD_CODE("model_failed", CD_BROKEN)
#define CD_E_BAD_ANSWER CD_CODE("bad_answer", CD_BROKEN)

struct cd_model {
	const char *api; /* "typesafe" or "openai" */
	const char *url, *name;
	const char *key; /* or NULL */
	int64_t wait_ms; /* for one answer */
	bool free_form;  /* the server turned down a schema for the answer */
};

struct cd_question {
	const char *state; /* a JSON object */
	struct cd_list options, descriptions;
};

struct cd_answer {
	size_t option;
	double confidence, goal_met; /* from 0 to 1; -1 if the API does not say */
};

/* Fill in what the caller left unset from the environment and the defaults, and check it. */
bool cd_model_configure(struct cd_job *job, struct cd_model *model);
/* Ask, up to three times if the server is busy or the answer is not valid. */
bool cd_model_ask(struct cd_job *job, struct cd_model *model, const struct cd_question *question,
    struct cd_answer *answer);

#endif
