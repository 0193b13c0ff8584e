#include "core/secret.h"

#include <string.h>

static bool
is_secret_word(const char *word, size_t len)
{
	static const char words[][5] = { "auth", "pass", "pw", "pwd", "pin", "otp", "totp", "jwt",
		"sid", "sig", "csrf", "xsrf", "cvv", "cvc", "ssn" };

	for (size_t i = 0; len < sizeof words[0] && i < CD_COUNT(words); i++)
		if (words[i][0] == word[0] && !words[i][len] && !memcmp(words[i], word, len))
			return true;
	return false;
}

static bool
has_secret_part(const char *letters, size_t len)
{
	/* By first letter, since this runs for every header and member. */
	static const char *const parts['z' + 1][8] = {
		['a'] = { "apikey", "accesskey", "authorization", "authentication", "assertion" },
		['c'] = { "cookie", "credential", "cardnumber" },
		['b'] = { "bearer", "backupcode" },
		['e'] = { "encryptionkey" },
		['l'] = { "licensekey" },
		['m'] = { "mnemonic", "masterkey", "mfacode" },
		['r'] = { "recoverycode", "resetcode" },
		['p'] = { "password", "passwd", "passphrase", "passcode", "privatekey" },
		['s'] = { "secret", "session", "signature", "subscriptionkey", "signingkey",
		    "securitycode", "smscode" },
		['t'] = { "token" },
		['v'] = { "verifier", "verificationcode" },
	};

	for (size_t at = 0; at + strlen("token") <= len; at++)
		for (const char *const *part = parts[(int)letters[at]]; *part; part++)
			if ((*part)[1] == letters[at + 1] && cd_after(letters + at, *part))
				return true;
	return false;
}

bool
cd_names_secret(const char *name, size_t len, bool parameter)
{
	char letters[CD_SECRET_NAME_LIMIT + 1];
	size_t count = 0, word = 0, last_word = 0;

	/* Words end at anything but a letter, and where a capital follows a small letter. */
	for (size_t i = len > CD_SECRET_NAME_LIMIT ? len - CD_SECRET_NAME_LIMIT : 0; i <= len;
	     i++) {
		char small = (char)(i < len ? name[i] | 0x20 : 0);
		bool letter = small >= 'a' && small <= 'z';

		if (count > word && (!letter || (small != name[i] && name[i - 1] >= 'a'))) {
			if (is_secret_word(letters + word, count - word))
				return true;
			last_word = word;
			word = count;
		}
		if (letter)
			letters[count++] = small;
	}
	letters[count] = '\0';
	return has_secret_part(letters, count) ||
	    (parameter &&
	        (!strcmp(letters, "code") ||
	            (!strcmp(letters + last_word, "key") && !strstr(letters, "idempotency"))));
}

/* {"name":"password","value":...} */
static bool
is_labelled_secret(const struct cd_json *object)
{
	for (const char *const *key = CD_LIST("name", "key"); *key; key++) {
		const struct cd_json *label = cd_json_get(object, *key);

		if (cd_json_is(label, CD_JSON_STRING) &&
		    cd_names_secret(label->raw, label->raw_len, false))
			return true;
	}
	return false;
}

/* "code" is mostly an error's or a product's, but not in a sign-in. */
static bool
is_sign_in_code(const struct cd_json *object, const struct cd_json *code)
{
	static const char *const company[] = { "grant_type", "grantType", "redirect_uri",
		"redirectUri", "client_id", "phone", "email" };

	for (size_t i = 0; i < CD_COUNT(company); i++)
		if (cd_json_get(object, company[i]))
			return true;
	return code->kind == CD_JSON_STRING && code->raw_len == sizeof "\"123456\"" - 1 &&
	    strspn(code->raw + 1, "0123456789") == code->raw_len - 2;
}

bool
cd_holds_secret(const struct cd_json *object, const struct cd_json *member)
{
	if (!member->key)
		return false;
	if (cd_json_key_is(member, "value"))
		return is_labelled_secret(object);
	if (cd_json_key_is(member, "code"))
		return is_sign_in_code(object, member);
	if (cd_json_key_is(member, "number"))
		return cd_json_get(object, "cvc") || cd_json_get(object, "cvv");
	return cd_names_secret(member->key, member->key_len, false);
}
