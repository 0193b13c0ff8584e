/* The declaration of a tool. Parsing, --help, --describe and the manual all come from it. */
#ifndef CD_TOOL_H
#define CD_TOOL_H

#include <stddef.h>

#include "core/job.h"

#define CD_VERSION "0.1.0"

enum cd_effect { CD_READ_ONLY = 1, CD_MUTATING, CD_DESTRUCTIVE };

enum cd_param_type {
	CD_PARAM_BOOL = 1,
	CD_PARAM_INT,
	CD_PARAM_NUMBER,
	CD_PARAM_TEXT,
	CD_PARAM_LIST
};

struct cd_param {
	const char *name; /* --name, and the property in the schema */
	enum cd_param_type type;
	size_t offset;
	bool operand;
	char letter;       /* -x; s, h and H are taken */
	const char *alias; /* a second long name */
	const char *value; /* what help calls the value: "FILE" */
	const char *help;  /* lower case, no full stop */
	const char *const *choices;
	const char *fallback; /* the default, as it would be typed */
	double min, max;      /* checked unless both are 0 */
	bool required;
	bool commas;      /* list: "a,b" is two items */
	bool command;     /* list operand: its first word ends the options */
	bool reads_stdin; /* the value "-" means stdin, of which a call has only one */
	bool runs_host;   /* giving it runs a host command, which MCP allows only on request */
};

/* The type comes from the field: bool, int64_t, double, const char * or struct cd_list (a
 * repeatable option, or all remaining operands). */
#define CD_OPT(args, field) \
	.type = _Generic(((args *)0)->field, bool: CD_PARAM_BOOL, int64_t: CD_PARAM_INT, \
	    double: CD_PARAM_NUMBER, const char *: CD_PARAM_TEXT, struct cd_list: CD_PARAM_LIST), \
	.offset = offsetof(args, field)
#define CD_ARG(args, field) CD_OPT(args, field), .operand = true

typedef bool cd_body(struct cd_job *job, const void *args);

struct cd_tool {
	const char *name;
	const char *summary;
	enum cd_effect effect;
	bool idempotent;
	bool runs_host; /* always runs host commands */

	size_t args_size;
	const struct cd_param *params; /* ends with { 0 } */

	/* Default of --timeout in seconds, for each device; 0 means 30, and -1 none. */
	int timeout;
	/* It has something to undo, so waits fail on a signal (see signals.h). */
	bool traps_signals;

	/* &cd_fleet for a tool that works on devices: adds -s. */
	const struct cd_roster *devices;
	bool all_by_default; /* naming no device means all of the caller's, even if that is none */
	bool all_operand;    /* a first operand "all" means -s all */
	bool takes_failed;   /* with -s -, also work on devices that failed upstream */

	/* Optional. Runs first, before any device is touched: refuse bad input, load files, and
	 * fill in other fields of the arguments. */
	bool (*check)(struct cd_job *job, void *args);
	/* One of these. `run` may go on to call what devices.h offers. */
	cd_body *run;
	cd_body *each_device;
};

int cd_main(const struct cd_tool *tool, int argc, char **argv);

/* Whether the caller gave that parameter; "serial" and "timeout" count too. */
bool cd_given(const char *name);

/* Claim stdin for `use`, such as "the text". A second claim, or one beside -s -, is CD_E_USAGE. */
bool cd_claim_stdin(struct cd_job *job, const char *use);
/* Call before running a host command that a file asks for. Fails with CD_E_REFUSED under an MCP
 * server that was started without --allow-exec (which sets CD_NO_EXEC). */
bool cd_may_exec(struct cd_job *job, const char *what);
/* Call before destroying anything that is not the caller's own device; the runner does so for a
 * destructive tool's chosen devices, and for one that has none. Fails with CD_E_REFUSED under an
 * MCP server that was started without --allow-destructive (which sets CD_OWN_ONLY). */
bool cd_may_destroy(struct cd_job *job, const char *what);

#endif
