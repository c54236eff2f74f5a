/* SPDX-License-Identifier: MIT */
#include "keys/suffix_source.h"
#include "keys/suffixes.h"
#include "support/runner.h"
#include "text/system_sites.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void expect_key_from(struct sites *sites, const char *target, const char *key)
{
	struct site site;
	int error = sites_key(sites, target, strlen(target), &site);

	ck_assert_msg(!error, "%s: %s", target, domlock_explain(error));
	ck_assert_msg(strcmp(site.key, key) == 0, "%s gives %s, not %s", target, site.key, key);
	ck_assert_uint_eq(site.length, strlen(key));
}

static void expect_key(const char *target, const char *key)
{
	expect_key_from(system_sites(false), target, key);
}

static void expect_bytes_refused(const char *target, size_t length, const char *cause)
{
	struct site site;

	ck_assert_msg(sites_key(system_sites(false), target, length, &site) == -EINVAL,
	              "%.80s is accepted", target);
	ck_assert_msg(strstr(domlock_explain(-EINVAL), cause), "%s", domlock_explain(-EINVAL));
}

static void expect_refused(const char *target, const char *cause)
{
	expect_bytes_refused(target, strlen(target), cause);
}

TEST(every_spelling_of_a_site_has_one_key)
{
	static const char *const spellings[] = {
		"example.com",
		"EXAMPLE.Com",
		"example.com.",
		"example.com..",
		"example.com:8080",
		"example.com:",
		"example.com:/path",
		"example.com/?next=http://other.org/",
		"user:secret@example.com",
		"//example.com/path",
		"http://example.com",
		"https://a.b.example.com?q#f",
		"HTTPS://www.example.com:443/",
		"http:example.com",
		"http:/example.com",
		"http:////example.com",
		"https:\\\\example.com\\path",
		"http://other.org:80@example.com/",
		"http://a@b@example.com/",
		"http://example.com\\@other.org/",
		"http://example.com#@other.org/",
		"git+ssh://git@example.com/repo",
		"soap.beep://example.com/",
		"http://%65xample%2Ecom/",
		" \t http://example.com/ \r\n",
		"ht\ttp://exam\nple.com/",
		"\ufeff\u00a0example.com\u00a0",
		"ｅｘａｍｐｌｅ。ｃｏｍ",
		"exam\u00adple.com",
		"r3---sn-a_b.-x-.example.com",
		"a-host-name-that-is-too-long-for-the-short-cut.by-some-bytes.example.com",
	};

	for (size_t i = 0; i < sizeof(spellings) / sizeof(*spellings); i++)
		expect_key(spellings[i], "example.com");
}
END_TEST

TEST(the_key_is_the_registrable_domain_by_the_icann_section)
{
	expect_key("https://Foo.Blogspot.com/x", "blogspot.com");
	expect_key("me.github.io", "github.io");
	expect_key("news.bbc.co.uk", "bbc.co.uk");
	expect_key("a.shop.ward.nagoya.jp", "shop.ward.nagoya.jp"); /* a wildcard */
	expect_key("a.city.nagoya.jp", "city.nagoya.jp");           /* its exception */
	expect_key("a.b.unlisted", "b.unlisted");
	expect_key("co.uk", "co.uk");
	expect_key("localhost:8080", "localhost");
}
END_TEST

TEST(exact_host_keeps_subdomains)
{
	expect_key_from(system_sites(true), "https://Blog.Example.com/x", "blog.example.com");
	expect_key_from(system_sites(true), "Blog.Example.com.:80", "blog.example.com");
}
END_TEST

TEST(international_names_become_punycode)
{
	expect_key("www.BÜCHER.de", "xn--bcher-kva.de");
	expect_key("bu\u0308cher.de", "xn--bcher-kva.de");
	expect_key("b%C3%BCcher.de", "xn--bcher-kva.de");
	expect_key("XN--BCHER-KVA.de", "xn--bcher-kva.de");
	expect_key("straße.de", "xn--strae-oqa.de");
	expect_key("a_b.r3---x.bücher.de", "xn--bcher-kva.de");
	expect_key("é_a.fr", "xn--_a-9ia.fr");
	expect_key("my--über.de", "xn--my--ber-q2a.de");
	expect_key("é-.fr", "xn----9fa.fr");
	expect_key("i❤️.ws", "xn--i-7iq.ws");
	expect_refused("ß☃.de", "international");
	expect_refused("é｜.fr", "\"|\"");
	expect_refused("caf\xe9.fr", "UTF-8");
}
END_TEST

