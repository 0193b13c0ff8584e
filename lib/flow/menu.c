#include "flow/menu.h"

#include "flow/mask.h"
#include "ui/select.h"

enum { MOST_ELEMENTS = 150, RECENT = 10 };

struct builder {
	struct cd_job *job;
	const struct cd_goal *goal;
	const struct cd_tree *tree;
	struct cd_moves history, moves;
};

/* The move made so many moves ago, from 1, or one that equals no other. */
static struct cd_move
ago(const struct builder *builder, size_t moves)
{
	const struct cd_moves *history = &builder->history;

	return moves <= history->count ? history->items[history->count - moves]
	                               : (struct cd_move){ .identity = moves };
}

static bool
withdrawn(const struct builder *builder, const struct cd_move *move)
{
	bool again = ago(builder, 1).identity == move->identity;

	/* A B A B is not to go on with A. */
	if (!again && ago(builder, 2).identity == move->identity &&
	    ago(builder, 4).identity == move->identity &&
	    ago(builder, 1).identity == ago(builder, 3).identity)
		return true;
	if (move->kind == CD_MOVE_SCROLL)
		return again && !ago(builder, 1).changed;
	if (move->kind == CD_MOVE_WAIT || move->kind == CD_MOVE_TYPE)
		return again;
	return again && ago(builder, 2).identity == move->identity &&
	    ago(builder, 3).identity == move->identity;
}

static void
offer(struct builder *builder, struct cd_move move)
{
	int what[] = { move.kind, move.detail };

	move.identity = cd_hash_bytes(move.identity + 1, what, sizeof(what));
	if (move.kind >= CD_MOVE_DONE || !withdrawn(builder, &move))
		*CD_PUSH(builder->job->arena, builder->moves.items, builder->moves.count) = move;
}

static void
offer_element(struct builder *builder, const struct cd_element *element, const struct cd_node *node,
    const char *line)
{
	struct cd_job *job = builder->job;
	const struct cd_list *names = &builder->goal->text_names;
	/* A button that relabels itself is still the same button. */
	uint64_t identity = *node->id
	    ? cd_hash_bytes(cd_hash_text(0, node->id), &node->bounds, sizeof(node->bounds))
	    : element->identity;

	if (element->role < CD_ROLE_BUTTON || !(node->flags & CD_NODE_ENABLED) ||
	    !cd_reachable(builder->tree, node))
		return;
	offer(builder,
	    (struct cd_move){ CD_MOVE_CLICK, cd_fmt(job, "click_%d", element->ref),
	        cd_fmt(job, "tap %s", line), node, .identity = identity });
	if (node->flags & CD_NODE_LONG_CLICKABLE && element->role != CD_ROLE_EDIT)
		offer(builder,
		    (struct cd_move){ CD_MOVE_HOLD, cd_fmt(job, "hold_%d", element->ref),
		        cd_fmt(job, "press and hold %s", line), node, .identity = identity });
	for (size_t i = 0; element->role == CD_ROLE_EDIT && i < names->count; i++)
		offer(builder,
		    (struct cd_move){ CD_MOVE_TYPE, cd_fmt(job, "type_%d_%zu", element->ref, i + 1),
		        cd_fmt(job, "type %s into %s", names->items[i], line), node, (int)i,
		        identity });
}

static void
offer_rest(struct builder *builder)
{
	static const char *const shows[] = { "down", "up", "right", "left" };
	const struct cd_list *apps = &builder->goal->apps;
	struct cd_job *job = builder->job;

	for (enum cd_direction finger = CD_UP; finger <= CD_RIGHT; finger++) {
		const struct cd_node *scroller = cd_main_scroller(builder->tree, finger);
		if (scroller)
			offer(builder,
			    (struct cd_move){ CD_MOVE_SCROLL,
			        cd_fmt(job, "scroll_%s", shows[finger]),
			        cd_fmt(job, "scroll %s to see more", shows[finger]), scroller,
			        (int)finger });
	}
	for (size_t i = 0; i < apps->count; i++)
		if (!cd_equal(apps->items[i], cd_tree_focus(builder->tree)))
			offer(builder,
			    (struct cd_move){ CD_MOVE_LAUNCH, cd_fmt(job, "launch_%zu", i + 1),
			        cd_fmt(job, "open the app %s", apps->items[i]), .detail = (int)i });
	if (cd_tree_focused_field(builder->tree))
		offer(builder,
		    (struct cd_move){ CD_MOVE_KEY, "enter", "press Enter in the focused field",
		        .detail = CD_KEY_ENTER });
	offer(builder, (struct cd_move){ CD_MOVE_KEY, "back", "go back", .detail = CD_KEY_BACK });
	offer(builder,
	    (struct cd_move){
	        CD_MOVE_KEY, "home", "go to the home screen", .detail = CD_KEY_HOME });
	offer(builder,
	    (struct cd_move){ CD_MOVE_WAIT, "wait", "wait for the screen to finish loading" });
	offer(builder, (struct cd_move){ CD_MOVE_DONE, "done", "the goal has been reached" });
	offer(
	    builder, (struct cd_move){ CD_MOVE_BLOCKED, "blocked", "the goal cannot be reached" });
}

static const char *
describe_state(const struct builder *builder, struct cd_list rows, size_t left_out)
{
	struct cd_job *job = builder->job;
	const struct cd_tree *tree = builder->tree;
	struct cd_buf state = { .arena = job->arena };
	struct cd_list recent = { 0 };
	char today[CD_ISO_SIZE];

	for (size_t moves = builder->history.count < RECENT ? builder->history.count : RECENT;
	     moves > 0; moves--)
		cd_list_add(job->arena, &recent,
		    cd_fmt(job, "%s%s", ago(builder, moves).description,
		        ago(builder, moves).changed ? "" : " (nothing changed)"));
	cd_json_object(&state,
	    CD_FIELDS(
	        CD_STR("goal", cd_mask(&builder->goal->secrets, job->arena, builder->goal->text)),
	        CD_STRS("provided_texts", builder->goal->text_names.items),
	        CD_STRN("today", cd_iso_format(today, cd_wall_now()), strlen("2000-01-01")),
	        CD_OBJ("screen", CD_STR("app", cd_tree_focus(tree)),
	            CD_STR("size", cd_fmt(job, "%dx%d", tree->width, tree->height))),
	        CD_STRS("elements", rows.items),
	        CD_IF(left_out,
	            CD_STR("elements_note", cd_fmt(job, "%zu more are not listed", left_out))),
	        CD_STRS("recent_actions", recent.items)));
	return state.data;
}

struct cd_menu
cd_menu(struct cd_job *job, const struct cd_goal *goal, const struct cd_tree *tree,
    struct cd_moves history)
{
	struct builder builder = { job, goal, tree, history };
	struct cd_tree masked = cd_mask_tree(&goal->secrets, job->arena, tree);
	struct cd_outline outline = cd_outline(job->arena, &masked);
	struct cd_list rows = { 0 };

	for (size_t i = 0; i < outline.count && i < MOST_ELEMENTS; i++) {
		const struct cd_element *element = &outline.elements[i];
		const char *line = cd_element_line(
		    job->arena, &outline, element, CD_LINE_NO_PLACE | CD_LINE_NO_REF);
		cd_list_add(job->arena, &rows, cd_fmt(job, "[%d] %s", element->ref, line));
		offer_element(&builder, element, &tree->nodes[element->node - masked.nodes], line);
	}
	offer_rest(&builder);
	return (struct cd_menu){ builder.moves,
		describe_state(&builder, rows, outline.count - rows.count) };
}
