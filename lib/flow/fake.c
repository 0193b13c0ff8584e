#include "flow/fake.h"

#include <unistd.h>

/* In a pattern ? is a letter, # a digit, + a digit other than 0, % a hex digit, @ a word and ^ a
 * capitalised word; * repeats what precedes it up to the length asked for. */
static const struct {
	const char *kind;
	const char *pattern; /* or alternatives, split at | */
} kinds[] = {
	{ "name.firstName", "^" },
	{ "name.lastName", "^" },
	{ "name.fullName", "^ ^" },
	{ "name.name", "^ ^" },
	{ "name.username", "@.@" },
	{ "internet.username", "@.@" },
	{ "internet.emailAddress", "@.@####\\@example.com" },
	{ "internet.safeEmailAddress", "@.@####\\@example.com" },
	{ "internet.password", "^##????" },
	{ "internet.url", "https://@.example.com" },
	{ "internet.uuid", "%%%%%%%%-%%%%-4%%%-8%%%-%%%%%%%%%%%%" },
	{ "phoneNumber.phoneNumber", "+##-555-01##" },
	{ "phoneNumber.cellPhone", "+##-555-01##" },
	{ "address.streetAddress", "+## ^ Street" },
	{ "address.zipCode", "+####" },
	{ "address.city", "Accra|Bergen|Cusco|Durban|Kyoto|Lyon|Perth|Porto|Pune|Quebec|Tartu" },
	{ "address.country", "Brazil|Canada|Egypt|Ghana|India|Japan|Mexico|Norway|Peru|Spain" },
	{ "color.name", "azure|black|blue|gold|green|indigo|olive|orange|red|teal|violet|white" },
	{ "company.name", "^ Ltd" },
	{ "lorem.word", "@" },
	{ "lorem.sentence", "^ @ @ @ @." },
	{ "lorem.characters", "?*" },
	{ "number.digit", "#" },
	{ "number.digits", "+#*" },
};

static size_t
below(size_t count)
{
	static struct cd_random random;
	static pid_t seeded_in;

	/* Each device has a process of its own, and they must not all draw the same. */
	if (seeded_in != getpid()) {
		seeded_in = getpid();
		random.state = (uint32_t)cd_wall_now() * 2654435761u + (uint32_t)seeded_in * 40503u;
	}
	return (size_t)cd_random_between(&random, 0, (int64_t)count);
}

static void
add_one_of(struct cd_buf *out, const char *characters)
{
	cd_buf_putc(out, characters[below(strlen(characters))]);
}

static void
add_word(struct cd_buf *out, bool capital)
{
	for (size_t i = 0, syllables = 3 + below(2); i < syllables; i++) {
		add_one_of(out, capital && i == 0 ? "BDFKLMNRSTV" : "bdfklmnrstv");
		add_one_of(out, "aeiou");
	}
}

static void
add_symbol(struct cd_buf *out, char symbol)
{
	if (symbol == '@' || symbol == '^')
		add_word(out, symbol == '^');
	else if (symbol == '?')
		add_one_of(out, "abcdefghijklmnopqrstuvwxyz");
	else if (symbol == '#' || symbol == '+')
		add_one_of(out, symbol == '#' ? "0123456789" : "123456789");
	else if (symbol == '%')
		add_one_of(out, "0123456789abcdef");
	else
		cd_buf_putc(out, symbol);
}

const char *
cd_fake(struct cd_arena *arena, const char *kind, size_t length)
{
	struct cd_buf out = { .arena = arena };
	size_t i = 0;

	while (i < CD_COUNT(kinds) && !cd_equal(kinds[i].kind, kind))
		i++;
	if (i == CD_COUNT(kinds))
		return NULL;
	struct cd_list patterns = cd_split(arena, kinds[i].pattern, "|");
	for (const char *at = patterns.items[below(patterns.count)]; *at; at++) {
		if (*at == '\\') {
			cd_buf_putc(&out, *++at);
		} else if (*at == '*') {
			while (out.len < length)
				add_symbol(&out, at[-1]);
			cd_buf_resize(&out, length);
		} else {
			add_symbol(&out, *at);
		}
	}
	return cd_buf_str(&out);
}
