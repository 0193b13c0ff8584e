/* TLS: whom we trust, our own certificate authority, and what a client's first message says. */
#ifndef CD_HTTP_TLS_H
#define CD_HTTP_TLS_H

#include <openssl/types.h>

#include "http/url.h"

#define CD_E_TLS CD_CODE("tls", CD_BROKEN)

/* Verifies servers against the system's roots, and those in `ca_file` if that is not NULL. */
bool cd_tls_trust(struct cd_job *job, const char *ca_file, SSL_CTX **trust);

struct cd_ca {
	const char *path;      /* of its certificate */
	const char *pem;       /* that file's text */
	uint32_t subject_hash; /* OpenSSL's old kind, by which Android names a CA's file */

	/* Private. */
	struct cd_arena *arena;
	X509 *certificate;
	EVP_PKEY *key, *leaf_key;
	SSL_CTX *server;
	struct cd_leaf *leaves;
	size_t leaf_count;
};

/* The user's own CA, from the state folder; it is made on first use. */
bool cd_ca_open(struct cd_job *job, struct cd_ca *ca);
/* A server's end of a connection, with a short-lived certificate for that name or address. */
SSL *cd_ca_serve(struct cd_ca *ca, const char *host);

struct cd_hello {
	char host[CD_HOST_SIZE]; /* from SNI, or "" */
	bool lacks_http1;        /* it lists protocols, and HTTP/1 is not among them */
};

/* Read the ClientHello at the start of these bytes. False if more are needed; one that makes no
 * sense gives an empty result. */
bool cd_hello_read(const char *bytes, size_t len, struct cd_hello *hello);

#endif
