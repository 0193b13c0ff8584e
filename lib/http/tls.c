#include "http/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

bool
cd_tls_trust(struct cd_job *job, const char *ca_file, SSL_CTX **trust)
{
	*trust = SSL_CTX_new(TLS_client_method());
	if (!*trust || !SSL_CTX_set_default_verify_paths(*trust))
		return cd_fail(job, CD_E_TLS, NULL, "cannot load the system's certificates");
	SSL_CTX_set_verify(*trust, SSL_VERIFY_PEER, NULL);
	/* So that a server's own certificate may be given in place of its CA's. */
	X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(*trust), X509_V_FLAG_PARTIAL_CHAIN);
	return !ca_file || SSL_CTX_load_verify_file(*trust, ca_file) ||
	    cd_fail(job, CD_E_INPUT, NULL, "%s: %s", ca_file,
	        cd_file_exists(ca_file) ? "no PEM certificate in it" : "no such file");
}

static void
read_server_name(SSL *tls, struct cd_hello *hello)
{
	/* The list's length, the name's kind and the name's length come first. */
	enum { NAME_AT = 5 };
	const unsigned char *bytes;
	size_t len;
	struct cd_origin origin;

	if (SSL_client_hello_get0_ext(tls, TLSEXT_TYPE_server_name, &bytes, &len) &&
	    len > NAME_AT &&
	    cd_authority_parse((const char *)bytes + NAME_AT, len - NAME_AT, &origin))
		memcpy(hello->host, origin.host, strlen(origin.host) + 1);
}

static void
read_protocols(SSL *tls, struct cd_hello *hello)
{
	const unsigned char *bytes;
	size_t len;

	hello->lacks_http1 = SSL_client_hello_get0_ext(
	    tls, TLSEXT_TYPE_application_layer_protocol_negotiation, &bytes, &len);
	for (size_t at = 2; hello->lacks_http1 && at + 9 <= len; at += 1 + bytes[at])
		hello->lacks_http1 = memcmp(bytes + at, "\x08http/1.", 8) != 0;
}

static int
on_hello(SSL *tls, int *alert, void *unused)
{
	(void)alert, (void)unused;
	read_server_name(tls, SSL_get_app_data(tls));
	read_protocols(tls, SSL_get_app_data(tls));
	return SSL_CLIENT_HELLO_RETRY;
}

/* OpenSSL does the parsing, in a handshake that is abandoned before it has said anything. */
bool
cd_hello_read(const char *bytes, size_t len, struct cd_hello *hello)
{
	static SSL_CTX *peeking;

	if (!peeking) {
		peeking = SSL_CTX_new(TLS_server_method());
		SSL_CTX_set_client_hello_cb(peeking, on_hello, NULL);
	}

	SSL *tls = SSL_new(peeking);
	BIO *input = BIO_new_mem_buf(bytes, (int)len);

	*hello = (struct cd_hello){ 0 };
	BIO_set_mem_eof_return(input, -1);
	SSL_set_bio(tls, input, BIO_new(BIO_s_null()));
	SSL_set_app_data(tls, hello);
	ERR_clear_error();

	bool whole = SSL_get_error(tls, SSL_accept(tls)) != SSL_ERROR_WANT_READ;
	SSL_free(tls);
	return whole;
}
