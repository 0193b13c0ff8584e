/* What can be said about scripts and ${...} without the engine. */
#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#include "flow/fake.h"
#include "flow/script.h"
#include "flow/template.h"

bool
cd_script_value(
    struct cd_job *job, struct cd_scripts *scripts, const char *body, const char **value)
{
	const char *name = cd_trim(job->arena, body);
	const char *known = *name ? cd_variable_get(&scripts->variables, name) : "";

	if (!known)
		return cd_script_run(job, scripts, body, NULL, value);
	*value = cd_strdup(job->arena, known);
	return true;
}

bool
cd_script_expand(
    struct cd_job *job, struct cd_scripts *scripts, const char *text, const char **expanded)
{
	struct cd_buf out = { .arena = job->arena };
	struct cd_placeholder found;

	for (; cd_placeholder_find(text, &found); text = found.end) {
		const char *value =
		    cd_strndup(job->arena, found.start, (size_t)(found.end - found.start));
		cd_buf_add(&out, text, (size_t)(found.start - text) - found.escaped);
		if (!found.escaped &&
		    !cd_script_value(
		        job, scripts, cd_strndup(job->arena, found.body, found.body_len), &value))
			return false;
		cd_buf_puts(&out, value);
	}
	cd_buf_puts(&out, text);
	*expanded = cd_buf_str(&out);
	return true;
}

bool
cd_script_truth(struct cd_arena *arena, const char *value)
{
	double number;

	value = cd_trim(arena, value);
	return *value && strcasecmp(value, "false") != 0 && !cd_equal(value, "undefined") &&
	    !cd_equal(value, "null") && !(cd_parse_number(value, &number) && number == 0);
}

/* Whether the text on `at`'s line, before it, makes it part of a comment. */
static bool
commented(const char *source, const char *at)
{
	while (at > source && at[-1] != '\n')
		at--;
	at += strspn(at, " \t");
	return cd_after(at, "//") || cd_after(at, "/*") || *at == '*';
}

const char *
cd_script_unsupported(struct cd_arena *arena, const char *source, unsigned *line)
{
	for (const char *at = strstr(source, "faker."); at; at = strstr(at + 1, "faker.")) {
		char call[96], provider[32], method[32];
		snprintf(call, sizeof(call), "%.90s", at);
		if ((at > source && isalnum((unsigned char)at[-1])) ||
		    sscanf(call, "faker.%31[A-Za-z]().%31[A-Za-z]", provider, method) != 2)
			continue;
		const char *kind = cd_format(arena, "%s.%s", provider, method);
		if (cd_equal(kind, "number.numberBetween") || cd_fake(arena, kind, 1) ||
		    commented(source, at))
			continue;
		for (; source < at; source++)
			*line += *source == '\n';
		return cd_format(arena, "faker.%s().%s is not supported; see crewdeck-flow(5)",
		    provider, method);
	}
	return NULL;
}
