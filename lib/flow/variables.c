#include "flow/variables.h"

#include "core/secret.h"

/* Masking a shorter value on the strength of a name alone would garble every output. */
enum { SHORTEST_GUESSED_SECRET = 4 };

static void
add_form(struct cd_secrets *secrets, const char *value)
{
	struct cd_list *values = &secrets->values;

	if (!*value || cd_index_of(values->items, value) >= 0)
		return;
	cd_list_add(secrets->arena, values, cd_strdup(secrets->arena, value));
	for (const char **at = &values->items[values->count - 1];
	     at > values->items && strlen(at[-1]) < strlen(at[0]); at--) {
		const char *shorter = at[-1];
		at[-1] = at[0];
		at[0] = shorter;
	}
}

void
cd_secret_add(struct cd_secrets *secrets, const char *value)
{
	struct cd_buf json = { 0 }, url = { 0 };

	add_form(secrets, value);
	cd_json_quote(&json, value, strlen(value));
	cd_buf_resize(&json, json.len - 1);
	add_form(secrets, json.data + 1);
	cd_url_encode(&url, value, strlen(value), "-_.!~*'()");
	add_form(secrets, cd_buf_str(&url));
	cd_buf_free(&json);
	cd_buf_free(&url);
}

void
cd_secret_consider(struct cd_secrets *secrets, const char *name, const char *value)
{
	if (cd_index_of(secrets->names.items, name) >= 0 ||
	    (strlen(value) >= SHORTEST_GUESSED_SECRET &&
	        cd_names_secret(name, strlen(name), false)))
		cd_secret_add(secrets, value);
}

bool
cd_secret_from_environment(struct cd_job *job, const char *name, const char **value)
{
	if (strchr(name, '='))
		return cd_fail(job, CD_E_USAGE, NULL,
		    "--secret takes a name; its value comes from the environment, out of sight of ps");
	/* Whoever may not run commands here may not read just any variable either. */
	if (!cd_after(name, "MAESTRO_") &&
	    !cd_may_exec(job, cd_fmt(job, "reading %s from the environment", name)))
		return false;
	*value = cd_env(name);
	return *value ||
	    cd_fail(job, CD_E_USAGE, NULL, "the secret %s is not in the environment", name);
}

const char *
cd_mask(const struct cd_secrets *secrets, struct cd_arena *arena, const char *text)
{
	struct cd_buf masked = { .arena = arena };

	if (!text || !secrets->values.count)
		return text;
	while (*text) {
		const char *after = NULL;
		for (size_t i = 0; i < secrets->values.count && !after; i++)
			after = cd_after(text, secrets->values.items[i]);
		cd_buf_add(&masked, after ? "***" : text, after ? 3 : 1);
		text = after ? after : text + 1;
	}
	return cd_buf_str(&masked);
}

static char *
copy(const char *text)
{
	size_t size = strlen(text) + 1;
	return memcpy(cd_realloc(NULL, size), text, size);
}

void
cd_variable_set(struct cd_variables *variables, const char *name, const char *value)
{
	char *kept = copy(value);

	cd_secret_consider(variables->secrets, name, value);
	for (size_t i = variables->scope; i < variables->count; i++) {
		if (strcmp(variables->items[i].name, name) == 0) {
			free(variables->items[i].value);
			variables->items[i].value = kept;
			return;
		}
	}
	variables->items =
	    cd_realloc(variables->items, (variables->count + 1) * sizeof(*variables->items));
	variables->items[variables->count++] = (struct cd_variable){ copy(name), kept };
}

const char *
cd_variable_get(const struct cd_variables *variables, const char *name)
{
	for (size_t i = variables->count; i-- > 0;)
		if (strcmp(variables->items[i].name, name) == 0)
			return variables->items[i].value;
	return NULL;
}

size_t
cd_scope_enter(struct cd_variables *variables)
{
	size_t outer = variables->scope;

	variables->scope = variables->count;
	return outer;
}

void
cd_scope_leave(struct cd_variables *variables, size_t outer)
{
	while (variables->count > variables->scope) {
		struct cd_variable *last = &variables->items[--variables->count];
		free(last->name);
		free(last->value);
	}
	variables->scope = outer;
}

void
cd_variables_free(struct cd_variables *variables)
{
	variables->scope = 0;
	cd_scope_leave(variables, 0);
	free(variables->items);
	variables->items = NULL;
}