TEST(every_form_of_an_address_has_one_key)
{
	static const char *const forms[] = {
		"192.0.2.1",  "192.0.2.1.",        "http://192.0.2.1:81/", "192.0.513",
		"192.513",    "3221225985",        "0xC0.0.2.0x1",         "0300.0.02.01",
		"0xc0000201", "[::ffff:c000:201]", "::ffff:192.0.2.1",     "１９２.0.2.1",
	};

	for (size_t i = 0; i < sizeof(forms) / sizeof(*forms); i++)
		expect_key(forms[i], "192.0.2.1");
	expect_key("http://[2001:DB8:0:0:0:0:0:01]:80/", "[2001:db8::1]");
	expect_key("2001:db8::1", "[2001:db8::1]");
	expect_key("fe80::", "[fe80::]");
	expect_key("::", "[::]");
	expect_key("[1:0:0:2:0:0:0:3]", "[1:0:0:2::3]");
	expect_key("[1:0:0:2:3:0:0:4]", "[1::2:3:0:0:4]");
	expect_key("[1::2:3:4:5:6:7]", "[1:0:2:3:4:5:6:7]");
	expect_key("1.2.3.4x", "3.4x");
}
END_TEST

TEST(a_target_without_a_usable_host_is_refused_with_the_cause)
{
	static const char *const hostless[] = {
		"",           " \t",       "http://",        "https://?q", "/path",
		"#top",       "file:///x", "tel:5551",       "htp:/x",     "mailto:bob@example.com",
		"http://me@", "data:,x",   "javascript:f()",
	};

	for (size_t i = 0; i < sizeof(hostless) / sizeof(*hostless); i++)
		expect_refused(hostless[i], "no host");
	expect_bytes_refused(NULL, 0, "no host");
	expect_refused("http://:80/", "no name");
	expect_refused("...", "no name");
	expect_refused("two words.com", "space");
	expect_refused(".example.com", "empty label");
	expect_refused("a..example.com", "empty label");
	expect_refused("example.com:http", "\"http\" is not a port");
	expect_refused("example.com:65536", "not a port");
	expect_refused("a%2fb.com", "\"/\"");
	expect_refused("a%00.com", "\\x00");
	expect_refused("a\033[2J.com", "a\\x1b[2J.com");
	expect_refused("1.2.3.256", "IPv4");
	expect_refused("1.2.3.4.5", "IPv4");
	expect_refused("example.09", "IPv4");
	expect_refused("18446744073709551617", "IPv4");
	expect_refused("http://2001:db8::1:80/", "not a port");
	expect_refused("[::1", "never closed");
	expect_refused("[fe80::1%25eth0]", "IPv6");
	expect_bytes_refused("example.com\0.org", 16, "NUL");
	expect_bytes_refused("http://example.com/\0", 20, "NUL");
}
END_TEST

TEST(a_bad_hosts_message_leaves_out_the_password)
{
	expect_refused("https://me:secret@bad host/", "\"bad host\"");
	ck_assert_ptr_null(strstr(domlock_explain(-EINVAL), "secret"));
}
END_TEST

TEST(sizes_are_limited_exactly)
{
	static char text[DOMLOCK_TARGET_MAX + 2];

	memset(text, 'a', 253);
	expect_key(text, text);
	text[253] = '.';
	text[254] = 'a';
	expect_refused(text, "longer than 253");
	text[254] = '\0';
	ck_assert_int_eq(sites_key(system_sites(false), text, 254, &(struct site){0}), 0);

	memset(text, 'a', DOMLOCK_TARGET_MAX);
	expect_refused(text, "too long");
	text[1] = '/';
	expect_key(text, "a");
	text[DOMLOCK_TARGET_MAX] = 'a';
	expect_refused(text, "64 KiB");
}
END_TEST

TEST(nothing_is_read_outside_the_target)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	char *pages = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *room = pages + page;
	struct site site;

	ck_assert_int_eq(mprotect(room, page, PROT_READ | PROT_WRITE), 0);
	memset(room, 'a', page);
	for (size_t length = 1; length < 100; length++) {
		ck_assert_int_eq(sites_key(system_sites(false), room, length, &site), 0);
		ck_assert_uint_eq(site.length, length);
		ck_assert_int_eq(
			sites_key(system_sites(false), room + page - length, length, &site), 0);
		ck_assert_uint_eq(site.length, length);
	}
}
END_TEST

