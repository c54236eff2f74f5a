/* SPDX-License-Identifier: MIT */
#include "requests.h"

#include "probe.h"
#include "process.h"
#include "table.h"

#include <errno.h>
#include <poll.h>

domlock_ticket request_site(size_t site, int64_t timeout_ns)
{
	const struct domlock_target target = site_target(settings.names.list[site]);
	const struct domlock_request request = {
		.size = sizeof(request),
		.targets = &target,
		.count = 1,
		.timeout_ns = timeout_ns,
		.user_data = site,
	};
	domlock_ticket ticket;

	must(domlock_submit(member, &request, &ticket));
	return ticket;
}

bool result_collect(struct domlock_result *out)
{
	*out = (struct domlock_result){.size = sizeof(*out)};
	int code = domlock_next_result(member, out);

	must(code == -EAGAIN ? 0 : code);
	return code == 0;
}

static bool is_readable_within(int64_t timeout_ns)
{
	const struct timespec span = {timeout_ns / SECOND, timeout_ns % SECOND};
	struct pollfd watched = {.fd = domlock_fd(member), .events = POLLIN};

	must(watched.fd);
	int ready = ppoll(&watched, 1, timeout_ns == DOMLOCK_FOREVER ? NULL : &span, NULL);

	require(ready >= 0, "ppoll");
	return ready > 0;
}

bool grant_await(int64_t timeout_ns, struct domlock_result *out)
{
	while (!result_collect(out))
		if (!is_readable_within(timeout_ns))
			return false;
	must(out->status);
	return true;
}
