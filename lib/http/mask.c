#include "http/mask.h"

#include <ctype.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <strings.h>

#include "core/secret.h"
#include "http/url.h"

enum { KEY_VERSION = 1, KEY_BYTES = 16, NAME_LIMIT = CD_SECRET_NAME_LIMIT, MAX_ENCODINGS = 2 };

static void
put_hex(char *out, const unsigned char *bytes, size_t len)
{
	for (size_t i = 0; i < len; i++) {
		*out++ = "0123456789abcdef"[bytes[i] >> 4];
		*out++ = "0123456789abcdef"[bytes[i] & 15];
	}
	*out = '\0';
}

void
cd_hash_begin(EVP_MD_CTX **digest)
{
	/* Looking the algorithm up costs more than hashing a small body. */
	static EVP_MD *sha256;

	if (!sha256)
		sha256 = EVP_MD_fetch(NULL, "SHA256", NULL);
	if (!*digest)
		*digest = EVP_MD_CTX_new();
	EVP_DigestInit_ex(*digest, sha256, NULL);
}

void
cd_hash_end(EVP_MD_CTX *digest, char hash[CD_HASH_SIZE])
{
	unsigned char bytes[EVP_MAX_MD_SIZE];

	EVP_DigestFinal_ex(digest, bytes, NULL);
	put_hex(hash, bytes, CD_HASH_SIZE / 2);
}

static bool
load_key(struct cd_job *job, struct cd_masker *masker)
{
	static const char name[] = "proxy/mask.json";
	const struct cd_json *root;
	unsigned char random[KEY_BYTES];

	if (!cd_state_read(job, name, KEY_VERSION, &root))
		return false;
	if ((masker->key = cd_json_get_string(job->arena, root, "key")))
		return true;
	if (RAND_bytes(random, sizeof random) != 1)
		return cd_fail(job, CD_E_SYSTEM, NULL, "no random numbers for the masking key");

	char *key = cd_alloc(job->arena, 2 * KEY_BYTES + 1);
	put_hex(key, random, sizeof random);
	masker->key = key;
	return cd_state_write(job, name, KEY_VERSION, CD_FIELDS(CD_STR("key", key)));
}

bool
cd_masker_open(struct cd_job *job, struct cd_masker *masker)
{
	int lock = -1;
	bool ok = cd_state_lock(job, "proxy/mask.lock", CD_LOCK_EXCLUSIVE, &lock) &&
	    load_key(job, masker);

	cd_close(&lock);
	return ok;
}

/* A secret prefix is as good as HMAC here, since three quarters of the digest are thrown away. */
void
cd_mask_hash(struct cd_masker *masker, const char *bytes, size_t len, char hash[CD_HASH_SIZE])
{
	cd_hash_begin(&masker->digest);
	EVP_DigestUpdate(masker->digest, masker->key, strlen(masker->key));
	EVP_DigestUpdate(masker->digest, bytes, len);
	cd_hash_end(masker->digest, hash);
}

static void
put_mask(struct cd_masker *masker, struct cd_buf *out, const char *bytes, size_t len)
{
	char hash[CD_HASH_SIZE];

	cd_mask_hash(masker, bytes, len, hash);
	cd_buf_puts(out, "masked:");
	cd_buf_puts(out, hash);
	masker->masked++;
}

/* Whether the user asked for this name to be masked. */
static bool
is_named(const struct cd_masker *masker, const char *name, size_t len)
{
	for (size_t i = 0; i < masker->names.count; i++)
		if (!strncasecmp(masker->names.items[i], name, len) &&
		    strlen(masker->names.items[i]) == len)
			return true;
	return false;
}

bool
cd_is_secret_name(const struct cd_masker *masker, const char *name, size_t len, bool parameter)
{
	return is_named(masker, name, len) || cd_names_secret(name, len, parameter);
}

/* A search for credentials inside free text. */
struct scan {
	struct cd_masker *masker;
	struct cd_arena *scratch;
	const char *text, *end;
	int encodings;          /* that were undone to get this text */
	const char *decoded_to; /* keeps the search linear: nothing is decoded twice */
	const char *from, *to;  /* what was found */
	bool encoded;
};

static bool find_secret(struct scan *scan, const char *at);

static bool
is_name_byte(char byte)
{
	return isalnum((unsigned char)byte) || (byte && strchr("_-.%[]", byte));
}

static bool
is_token_byte(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || byte == '-' || byte == '.';
}

static const char *
run_until(const struct scan *scan, const char *at, const char *stops)
{
	while (at < scan->end && !strchr(stops, *at))
		at++;
	return at;
}

static bool
found(struct scan *scan, const char *from, const char *to)
{
	scan->from = from;
	scan->to = to;
	return from < to;
}

static bool
secret_name_ends_at(const struct scan *scan, const char *end)
{
	const char *start = end;
	struct cd_buf name = { .arena = scan->scratch };

	while (start > scan->text && end - start < NAME_LIMIT && is_name_byte(start[-1]))
		start--;
	if (start == end)
		return false;
	cd_url_decode(&name, start, (size_t)(end - start));
	return cd_is_secret_name(
	    scan->masker, name.data, name.len, start > scan->text && strchr("?&#", start[-1]));
}