/* Returns its argument if every key was right. */
static void *ask_for_many_hosts(void *sites)
{
	for (int i = 0; i < 20000; i++) {
		char host[64];
		int start = snprintf(host, sizeof(host), "w%d.", i % 1500);
		struct site site;

		snprintf(host + start, sizeof(host) - (size_t)start, i % 2 ? "x.co.uk" : "x.com");
		if (sites_key(sites, host, strlen(host), &site) ||
		    strcmp(site.key, host + start) != 0)
			return NULL;
	}
	return sites;
}

TEST(threads_agree_while_they_race_to_load_the_list_and_overflow_the_cache)
{
	struct sites *sites = system_sites(false);
	pthread_t threads[4];
	void *result;

	for (size_t i = 0; i < 4; i++)
		ck_assert_int_eq(pthread_create(&threads[i], NULL, ask_for_many_hosts, sites), 0);
	for (size_t i = 0; i < 4; i++) {
		ck_assert_int_eq(pthread_join(threads[i], &result), 0);
		ck_assert_ptr_eq(result, sites);
	}
}
END_TEST

/* What a host that needs the list gets from it. One that does not need it always works. */
static int try_list(const void *list, size_t size)
{
	struct sites *sites;
	struct site site;

	ck_assert_int_eq(sites_new(list, size, false, 100, &sites), 0);
	expect_key_from(sites, "example.com", "example.com");

	int error = sites_key(sites, "www.bbc.co.uk", 13, &site);

	if (!error)
		ck_assert_str_eq(site.key, "bbc.co.uk");
	sites_free(sites);
	return error;
}

TEST(a_damaged_list_is_an_error)
{
	void *list;
	size_t size;

	ck_assert_int_eq(suffix_source_read(NULL, &list, &size), 0);
	ck_assert_int_eq(try_list(list, size), 0);
	for (size_t at = 0; at < size; at += 1 + at / 8) {
		ck_assert_int_eq(try_list(list, at), -EUCLEAN);
		((char *)list)[at] ^= 1;
		ck_assert_int_eq(try_list(list, size), -EUCLEAN);
		((char *)list)[at] ^= 1;
	}
	free(list);
}
END_TEST

TEST(a_file_that_is_no_list_is_an_error_although_its_checksum_fits)
{
	char list[1024 + SUFFIXES_SEAL_SIZE];

	for (int byte = 0; byte < 256; byte += 51) {
		memset(list, byte, sizeof(list));
		ck_assert_int_eq(try_list(list, suffixes_seal(list, 1024)), -EUCLEAN);
		snprintf(list, sizeof(list), ".DAFSA@PSL_0   \n");
		ck_assert_int_eq(try_list(list, suffixes_seal(list, 1024)), -EUCLEAN);
		ck_assert_int_eq(try_list(list, suffixes_seal(list, 16)), -EUCLEAN);
	}
}
END_TEST

TEST(a_forged_list_gives_keys_within_the_host_or_an_error)
{
	static const char host[] = "a.b.city.nagoya.jp";
	unsigned short state[3] = {1, 2, 3};
	void *list;
	size_t size;

	ck_assert_int_eq(suffix_source_read(NULL, &list, &size), 0);
	for (int round = 0; round < 100; round++) {
		struct sites *sites;
		struct site site;

		for (int i = 0; i < 20; i++)
			((char *)list)[(size_t)nrand48(state) % size] = (char)nrand48(state);
		suffixes_seal(list, size - SUFFIXES_SEAL_SIZE);
		ck_assert_int_eq(sites_new(list, size, false, 100, &sites), 0);

		int error = sites_key(sites, host, strlen(host), &site);

		ck_assert(error == -EUCLEAN ||
		          (!error && strcmp(site.key, host + strlen(host) - site.length) == 0));
		sites_free(sites);
	}
	free(list);
}
END_TEST

TEST(the_list_may_be_text)
{
	char list[1024];
	int size =
		snprintf(list, sizeof(list),
	                 "//%300s\n// ===BEGIN ICANN DOMAINS===\ncom.au\nne.jp\nco.uk\norg.za\n"
	                 "// ===END ICANN DOMAINS===\n// ===BEGIN PRIVATE DOMAINS===\nbbc.co.uk\n",
	                 "");

	ck_assert_int_eq(try_list(list, suffixes_seal(list, (size_t)size)), 0);
}
END_TEST
