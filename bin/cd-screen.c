/* cd-screen - read what is on the screen. */
#include "ui/black.h"
#include "ui/present.h"
#include "ui/shot.h"

struct args {
	struct cd_view view;
	bool tree;
	const char *from, *png;
};

static bool
show(struct cd_job *job, const struct args *args, struct cd_outline *outline)
{
	return (args->tree ? cd_present_tree : cd_present)(job, outline, &args->view);
}

static bool
read_device(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	unsigned options = args->tree ? CD_READ_HIDDEN : 0;
	struct cd_ui ui = { 0 };
	struct cd_tree tree;
	struct cd_shot shot;

	if (!cd_ui_read(job, &ui, options, &tree))
		return false;

	struct cd_outline outline = cd_outline(job->arena, &tree);
	if (!outline.count || args->png) {
		if (!cd_recover_black(job, &ui, cd_tree_focus(&tree), &tree))
			return false;
		outline = cd_outline(job->arena, &tree);
	}
	return show(job, args, &outline) &&
	    (!args->png ||
	        (cd_ui_shot(job, &ui, 0, cd_shot_is_jpeg(job, args->png), &shot) &&
	            cd_shot_save(job, &shot, args->png)));
}

static bool
run(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	struct cd_tree tree;

	if (!args->from)
		return (!args->png || cd_shot_check_path(job, args->png)) &&
		    cd_each_device(job, read_device, args);
	if (args->png || cd_given("serial"))
		return cd_fail(job, CD_E_USAGE, NULL, "--from reads a file in place of a device");
	if (!cd_tree_load_dump(job, args->from, &tree))
		return false;

	struct cd_outline outline = cd_outline(job->arena, &tree);
	return show(job, args, &outline);
}

static const struct cd_tool tool = {
	.name = "cd-screen",
	.summary = "read the screen as numbered elements",
	.effect = CD_READ_ONLY,
	.idempotent = true,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "grep", CD_OPT(struct args, view.grep), .value = "TEXT",
	            .help = "only the lines that hold this, in any case" },
	        { "bounds", CD_OPT(struct args, view.bounds), .help = "show each element's edges" },
	        { "tree", CD_OPT(struct args, tree), .alias = "full",
	            .help = "every window and node, with nothing merged or cut" },
	        { "png", CD_OPT(struct args, png), .value = "FILE",
	            .help = "also save a screenshot at full size" },
	        { "from", CD_OPT(struct args, from), .value = "FILE", .reads_stdin = true,
	            .help = "read a saved uiautomator dump in place of a device" },
	        { 0 },
	    },
	.devices = &cd_fleet,
	.run = run,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