/* Whether percent-encoding hides a credential, as in a redirect's URL. */
static bool
encodes_secret(struct scan *scan, const char *from, const char *to)
{
	size_t len = (size_t)(to - from);
	struct cd_buf plain = { .arena = scan->scratch };

	scan->decoded_to = to;
	if (scan->encodings == MAX_ENCODINGS ||
	    (!memchr(from, '%', len) && !memchr(from, '+', len)))
		return false;
	cd_url_decode(&plain, from, len);

	struct scan inner = { scan->masker, scan->scratch, plain.data, plain.data + plain.len,
		scan->encodings + 1, plain.data };
	return find_secret(&inner, inner.text);
}

static bool
find_quoted(struct scan *scan, const char *quote)
{
	const char *end = quote + 1;

	while (end < scan->end && *end != *quote)
		end += *end == '\\' && end + 1 < scan->end ? 2 : 1;
	return found(scan, quote + 1, end);
}

/* name=value */
static bool
find_parameter(struct scan *scan, const char *equals)
{
	const char *value = equals + 1;
	bool secret = value < scan->end && secret_name_ends_at(scan, equals);

	if (secret && (*value == '"' || *value == '\''))
		return find_quoted(scan, value);
	if (!secret && value <= scan->decoded_to)
		return false;

	const char *end = run_until(scan, value, "&#\"<> \t\r\n");
	scan->encoded = (secret || encodes_secret(scan, value, end)) && found(scan, value, end);
	return scan->encoded;
}

static bool
starts(const struct scan *scan, const char *at, const char *prefix)
{
	size_t len = strlen(prefix);

	return (size_t)(scan->end - at) >= len && !memcmp(at, prefix, len);
}

/* A word, with the scheme before it if it is a header's value. */
static bool
find_word(struct scan *scan, const char *word)
{
	for (const char *const *scheme = CD_LIST("Basic ", "Bearer ", "bearer ", "Token "); *scheme;
	     scheme++)
		if (starts(scan, word, *scheme))
			word += strlen(*scheme);
	return found(scan, word, run_until(scan, word, "\"'(){}[], \r\n"));
}

/* ://user:password@, name: "value" and name: value */
static bool
find_after_colon(struct scan *scan, const char *colon)
{
	const char *at = colon + 1;

	if (scan->end - at > 2 && at[0] == '/' && at[1] == '/') {
		const char *end = run_until(scan, at + 2, "/?#\" ");

		while (end > at + 2 && end[-1] != '@')
			end--;
		return found(scan, at + 2, end - 1);
	}
	while (at < scan->end && *at == ' ')
		at++;

	bool quoted_name = colon > scan->text && (colon[-1] == '"' || colon[-1] == '\'');
	bool quoted = at < scan->end && (*at == '"' || *at == '\'');
	if (at == scan->end || *at == '$' || !(quoted || quoted_name || at > colon + 1) ||
	    !secret_name_ends_at(scan, colon - quoted_name))
		return false;
	return quoted ? find_quoted(scan, at) : find_word(scan, at);
}

static bool
find_jwt(struct scan *scan, const char *start)
{
	const char *end = start;
	int dots = 0;

	if (!starts(scan, start, "eyJ") || (start > scan->text && is_token_byte(start[-1])))
		return false;
	for (; end < scan->end && is_token_byte(*end); end++)
		dots += *end == '.';
	return dots >= 2 && found(scan, start, end);
}

static bool
find_at(struct scan *scan, const char *at)
{
	const struct cd_list *secrets = &scan->masker->secrets;

	for (size_t i = 0; i < secrets->count; i++)
		if (*at == secrets->items[i][0] && starts(scan, at, secrets->items[i]))
			return found(scan, at, at + strlen(secrets->items[i]));
	switch (*at) {
	case '=':
		return find_parameter(scan, at);
	case ':':
		return find_after_colon(scan, at);
	case 'e':
		return find_jwt(scan, at);
	case 'B':
		return starts(scan, at, "Bearer ") &&
		    found(scan, at + 7, run_until(scan, at + 7, "\" \r\n"));
	case '/':
		if (!secrets->count || at < scan->decoded_to)
			return false;
		scan->encoded = found(scan, at + 1, run_until(scan, at + 1, "/?#\" ")) &&
		    encodes_secret(scan, scan->from, scan->to);
		return scan->encoded;
	default:
		return false;
	}
}

static bool
find_secret(struct scan *scan, const char *at)
{
	for (scan->encoded = false; at < scan->end; at++)
		if (find_at(scan, at))
			return true;
	return false;
}

