/* Parse each file and print "FILE ok COMPACT" or "FILE refused OFFSET CAUSE". With --decode, the
 * value is written again from its decoded strings instead. */
#include <stdio.h>

#include "core/core.h"

struct args {
	struct cd_list files;
	bool decode;
};

static void
write_decoded(struct cd_buf *out, const struct cd_json *value)
{
	size_t len;
	const char *text = cd_json_bytes(out->arena, value, &len);

	if (text) {
		cd_json_quote(out, text, len);
	} else if (value->kind == CD_JSON_ARRAY || value->kind == CD_JSON_OBJECT) {
		cd_buf_putc(out, value->raw[0]);
		CD_JSON_EACH (item, value) {
			cd_json_comma(out);
			if (item->key) {
				cd_json_quote(out, item->key, item->key_len);
				cd_buf_putc(out, ':');
			}
			write_decoded(out, item);
		}
		cd_buf_putc(out, value->raw[value->raw_len - 1]);
	} else {
		cd_json_compact(out, value);
	}
}

static bool
parse(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;

	for (size_t i = 0; i < args->files.count; i++) {
		struct cd_buf text, out = { .arena = job->arena };
		struct cd_json_error error;

		if (!cd_file_read(job, args->files.items[i], 64 * CD_MIB, &text))
			return false;

		/* An exact copy, so that ASan sees any read past the end. */
		char *exact = memcpy(cd_alloc(job->arena, text.len), text.data, text.len);
		const struct cd_json *root = cd_json_parse(job->arena, exact, text.len, &error);
		if (!root)
			cd_buf_printf(&out, "%zu %s", error.offset, error.cause);
		else if (args->decode)
			write_decoded(&out, root);
		else
			cd_json_compact(&out, root);
		printf("%s %s %s\n", cd_basename(args->files.items[i]), root ? "ok" : "refused",
		    out.data);
	}
	return true;
}

static const struct cd_tool tool = {
	.name = "json",
	.summary = "parse JSON files",
	.effect = CD_READ_ONLY,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "files", CD_ARG(struct args, files), .help = "files to parse" },
	        { "decode", CD_OPT(struct args, decode), .help = "decode every string" },
	        { 0 },
	    },
	.run = parse,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
