/* unique, count and noLostUpdate: rules on the tables of an export. */
#include "judge/rule.h"
#include "judge/source.h"

/* A row that has all of a rule's fields. */
struct keyed {
	const char *key;
	const struct cd_json *row;
	size_t position;
};

/* Rows sorted by key, so that those with equal values stand together. */
struct keyed_rows {
	struct keyed *items;
	size_t count;
};

static int
by_key(const void *left, const void *right)
{
	const struct keyed *a = left, *b = right;
	int order = strcmp(a->key, b->key);

	return order ? order : a->position < b->position ? -1 : 1;
}

static size_t
run_length(const struct keyed_rows *rows, size_t start, const char *key)
{
	size_t end = start;

	while (end < rows->count && cd_equal(rows->items[end].key, key))
		end++;
	return end - start;
}

static bool
require_field(
    struct cd_job *job, const struct cd_rule *rule, const struct cd_table *table, const char *field)
{
	struct cd_list names = { 0 };

	for (size_t i = 0; i < table->count; i++)
		if (cd_field_at(job->arena, table->rows[i], field))
			return true;
	if (!table->count)
		return true;
	CD_JSON_EACH (member, table->rows[0])
		if (member->key)
			cd_list_add(job->arena, &names, cd_json_key(job->arena, member));
	return cd_fail(job, CD_E_INPUT, NULL, "%s: %s: no row of %s has \"%s\"; the first has %s",
	    rule->file, rule->text, table->name, field,
	    names.count ? cd_join(job->arena, names.items, ", ") : "no fields");
}

/* As in SQL, a row whose field is absent or null equals no other. */
static bool
key_rows(struct cd_job *job, const struct cd_rule *rule, const struct cd_table *table,
    const char *const *fields, struct keyed_rows *rows)
{
	struct cd_arena scratch = { 0 };

	*rows = (struct keyed_rows){ CD_NEW(job->arena, struct keyed, table->count) };
	for (const char *const *field = fields; *field; field++)
		if (!require_field(job, rule, table, *field))
			return false;
	for (size_t i = 0; i < table->count; i++, cd_arena_reset(&scratch)) {
		struct cd_buf key = { .arena = &scratch };
		const char *const *field = fields;

		for (; *field; field++) {
			const struct cd_json *value = cd_field_at(&scratch, table->rows[i], *field);

			if (!value || value->kind == CD_JSON_NULL)
				break;
			cd_buf_puts(&key, cd_canonical(&scratch, value));
			cd_buf_putc(&key, ',');
		}
		if (!*field)
			rows->items[rows->count++] =
			    (struct keyed){ cd_strdup(job->arena, cd_buf_str(&key)), table->rows[i],
				    i };
	}
	cd_arena_free(&scratch);
	qsort(rows->items, rows->count, sizeof *rows->items, by_key);
	return true;
}

/* "a=1, b=\"x\"" */
static const char *
describe(struct cd_arena *arena, const struct cd_json *row, const char *const *fields, size_t count)
{
	struct cd_buf out = { .arena = arena };

	for (size_t i = 0; i < count; i++) {
		cd_buf_printf(&out, "%s%s=", i ? ", " : "", fields[i]);
		cd_json_compact(&out, cd_field_at(arena, row, fields[i]));
	}
	return out.data;
}

static void
report(struct cd_rule *rule, const struct keyed *rows, size_t count, const char *message)
{
	struct cd_buf shown = { .arena = rule->arena };
	struct cd_list fields =
	    rule->kind == &cd_count ? cd_split(rule->arena, rule->on, ", ") : rule->args;

	cd_buf_putc(&shown, '[');
	for (size_t i = 0; i < count && i < CD_MAX_ROWS; i++) {
		cd_json_comma(&shown);
		cd_put_evidence(&shown, rows[i].row, fields.items);
	}
	cd_buf_putc(&shown, ']');
	*CD_PUSH(rule->arena, rule->findings, rule->finding_count) =
	    (struct cd_finding){ (int64_t)rows->position, message, NULL, shown.data };
}

typedef void twins_judge(struct cd_rule *rule, struct keyed *rows, size_t count);

/* Show `judge` each set of rows that agree in all of the rule's fields. */
static bool
judge_twins(
    struct cd_job *job, struct cd_rule *rule, struct cd_sources *sources, twins_judge *judge)
{
	struct cd_table table;
	struct keyed_rows rows;

	if (!cd_sources_table(job, sources, rule->table, &table) ||
	    !key_rows(job, rule, &table, rule->args.items, &rows))
		return false;
	rule->judged = rows.count;
	for (size_t start = 0, count; start < rows.count; start += count) {
		count = run_length(&rows, start, rows.items[start].key);
		if (count > 1)
			judge(rule, rows.items + start, count);
	}
	return true;
}

static void
report_duplicate(struct cd_rule *rule, struct keyed *rows, size_t count)
{
	report(rule, rows, count,
	    cd_format(rule->arena, "duplicate %s (%zu rows)",
	        describe(rule->arena, rows->row, rule->args.items, rule->args.count), count));
}

static bool
judge_unique(struct cd_job *job, struct cd_rule *rule, struct cd_sources *sources)
{
	return judge_twins(job, rule, sources, report_duplicate);
}

