#include "http/hammer.h"

#include <openssl/rand.h>

#include "core/select.h"

enum { TRIES = 5, LOST_TRIES = 200, ANSWER_MS = 60 * 1000, USER_SEED_STEP = 100003 };

struct crowd {
	struct cd_job *job;
	const struct cd_hammer *hammer;
	struct cd_proxy proxy;
	const char *base_path;
	uint32_t tag[2]; /* keeps this run's keys apart from any other's */
	int64_t keys, working;
	int64_t requests, errors, conflicts, retries, accepted;
	bool failed;
};

/* A value that an answer gave, for one combination of picks. */
struct kept {
	const char *scope, *name;
	char *json; /* on the heap */
};

struct user {
	struct crowd *crowd;
	const char *name;
	struct cd_random random;
	struct cd_http_client *client;
	struct event *timer;

	int64_t round;
	size_t step;
	const struct cd_json **picks;
	const char *scope; /* the picks, as one string; "" during the set-up */
	struct cd_arena round_arena;
	struct kept *kept;
	size_t kept_count;

	struct cd_arena arena; /* of the request */
	struct cd_http_request request;
	const char *key;
	int lost, refusals, conflicts;
	bool resending;
};

static struct kept *
find_kept(const struct user *user, const char *scope, const char *name)
{
	for (struct kept *kept = user->kept; kept && kept < user->kept + user->kept_count; kept++)
		if (cd_equal(kept->name, name) && cd_equal(kept->scope, scope))
			return kept;
	return NULL;
}

static const char *
look_up(void *context, const char *name)
{
	struct user *user = context;
	const struct cd_templates *templates = &user->crowd->hammer->templates;
	const struct cd_json *value = cd_json_get(templates->initial, name), **pick = user->picks;
	const struct kept *kept = find_kept(user, user->scope, name);

	if (cd_equal(name, "user") || cd_equal(name, "key"))
		return cd_format(&user->arena, "\"%s\"", *name == 'u' ? user->name : user->key);
	if (cd_equal(name, "round"))
		return cd_format(&user->arena, "%lld", (long long)user->round);
	if (kept || (kept = find_kept(user, "", name)))
		return kept->json;
	for (const struct cd_json *choices = pick ? cd_json_first(templates->pick) : NULL; choices;
	     choices = choices->next, pick++)
		if (cd_json_key_is(choices, name))
			value = *pick;
	return value ? cd_strndup(&user->arena, value->raw, value->raw_len) : NULL;
}

/* What a member of `keep` takes from an answer, as JSON, or NULL. */
static const char *
take(struct user *user, const struct cd_json *member, const struct cd_http_response *response)
{
	struct cd_buf json = { .arena = &user->arena };
	const char *from = cd_json_string(json.arena, member),
	           *header = cd_http_response_header(response, from);
	const struct cd_json *body = *from == '/'
	    ? cd_json_parse(json.arena, response->body.data, response->body.len, NULL)
	    : NULL;
	const struct cd_json *value = body ? cd_field_at(json.arena, body, from) : NULL;

	if (value)
		cd_json_compact(&json, value);
	else if (header)
		cd_json_quote(&json, header, strlen(header));
	return json.data;
}

static void
keep(struct user *user, const struct cd_json *wanted, const struct cd_http_response *response)
{
	struct cd_arena *lasting = user->crowd->job->arena;

	CD_JSON_EACH (member, wanted) {
		const char *json = take(user, member, response);
		struct kept *kept = find_kept(user, user->scope, cd_json_key(&user->arena, member));

		if (!json)
			continue;
		if (!kept) {
			kept = CD_PUSH(lasting, user->kept, user->kept_count);
			*kept = (struct kept){ cd_strdup(lasting, user->scope),
				cd_json_key(lasting, member) };
		}
		kept->json =
		    memcpy(cd_realloc(kept->json, strlen(json) + 1), json, strlen(json) + 1);
	}
}

