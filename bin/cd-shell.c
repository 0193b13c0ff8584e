/* cd-shell - run a command in a device's shell. */
#include <unistd.h>

#include "adb/shell.h"

/* Output with no line ends is passed on in pieces of about this size. */
enum { PIECE = 65536 };

struct args {
	struct cd_list command;
	bool input, raw;

	const char *line;
};

static bool
check(struct cd_job *job, void *parsed)
{
	struct args *args = parsed;
	const struct cd_list *words = &args->command;

	args->line = words->count == 1 ? words->items[0] : cd_quote_argv(job->arena, words->items);
	/* Given no command, adbd would open an interactive shell. */
	if (!cd_trim(job->arena, args->line)[0])
		return cd_fail(job, CD_E_USAGE, NULL, "the command is empty");
	return !args->input || cd_claim_stdin(job, "the command's input");
}

static void
emit_line(struct cd_job *job, int fd, char *text, size_t len)
{
	text[len] = '\0';
	cd_emit(job, "output", CD_STR("stream", fd == 1 ? "stdout" : "stderr"),
	    CD_STRN("text", text, len), CD_TEXT(text[0] ? text : " "));
}

/* The context is the unfinished line of each stream. */
static bool
as_lines(struct cd_job *job, void *context, int fd, const char *bytes, size_t len)
{
	struct cd_buf *held = (struct cd_buf *)context + (fd == 2);
	size_t start = 0, at = held->len;

	cd_buf_add(held, bytes, len);
	for (; at < held->len; at++) {
		char byte = held->data[at];
		bool starts_character = (byte & 0xc0) != 0x80;

		if (byte == '\n' || at - start >= (starts_character ? PIECE : PIECE + 3)) {
			emit_line(job, fd, held->data + start, at - start);
			held->data[at] = byte;
			start = at + (byte == '\n');
		}
	}
	cd_buf_consume(held, start);
	return true;
}

static bool
as_bytes(struct cd_job *job, void *context, int fd, const char *bytes, size_t len)
{
	(void)context;
	if (fd == 2)
		return cd_write_all(job, STDERR_FILENO, bytes, len);
	cd_output_raw(bytes, len);
	return true;
}

static bool
run_command(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	struct cd_buf held[2] = { { .arena = job->arena }, { .arena = job->arena } };
	struct cd_shell_stream stream = { args->raw ? as_bytes : as_lines, held, args->input,
		STDIN_FILENO };

	bool ok = cd_shell_stream(job, args->line, &stream);
	for (int i = 0; i < 2; i++)
		if (held[i].len)
			emit_line(job, i + 1, held[i].data, held[i].len);
	if (!ok)
		return false;
	if (stream.status)
		cd_set_status(job, CD_NO);
	return args->raw ||
	    cd_emit(job, "exit", CD_INT("status", stream.status),
	        CD_TEXT(stream.status ? cd_fmt(job, "exit status %d", stream.status) : ""));
}

static bool
shell(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	struct cd_list serials;

	if (!args->raw && !args->input)
		return cd_each_device(job, run_command, args);
	if (!cd_chosen_devices(job, &serials))
		return false;
	if (serials.count != 1)
		return cd_fail(job, CD_E_USAGE, NULL, "--raw and --input take one device");
	/* Raw output has no room for records. */
	cd_output.text = cd_output.text || args->raw;
	return cd_fan_out(job, serials, run_command, args);
}

static const struct cd_tool tool = {
	.name = "cd-shell",
	.summary = "run a command in a device's shell",
	.effect = CD_DESTRUCTIVE,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "command", CD_ARG(struct args, command), .command = true, .required = true,
	            .help = "one word is a shell script; several are a program and its arguments" },
	        { "input", CD_OPT(struct args, input), .letter = 'i',
	            .help = "copy stdin to the command" },
	        { "raw", CD_OPT(struct args, raw), .help = "pass its output on byte for byte" },
	        { 0 },
	    },
	.timeout = 120,
	.devices = &cd_fleet,
	.check = check,
	.run = shell,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