/* A history may list a replay of a write beside the write itself. */
static bool
is_replay(struct cd_arena *arena, const struct cd_json *a, const struct cd_json *b)
{
	return cd_same_value(arena, a, b) ||
	    (cd_same_value(
	         arena, cd_member_with_role(a, CD_ROLE_KEY), cd_member_with_role(b, CD_ROLE_KEY)) &&
	        cd_fingerprint(arena, a, CD_ROLE_VOLATILE | CD_ROLE_ID) ==
	            cd_fingerprint(arena, b, CD_ROLE_VOLATILE | CD_ROLE_ID));
}

static void
report_lost_update(struct cd_rule *rule, struct keyed *rows, size_t count)
{
	size_t writes = 0, id_fields = rule->args.count - 1;

	for (size_t i = 0; i < count; i++) {
		bool replay = false;

		for (size_t j = 0; !replay && j < writes && j < CD_MAX_ROWS; j++)
			replay = is_replay(rule->arena, rows[j].row, rows[i].row);
		if (!replay)
			rows[writes++] = rows[i];
	}
	if (writes > 1)
		report(rule, rows, writes,
		    cd_format(rule->arena,
		        "lost update: %zu writes to %s all based on %s; all but one were overwritten",
		        writes, describe(rule->arena, rows->row, rule->args.items, id_fields),
		        describe(rule->arena, rows->row, rule->args.items + id_fields, 1)));
}

static bool
judge_history(struct cd_job *job, struct cd_rule *rule, struct cd_sources *sources)
{
	return judge_twins(job, rule, sources, report_lost_update);
}

static bool
load_expected(struct cd_job *job, const struct cd_rule *rule, struct cd_sources *sources,
    struct cd_table *expected)
{
	const char *where = rule->args.items[0];

	if (cd_is_url(where))
		return cd_sources_table_at(job, sources, where, rule->table, expected);
	if (cd_ends_with(where, ".json") || cd_ends_with(where, ".jsonl"))
		return cd_sources_table_at(job, sources,
		    cd_path_beside(job->arena, rule->file, where), rule->table, expected);
	return cd_sources_table(job, sources, where, expected);
}

static void
compare_counts(struct cd_rule *rule, const struct keyed_rows *want, const struct keyed_rows *have,
    size_t table_rows)
{
	struct keyed_rows missing = { 0 }, surplus = { 0 };
	bool exact = rule->args.count > 1;
	size_t values = 0;

	for (size_t w = 0, h = 0; w < want->count || h < have->count;) {
		bool wanted_first = h == have->count ||
		    (w < want->count && strcmp(want->items[w].key, have->items[h].key) <= 0);
		const char *key = wanted_first ? want->items[w].key : have->items[h].key;
		size_t wanted = run_length(want, w, key), held = run_length(have, h, key);

		values += wanted > 0;
		if (held < wanted && (exact || !held))
			*CD_PUSH(rule->arena, missing.items, missing.count) = want->items[w];
		if (held > wanted && (exact || wanted))
			*CD_PUSH(rule->arena, surplus.items, surplus.count) =
			    have->items[h + wanted];
		w += wanted;
		h += held;
	}
	if (missing.count)
		report(rule, missing.items, missing.count,
		    cd_format(rule->arena,
		        "missing %zu of %zu expected %s values (table has %zu rows)", missing.count,
		        values, rule->on, table_rows));
	if (surplus.count)
		report(rule, surplus.items, surplus.count,
		    cd_format(rule->arena,
		        "%zu %s values are in more rows than expected (table has %zu rows)",
		        surplus.count, rule->on, table_rows));
}

static bool
judge_count(struct cd_job *job, struct cd_rule *rule, struct cd_sources *sources)
{
	struct cd_list fields = cd_split(job->arena, rule->on, ",");
	struct cd_table table, expected;
	struct keyed_rows want, have;

	if (!fields.count)
		return cd_fail(
		    job, CD_E_INPUT, NULL, "%s: %s: \"on\" is empty", rule->file, rule->text);
	for (size_t i = 0; i < fields.count; i++)
		fields.items[i] = cd_trim(job->arena, fields.items[i]);
	if (!cd_sources_table(job, sources, rule->table, &table) ||
	    !load_expected(job, rule, sources, &expected) ||
	    !key_rows(job, rule, &expected, fields.items, &want) ||
	    !key_rows(job, rule, &table, fields.items, &have))
		return false;
	if (table.count && expected.count && table.rows[0] == expected.rows[0])
		return cd_fail(job, CD_E_INPUT, "cd-judge --source TABLE=FILE --source OTHER=FILE",
		    "%s: %s would compare the rows of %s with themselves", rule->file, rule->text,
		    rule->table);
	rule->judged = want.count;
	compare_counts(rule, &want, &have, table.count);
	return true;
}

const struct cd_rule_kind cd_unique = {
	.name = "unique",
	.usage = "unique(FIELD, ...)",
	.min_args = 1,
	.max_args = SIZE_MAX,
	.needs = "the table has no row with those fields",
	.judge_table = judge_unique,
};

const struct cd_rule_kind cd_count = {
	.name = "count",
	.usage = "count(EXPECTED) or count(EXPECTED, exact)",
	.min_args = 1,
	.max_args = 2,
	.needs = "no row is expected",
	.judge_table = judge_count,
};

const struct cd_rule_kind cd_no_lost_update = {
	.name = "noLostUpdate",
	.usage = "noLostUpdate(ID, ..., BASE_VERSION)",
	.min_args = 2,
	.max_args = SIZE_MAX,
	.needs = "the table has no row with those fields",
	.judge_table = judge_history,
};