static void
draw_picks(struct user *user)
{
	const struct cd_json *all = user->crowd->hammer->templates.pick;
	struct cd_buf scope = { .arena = &user->round_arena };
	size_t count = 0;

	cd_arena_reset(scope.arena);
	user->picks = CD_NEW(scope.arena, const struct cd_json *, all ? all->count : 1);
	CD_JSON_EACH (choices, all) {
		int64_t position = cd_random_between(&user->random, 0, choices->count);

		cd_buf_printf(&scope, "%d,", (int)position);
		for (user->picks[count] = choices->child; position--;)
			user->picks[count] = user->picks[count]->next;
		count++;
	}
	user->scope = cd_buf_str(&scope);
}

static void
give_up(struct user *user)
{
	struct crowd *crowd = user->crowd;

	cd_add_context(crowd->job, "%s, request %zu", user->name, user->step + 1);
	crowd->failed = crowd->proxy.wake = true;
}

static bool
compose(struct user *user)
{
	struct crowd *crowd = user->crowd;
	struct cd_job job = { &user->arena, crowd->job->outcome, CD_FOREVER };
	struct cd_list headers = { 0 };

	cd_arena_reset(job.arena);
	user->lost = user->refusals = 0;
	user->key = cd_fmt(&job, "%08x-%04x-4%03x-8000-%012llx", crowd->tag[0], crowd->tag[1] >> 16,
	    crowd->tag[1] & 0xfff, (long long)++crowd->keys);
	if (!cd_template_fill(
	        &job, &crowd->hammer->templates.items[user->step], look_up, user, &user->request))
		return false;
	cd_list_add_all(job.arena, &headers, user->request.headers);
	cd_list_add_all(job.arena, &headers, crowd->hammer->headers.items);
	user->request.headers = headers.items;
	user->request.url = cd_fmt(&job, "%s%s", crowd->base_path, user->request.url);
	return true;
}

static void
act(int fd, short what, void *context)
{
	struct user *user = context;

	(void)fd, (void)what;
	if (user->crowd->failed)
		return;
	if (!user->resending && !compose(user)) {
		give_up(user);
		return;
	}
	user->crowd->requests++;
	cd_http_client_send(user->client, &user->request, ANSWER_MS);
}

static void
wait_to_act(struct user *user)
{
	cd_timer_set(
	    user->timer, cd_random_between(&user->random, 0, user->crowd->hammer->jitter_ms));
}

/* Retries wait without a draw, so that they do not shift the user's later choices. */
static void
retry(struct user *user, bool same)
{
	user->resending = same;
	user->crowd->retries += same;
	cd_timer_set(user->timer, user->crowd->hammer->jitter_ms / 2);
}

static void
begin_step(struct user *user)
{
	struct crowd *crowd = user->crowd;
	const struct cd_templates *templates = &crowd->hammer->templates;

	user->resending = false;
	user->conflicts = 0;
	if (user->step == templates->count) {
		user->step = templates->setup_count;
		user->round++;
	}
	if (user->round == crowd->hammer->repeat) {
		crowd->proxy.wake |= !--crowd->working;
		return;
	}
	if (user->step == templates->setup_count)
		draw_picks(user);
	wait_to_act(user);
}

static bool
is_conflict(const struct cd_template *template, int status)
{
	int64_t listed;

	CD_JSON_EACH (item, template->conflict)
		if (cd_json_int(item, &listed) && listed == status)
			return true;
	return false;
}

static void
answered(void *context, const struct cd_http_response *response, struct cd_job *failure)
{
	struct user *user = context;
	struct crowd *crowd = user->crowd;
	const struct cd_template *template = &crowd->hammer->templates.items[user->step];

	if (!response && cd_failed_with(failure, CD_E_CLOSED) && ++user->lost < LOST_TRIES) {
		retry(user, true);
		return;
	}
	if (!response) {
		cd_set_error(crowd->job, CD_E_UNREACHABLE, NULL, "the server does not answer: %s",
		    cd_error_message(failure));
		give_up(user);
		return;
	}

	int status = response->status;
	bool conflict = is_conflict(template, status);
	crowd->conflicts += conflict;
	crowd->errors += status >= 400 && !conflict;
	crowd->accepted += status < 400 && cd_is_write(template->method) &&
	    user->step >= crowd->hammer->templates.setup_count;
	if (status < 400 || conflict)
		keep(user, template->keep, response);
	if (conflict && template->keep && ++user->conflicts < TRIES) {
		retry(user, false);
	} else if (!conflict && (status >= 500 || status == 408 || status == 429) &&
	    ++user->refusals < TRIES) {
		retry(user, true);
	} else {
		user->step++;
		begin_step(user);
	}
}

