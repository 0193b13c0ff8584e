/* Scenarios: which devices do what, against which server, and how that is judged. */
#ifndef CD_RUN_SCENARIO_H
#define CD_RUN_SCENARIO_H

#include "run/options.h"

struct cd_range {
	int64_t low, high;
};

enum cd_action_kind {
	CD_ACTION_FLOW = 1,
	CD_ACTION_INTENT,
	CD_ACTION_SHELL, /* on the phone */
	CD_ACTION_ADB,
	CD_ACTION_EXEC,
	CD_ACTION_TOOL, /* one of ours, with the words as its arguments */
	CD_ACTION_SIGNAL,
	CD_ACTION_AWAIT,
};

/* A command that a file gives as a list of words, or as one line for sh. */
struct cd_words {
	struct cd_list words; /* with {placeholders} */
	bool script;
};

struct cd_scenario_action {
	enum cd_action_kind kind;
	const char *name; /* the key that gave its kind */
	const char *tool;
	struct cd_words command;
	struct cd_list env; /* NAME=value */
	const char *save;   /* keep what it prints as this placeholder */
	int64_t timeout;    /* ms */
};

struct cd_actions {
	struct cd_scenario_action *items;
	size_t count;
};

struct cd_role {
	const char *name; /* NULL when all devices do the same */
	struct cd_actions setup, actions;
};

enum cd_drain_kind { CD_DRAIN_EXIT, CD_DRAIN_IDLE, CD_DRAIN_LOG, CD_DRAIN_TEXT };

struct cd_scenario {
	struct cd_doc doc;
	const char *base; /* the folder that its paths start from */
	const char *name, *package, *apk, *api;
	struct cd_list profiles, vars;
	size_t count; /* of devices */
	bool clients; /* they are host programs */
	int64_t repeat;
	struct cd_range delay;
	struct cd_role *roles;
	size_t role_count;
	struct {
		struct cd_list states;
		struct cd_range bad, online;
	} network;
	const struct cd_json *faults;
	struct {
		enum cd_drain_kind kind;
		const char *text;
		int64_t idle, timeout; /* ms */
	} drain;
	struct {
		const char *target;
		int64_t proxy_port;
		struct cd_words start, reset;
		const char *reset_dir;
		struct cd_list hosts;
	} server;
	const char *rules;
	struct cd_list sources;
};

/* Read the scenario that the options name or amount to, and let the options override it. */
bool cd_scenario_load(
    struct cd_job *job, const struct cd_run_options *options, struct cd_scenario *scenario);
/* The same for one whose `doc` and `base` are set. */
bool cd_scenario_read(
    struct cd_job *job, const struct cd_run_options *options, struct cd_scenario *scenario);

/* A path of the scenario's, as seen from the working directory. */
const char *cd_scenario_path(
    struct cd_arena *arena, const struct cd_scenario *scenario, const char *path);
/* Fail unless the file that `member` names is there. *path is as from cd_scenario_path. */
bool cd_scenario_file(struct cd_job *job, const struct cd_scenario *scenario,
    const struct cd_json *member, const char **path);

/* Read a member that is a list of words or a line for sh. */
bool cd_words_read(struct cd_job *job, const struct cd_doc *doc, const struct cd_json *object,
    const char *key, struct cd_words *out);
/* Append the actions under that key. */
bool cd_actions_read(struct cd_job *job, const struct cd_scenario *scenario,
    const struct cd_json *object, const char *key, struct cd_actions *actions);

/* The text of the scenario that options without a file amount to. */
bool cd_scenario_from_options(
    struct cd_job *job, const struct cd_run_options *options, struct cd_doc *doc);
/* Replace a scenario of crewdroid's "probe" preset by what it means for the sample app. */
bool cd_scenario_from_probe(
    struct cd_job *job, const struct cd_run_options *options, struct cd_doc *doc);

#endif
