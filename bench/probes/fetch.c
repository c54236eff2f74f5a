/* SPDX-License-Identifier: MIT */
/*
 * Members that fetch from a server on loopback as fast as the table lets them, and report every
 * answer. Each has a thread and a connection for each name. The server keeps the score.
 */
#include "lessons.h"
#include "probe.h"
#include "process.h"
#include "table.h"
#include "team.h"

#include <arpa/inet.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sysexits.h>
#include <unistd.h>

enum { HEAD_SIZE = 4096 };

static size_t teammate; /* this process's index in the team */

static int connect_to_server(void)
{
	struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_port = htons((uint16_t)settings.port),
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
	int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	require(server >= 0, "socket");
	require(connect(server, (struct sockaddr *)&address, sizeof(address)) == 0, "connect");
	return server;
}

/* The server's answers have no body. */
static void fetch(int server, const char *site, char head[HEAD_SIZE])
{
	size_t length = 0;

	require(dprintf(server, "GET / HTTP/1.1\r\nHost: %s\r\n\r\n", site) > 0, "write");
	do {
		ssize_t got = read(server, head + length, HEAD_SIZE - 1 - length);

		if (got <= 0)
			errx(EXIT_FAILURE, "the server gave no whole answer");
		length += (size_t)got;
		head[length] = '\0';
	} while (!strstr(head, "\r\n\r\n"));
}

static void *fetch_forever(void *site)
{
	int server = connect_to_server();
	char head[HEAD_SIZE];

	for (;;) {
		domlock_permit permit;

		must(domlock_acquire(member, site, DOMLOCK_FOREVER, &permit));
		fetch(server, site, head);
		struct domlock_answer answer = answer_of(head);

		must(report_answer(member, permit, &answer));
		must(domlock_release(member, permit));
		team_count_grant(teammate);
	}
	return NULL;
}

static void fetching_member(size_t index)
{
	teammate = index;
	table_join();
	team_ready();
	for (size_t i = 0; i < settings.names.count; i++)
		thread_start(fetch_forever, settings.names.list[i]);
	pause();
}

static void fetch_set_up(void)
{
	if (!settings.port || settings.port > UINT16_MAX)
		errx(EX_USAGE, "this scenario needs the --port of bench/limited_sites.py");
	lessons_set_up();
}

static void fetch_round(void)
{
	table_create();
	team_start(fetching_member, settings.processes);
	team_report_cost(team_measure());
}

const struct scenario scenario_fetch = {
	.name = "fetch", .isolated = true, .set_up = fetch_set_up, .round = fetch_round};
