/* Steps that type, press keys, copy and paste. */
#include "flow/actions.h"
#include "flow/fake.h"
#include "flow/lookup.h"
#include "ui/type.h"

enum { ERASED_BY_DEFAULT = 50, KEY_MS = 75 };

static bool
type_verified(struct cd_runner *run, struct cd_typing *typing)
{
	struct cd_flow_screen *screen = run->screen;
	struct cd_job job = cd_lookup_job(run);

	return cd_lookup_acted(run, cd_type(&job, &screen->ui, typing, &screen->tree));
}

/* Whatever goes into a password field is a secret from then on. */
static bool
prepare_typing(struct cd_runner *run, const char *text, struct cd_typing *typing)
{
	if (!cd_lookup_read(run))
		return false;
	const struct cd_node *field = cd_tree_focused_field(&run->screen->tree);
	if (field && (field->flags & CD_NODE_PASSWORD))
		cd_secret_add(run->secrets, text);
	*typing = (struct cd_typing){ text, .secret = !cd_equal(cd_runner_mask(run, text), text) };
	return true;
}

static bool
press(struct cd_runner *run, int code, int times)
{
	struct cd_input input = { CD_INPUT_KEY, .key_code = code, .times = times };

	return !times || cd_lookup_act(run, &input, 1, -1);
}

/* As in Maestro, keys go to whatever has the focus and nothing is read back: flows rely on that
 * for fields that reformat their text or pass the focus on. Other text cannot be sent as keys. */
static bool
type_text(struct cd_runner *run, const char *text)
{
	struct cd_typing typing;

	if (!prepare_typing(run, text, &typing))
		return false;
	while (*text) {
		size_t len = strcspn(text, "\n");
		typing.text = cd_strndup(run->job->arena, text, len);
		typing.keys = cd_typable_by_keys(typing.text);
		cd_runner_allow(run, (int64_t)len * KEY_MS);
		if (len && !type_verified(run, &typing))
			return false;
		/* In a field of one line, Enter would submit it. */
		const struct cd_node *field = cd_tree_focused_field(&run->screen->tree);
		if (text[len] && field && field->flags & CD_NODE_MULTI_LINE &&
		    !press(run, CD_KEY_ENTER, 1))
			return false;
		text += len + (text[len] != '\0');
	}
	return true;
}

bool
cd_step_input(struct cd_runner *run, const struct cd_step *step)
{
	return type_text(run, cd_yaml_text(step->args, "text"));
}

bool
cd_step_fill(struct cd_runner *run, const struct cd_step *step)
{
	struct cd_flow_screen *screen = run->screen;
	const struct cd_node *field;
	struct cd_typing typing;

	if (cd_json_step_selects(step->args)) {
		if (!cd_lookup_find(run, step, step->args, &field))
			return false;
		struct cd_job job = cd_lookup_job(run);
		if (!cd_lookup_acted(run, cd_focus_field(&job, &screen->ui, field, &screen->tree)))
			return false;
	}
	return prepare_typing(run, cd_yaml_text(step->args, "typed"), &typing) &&
	    type_verified(run, &typing);
}

bool
cd_step_input_random(struct cd_runner *run, const struct cd_step *step)
{
	static const char *const commands[] = { "Text", "Number", "Email", "PersonName", "CityName",
		"CountryName", "ColorName", NULL };
	static const char *const kinds[] = { "lorem.characters", "number.digits",
		"internet.emailAddress", "name.fullName", "address.city", "address.country",
		"color.name" };
	int which = cd_index_of(commands, cd_after(step->command->name, "inputRandom"));
	size_t length = (size_t)cd_arg_number(step->args, "length", 0);

	return type_text(run, cd_fake(run->job->arena, kinds[which], length ? length : 8));
}

bool
cd_step_erase(struct cd_runner *run, const struct cd_step *step)
{
	return press(run, CD_KEY_DELETE,
	    (int)cd_arg_number(step->args, "charactersToErase", ERASED_BY_DEFAULT));
}

bool
cd_step_key(struct cd_runner *run, const struct cd_step *step)
{
	const char *name = cd_yaml_text(step->args, "key");

	return press(run, name ? cd_flow_key_code(name) : CD_KEY_BACK, 1);
}

/* Maestro sends Back even with no keyboard up, which would leave the screen on the many images
 * that have no keyboard. */
bool
cd_step_hide_keyboard(struct cd_runner *run, const struct cd_step *step)
{
	struct cd_flow_screen *screen = run->screen;

	(void)step;
	if (!cd_lookup_read(run))
		return false;
	struct cd_job job = cd_lookup_job(run);
	return cd_lookup_acted(run, cd_hide_keyboard(&job, &screen->ui, &screen->tree));
}

bool
cd_step_copy(struct cd_runner *run, const struct cd_step *step)
{
	const struct cd_node *node;

	if (!cd_lookup_find(run, step, step->args, &node))
		return false;
	cd_script_set_copied(&run->scripts,
	    *node->text       ? node->text
	        : *node->hint ? node->hint
	                      : node->description);
	return true;
}

bool
cd_step_set_clipboard(struct cd_runner *run, const struct cd_step *step)
{
	cd_script_set_copied(&run->scripts, cd_yaml_text(step->args, "text"));
	return true;
}

bool
cd_step_paste(struct cd_runner *run, const struct cd_step *step)
{
	(void)step;
	return !run->scripts.copied_text || type_text(run, run->scripts.copied_text);
}
