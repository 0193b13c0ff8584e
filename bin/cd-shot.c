/* cd-shot - save a screenshot. */
#include "ui/present.h"
#include "ui/shot.h"
#include "ui/words.h"

struct args {
	const char *file;
	int64_t max_edge;
	bool refs;
};

static bool
check(struct cd_job *job, void *parsed)
{
	const char *file = ((struct args *)parsed)->file;

	return !file || cd_shot_check_path(job, file);
}

static bool
draw_refs(struct cd_job *job, struct cd_ui *ui, struct cd_shot *shot)
{
	struct cd_mark *marks = NULL;
	size_t count = 0;
	struct cd_tree tree;

	if (!cd_ui_read(job, ui, 0, &tree))
		return false;
	if (tree.width != shot->screen_width || tree.height != shot->screen_height)
		return cd_fail(job, CD_E_READ_BACK, "cd-shot --refs",
		    "the screen turned or changed size between the picture and the read");

	struct cd_outline outline = cd_outline(job->arena, &tree);
	if (!cd_present(job, &outline, &(struct cd_view){ .changes = true }))
		return false;
	for (size_t i = 0; i < outline.count; i++)
		if (outline.elements[i].role >= CD_ROLE_BUTTON)
			*CD_PUSH(job->arena, marks, count) =
			    (struct cd_mark){ outline.elements[i].node->bounds,
				    outline.elements[i].ref };
	return cd_shot_mark(job, shot, marks, count);
}

static bool
shoot(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	const char *file = args->file ? args->file : cd_fmt(job, "%s.png", job->serial);
	struct cd_ui ui = { 0 };
	struct cd_shot shot;

	return cd_ui_shot(job, &ui, (int)args->max_edge, cd_shot_is_jpeg(job, file), &shot) &&
	    (!args->refs || draw_refs(job, &ui, &shot)) &&
	    (cd_given("max-edge") || cd_shot_fit(job, &shot)) && cd_shot_save(job, &shot, file);
}

static const struct cd_tool tool = {
	.name = "cd-shot",
	.summary = "take a scaled screenshot",
	.effect = CD_READ_ONLY,
	.idempotent = true,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "file", CD_ARG(struct args, file),
	            .help = "a .png or .jpg to write; else SERIAL.png" },
	        { "max-edge", CD_OPT(struct args, max_edge), .value = "PIXELS", .fallback = "1000",
	            .max = 16384, .help = "scale it down to this; 0 keeps the screen's size" },
	        { "refs", CD_OPT(struct args, refs),
	            .help = "draw each control's box and ref on it" },
	        { 0 },
	    },
	.devices = &cd_fleet,
	.check = check,
	.each_device = shoot,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
