/* SPDX-License-Identifier: MIT */
/*
 * Fetches a file of URLs with libcurl's multi interface, in one thread that
 * never blocks on a permit. Run several: together they keep to the limits of
 * the table that $DOMLOCK_TABLE names.
 *
 * A request's life: ask_for_permit(), fetch(), finish(). One permit covers one
 * request on the wire, so libcurl may neither follow a redirect nor send a request
 * again. finish() does both, once it has given the permit back: two crawlers that
 * each held a permit while waiting for the other's would wait for ever.
 */
#include "url_file.h"
#include "web_url.h"

#include <curl/curl.h>
#include <domlock.h>
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sysexits.h>
#include <unistd.h>

#define USAGE \
	"usage: crawler [-n] [-l LABEL] [-c ADDRESS:PORT] FILE\n" \
	"Fetches the URLs in FILE, one a line, and prints the HTTP status of each.\n" \
	"  -n  do without domlock, for comparison\n" \
	"  -l  this crawler's name, in the table and in User-Agent\n" \
	"  -c  send every request to this test server, and use no proxy\n"

#define FETCH_TIMEOUT_S 60L /* a server that hangs must not keep a permit for good */
#define MAX_ATTEMPTS 3      /* at each step of a redirect */
#define MAX_REDIRECTS 20
#define MAX_JOBS 128 /* waiting or being fetched; the rest stay in the file */

struct crawler {
	domlock *dl; /* NULL under -n */
	CURLM *multi;
	const char *label;
	struct curl_slist *connect_to;
	struct url_file file;
	int jobs;
	int exit_status;
};

struct job {
	size_t line_number;
	struct web_url url; /* the line's, or where its redirects have led */
	int redirects;
	int attempts;
	domlock_permit permit;
	bool is_sent; /* this attempt's request has gone out */
	char *head;   /* the reply's status line and headers, with no closing NUL */
	size_t head_length;
};

static void *need(void *allocated)
{
	if (!allocated)
		errx(EXIT_FAILURE, "out of memory");
	return allocated;
}

/* There is nothing to undo first: an exit gives back every permit. */
static int check(int code)
{
	if (code < 0)
		errx(EXIT_FAILURE, "%s", domlock_explain(code));
	return code;
}

static struct job *job_new(struct crawler *crawler)
{
	struct job *job = need(calloc(1, sizeof(*job)));

	job->line_number = crawler->file.line_number;
	crawler->jobs++;
	return job;
}

static void job_end(struct crawler *crawler, struct job *job, const char *problem)
{
	if (problem) {
		warnx("%s:%zu: %s%s", crawler->file.name, job->line_number,
		      job->redirects > 0 ? "after a redirect: " : "", problem);
		crawler->exit_status = EXIT_FAILURE;
	}
	web_url_free(&job->url);
	free(job->head);
	free(job);
	crawler->jobs--;
}

/*
 * If a reused connection closes with no answer, libcurl sends the request again on
 * another. The site may have seen the first, so the second needs its own permit.
 */
static int before_request(void *context, char *peer_ip, char *own_ip, int peer_port, int own_port)
{
	struct job *job = context;

	(void)peer_ip;
	(void)own_ip;
	(void)peer_port;
	(void)own_port;
	if (job->is_sent)
		return CURL_PREREQFUNC_ABORT;
	job->is_sent = true;
	return CURL_PREREQFUNC_OK;
}

/* A real crawler would keep the page. */
static size_t on_body(char *data, size_t size, size_t count, void *context)
{
	(void)data;
	(void)context;
	return size * count;
}

/* Keeps the last head, after any "103 Early Hints", and only as much as a report takes. */
static size_t on_header(char *line, size_t size, size_t count, void *context)
{
	struct job *job = context;
	size_t length = size * count;

	if (length >= strlen("HTTP/") && memcmp(line, "HTTP/", strlen("HTTP/")) == 0)
		job->head_length = 0;
	if (length > 0 && job->head_length + length <= DOMLOCK_HEADERS_MAX) {
		job->head = need(realloc(job->head, job->head_length + length));
		memcpy(job->head + job->head_length, line, length);
		job->head_length += length;
	}
	return length;
}

