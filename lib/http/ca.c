/* The user's certificate authority, and the leaves that it signs. */
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "http/tls.h"

/* Both start in the past, since a phone woken from a snapshot may have an old clock. A leaf stays
 * under the lifetime that WebView allows below a system root. */
enum { DAY = 24 * 3600, CA_BACK_DAYS = 400, CA_DAYS = 3650, LEAF_BACK_DAYS = 30, LEAF_DAYS = 30 };

struct cd_leaf {
	const char *host;
	X509 *certificate;
	int64_t issued;
};

static X509 *
draft(EVP_PKEY *key, const char *name, int back_days, int days)
{
	X509 *certificate = X509_new();
	uint64_t serial = 0;

	RAND_bytes((unsigned char *)&serial, sizeof serial);
	X509_set_version(certificate, X509_VERSION_3);
	ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial >> 1 | 1);
	X509_time_adj_ex(X509_getm_notBefore(certificate), -back_days, 0, NULL);
	X509_time_adj_ex(X509_getm_notAfter(certificate), days, 0, NULL);
	X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC,
	    (const unsigned char *)name, -1, -1, 0);
	X509_set_pubkey(certificate, key);
	return certificate;
}

/* `extensions` is names and values in turn. */
static bool
sign(X509 *certificate, X509 *issuer, EVP_PKEY *key, const char *const *extensions)
{
	X509V3_CTX context = { 0 };
	bool ok = X509_set_issuer_name(certificate, X509_get_subject_name(issuer));

	X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);
	for (; ok && *extensions; extensions += 2) {
		X509_EXTENSION *extension =
		    X509V3_EXT_conf(NULL, &context, extensions[0], extensions[1]);

		ok = extension && X509_add_ext(certificate, extension, -1);
		X509_EXTENSION_free(extension);
	}
	return ok && X509_sign(certificate, key, EVP_sha256());
}

/* Write out what the BIO holds, and empty it. */
static bool
save(struct cd_job *job, BIO *text, const char *path, mode_t mode)
{
	char *bytes;
	long len = BIO_get_mem_data(text, &bytes);

	return cd_file_write(job, path, bytes, (size_t)len, mode) && BIO_reset(text) > 0;
}

/* The certificate is written last, so that where it exists its key does too. */
static bool
create(struct cd_job *job, const char *key_path, const char *path)
{
	uint32_t tag = 0;

	RAND_bytes((unsigned char *)&tag, sizeof tag);

	EVP_PKEY *key = EVP_EC_gen("P-256");
	X509 *certificate =
	    draft(key, cd_fmt(job, "crewdeck test CA %08x", tag), CA_BACK_DAYS, CA_DAYS);
	BIO *text = BIO_new(BIO_s_mem());
	bool ok = sign(certificate, certificate, key,
	              CD_LIST("basicConstraints", "critical,CA:TRUE,pathlen:0", "keyUsage",
	                  "critical,keyCertSign,cRLSign", "subjectKeyIdentifier", "hash")) ||
	    cd_fail(job, CD_E_TLS, NULL, "cannot make a certificate authority");

	ok = ok && PEM_write_bio_PrivateKey(text, key, NULL, NULL, 0, NULL, NULL) &&
	    save(job, text, key_path, 0600) && PEM_write_bio_X509(text, certificate) &&
	    save(job, text, path, 0644);
	BIO_free(text);
	X509_free(certificate);
	EVP_PKEY_free(key);
	return ok;
}