static void
join(struct crowd *crowd, struct user *user, const struct cd_port *port)
{
	struct event_base *loop = crowd->proxy.loop;
	uint32_t seed =
	    (uint32_t)crowd->hammer->round.seed * USER_SEED_STEP + (uint32_t)port->position;

	*user = (struct user){ crowd, port->name, { seed }, .scope = "" };
	user->client = cd_http_client_new(
	    loop, &(struct cd_origin){ "127.0.0.1", port->listener.port }, NULL, answered, user);
	user->timer = evtimer_new(loop, act, user);
	crowd->working++;
	begin_step(user);
}

static void
leave(struct user *user)
{
	cd_http_client_free(user->client);
	event_free(user->timer);
	cd_arena_free(&user->arena);
	cd_arena_free(&user->round_arena);
	for (size_t i = 0; i < user->kept_count; i++)
		free(user->kept[i].json);
}

static bool
prepare(struct cd_job *job, struct crowd *crowd)
{
	const struct cd_hammer *hammer = crowd->hammer;
	struct cd_proxy_options *options = CD_NEW(job->arena, struct cd_proxy_options, 1);
	struct cd_list names = { 0 };
	struct cd_origin origin;
	const char *path;

	*options = (struct cd_proxy_options){ hammer->url, .overwrite = hammer->overwrite };
	for (size_t i = 0; i < hammer->templates.secrets.count; i++)
		if (strlen(cd_env(hammer->templates.secrets.items[i])) >= CD_SHORTEST_SECRET)
			cd_list_add(
			    job->arena, &options->secret, hammer->templates.secrets.items[i]);
	for (int64_t i = 0; i < hammer->users; i++)
		cd_list_add(job->arena, &names, cd_fmt(job, "u%d", (int)i));
	if (!cd_url_parse(job, hammer->url, &origin, &path) ||
	    !cd_proxy_init(job, &crowd->proxy, options))
		return false;
	crowd->base_path = cd_strndup(job->arena, path, strlen(path) - cd_ends_with(path, "/"));
	crowd->proxy.log.mute = true;
	RAND_bytes((unsigned char *)crowd->tag, sizeof crowd->tag);
	return cd_proxy_listen(&crowd->proxy, names, false) &&
	    cd_round_prepare(&crowd->proxy, &hammer->round);
}

bool
cd_hammer_run(struct cd_job *job, const struct cd_hammer *hammer, int64_t *accepted)
{
	struct crowd *crowd = CD_NEW(job->arena, struct crowd, 1);
	struct user *users = CD_NEW(job->arena, struct user, (size_t)hammer->users);

	*crowd = (struct crowd){ job, hammer };
	if (!prepare(job, crowd))
		return false;
	cd_round_begin(&crowd->proxy);
	for (int64_t i = 0; i < hammer->users; i++)
		join(crowd, &users[i], &crowd->proxy.ports[i]);

	int64_t began = cd_now();
	bool ok = cd_proxy_run(job, &crowd->proxy) && !crowd->failed;
	int64_t ms = cd_now() - began + 1;
	for (int64_t i = 0; i < hammer->users; i++)
		leave(&users[i]);
	ok = cd_round_end(&crowd->proxy) && ok;
	cd_proxy_close(&crowd->proxy);
	*accepted = crowd->accepted;
	return ok &&
	    cd_emit(job, "hammer", CD_INT("requests", crowd->requests),
	        CD_INT("errors", crowd->errors), CD_INT("conflicts", crowd->conflicts),
	        CD_INT("retries", crowd->retries), CD_NUM("seconds", (double)ms / 1000),
	        CD_INT("throughput", crowd->requests * 1000 / ms),
	        CD_INT("seed", hammer->round.seed));
}
