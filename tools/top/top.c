/* SPDX-License-Identifier: MIT */
/* domlockctl top. A program of its own, so that no other command loads ncurses. */
#include "commands/commands.h"

#include "common/flags.h"
#include "common/signals.h"
#include "common/table.h"
#include "common/text.h"
#include "view/document.h"
#include "view/learnt.h"
#include "view/overview.h"
#include "view/rates.h"

#include <curses.h>
#include <locale.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum {
	MOST_ROWS = 500, /* kept of each snapshot, so that a window that grows is filled at once */
	JSON_ROWS = 20,
	LEAST_LINES_FOR_SUMMARY = 12,
};

static int64_t interval_ns = NS_PER_SECOND;
static enum order order;
static struct rates rates;
static struct snapshot snapshot;
static int next_line;

static void look(domlock *dl, size_t most_rows)
{
	snapshot_free(&snapshot);
	snapshot = (struct snapshot){.order = order, .most_rows = most_rows, .rates = &rates};
	snapshot_take(&snapshot, dl);
}

static void draw_line(int y, const char *line, attr_t attributes)
{
	size_t filled = 0;

	attrset((int)attributes);
	mvaddnstr(y, 0, line, (int)text_fit(line, (size_t)COLS, &filled));
}

static void put_line(const char *line, enum style style)
{
	if (next_line < LINES - 1)
		draw_line(next_line++, line, style == STYLE_HEADING ? A_BOLD : COLOR_PAIR(style));
}

static void draw(void)
{
	struct screen screen = {(size_t)COLS, put_line};
	struct snapshot shown = snapshot;

	erase();
	next_line = 0;
	if (LINES >= LEAST_LINES_FOR_SUMMARY) {
		overview_print_summary(&snapshot, &screen);
		put_line("", STYLE_PLAIN);
	} else {
		overview_print_sites_pause(&snapshot, &screen);
	}

	/* Rows out of sight must not widen the columns. One line is the heading, one the footer. */
	size_t room = LINES > next_line + 2 ? (size_t)(LINES - next_line - 2) : 0;
	size_t learnt_lines = learnt_count_lines(&snapshot, room / 2);

	room -= learnt_lines;
	shown.row_count = room < snapshot.row_count ? room : snapshot.row_count;
	overview_print_keys(&shown, &screen);
	learnt_print_keys(&snapshot, learnt_lines, &screen);

	char *footer = text_format("q quit  s sort: %s  %zu of %zu keys", name_of_order(order),
	                           shown.row_count, snapshot.row_count + snapshot.rows_left_out);

	draw_line(LINES - 1, footer, A_REVERSE);
	free(footer);
	refresh();
}

static void stop_curses(void)
{
	if (!isendwin())
		endwin();
}

static void start_curses(void)
{
	const char *no_colour = getenv("NO_COLOR");

	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		fail(EXIT_FAILURE, "top needs a terminal; use 'domlockctl status', or --json");
	setlocale(LC_CTYPE, "");
	if (!newterm(NULL, stdout, stdin))
		fail(EXIT_FAILURE, "the terminal's type is unknown; set $TERM");
	/* Else a failure's message would vanish with the screen. */
	fail_after(stop_curses);
	cbreak();
	noecho();
	keypad(stdscr, TRUE);
	curs_set(0);
	if (has_colors() && !(no_colour && *no_colour)) {
		start_color();
		use_default_colors();
		init_pair(STYLE_NOTICE, COLOR_YELLOW, -1);
		init_pair(STYLE_ALERT, COLOR_RED, -1);
	}
}

/* With SIGHUP ignored, only this tells that the terminal has gone. */
static bool is_hung_up(void)
{
	return poll(&(struct pollfd){.fd = STDIN_FILENO}, 1, 0) > 0;
}

/* Draws and takes keys until the next look is due. Returns false to quit. */
static bool interact(void)
{
	int64_t start_ns = monotonic_ns();

	for (int64_t left_ns = interval_ns; left_ns > 0;
	     left_ns = interval_ns - (monotonic_ns() - start_ns)) {
		draw();
		timeout((int)(left_ns / NS_PER_MS) + 1);

		int key = getch();

		if (key == 'q' || is_hung_up())
			return false;
		if (key == 's') {
			order = (order + 1) % ORDER_COUNT;
			break;
		}
	}
	return true;
}

static noreturn void print_for_ever(domlock *dl)
{
	for (;;) {
		look(dl, JSON_ROWS);
		document_print(&snapshot, NULL);
		output_flush();
		await_either(-1, -1, interval_ns);
	}
}

static int top(char **operands)
{
	(void)operands;
	if (interval_ns < 10 * NS_PER_MS || interval_ns > 3600 * NS_PER_SECOND)
		fail_usage("the interval must be from 10ms to 1h");

	domlock *dl = table_inspect();

	if (wants_json)
		print_for_ever(dl);
	start_curses();
	do
		look(dl, MOST_ROWS);
	while (interact());
	stop_curses();
	snapshot_free(&snapshot);
	rates_free(&rates);
	return EXIT_SUCCESS;
}

static const struct flag flags[] = {
	{"interval", 'd', "DURATION", read_duration, &interval_ns,
         "time between looks (default: 1s)"},
	{"sort", 's', "ORDER", read_order, &order,
         "busy (default), held, waiting, age, key or rate"},
	{"json", 0, NULL, read_switch, &wants_json, "print a line of JSON for each look instead"},
	{0},
};

static const struct command top_command = {
	.name = "top",
	.summary = TOP_SUMMARY,
	.details = "Press s to change the order, and q to quit.",
	.flags = flags,
	.run = top,
};

int main(int argc, char **argv)
{
	return command_main((const struct command *const[]){&top_command, NULL}, argc, argv);
}