static void fetch(struct crawler *crawler, struct job *job)
{
	CURL *easy = need(curl_easy_init());

	job->attempts++;
	job->is_sent = false;
	job->head_length = 0;
	curl_easy_setopt(easy, CURLOPT_URL, job->url.text);
	curl_easy_setopt(easy, CURLOPT_PRIVATE, job);
	curl_easy_setopt(easy, CURLOPT_USERAGENT, crawler->label);
	curl_easy_setopt(easy, CURLOPT_TIMEOUT, FETCH_TIMEOUT_S);
	curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, before_request);
	curl_easy_setopt(easy, CURLOPT_PREREQDATA, job);
	curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
	curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
	curl_easy_setopt(easy, CURLOPT_HEADERDATA, job);
	curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L); /* those are a proxy's */
	if (crawler->connect_to) {
		curl_easy_setopt(easy, CURLOPT_CONNECT_TO, crawler->connect_to);
		curl_easy_setopt(easy, CURLOPT_PROXY, "");
	}
	if (curl_multi_add_handle(crawler->multi, easy) != CURLM_OK)
		errx(EXIT_FAILURE, "libcurl cannot start a transfer");
}

/* Joins the site's line and returns at once; collect_permits() gets the answer. */
static void ask_for_permit(struct crawler *crawler, struct job *job)
{
	struct domlock_target site = {job->url.host, strlen(job->url.host), DOMLOCK_SITE};
	struct domlock_result now = {.size = sizeof(now)};
	struct domlock_request request = {
		.size = sizeof(request),
		.targets = &site,
		.count = 1,
		.timeout_ns = DOMLOCK_FOREVER,
		.flags = DOMLOCK_WAIT_FOR_ROOM,
		.user_data = (uintptr_t)job,
	};
	domlock_ticket ticket;
	int code = domlock_peek(crawler->dl, &site, &now);

	if (code == -EINVAL)
		job_end(crawler, job, domlock_explain(code));
	else if (code == -EAGAIN && now.reason == DOMLOCK_BLOCKED)
		job_end(crawler, job, "the rules block this site"); /* its turn would never come */
	else
		check(domlock_submit(crawler->dl, &request, &ticket));
}

static void start(struct crawler *crawler, struct job *job)
{
	if (crawler->dl)
		ask_for_permit(crawler, job);
	else
		fetch(crawler, job);
}

static void collect_permits(struct crawler *crawler)
{
	struct domlock_result result = {.size = sizeof(result)};
	int code;

	while ((code = domlock_next_result(crawler->dl, &result)) != -EAGAIN) {
		check(code);
		check(result.status);

		/* NOLINTNEXTLINE(performance-no-int-to-ptr): it was a pointer */
		struct job *job = (struct job *)(uintptr_t)result.user_data;

		job->permit = result.permit;
		fetch(crawler, job);
	}
}

/*
 * Tells every process what the site said, before another can have the permit.
 * Neither a revoked permit nor a table too full to learn is a reason to stop.
 */
static void report_and_release(struct crawler *crawler, struct job *job, long status)
{
	struct domlock_target site = {job->url.host, strlen(job->url.host), DOMLOCK_SITE};
	struct domlock_answer answer = {
		.size = sizeof(answer),
		.status = (uint64_t)status,
		.headers = job->head,
		.headers_length = job->head_length,
		.target = &site, /* so that it counts even if the permit was revoked */
	};

	domlock_report(crawler->dl, job->permit, &answer);
	domlock_release(crawler->dl, job->permit);
}

/* The table holds the next attempt back for as long as the site needs. */
static void retry(struct crawler *crawler, struct job *job, const char *problem)
{
	if (job->attempts < MAX_ATTEMPTS)
		start(crawler, job);
	else
		job_end(crawler, job, problem);
}

static void follow(struct crawler *crawler, struct job *job, const char *location)
{
	const char *problem = web_url_from_redirect(&job->url, location);

	job->attempts = 0;
	if (++job->redirects > MAX_REDIRECTS)
		job_end(crawler, job, "too many redirects");
	else if (problem)
		job_end(crawler, job, problem);
	else
		start(crawler, job);
}

static bool is_redirect(long status)
{
	return status == 301 || status == 302 || status == 303 || status == 307 || status == 308;
}

