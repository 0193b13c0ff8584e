#include "catalog.h"

#include <sys/stat.h>

enum { DESCRIBE_MS = 10000 };

struct entry {
	struct command command; /* no declaration until it is needed, or if the program gave none */
	struct cd_child child;
	bool asked;
};

static struct cd_arena arena;
static struct entry *entries;
static size_t entry_count;

static bool
list_programs(struct cd_job *job)
{
	const char *folder = cd_sibling(job->arena, "");
	struct cd_list files;

	if (!cd_dir_list(job, folder, &files))
		return false;
	for (size_t i = 0; i < files.count; i++) {
		const char *name = cd_after(files.items[i], "cd-");

		if (name && !cd_equal(name, "mcp"))
			CD_PUSH(&arena, entries, entry_count)->command =
			    (struct command){ cd_strdup(&arena, name),
				    cd_format(&arena, "%s%s", folder, files.items[i]) };
	}
	return true;
}

/* The build saves what each program's --describe says, which spares a dozen processes at every
 * start. A program that is missing there, or newer than that file, is asked. */
static void
recall(const struct cd_job *job)
{
	const char *path = cd_data_path(job->arena, "tools.json");
	struct cd_job reading = cd_cleanup_job(job, DESCRIBE_MS);
	struct stat saved, program;
	struct cd_doc doc;

	reading.arena = &arena;
	if (stat(path, &saved) || !cd_doc_load(&reading, path, CD_MIB, &doc))
		return;
	for (struct entry *entry = entries; entry < entries + entry_count; entry++) {
		if (stat(entry->command.program, &program) || program.st_mtime > saved.st_mtime)
			continue;
		entry->command.declaration =
		    cd_json_get(doc.root, cd_basename(entry->command.program));
		entry->asked = entry->command.declaration;
	}
}

static bool
is_wanted(const struct entry *entry, const char *const *names)
{
	return !names || cd_index_of(names, entry->command.name) >= 0;
}

/* All are started before any is read. A program that does not answer as ours do is no command:
 * other packages install programs named cd-something too. */
static void
describe(const struct cd_job *job, const char *const *names)
{
	struct cd_job asking = cd_cleanup_job(job, DESCRIBE_MS);

	for (struct entry *entry = entries; entry < entries + entry_count; entry++) {
		struct cd_command command = { CD_LIST(entry->command.program, "--describe"),
			.out = CD_STDIO_PIPE };

		if (!entry->asked && is_wanted(entry, names))
			cd_spawn(&asking, &command, &entry->child);
	}
	for (struct entry *entry = entries; entry < entries + entry_count; entry++) {
		struct cd_buf text = { .arena = &arena };

		if (!entry->child.pid)
			continue;
		entry->asked = cd_read_to_end(&asking, entry->child.out, CD_MIB, &text);
		cd_child_stop(&entry->child, DESCRIBE_MS);

		const struct cd_json *declaration =
		    cd_json_parse(&arena, text.data, text.len, NULL);
		if (cd_json_equals(cd_json_get(declaration, "type"), "tool"))
			entry->command.declaration = declaration;
	}
}

bool
catalog_find(struct cd_job *job, const char *const *names, struct command **found, size_t *count)
{
	*found = NULL;
	*count = 0;
	if (!entries) {
		if (!list_programs(job))
			return false;
		if (entry_count)
			recall(job);
	}
	for (size_t i = 0; i < entry_count; i++) {
		if (!is_wanted(&entries[i], names))
			continue;
		if (!entries[i].asked)
			describe(job, names);
		if (entries[i].command.declaration)
			*CD_PUSH(job->arena, *found, *count) = entries[i].command;
	}
	return true;
}

bool
catalog_get(struct cd_job *job, const char *name, struct command *command)
{
	char *dashed = cd_strdup(job->arena, name);
	struct command *found;
	size_t count;

	for (char *underscore; (underscore = strchr(dashed, '_'));)
		*underscore = '-';
	if (!catalog_find(
	        job, CD_LIST(cd_after(dashed, "cd-") ? dashed + 3 : dashed), &found, &count))
		return false;
	if (!count)
		return cd_fail(job, CD_E_USAGE, "command_list", "there is no command \"%s\"", name);
	*command = *found;
	return true;
}

const struct cd_json *
command_property(const struct command *command, const char *name)
{
	return cd_json_get(
	    cd_json_get(cd_json_get(command->declaration, "inputSchema"), "properties"), name);
}

bool
command_has_effect(const struct command *command, const char *effect)
{
	return cd_json_equals(cd_json_get(command->declaration, "effect"), effect);
}