/* False, with nothing appended, if there is nothing in the text to mask. */
static bool
put_masked_text(struct cd_masker *masker, struct cd_arena *scratch, struct cd_buf *out,
    const char *text, size_t len)
{
	struct scan scan = { masker, scratch, text, text + len, 0, text };
	struct cd_buf masked = { .arena = scratch };
	const char *copied = text;

	for (; find_secret(&scan, copied); copied = scan.to) {
		struct cd_buf secret = { .arena = scratch };

		/* Decoded, so that a value has one mask wherever it travels. */
		if (scan.encoded)
			cd_url_decode(&secret, scan.from, (size_t)(scan.to - scan.from));
		else
			cd_buf_add(&secret, scan.from, (size_t)(scan.to - scan.from));
		cd_buf_add(&masked, copied, (size_t)(scan.from - copied));
		put_mask(masker, &masked, secret.data, secret.len);
	}
	if (copied == text)
		return false;
	cd_buf_add(&masked, copied, (size_t)(scan.end - copied));
	cd_json_quote(out, masked.data, masked.len);
	return true;
}

void
cd_mask_string(struct cd_masker *masker, struct cd_arena *scratch, struct cd_buf *out,
    const char *text, size_t len, bool secret)
{
	if (secret && len) {
		cd_buf_putc(out, '"');
		put_mask(masker, out, text, len);
		cd_buf_putc(out, '"');
	} else if (!put_masked_text(masker, scratch, out, text, len)) {
		cd_json_quote(out, text, len);
	}
}

bool
cd_is_secret_member(
    const struct cd_masker *masker, const struct cd_json *object, const struct cd_json *member)
{
	const struct cd_json *label =
	    cd_json_key_is(member, "value") ? cd_json_get(object, "name") : NULL;

	return cd_holds_secret(object, member) || is_named(masker, member->key, member->key_len) ||
	    (label && label->kind == CD_JSON_STRING &&
	        is_named(masker, label->raw + 1, label->raw_len - 2));
}

static void
put_children(struct cd_masker *masker, struct cd_arena *scratch, struct cd_buf *out,
    const struct cd_json *parent, bool secret)
{
	bool object = parent->kind == CD_JSON_OBJECT;

	cd_buf_putc(out, object ? '{' : '[');
	CD_JSON_EACH (child, parent) {
		cd_json_comma(out);
		if (object) {
			cd_mask_string(masker, scratch, out, child->key, child->key_len, false);
			cd_buf_putc(out, ':');
		}
		cd_mask_json(masker, scratch, out, child,
		    secret || (object && cd_is_secret_member(masker, parent, child)));
	}
	cd_buf_putc(out, object ? '}' : ']');
}

void
cd_mask_json(struct cd_masker *masker, struct cd_arena *scratch, struct cd_buf *out,
    const struct cd_json *value, bool secret)
{
	size_t len;

	if (value->kind == CD_JSON_STRING) {
		const char *text = cd_json_bytes(scratch, value, &len);

		cd_mask_string(masker, scratch, out, text, len, secret);
	} else if (value->kind == CD_JSON_ARRAY || value->kind == CD_JSON_OBJECT) {
		put_children(masker, scratch, out, value, secret);
	} else if (value->kind == CD_JSON_NUMBER && secret) {
		cd_mask_string(masker, scratch, out, value->raw, value->raw_len, true);
	} else if (value->kind != CD_JSON_NUMBER || !masker->secrets.count ||
	    !put_masked_text(masker, scratch, out, value->raw, value->raw_len)) {
		cd_buf_add(out, value->raw, value->raw_len);
	}
}

/* curl labels any body as a form, so the label alone must not get a file into the log. */
static bool
is_form(const char *text, size_t len)
{
	size_t name_len = 0;
	bool in_name = true;

	for (size_t i = 0; i < len; i++) {
		if (in_name && text[i] == '=' && name_len)
			in_name = false;
		else if (in_name ? !is_name_byte(text[i]) || ++name_len > NAME_LIMIT
		                 : (unsigned char)text[i] < ' ')
			return false;
		else if (text[i] == '&')
			in_name = true, name_len = 0;
	}
	return len && !(in_name && name_len);
}

bool
cd_mask_form(struct cd_masker *masker, struct cd_arena *scratch, struct cd_buf *out,
    const char *text, size_t len)
{
	if (!is_form(text, len))
		return false;

	struct cd_list pairs = cd_split(scratch, cd_strndup(scratch, text, len), "&");
	cd_buf_putc(out, '{');
	for (size_t i = 0; i < pairs.count; i++) {
		const char *pair = pairs.items[i], *encoded = strchr(pair, '=') + 1;
		struct cd_buf name = { .arena = scratch }, value = { .arena = scratch };

		cd_url_decode(&name, pair, (size_t)(encoded - 1 - pair));
		cd_url_decode(&value, encoded, strlen(encoded));
		cd_json_comma(out);
		cd_mask_string(masker, scratch, out, name.data, name.len, false);
		cd_buf_putc(out, ':');
		cd_mask_string(masker, scratch, out, cd_buf_str(&value), value.len,
		    cd_is_secret_name(masker, name.data, name.len, true));
	}
	cd_buf_putc(out, '}');
	return true;
}