static void finish(struct crawler *crawler, CURL *easy, CURLcode outcome)
{
	struct job *job;
	long status;
	char *location; /* made absolute if libcurl can, or NULL; it lasts as long as `easy` */

	curl_easy_getinfo(easy, CURLINFO_PRIVATE, &job);
	curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
	curl_easy_getinfo(easy, CURLINFO_REDIRECT_URL, &location);
	curl_multi_remove_handle(crawler->multi, easy);

	bool back_off = crawler->dl && (status == 429 || status == 503);

	/* A transfer that broke off is no answer, unless its head was a refusal. */
	if (crawler->dl)
		report_and_release(crawler, job, outcome == CURLE_OK || back_off ? status : 0);

	if (outcome == CURLE_OK)
		printf("%ld %s\n", status, job->url.text);
	if (back_off)
		retry(crawler, job, "the site keeps asking for a pause");
	else if (outcome == CURLE_ABORTED_BY_CALLBACK) /* by before_request() */
		retry(crawler, job, "the site keeps hanging up");
	else if (outcome != CURLE_OK)
		job_end(crawler, job, curl_easy_strerror(outcome));
	else if (is_redirect(status) && location)
		follow(crawler, job, location);
	else
		job_end(crawler, job, NULL);
	curl_easy_cleanup(easy);
}

static void read_jobs(struct crawler *crawler)
{
	const char *text;
	const char *problem;

	while (crawler->jobs < MAX_JOBS && url_file_next(&crawler->file, &text, &problem)) {
		struct job *job = job_new(crawler);

		if (!problem)
			problem = web_url_from_user(&job->url, text);
		if (problem)
			job_end(crawler, job, problem);
		else
			start(crawler, job);
	}
}

static void crawl(struct crawler *crawler)
{
	struct curl_waitfd permits = {.events = CURL_WAIT_POLLIN};
	CURLMsg *done;
	int count;

	if (crawler->dl)
		permits.fd = check(domlock_fd(crawler->dl));
	for (read_jobs(crawler); crawler->jobs > 0; read_jobs(crawler)) {
		/* One sleep, until a transfer can move or a permit has come. */
		if (curl_multi_poll(crawler->multi, &permits, crawler->dl ? 1 : 0, INT_MAX, NULL) ||
		    curl_multi_perform(crawler->multi, &count))
			errx(EXIT_FAILURE, "libcurl's event loop failed");
		while ((done = curl_multi_info_read(crawler->multi, &count)))
			finish(crawler, done->easy_handle, done->data.result);
		if (crawler->dl)
			collect_permits(crawler);
	}
}

static struct curl_slist *connect_all_to(const char *address)
{
	char *entry;

	if (asprintf(&entry, "::%s", address) < 0)
		errx(EXIT_FAILURE, "out of memory");

	struct curl_slist *list = need(curl_slist_append(NULL, entry));

	free(entry);
	return list;
}

int main(int argc, char **argv)
{
	static struct crawler crawler = {.label = "domlock-example"};
	const char *test_server = NULL;
	bool use_domlock = true;
	int option;

	while ((option = getopt(argc, argv, "nl:c:")) != -1 && option != '?') {
		if (option == 'n')
			use_domlock = false;
		else if (option == 'l')
			crawler.label = optarg;
		else
			test_server = optarg;
	}
	if (option == '?' || optind != argc - 1) {
		fputs(USAGE, stderr);
		return EX_USAGE;
	}
	crawler.file.name = argv[optind];
	crawler.file.stream = fopen(crawler.file.name, "re");
	if (!crawler.file.stream)
		err(EXIT_FAILURE, "%s", crawler.file.name);
	/* libcurl decodes international host names by the locale, and the file is UTF-8. */
	if (!setlocale(LC_CTYPE, "C.UTF-8"))
		errx(EXIT_FAILURE, "the C.UTF-8 locale is missing");
	setlinebuf(stdout);

	struct domlock_options options = {.size = sizeof(options), .label = crawler.label};

	if (use_domlock)
		check(domlock_open(NULL, &options, &crawler.dl));
	if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
		errx(EXIT_FAILURE, "libcurl cannot start");
	crawler.multi = need(curl_multi_init());
	crawler.connect_to = test_server ? connect_all_to(test_server) : NULL;

	crawl(&crawler);

	curl_slist_free_all(crawler.connect_to);
	curl_multi_cleanup(crawler.multi);
	curl_global_cleanup();
	domlock_close(crawler.dl);
	fclose(crawler.file.stream);
	free(crawler.file.buffer);
	if (ferror(stdout))
		errx(EXIT_FAILURE, "cannot write the results");
	return crawler.exit_status;
}
