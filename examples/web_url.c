/* SPDX-License-Identifier: MIT */
#include "web_url.h"

#include <curl/curl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <wctype.h>

static bool is_text(const char *text)
{
	wchar_t character;
	int size;

	while ((size = mbtowc(&character, text, MB_CUR_MAX)) > 0 && !iswcntrl(character))
		text += size;
	return size == 0;
}

static const char *parse(struct web_url *url, const char *text, unsigned flags)
{
	CURLU *parts = curl_url();
	CURLUcode code =
		parts ? curl_url_set(parts, CURLUPART_URL, text, flags) : CURLUE_OUT_OF_MEMORY;

	web_url_free(url);
	if (code == CURLUE_OK)
		code = curl_url_get(parts, CURLUPART_URL, &url->text, 0);
	if (code == CURLUE_OK)
		code = curl_url_get(parts, CURLUPART_HOST, &url->host, 0);
	curl_url_cleanup(parts);

	if (code != CURLUE_OK)
		return curl_url_strerror(code);
	if (strncmp(url->text, "http", strlen("http")) != 0)
		return "not an http or https URL";
	/* libcurl lets any byte over 127 into a host or a user's name. */
	return is_text(url->text) ? NULL : "has a control character, or is not UTF-8";
}

const char *web_url_from_user(struct web_url *url, const char *text)
{
	return parse(url, text, CURLU_GUESS_SCHEME);
}

/*
 * Servers send spaces and raw UTF-8, which these flags encode. Guessing a scheme
 * would turn mailto:me@a.example into a login at a.example.
 */
const char *web_url_from_redirect(struct web_url *url, const char *text)
{
	return parse(url, text, CURLU_ALLOW_SPACE | CURLU_URLENCODE);
}

void web_url_free(struct web_url *url)
{
	curl_free(url->text);
	curl_free(url->host);
	*url = (struct web_url){0};
}
