/* cd-apk - show what APKs declare. */
#include <stdlib.h>

#include "device/apk.h"

struct args {
	struct cd_list files;
};

static bool
show(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	struct cd_arena scratch = { 0 };
	struct cd_job one = *job;

	one.arena = &scratch;
	for (size_t i = 0; i < args->files.count; i++) {
		struct cd_apk apk;

		if (cd_apk_read(&one, args->files.items[i], &apk))
			cd_apk_emit(&one, args->files.items[i], &apk, false);
		else
			cd_report_error(&one);
		cd_arena_reset(&scratch);
	}
	cd_arena_free(&scratch);
	return true;
}

static const struct cd_tool tool = {
	.name = "cd-apk",
	.summary = "show an APK's package, versions, permissions, activities and links",
	.effect = CD_READ_ONLY,
	.idempotent = true,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "file", CD_ARG(struct args, files), .required = true, .help = "an APK" },
	        { 0 },
	    },
	.run = show,
};

int
main(int argc, char **argv)
{
	/* libzip converts each entry's time, and without TZ glibc looks at /etc/localtime for each.
	 */
	setenv("TZ", "UTC0", 1);
	return cd_main(&tool, argc, argv);
}