static bool
load(struct cd_job *job, struct cd_ca *ca, const char *key_path)
{
	struct cd_buf pem;

	if (!cd_file_read(job, ca->path, CD_MIB, &pem))
		return false;

	BIO *certificate = BIO_new_mem_buf(cd_buf_str(&pem), -1),
	    *key = BIO_new_file(key_path, "r");
	ca->pem = pem.data;
	ca->certificate = PEM_read_bio_X509(certificate, NULL, NULL, NULL);
	ca->key = key ? PEM_read_bio_PrivateKey(key, NULL, NULL, "") : NULL;
	BIO_free(certificate);
	BIO_free(key);
	if (!ca->certificate || !ca->key || !X509_check_private_key(ca->certificate, ca->key) ||
	    X509_cmp_current_time(X509_get0_notAfter(ca->certificate)) <= 0)
		return cd_fail(job, CD_E_STATE, cd_fmt(job, "rm %s", ca->path),
		    "%s is damaged, has expired or does not belong to %s", ca->path, key_path);
	ca->subject_hash = (uint32_t)X509_subject_name_hash_old(ca->certificate);
	return true;
}

static int
choose_http1(SSL *tls, const unsigned char **chosen, unsigned char *len,
    const unsigned char *offered, unsigned offered_len, void *unused)
{
	static const unsigned char ours[] = "\x08http/1.1";

	(void)tls, (void)unused;
	return SSL_select_next_proto((unsigned char **)chosen, len, ours, sizeof ours - 1, offered,
	           offered_len) == OPENSSL_NPN_NEGOTIATED
	    ? SSL_TLSEXT_ERR_OK
	    : SSL_TLSEXT_ERR_NOACK;
}

bool
cd_ca_open(struct cd_job *job, struct cd_ca *ca)
{
	const char *key_path;
	int lock;

	*ca = (struct cd_ca){ cd_state_path(job->arena, "proxy/ca.pem"), .arena = job->arena };
	if (!cd_state_prepare(job, "proxy/ca.key", &key_path) ||
	    !cd_state_lock(job, "proxy/ca.lock", CD_LOCK_EXCLUSIVE, &lock))
		return false;

	bool ok = (cd_file_exists(ca->path) || create(job, key_path, ca->path)) &&
	    load(job, ca, key_path);
	cd_close(&lock);
	if (!ok)
		return false;
	ca->leaf_key = EVP_EC_gen("P-256");
	ca->server = SSL_CTX_new(TLS_server_method());
	SSL_CTX_set_alpn_select_cb(ca->server, choose_http1, NULL);
	return true;
}

static X509 *
issue(struct cd_ca *ca, const char *host)
{
	X509 *certificate = draft(ca->leaf_key, "crewdeck proxy", LEAF_BACK_DAYS, LEAF_DAYS);
	const char *name =
	    cd_format(ca->arena, "%s:%s", cd_host_is_address(host) ? "IP" : "DNS", host);

	/* A client that calls an address does not say which, so a loopback one stands for both. */
	if (cd_equal(host, "127.0.0.1"))
		name = "IP:127.0.0.1,IP:10.0.2.2";
	sign(certificate, ca->certificate, ca->key,
	    CD_LIST("subjectAltName", name, "basicConstraints", "critical,CA:FALSE", "keyUsage",
	        "critical,digitalSignature", "extendedKeyUsage", "serverAuth",
	        "subjectKeyIdentifier", "hash", "authorityKeyIdentifier", "keyid"));
	return certificate;
}

SSL *
cd_ca_serve(struct cd_ca *ca, const char *host)
{
	struct cd_leaf *leaf = NULL;

	for (size_t i = 0; i < ca->leaf_count && !leaf; i++)
		if (!strcmp(ca->leaves[i].host, host))
			leaf = &ca->leaves[i];
	if (!leaf) {
		leaf = CD_PUSH(ca->arena, ca->leaves, ca->leaf_count);
		leaf->host = cd_strdup(ca->arena, host);
	}
	if (cd_wall_now() - leaf->issued > (int64_t)DAY * 1000) {
		X509_free(leaf->certificate);
		leaf->certificate = issue(ca, host);
		leaf->issued = cd_wall_now();
	}

	SSL *tls = SSL_new(ca->server);
	SSL_use_certificate(tls, leaf->certificate);
	SSL_use_PrivateKey(tls, ca->leaf_key);
	return tls;
}
