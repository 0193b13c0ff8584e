/* Flow files, read and checked. Nothing here needs a device. */
#ifndef CD_FLOW_H
#define CD_FLOW_H

#include "flow/yaml.h"

enum {
	CD_FLOW_MAX_BYTES = 4 << 20,
	CD_FLOW_MAX_NESTING = 32, /* of files that include each other */
};

struct cd_steps {
	struct cd_step *items;
	size_t count;
};

struct cd_step {
	const struct cd_flow_command *command;
	const struct cd_flow *flow; /* the file that it stands in */
	struct cd_position place;
	const struct cd_yaml *args; /* a map whose members fit the command's fields */
	bool optional;
	struct cd_steps commands;      /* its inline commands */
	const struct cd_flow *subflow; /* the flow file that it names */
	const char *script;            /* the text of the script file that it names */
};

struct cd_flow {
	const char *path;
	const char *stem; /* the file's name without its extension */
	const char *name;
	const struct cd_yaml *header;
	struct cd_steps on_start, body, on_complete;
	bool json; /* the JSON step format, whose selectors are plain text rather than patterns */

	/* For the loader. */
	dev_t device;
	ino_t inode;
	bool loading;
	int height; /* the longest chain of includes below it */
};

struct cd_loader {
	struct cd_job *job;
	struct cd_problems problems;
	struct cd_problems notices; /* what Maestro accepts, but does not do what it seems to */
	bool compiles_scripts;      /* also look for JavaScript syntax errors */
	struct cd_flow **flows;     /* every file read so far, each once */
	size_t flow_count;
	struct cd_flow *current;
	int depth;
	struct cd_script_checker *checker;
};

/* Whether a file's name ends in a dot and one of these, in any letter case. */
bool cd_has_extension(const char *name, const char *const *extensions);

struct cd_loader cd_loader(struct cd_job *job);

/* Read a flow and all that it includes. `from` is where it was named. Whatever is wrong goes to
 * the loader's problems, and only a loader with none has flows that may be run. NULL if the file
 * cannot be read at all. */
const struct cd_flow *cd_flow_load(
    struct cd_loader *loader, const char *path, struct cd_position from);
/* Read a file's YAML documents, or yield NULL after adding a problem. */
const struct cd_yaml *cd_flow_read_yaml(
    struct cd_loader *loader, const char *path, struct cd_position from);
/* Read a text file, or yield NULL after adding a problem. */
const char *cd_flow_read_text(
    struct cd_loader *loader, const char *path, struct cd_position from, size_t *len);

/* Check a list of commands of the file being loaded, and turn it into steps. */
struct cd_steps cd_flow_steps(struct cd_loader *loader, const struct cd_yaml *list);
/* Read the header and body of a flow whose file is in the JSON step format. */
void cd_flow_from_json(struct cd_loader *loader, struct cd_flow *flow, struct cd_position from);

/* Visit each step of these flows and of all that they include, once, until a visit yields false. */
typedef bool cd_step_visitor(void *context, const struct cd_step *step);
bool cd_flow_walk(struct cd_arena *arena, const struct cd_flow *const *flows, size_t count,
    cd_step_visitor *visit, void *context);

#endif
