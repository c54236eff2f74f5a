/* SPDX-License-Identifier: MIT */
/*
 * An http or https URL, and its host. domlock reads a URL as browsers do, and
 * libcurl sometimes differs. Taking the host from libcurl makes sure that the
 * permit is for the site it contacts.
 */
#ifndef WEB_URL_H
#define WEB_URL_H

struct web_url {
	char *text; /* safe to print */
	char *host;
};

/*
 * These replace *url, which starts as zeros, and return NULL. Or they return what
 * is wrong, and *url is only fit to be freed. LC_CTYPE must be a UTF-8 locale.
 */
const char *web_url_from_user(struct web_url *url, const char *text);     /* no scheme means http */
const char *web_url_from_redirect(struct web_url *url, const char *text); /* an absolute URL */

void web_url_free(struct web_url *url);

#endif
